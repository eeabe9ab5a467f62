"""The scorer of senses that are mixtures: a rule compares their components with a window of known words."""

from functools import cached_property

import numpy as np

from wsd_spark.arrays import Array, offsets_of, padded
from wsd_spark.errors import DamagedModelError
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.layout import stored_rule
from wsd_spark.model.scorer import Targets, stream_around
from wsd_spark.model.stored import Contents
from wsd_spark.senses.mixtures import Mixtures, mixtures_in
from wsd_spark.senses.occurrences import windows_at
from wsd_spark.senses.posteriors import Posteriors, join_posteriors
from wsd_spark.senses.rules import Context, WindowRule
from wsd_spark.text.batch import Batch
from wsd_spark.text.marks import Stream

_WINDOWS_AT_ONCE = 1 << 13  # a window is some forty times the size of its token, so they are not all made at once


class WindowScorer:
    def __init__(
        self, contents: Contents, catalogue: Catalogue, rule: type[WindowRule], anchors: Array | None = None
    ) -> None:
        """`anchors` has the word that stands for each headword in a window. Without them, that is the headword."""
        self._contents = contents
        self._rule_kind = rule
        self._anchors = anchors
        self._n_words = len(catalogue.vocabulary)
        self._n_headwords = len(catalogue.headwords)

    def posteriors(self, batch: Batch, targets: Targets) -> Posteriors:
        rule, mixtures = self._whole
        is_known = batch.tokens < self._n_words  # unknown words take no place in a window
        stream = Stream(batch.tokens, batch.marks).only(is_known)
        n_known_before = offsets_of(is_known)
        firsts = n_known_before.take(targets.firsts)
        if targets.are_literal or not len(firsts):
            return rule.infer(mixtures, stream, firsts, targets.headwords)
        lasts = n_known_before.take(targets.lasts + 1) - 1
        marks = _marks_beside(batch, targets, is_known)
        pieces = []
        for start in range(0, len(firsts), _WINDOWS_AT_ONCE):
            some = slice(start, start + _WINDOWS_AT_ONCE)
            windows = windows_at(stream, firsts[some], rule.window, lasts[some])
            middle = windows.tokens.shape[1] // 2
            windows.tokens[:, middle] = self._anchored(targets.headwords[some])
            windows.marks[:, middle : middle + 2] = marks[some]
            pieces.append(rule.infer_windows(mixtures, windows, targets.headwords[some]))
        return join_posteriors(pieces)

    def explain(self, batch: Batch, target: Targets) -> tuple[Array, int]:
        rule, mixtures = self._by_rows
        context = self.context_at(batch, target)
        return rule.explain(mixtures, target.headwords.item(), context), len(context.words)

    def context_at(self, batch: Batch, target: Targets) -> Context:
        anchor = self._anchored(target.headwords).item()
        return self._by_rows[0].context(*stream_around(batch, target, anchor, self._n_words))

    @property
    def rule(self) -> WindowRule:
        return self._whole[0]

    def _anchored(self, words: Array) -> Array:
        return words if self._anchors is None else self._anchors[words]

    @cached_property
    def _by_rows(self) -> tuple[WindowRule, Mixtures]:
        rows = self._contents.rows
        return stored_rule(self._rule_kind, self._contents.manifest, rows), mixtures_in(rows)

    @cached_property
    def _whole(self) -> tuple[WindowRule, Mixtures]:
        """Once it is certain that a kernel can follow every index."""
        manifest, arrays, uri = self._contents
        rule = stored_rule(self._rule_kind, manifest, arrays)
        mixtures = mixtures_in(arrays)
        try:
            n_words, width = rule.shape
            mixtures.check(width)
            if n_words != self._n_words or len(mixtures.sense_offsets) != self._n_headwords + 1:
                raise ValueError("its arrays are for different vocabularies")
            if width != padded(width) or rule.window < 1:
                raise ValueError("its rule is not valid")
        except ValueError as error:
            raise DamagedModelError(f"The model at {uri} is damaged: {error}. Rebuild it.") from None
        return rule, mixtures


def _marks_beside(batch: Batch, targets: Targets, is_known: Array) -> Array:
    """Those of each target and of the known token after it, even if the target is a form that is not known."""
    is_kept = is_known.copy()
    is_kept[targets.firsts] = True
    marks = Stream(batch.tokens, batch.marks).only(is_kept).marks
    return marks[offsets_of(is_kept)[np.column_stack([targets.firsts, targets.lasts + 1])]]
