"""k-means on padded rows, from any of six starts."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.kernels import kmeans as kernels
from wsd_spark.kernels.simd import rows

CHAIN_LENGTH = 200


class Clustering(NamedTuple):
    centres: Array  # only those that have points
    labels: Array
    inertia: float


def kmeans(
    points: Array,
    k: int,
    rng: np.random.Generator,
    *,
    start: str = "kmeans++",
    weights: Array | None = None,
    spherical: bool = False,
    restarts: int = 1,
    iterations: int = 100,
) -> Clustering:
    """The best of several runs. `spherical` keeps the centres at unit length."""
    if not len(points) or k < 1:
        raise ValueError("k-means needs a point and a cluster.")
    weights = np.ones(len(points), np.float32) if weights is None else weights
    starts = (STARTS[start](points, min(k, len(points)), rng) for _ in range(restarts))
    return min(
        (refine(points, weights, centres, spherical, iterations) for centres in starts), key=lambda run: run.inertia
    )


def refine(points: Array, weights: Array, centres: Array, spherical: bool, iterations: int) -> Clustering:
    """Lloyd's iterations from the given centres."""
    if weights.shape != (len(points),) or centres.shape[1:] != points.shape[1:] or iterations < 1:
        raise ValueError("The points, weights and centres do not fit together.")
    centres = np.array(unit(centres) if spherical else centres, np.float32)
    labels = np.full(len(points), -1, np.int32)
    scratch = kernels.scratch_for(len(points), centres)
    inertia = kernels.lloyd(rows(points), weights, rows(centres), spherical, iterations, labels, scratch)
    used = scratch.masses > 1e-6
    return Clustering(centres[used], (np.cumsum(used) - 1)[labels], inertia)


def group_sums(points: Array, labels: Array, weights: Array | float = 1.0) -> Array:
    members = np.zeros((labels.max() + 1, len(points)), np.float32)
    members[labels, np.arange(len(points))] = weights
    return members @ points


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 62))


def _in_space(points: Array, k: int, rng: np.random.Generator) -> Array:
    # A Gaussian with the points' own spread: in many dimensions, most of their bounding box is far from all of them.
    return points.mean(axis=0) + points.std(axis=0) * rng.standard_normal((k, points.shape[1]))


def _input_points(points: Array, k: int, rng: np.random.Generator) -> Array:
    return points[rng.choice(len(points), k, replace=False)]


def _partition(points: Array, k: int, rng: np.random.Generator) -> Array:
    labels = rng.permutation(len(points)) % k
    return group_sums(points, labels) / np.bincount(labels)[:, None]


def _spread(points: Array, k: int, rng: np.random.Generator, farthest: bool) -> Array:
    chosen = np.zeros(k, np.int64)
    kernels.spread_out(rows(points), farthest, _seed(rng), np.full(len(points), np.inf, np.float32), chosen)
    return points[chosen]


def afkmc2(points: Array, k: int, rng: np.random.Generator, chain_length: int = CHAIN_LENGTH) -> Array:
    chosen = np.full(k, rng.integers(len(points)))
    squares = np.square(points - points[chosen[0]]).sum(axis=1, dtype=float) + 1e-30
    chances = 0.5 * squares / squares.sum() + 0.5 / len(points)
    proposals = rng.choice(len(points), (k - 1, chain_length), p=chances)
    kernels.walk_chains(rows(points), proposals, chances, _seed(rng), chosen)
    return points[chosen]


STARTS: dict[str, Callable[[Array, int, np.random.Generator], Array]] = {
    "space": _in_space,
    "points": _input_points,
    "partition": _partition,
    "farthest": partial(_spread, farthest=True),
    "kmeans++": partial(_spread, farthest=False),
    "afkmc2": afkmc2,
}
