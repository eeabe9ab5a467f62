"""Fitting sense vectors and mixture weights to a network (Johansson and Nieto Piña 2015, regularised).

For a word with vector u, whose senses have vectors u_s, weights p_s and neighbours v of weight a, the loss is

    ‖u − Σ p_s u_s‖² − Σ_s Σ_v a · log σ(u_s · v) + ridge · Σ_s ‖u_s − anchoring · u‖² + pull · KL(p ‖ guess)
"""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import logistic
from wsd_spark.kernels.simd import Floats, Rows, dots, load, row, set_row, store, total, zero_row


class Problem(NamedTuple):
    words: Rows  # a zero row is a word with no vector, whose loss lacks the first term
    sense_offsets: Array
    log_guesses: Array
    neighbour_offsets: Array  # multiples of the lane count
    neighbours: Array
    strengths: Array
    contexts: Rows  # of length at most 1
    ridge: float
    anchoring: float
    pull: float


class Point(NamedTuple):
    """A value for each sense's vector and weight, or the loss's gradient in them."""

    vectors: Rows
    weights: Array


@inline
def _residual(problem: Problem, word: int, point: Point) -> Floats:
    residual = row(problem.words, word)
    has_vector = np.float32(total(residual * residual) > 0)
    for sense in range(problem.sense_offsets[word], problem.sense_offsets[word + 1]):
        residual = residual - point.weights[sense] * row(point.vectors, sense)
    return residual * has_vector


@inline
def _neighbour_terms(problem: Problem, sense: int, vector: Floats, gains: Array) -> tuple[float, Floats]:
    loss, gradient = 0.0, zero_row(problem.words)
    for start in range(problem.neighbour_offsets[sense], problem.neighbour_offsets[sense + 1], LANES):
        chance, log_chance = logistic(dots(vector, problem.contexts, problem.neighbours, start, start + LANES))
        strengths = load(problem.strengths, start)
        loss -= total(strengths * log_chance)
        store(gains, 0, strengths * (chance - 1.0))
        for lane in range(LANES):
            gradient += gains[lane] * row(problem.contexts, problem.neighbours[start + lane])
    return loss, gradient


@kernel
def fill_gradient(problem: Problem, word: int, point: Point, gains: Array, gradient: Point) -> float:
    """Returns the word's loss."""
    residual = _residual(problem, word, point)
    anchor = row(problem.words, word) * problem.anchoring
    loss = np.float64(total(residual * residual))
    for sense in range(problem.sense_offsets[word], problem.sense_offsets[word + 1]):
        vector = row(point.vectors, sense)
        weight = point.weights[sense]
        part, slope = _neighbour_terms(problem, sense, vector, gains)
        shift = vector - anchor
        surprise = np.log(weight) - problem.log_guesses[sense]
        loss += part + problem.ridge * total(shift * shift) + problem.pull * weight * surprise
        set_row(gradient.vectors, sense, slope + shift * (2 * problem.ridge) - residual * (2 * weight))
        gradient.weights[sense] = problem.pull * (surprise + 1) - 2 * total(residual * vector)
    return loss


@inline
def _step_vectors(problem: Problem, word: int, curvatures: Array, point: Point, gradient: Point) -> float:
    """Returns the largest squared move."""
    largest = 0.0
    for sense in range(problem.sense_offsets[word], problem.sense_offsets[word + 1]):
        move = row(gradient.vectors, sense) * (1 / (curvatures[sense] + 2 * point.weights[sense]))
        set_row(point.vectors, sense, row(point.vectors, sense) - move)
        largest = max(largest, total(move * move))
    return largest


@inline
def _step_weights(problem: Problem, word: int, point: Point, scores: Array) -> float:
    """A step of mirror descent, which stays on the simplex. Returns the largest squared move."""
    senses = range(problem.sense_offsets[word], problem.sense_offsets[word + 1])
    residual = _residual(problem, word, point)
    inertia = 0.0
    best = -np.inf
    mass = 0.0
    largest = 0.0
    for sense in senses:
        vector = row(point.vectors, sense)
        inertia = max(inertia, 2 * total(vector * vector))
        scores[sense] = problem.pull * problem.log_guesses[sense] + 2 * total(residual * vector)
    for sense in senses:
        scores[sense] = (scores[sense] + inertia * np.log(point.weights[sense])) / (inertia + problem.pull)
        best = max(best, scores[sense])
    for sense in senses:
        mass += np.exp(scores[sense] - best)
    for sense in senses:
        weight = max(np.exp(scores[sense] - best) / mass, 1e-12)
        largest = max(largest, (weight - point.weights[sense]) ** 2)
        point.weights[sense] = weight
    return largest


@kernel
def descend(
    problem: Problem, curvatures: Array, tolerance: float, point: Point, gains: Array, gradient: Point, losses: Array
) -> int:
    """Step each word until nothing moves by `tolerance`, adding its loss before step i to `losses[i]`.

    `curvatures` bound those of the senses, so no step raises the loss. Returns the number of unsettled words.
    """
    n_unsettled = 0
    for word in range(len(problem.sense_offsets) - 1):
        loss, is_settled = 0.0, False
        for step in range(len(losses)):
            if not is_settled:
                loss = fill_gradient(problem, word, point, gains, gradient)
                moved = _step_vectors(problem, word, curvatures, point, gradient)
                is_settled = max(moved, _step_weights(problem, word, point, gradient.weights)) < tolerance**2
            losses[step] += loss
        n_unsettled += not is_settled
    return n_unsettled
