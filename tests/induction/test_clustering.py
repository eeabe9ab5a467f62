import numpy as np
import pytest
from scipy.optimize import minimize

from wsd_spark.arrays import pad_rows
from wsd_spark.evaluation.metrics.agreement import adjusted_rand
from wsd_spark.induction.choosing_k import elbow, gap_statistic
from wsd_spark.induction.kmeans import afkmc2
from wsd_spark.induction.sum_of_norms import Solution, sum_of_norms


def gaussians(k, n=240, seed=0):
    planted = np.arange(n) % k
    return pad_rows(12 * np.eye(10)[planted] + np.random.default_rng(seed).normal(size=(n, 10))), planted


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_the_gap_statistic_finds_a_planted_k(k):
    assert gap_statistic(gaussians(k)[0], 6, np.random.default_rng(0)) == k


def test_the_gap_statistic_sees_one_cluster_in_a_long_cloud():
    points = pad_rows(np.random.default_rng(0).normal(size=(500, 10)) * np.geomspace(10, 0.3, 10))
    assert gap_statistic(points, 6, np.random.default_rng(0)) == 1


@pytest.mark.parametrize("k", [2, 4])
def test_the_elbow_finds_a_planted_k(k):
    assert elbow(gaussians(k)[0], 6, np.random.default_rng(0)) == k


def test_afkmc2_approaches_the_distribution_of_kmeans_plus_plus():
    places = np.array([0.0, 1, 2, 3, 4, 12])
    points, rng = pad_rows(places[:, None]), np.random.default_rng(0)
    squares = np.square(places[:, None] - places)
    second = squares / squares.sum(axis=1, keepdims=True)
    nearer = np.minimum(squares[:, None], squares[None])
    third = np.einsum("ab,abc->c", second, nearer / nearer.sum(axis=2, keepdims=True)) / len(places)

    def distance(chain_length):
        drawn = np.array([afkmc2(points, 3, rng, chain_length)[2, 0] for _ in range(4000)])
        return np.abs((drawn[:, None] == places).mean(axis=0) - third).sum() / 2

    assert distance(200) < 0.025 < 0.15 < distance(1)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_sum_of_norms_recovers_separated_gaussians_exactly(k):
    points, planted = gaussians(k)
    labels = sum_of_norms(points, np.random.default_rng(0)).labels
    assert len(set(labels)) == k
    assert len(set(zip(labels, planted, strict=True))) == k


def test_sum_of_norms_matches_an_independent_solver():
    points = np.random.default_rng(0).normal(size=(14, 2)) + 4 * (np.arange(14) % 2)[:, None]
    solution = Solution.start(points).solved(np.random.default_rng(0), penalty=0.5, sweeps=2000)
    first, second = solution.edges.T

    def objective(flat, smoothing=0.0):
        centres = flat.reshape(points.shape)
        lengths = np.sqrt(np.square(centres[first] - centres[second]).sum(axis=1) + smoothing**2)
        return np.square(points - centres).sum() + 0.5 * lengths.sum()

    best = points.ravel()
    for smoothing in 0.1, 1e-2, 1e-3, 1e-4:
        best = minimize(objective, best, args=(smoothing,), method="BFGS").x
    np.testing.assert_allclose(solution.centres[:, :2].ravel(), best, atol=3e-3)
    assert objective(solution.centres[:, :2].ravel()) <= objective(best) + 1e-4


def test_sum_of_norms_takes_in_new_points_from_its_last_solution():
    (points, planted), rng = gaussians(3), np.random.default_rng(0)
    earlier = sum_of_norms(points[:200], rng)
    assert adjusted_rand(planted, earlier.extended(points[200:]).solved(rng, sweeps=25).labels) == 1
