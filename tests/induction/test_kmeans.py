import numpy as np
import pytest

from wsd_spark.arrays import pad_rows
from wsd_spark.evaluation.metrics.agreement import adjusted_rand
from wsd_spark.induction.kmeans import STARTS, kmeans


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("k", [3, 18])
def test_kmeans_ends_at_a_fixed_point_of_lloyds_iteration(start, k):
    points = pad_rows(np.random.default_rng(0).normal(size=(300, 24)))
    centres, labels, inertia = kmeans(points, k, np.random.default_rng(1), start=start)
    squares = np.square(points[:, None] - centres).sum(axis=2)
    assert len(centres) > k // 2
    assert (labels == squares.argmin(axis=1)).all()
    assert inertia == pytest.approx(squares.min(axis=1).sum(), rel=1e-4)
    np.testing.assert_allclose(
        centres, [points[labels == label].mean(axis=0) for label in range(len(centres))], atol=1e-4
    )


@pytest.mark.parametrize("start", STARTS)
def test_kmeans_finds_separated_clusters(start):
    rng, planted = np.random.default_rng(0), np.arange(300) % 3
    points = pad_rows(10 * np.eye(24)[planted] + rng.normal(size=(300, 24)))
    assert adjusted_rand(planted, kmeans(points, 3, rng, start=start, restarts=8).labels) == 1
