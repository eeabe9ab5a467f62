"""Choosing the occurrences whose sentences a model keeps."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners, places_in_runs, runs
from wsd_spark.kernels.examples import measure_sentences
from wsd_spark.kernels.ranking import find_best
from wsd_spark.pipeline.stages.sample import Sample
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.text.marks import Gap, gaps

_OCCURRENCES_PER_DOT = 30
_FEWEST_DOTS, _MOST_DOTS = 12, 120  # an ambiguous word keeps enough examples for its picture in a report
_FEWEST_EXAMPLES, _FEWEST_IF_AMBIGUOUS = 2, 3
_N_TYPICAL = 3  # the rest are drawn at random, so that a picture shows the sense's real spread
_SHORTEST, _LONGEST, _FURTHEST = 7, 26, 16  # known words in a good example's sentence, and on either side of its word
_FLAW = 0.03  # what each rare word or punctuation mark takes from its typicality: lists are typical, and explain little

_DRAW_BITS = 24
_DOCUMENT_STRIDE = 7919  # a prime, so that the same offset in neighbouring documents gives different draws
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2^64 over the golden ratio. The top bits of its multiples are spread evenly."""


class ExamplePlaces(NamedTuple):
    n_examples: Array
    """For each sense. The other arrays have an entry for each example, by sense and then in the order that is shown."""
    probabilities: Array
    documents: Array
    starts: Array
    lengths: Array


class SampleTags(NamedTuple):
    senses: Array
    chances: Array  # that sense's posterior
    typicality: Array


def choose_examples(sample: Sample, senses: Mixtures, counts: Array, tags: SampleTags) -> ExamplePlaces:
    """For each sense, the occurrences that show it best, and then a random few."""
    n_senses = len(senses.priors)
    n_occurrences = np.bincount(tags.senses, minlength=n_senses)
    is_quotable = sample.lengths > 0
    n_examples = np.minimum(np.bincount(tags.senses[is_quotable], minlength=n_senses), _n_wanted(senses, counts))
    offsets = offsets_of(n_occurrences)
    merits = np.where(is_quotable, _merits(sample, tags), -np.inf)
    ranks = _ranks(tags.senses, merits, n_senses) + (_N_TYPICAL + 1) * ~is_quotable
    # One key sorts faster than three: by sense, then the typical ones first, then at random.
    key = np.ravel_multi_index((tags.senses, ranks, _draws(sample)), (n_senses, 2 * _N_TYPICAL + 2, 1 << _DRAW_BITS))
    chosen = np.argsort(key, kind="stable")[runs(offsets[:-1], n_examples)]
    chosen = chosen[np.lexsort((-tags.chances[chosen].round(2), ranks[chosen], tags.senses[chosen]))]
    places = sample.documents[chosen], sample.starts[chosen], sample.lengths[chosen]
    return ExamplePlaces(n_examples, tags.chances[chosen], *places)


def whole_ones_first(n_examples: Array, are_whole: Array) -> Array:
    """An order for all examples in which, of each sense's typical ones, the whole sentences lead."""
    offsets = offsets_of(n_examples)
    leads = are_whole & (places_in_runs(offsets) < _N_TYPICAL)
    return np.argsort(2 * owners(offsets) + ~leads, kind="stable")


def _n_wanted(senses: Mixtures, counts: Array) -> Array:
    """For each sense. An ambiguous word's dots are shared out by prior."""
    words = owners(senses.sense_offsets)
    is_ambiguous = np.diff(senses.sense_offsets) > 1
    n_dots = np.clip(counts // _OCCURRENCES_PER_DOT, _FEWEST_DOTS, _MOST_DOTS)
    own_dots = np.rint(n_dots[words] * senses.priors).astype(np.int64)
    return np.where(is_ambiguous[words], np.maximum(own_dots, _FEWEST_IF_AMBIGUOUS), _FEWEST_EXAMPLES)


def _ranks(senses: Array, merits: Array, n_senses: int) -> Array:
    """Each occurrence's place among the typical ones of its sense. All others share the next."""
    best = np.full((n_senses, _N_TYPICAL), -1)
    find_best(senses, merits, best)
    ranks = np.full(len(senses), _N_TYPICAL)
    ranks[best[best >= 0]] = np.nonzero(best >= 0)[1]
    return ranks


def _merits(sample: Sample, tags: SampleTags) -> Array:
    before, after, flaws = np.empty((3, len(sample.marks)), np.int32)
    measure_sentences(gaps(sample.marks), int(Gap.stop), before, after, flaws)
    lengths = before + after
    is_readable = (lengths >= _SHORTEST) & (lengths <= _LONGEST) & (np.maximum(before, after) <= _FURTHEST)
    return (is_readable + tags.chances + tags.typicality - _FLAW * flaws).astype(np.float32)


def _draws(sample: Sample) -> Array:
    """A random number for each occurrence, from its place alone, so that no division into tasks changes it."""
    places = (sample.documents * _DOCUMENT_STRIDE + sample.starts).astype(np.uint64)
    return ((places * _GOLDEN) >> (64 - _DRAW_BITS)).astype(np.int64)
