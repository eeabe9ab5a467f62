"""How many clusters some points have: by the elbow, or by the gap statistic."""

import numpy as np

from wsd_spark.arrays import Array, pad_rows
from wsd_spark.induction.kmeans import kmeans

_GAP_POINTS, _GAP_DIMENSIONS = 150, 8
_REFERENCES = 8  # Gaussian clouds that the points are compared with
_SPREADS = 7
"""How many standard deviations of the references a gap may lie below the largest. At 1, real words all split."""


def principal_components(points: Array, n: int) -> Array:
    """The points' coordinates along their `n` directions of most variance."""
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, : -n - 1 : -1]


def _inertias(points: Array, most: int, rng: np.random.Generator, restarts: int) -> Array:
    return np.array([kmeans(points, k, rng, restarts=restarts, iterations=20).inertia for k in range(1, most + 1)])


def elbow(points: Array, most: int, rng: np.random.Generator) -> int:
    """The k whose inertia lies furthest below the straight line from 1 cluster to twice the most allowed."""
    inertias = _inertias(points, 2 * most, rng, restarts=1)
    return 1 + int(np.argmax((np.linspace(inertias[0], inertias[-1], len(inertias)) - inertias)[:most]))


def gap_statistic(points: Array, most: int, rng: np.random.Generator) -> int:
    """The least k whose gap is within the spread of the largest gap (after Tibshirani et al. 2001).

    Against a uniform box, any bell-shaped cloud looks clustered. The reference here is one Gaussian with the points'
    own covariance, in their leading principal components. A bounded sample keeps the test from finding ever fainter
    structure as a word gets more frequent.
    """
    sample = principal_components(points, _GAP_DIMENSIONS)[rng.permutation(len(points))[:_GAP_POINTS]]
    references = rng.standard_normal((_REFERENCES, *sample.shape)) * sample.std(axis=0)
    logs = np.log([_inertias(pad_rows(cloud), most, rng, restarts=3) + 1e-12 for cloud in (sample, *references)])
    logs -= logs[:, :1]  # each cloud against its own total variance
    gaps = logs[1:].mean(axis=0) - logs[0]
    spreads = logs[1:].std(axis=0) * np.sqrt(1 + 1 / _REFERENCES)
    return 1 + int(np.argmax(gaps >= gaps.max() - _SPREADS * spreads.max()))
