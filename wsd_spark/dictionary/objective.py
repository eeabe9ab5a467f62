"""Setting up and solving the problem that `kernels.lexicon` states."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wsd_spark.arrays import LANES, Array, offsets_of, owners, pad_rows, runs, zero_rows
from wsd_spark.config.dictionary import LexiconSettings
from wsd_spark.kernels.lexicon import Point, Problem, descend
from wsd_spark.kernels.simd import rows

_LEAST_FORCE = 0.1  # of their weights, so that neighbours that cancel out are not scaled up without limit


class FittedSenses(NamedTuple):
    vectors: Array
    weights: Array
    losses: Array  # the mean loss of a word before each step
    n_unsettled: int


def problem_of(
    words: Array,
    sense_offsets: Array,
    guesses: Array,
    neighbours: csr_array,
    contexts: Array,
    settings: LexiconSettings,
) -> Problem:
    """Each sense's neighbours are scaled to the same total force, however many they are."""
    if neighbours.shape != (sense_offsets[-1], len(contexts)) or len(words) != len(sense_offsets) - 1:
        raise ValueError("The senses, words and neighbours do not fit together.")
    sizes = np.diff(neighbours.indptr)
    forces = np.linalg.norm(neighbours @ contexts, axis=1)
    offsets = offsets_of(-(-sizes // LANES) * LANES)
    ids = np.zeros(offsets[-1] + LANES, np.uint32)
    strengths = np.zeros(offsets[-1], np.float32)
    places = runs(offsets[:-1], sizes)
    scales = settings.attraction / np.maximum(forces, _LEAST_FORCE * neighbours.sum(axis=1) + 1e-9)
    ids[places], strengths[places] = neighbours.indices, neighbours.data * np.repeat(scales, sizes)
    log_guesses = np.log(word_shares(guesses, sense_offsets))
    arrays = rows(pad_rows(words)), sense_offsets, log_guesses, offsets, ids, strengths, rows(pad_rows(contexts))
    return Problem(*arrays, settings.ridge, settings.anchoring, settings.pull)


def solve(problem: Problem, settings: LexiconSettings, start: tuple[Array, Array] | None = None) -> FittedSenses:
    """`start` is vectors and positive weights. By default each sense starts at its word, with its guess."""
    offsets = problem.sense_offsets
    first, weights = start or (problem.words.values[owners(offsets)], np.exp(problem.log_guesses))
    vectors = pad_rows(first)
    weights = word_shares(weights, offsets).astype(np.float32)
    point = Point(rows(vectors), weights)
    gradient = Point(rows(zero_rows(*vectors.shape)), np.zeros_like(weights))
    losses = np.zeros(settings.steps)
    curvatures = _total_strengths(problem) / 4 + 2 * problem.ridge  # a logistic's slope is at most a quarter
    n_unsettled = descend(problem, curvatures, settings.tolerance, point, np.zeros(LANES, np.float32), gradient, losses)
    return FittedSenses(vectors, word_shares(weights, offsets), losses / (len(offsets) - 1), n_unsettled)


def _total_strengths(problem: Problem) -> Array:
    """Of each sense's neighbours, whose runs are padded to whole vectors."""
    by_vector = problem.strengths.reshape(-1, LANES).sum(axis=1)
    so_far = np.append(0, np.cumsum(by_vector, dtype=float))
    return np.diff(so_far[problem.neighbour_offsets // LANES])


def word_shares(values: Array, offsets: Array) -> Array:
    """Like `arrays.shares`, whose other order of summing would change the last bit of a fit's priors."""
    return values / np.add.reduceat(values, offsets[:-1], dtype=float)[owners(offsets)]
