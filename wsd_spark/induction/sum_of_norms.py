"""Sum-of-norms clustering (Hocking et al. 2011) on a nearest-neighbour graph.

It minimises Σ ‖x_i − μ_i‖² + λ Σ ‖μ_i − μ_j‖ over the graph's edges. Points whose centres μ fuse are one cluster.
"""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wsd_spark.arrays import Array, pad_rows, zero_rows
from wsd_spark.kernels.simd import rows
from wsd_spark.kernels.sum_of_norms import pull_pairs
from wsd_spark.senses.neighbours import nearest

NEIGHBOURS = 6
FUSED = 0.02  # centres count as fused when they are closer than this share of the median edge's length
_SWEEPS = 150
_PENALTIES = 0.25 * 1.4 ** np.arange(14)  # times the median edge's length
_MIN_SHARE = 0.05  # of the points, for a cluster to be large
_MIN_COVERAGE = 0.7  # the share that the large clusters must hold together
_MIN_RUN = 3  # penalties that a split must last for


@dataclass(frozen=True)
class Solution:
    points: Array
    centres: Array
    edges: Array
    pulls: Array  # how far each edge has moved its two centres towards each other
    penalty: float = 0.0

    @classmethod
    def start(cls, points: Array) -> "Solution":
        nothing = zero_rows(0, points.shape[1])
        return cls(nothing, nothing, np.zeros((0, 2), np.int64), nothing).extended(points)

    def extended(self, points: Array) -> "Solution":
        """With more points, joined to their nearest neighbours. Solving then goes on from the old centres."""
        fresh = pad_rows(points)
        every = np.concatenate([self.points, fresh])
        edges = _neighbour_edges(every, len(self.points))
        return Solution(
            every,
            np.concatenate([self.centres, fresh]),
            np.concatenate([self.edges, edges]),
            np.concatenate([self.pulls, zero_rows(len(edges), fresh.shape[1])]),
            self.penalty,
        )

    def solved(self, rng: np.random.Generator, penalty: float | None = None, sweeps: int = _SWEEPS) -> "Solution":
        penalty = self.penalty if penalty is None else float(penalty)
        centres = self.centres.copy()
        pulls = self.pulls.copy()
        order = np.arange(len(self.edges))
        pull_pairs(rows(centres), self.edges, rows(pulls), penalty, sweeps, int(rng.integers(1 << 62)), order)
        return replace(self, centres=centres, pulls=pulls, penalty=penalty)

    @property
    def scale(self) -> float:
        return float(np.median(self._lengths(self.points))) if len(self.edges) else 0.0

    @property
    def labels(self) -> Array:
        first, second = self.edges[self._lengths(self.centres) <= FUSED * self.scale].T
        graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(self.points),) * 2)
        return connected_components(graph, directed=False)[1]

    def _lengths(self, ends: Array) -> Array:
        return np.linalg.norm(ends[self.edges[:, 0]] - ends[self.edges[:, 1]], axis=1)


def _neighbour_edges(points: Array, first: int) -> Array:
    """Edges from each point from `first` on to its nearest points."""
    centred = points - points.mean(axis=0)
    candidates = np.column_stack([centred, -0.5 * np.square(centred).sum(axis=1)])
    queries = np.column_stack([centred[first:], np.ones(len(points) - first, np.float32)])
    ids = nearest(queries, candidates, NEIGHBOURS + 1)[0]
    pairs = np.sort(np.stack([np.repeat(np.arange(first, len(points)), ids.shape[1]), ids.ravel()], axis=1), axis=1)
    return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)


def large_clusters(labels: Array) -> Array:
    return np.flatnonzero(np.bincount(labels) >= _MIN_SHARE * len(labels))


def sum_of_norms(points: Array, rng: np.random.Generator) -> Solution:
    """Raise λ step by step, and take the split into large clusters that lasts longest. If none lasts, one cluster."""
    solution = Solution.start(points)
    path: list[tuple[int, Solution]] = []
    for penalty in _PENALTIES * solution.scale:
        solution = solution.solved(rng, penalty)
        labels = solution.labels
        large = large_clusters(labels)
        path.append((len(large) if np.isin(labels, large).mean() >= _MIN_COVERAGE else 0, solution))
        if not labels.any():
            break
    splits = [list(run) for k, run in groupby(path, key=lambda step: step[0]) if k > 1]
    longest = max(splits, key=len, default=[])
    return longest[-1][1] if len(longest) >= _MIN_RUN else solution
