"""Choosing the occurrences whose sentences a model keeps."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, offsets_of, owners, runs
from wsd_spark.pipeline.stages.sample import Sample
from wsd_spark.senses.mixtures import Mixtures

_OCCURRENCES_PER_DOT = 30
_FEWEST_DOTS, _MOST_DOTS = 12, 120  # an ambiguous word keeps enough examples for its picture in a report
_FEWEST_EXAMPLES, _FEWEST_IF_AMBIGUOUS = 2, 3
_ROOM = 5  # an occurrence is cramped if its paragraph has fewer known words than this on both sides, as a caption has

_DRAW_BITS = 24
_DOCUMENT_STRIDE = 7919  # a prime, so that the same offset in neighbouring documents gives different draws
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2^64 over the golden ratio. The top bits of its multiples are spread evenly."""


class ExamplePlaces(NamedTuple):
    n_examples: Array
    """For each sense. The other arrays have an entry for each example, by sense and then clearest first."""
    probabilities: Array
    documents: Array
    starts: Array
    lengths: Array


def choose_examples(sample: Sample, senses: Mixtures, counts: Array, labels: Array, chances: Array) -> ExamplePlaces:
    """A random few of each sense's occurrences. `labels` has each occurrence's sense, and `chances` its posterior."""
    n_senses = len(senses.priors)
    n_occurrences = np.bincount(labels, minlength=n_senses)
    n_examples = np.minimum(n_occurrences, _n_wanted(senses, counts))
    is_cramped = _is_cramped(sample.windows)
    # One key sorts faster than three: by sense, then the roomy ones first, then at random.
    key = np.ravel_multi_index((labels, is_cramped, _draws(sample)), (n_senses, 2, 1 << _DRAW_BITS))
    chosen = np.argsort(key, kind="stable")[runs(offsets_of(n_occurrences)[:-1], n_examples)]
    clarity = chances[chosen].round(2)
    chosen = chosen[np.lexsort((-clarity, is_cramped[chosen], labels[chosen]))]
    return ExamplePlaces(
        n_examples, chances[chosen], sample.documents[chosen], sample.starts[chosen], sample.lengths[chosen]
    )


def _n_wanted(senses: Mixtures, counts: Array) -> Array:
    """For each sense. An ambiguous word's dots are shared out by prior."""
    words = owners(senses.sense_offsets)
    is_ambiguous = np.diff(senses.sense_offsets) > 1
    n_dots = np.clip(counts // _OCCURRENCES_PER_DOT, _FEWEST_DOTS, _MOST_DOTS)
    own_dots = np.rint(n_dots[words] * senses.priors).astype(np.int64)
    return np.where(is_ambiguous[words], np.maximum(own_dots, _FEWEST_IF_AMBIGUOUS), _FEWEST_EXAMPLES)


def _is_cramped(windows: Array) -> Array:
    middle = windows.shape[1] // 2
    room = min(_ROOM, middle)
    return (windows[:, middle - room] == BOUNDARY) & (windows[:, middle + room] == BOUNDARY)


def _draws(sample: Sample) -> Array:
    """A random number for each occurrence, from its place alone, so that no division into tasks changes it."""
    places = (sample.documents * _DOCUMENT_STRIDE + sample.starts).astype(np.uint64)
    return ((places * _GOLDEN) >> (64 - _DRAW_BITS)).astype(np.int64)
