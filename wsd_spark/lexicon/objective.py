"""Setting up and solving the problem that `kernels.lexicon` states."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wsd_spark.arrays import LANES, Array, offsets_of, owners, pad_rows, runs, zero_rows
from wsd_spark.config.dictionary import LexiconSettings
from wsd_spark.kernels.lexicon import Point, Problem, descend
from wsd_spark.kernels.simd import rows


class Solution(NamedTuple):
    vectors: Array
    weights: Array
    losses: Array
    """The mean loss of a word before each step."""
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
    sizes, forces = np.diff(neighbours.indptr), np.linalg.norm(neighbours @ contexts, axis=1)
    offsets = offsets_of(-(-sizes // LANES) * LANES)
    ids, strengths = np.zeros(offsets[-1] + LANES, np.uint32), np.zeros(offsets[-1], np.float32)
    places = runs(offsets[:-1], sizes)
    scales = settings.attraction / np.maximum(forces, 0.1 * neighbours.sum(axis=1) + 1e-9)
    ids[places], strengths[places] = neighbours.indices, neighbours.data * np.repeat(scales, sizes)
    log_guesses = np.log(shares(guesses, sense_offsets))
    arrays = rows(pad_rows(words)), sense_offsets, log_guesses, offsets, ids, strengths, rows(pad_rows(contexts))
    return Problem(*arrays, settings.ridge, settings.anchoring, settings.pull)


def solve(problem: Problem, settings: LexiconSettings, start: tuple[Array, Array] | None = None) -> Solution:
    """`start` is vectors and positive weights. By default each sense starts at its word, with its guess."""
    offsets = problem.sense_offsets
    first, weights = start or (problem.words.values[owners(offsets)], np.exp(problem.log_guesses))
    vectors, weights, losses = pad_rows(first), shares(weights, offsets).astype(np.float32), np.zeros(settings.steps)
    gradient = Point(rows(zero_rows(*vectors.shape)), np.zeros_like(weights))
    totals = np.diff(
        np.append(0, np.cumsum(problem.strengths.reshape(-1, LANES).sum(axis=1), dtype=float))[
            problem.neighbour_offsets // LANES
        ]
    )
    curvatures, point = totals / 4 + 2 * problem.ridge, Point(rows(vectors), weights)
    n_unsettled = descend(problem, curvatures, settings.tolerance, point, np.zeros(LANES, np.float32), gradient, losses)
    return Solution(vectors, shares(weights, offsets), losses / (len(offsets) - 1), n_unsettled)


def shares(values: Array, offsets: Array) -> Array:
    """Scaled to sum to 1 within each run."""
    return values / np.add.reduceat(values, offsets[:-1], dtype=float)[owners(offsets)]
