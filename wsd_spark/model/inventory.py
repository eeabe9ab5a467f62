"""All of a model's senses at once: what `Catalogue.describe` gives for each, as columns."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, offsets_of, runs
from wsd_spark.model.catalogue import N_EXAMPLES, Catalogue
from wsd_spark.model.labels import gloss_or, labels_of
from wsd_spark.model.layout import ExampleArrays, SenseArrays
from wsd_spark.model.stored import Contents
from wsd_spark.model.tags import without_collecting


def inventory_columns(contents: Contents, catalogue: Catalogue) -> dict[str, Any]:
    """Those of a `Sense`, with its word and its expected count."""
    stored = SenseArrays(contents.arrays)
    n_senses = len(catalogue)
    with without_collecting():
        words = catalogue.words_of(slice(None))
        context_words = _spelt(stored.context_words, catalogue.vocabulary.words, n_senses)
        substitutes = _spelt(stored.substitutes, catalogue.vocabulary.words, n_senses)
        has_substitutes = stored.substitutes is not None
        others = substitutes if has_substitutes else _spelt(stored.neighbours, words, n_senses)
        labels = []
        for first, end in pairwise(catalogue.offsets.tolist()):
            labels += labels_of(words[first], context_words[first:end], others[first:end], has_substitutes)
        return {
            "word": words,
            "key": catalogue.keys,
            "prior": catalogue.priors.astype(float),
            "count": np.rint(catalogue.counts).astype(np.int64),
            "label": list(map(gloss_or, catalogue.glosses, labels)),
            "neighbours": _spelt(stored.neighbours, catalogue.keys, n_senses),
            "context_words": context_words,
            "examples": _first_examples(ExampleArrays.within(contents.arrays), n_senses),
            "gloss": catalogue.glosses,
            "substitutes": substitutes,
            "name": list(map(catalogue.names.get, range(n_senses))),
        }


def _spelt(ids: Array | None, spellings: Sequence[str], n_senses: int) -> list[tuple[str, ...]]:
    """Each row, less its padding."""
    if ids is None:
        return [()] * n_senses
    return _grouped(np.array(spellings, object).take(ids[ids >= 0]).tolist(), (ids >= 0).sum(axis=1))


def _first_examples(stored: ExampleArrays | None, n_senses: int) -> list[tuple[str, ...]]:
    if stored is None:
        return [()] * n_senses
    sizes = np.minimum(np.diff(stored.offsets), N_EXAMPLES)
    rows = runs(stored.offsets[:-1], sizes)
    content = stored.text.data
    bounds = zip(stored.text_offsets[rows].tolist(), stored.text_offsets[rows + 1].tolist(), strict=True)
    return _grouped([str(content[start:stop], "utf-8", "replace") for start, stop in bounds], sizes)


def _grouped(values: list[str], sizes: Array) -> list[tuple[str, ...]]:
    flat = tuple(values)
    return [flat[start:stop] for start, stop in pairwise(offsets_of(sizes).tolist())]
