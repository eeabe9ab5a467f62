import numpy as np
import pytest
from scipy.sparse import random_array

from wsd_spark.arrays import LANES, owners, pad_rows, unit, zero_rows
from wsd_spark.config.dictionary import LexiconSettings
from wsd_spark.dictionary.objective import problem_of, solve
from wsd_spark.kernels.lexicon import Point, fill_gradient
from wsd_spark.kernels.simd import rows

SETTINGS = LexiconSettings()
OFFSETS = np.array([0, 3, 4, 9])


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    words, contexts = unit(random.normal(size=(3, 24))), unit(random.normal(size=(60, 24)))
    neighbours = random_array((9, 60), density=0.3, format="csr", random_state=random)
    return problem_of(words, OFFSETS, random.uniform(1, 3, 9), neighbours, contexts, SETTINGS)


def first_loss(problem, vectors, weights):
    """The first word's, by the formula."""
    word, ends = problem.words.values[0], problem.neighbour_offsets[:4]
    products = np.sum(vectors[owners(ends)] * problem.contexts.values[problem.neighbours[: ends[-1]]], axis=1)
    return (
        np.sum((word - weights @ vectors) ** 2)
        + problem.strengths[: ends[-1]] @ np.logaddexp(0, -products)
        + SETTINGS.ridge * np.sum((vectors - SETTINGS.anchoring * word) ** 2)
        + SETTINGS.pull * weights @ (np.log(weights) - problem.log_guesses[:3])
    )


def test_the_gradient_is_the_slope_of_the_formula(problem):
    vectors, weights = pad_rows(np.random.default_rng(1).normal(0, 0.3, (3, 24))), np.float32([0.2, 0.5, 0.3])
    gradient = Point(rows(zero_rows(3, 24)), np.zeros(3, np.float32))
    loss = fill_gradient(problem, 0, Point(rows(vectors), weights), np.zeros(LANES, np.float32), gradient)

    def at(point):
        return first_loss(problem, point[:-3].reshape(3, -1), point[-3:])

    point = np.append(vectors, weights).astype(float)
    slopes = [(at(point + step) - at(point - step)) / 2e-6 for step in np.eye(len(point)) * 1e-6]
    assert loss == pytest.approx(at(point), rel=1e-5)
    assert np.append(gradient.vectors.values, gradient.weights) == pytest.approx(slopes, abs=1e-4)


def test_descent_falls_to_one_bounded_minimum_from_any_start(problem):
    first, random = solve(problem, SETTINGS), np.random.default_rng(2)
    other = solve(problem, SETTINGS, (random.normal(0, 3, (9, 24)), random.exponential(size=9) ** 3))
    assert first.n_unsettled == other.n_unsettled == 0
    assert np.diff(other.losses).max() < 1e-4
    assert np.linalg.norm(first.vectors, axis=1).max() < 2
    assert np.add.reduceat(first.weights, OFFSETS[:-1]) == pytest.approx(1)
    assert other.weights == pytest.approx(first.weights, abs=2e-3)
    assert other.vectors == pytest.approx(first.vectors, abs=2e-3)


def test_too_few_steps_are_reported(problem):
    assert solve(problem, LexiconSettings(steps=1)).n_unsettled == 3
