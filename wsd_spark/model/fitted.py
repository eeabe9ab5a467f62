"""A model of a dictionary's senses, with vectors fitted to them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.model.forms import Targets
from wsd_spark.model.named import NamedModel

if TYPE_CHECKING:
    from wsd_spark.text.encoder import Encoded

_TARGETS_AT_ONCE = 1 << 13


class FittedModel(NamedModel):
    def posteriors(self, texts: Sequence[str], encoded: "Encoded", targets: Targets) -> tuple[Array, Array]:
        reach, is_kept = self.rule.window, encoded.tokens < len(self.catalogue.vocabulary)
        stream = np.pad(encoded.tokens[is_kept], reach, constant_values=BOUNDARY)
        rows = np.lib.stride_tricks.sliding_window_view(stream, reach)
        n_kept = np.append(0, np.cumsum(is_kept))
        chances, n_context_words = [], []
        for start in range(0, len(targets.words), _TARGETS_AT_ONCE):
            firsts, lasts, words, _ = (column[start : start + _TARGETS_AT_ONCE] for column in targets)
            anchors = self.contents.arrays["anchors"][words, None]
            windows = np.hstack([rows[n_kept[firsts]], anchors, rows[n_kept[lasts + 1] + reach]])
            chances.append(self.rule.infer_windows(self.checked_mixtures, windows, words).posteriors)
            n_context_words.append(
                _count(windows[:, :reach][:, ::-1], anchors) + _count(windows[:, reach + 1 :], anchors)
            )
        return np.concatenate(chances), np.concatenate(n_context_words)


def _count(sides: Array, anchors: Array) -> Array:
    """The words of each row, nearest first, that come before a boundary and are not the target again."""
    return (np.logical_and.accumulate(sides != BOUNDARY, axis=1) & (sides != anchors)).sum(axis=1)
