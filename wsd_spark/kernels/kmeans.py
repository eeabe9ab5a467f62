"""Lloyd's algorithm, and the ways to start it that look at distances."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded, zero_rows
from wsd_spark.kernels.centroids import unit
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.sampling import below, uniform
from wsd_spark.kernels.simd import Floats, Rows, dots, largest, load, row, rows, set_row, total


class LloydScratch(NamedTuple):
    sums: Rows
    masses: Array
    biases: Array  # -½‖centre‖², so that the nearest centre has the largest dot product plus bias
    ids: Array
    lanes: Array


def scratch_for(centres: Array) -> LloydScratch:
    k = len(centres)
    lanes = np.arange(padded(len(centres)), dtype=np.float32)
    biases = np.full(len(lanes), -1e30, np.float32)
    ids = np.minimum(lanes, k - 1).astype(np.uint32)
    return LloydScratch(rows(zero_rows(*centres.shape)), np.zeros(k), biases, ids, lanes)


@inline
def _square_distance(a: Floats, b: Floats) -> float:
    return total((a - b) * (a - b))


@inline
def _nearest(point: Floats, centres: Rows, scratch: LloydScratch) -> int:
    best = np.float32(-np.inf)
    nearest = 0
    k = len(scratch.masses)
    for start in range(0, k, LANES):
        scores = dots(point, centres, scratch.ids, start, k) + load(scratch.biases, start)
        top = largest(scores)
        if top > best:  # only the top lane keeps its number; the others fall far below 0
            best = top
            nearest = int(largest(load(scratch.lanes, start) + (scores - top) * 1e30))
    return min(max(nearest, 0), k - 1)


@inline
def _add(point: Floats, weight: float, label: int, scratch: LloydScratch) -> None:
    set_row(scratch.sums, label, row(scratch.sums, label) + weight * point)
    scratch.masses[label] += weight


@kernel
def lloyd(
    points: Rows, weights: Array, centres: Rows, spherical: bool, iterations: int, labels: Array, scratch: LloydScratch
) -> float:
    """Move `centres` until no label changes, and return the inertia. `labels` must start as -1."""
    for _ in range(iterations):
        for label in range(len(scratch.masses)):
            scratch.biases[label] = -0.5 * total(row(centres, label) * row(centres, label))
        n_moved = 0
        for index in range(len(labels)):
            point = row(points, index)
            label = _nearest(point, centres, scratch)
            if label != labels[index]:
                if labels[index] >= 0:
                    _add(point, -weights[index], labels[index], scratch)
                _add(point, weights[index], label, scratch)
                labels[index] = label
                n_moved += 1
        if not n_moved:
            break
        for label in range(len(scratch.masses)):
            if scratch.masses[label] > 1e-6:
                mean = row(scratch.sums, label) * (1 / scratch.masses[label])
                set_row(centres, label, unit(mean) if spherical else mean)
    inertia = 0.0
    for index in range(len(labels)):
        inertia += weights[index] * _square_distance(row(points, index), row(centres, labels[index]))
    return inertia


@kernel
def spread_out(points: Rows, farthest: bool, seed: int, squares: Array, chosen: Array) -> None:
    """Choose points by k-means++ (Arthur and Vassilvitskii 2007) or farthest first. `squares` must start infinite."""
    chosen[0] = below(len(squares), seed, 0)
    for step in range(1, len(chosen)):
        latest, mass, pick = row(points, chosen[step - 1]), 0.0, 0
        for index in range(len(squares)):
            squares[index] = min(squares[index], _square_distance(row(points, index), latest))
            mass += squares[index]
            pick = index if squares[index] > squares[pick] else pick
        if not farthest:
            pick, mass = 0, mass * uniform(seed, step) - squares[0]
            while mass >= 0 and pick < len(squares) - 1:
                pick += 1
                mass -= squares[pick]
        chosen[step] = pick


@kernel
def walk_chains(points: Rows, proposals: Array, chances: Array, seed: int, chosen: Array) -> None:
    """AFK-MC² (Bachem et al. 2016), after the first centre. Each row of `proposals` is drawn by `chances`."""
    for step in range(1, len(chosen)):
        weight = -1.0
        for link in range(proposals.shape[1]):
            candidate, square = proposals[step - 1, link], np.inf
            for earlier in range(step):
                square = min(square, _square_distance(row(points, candidate), row(points, chosen[earlier])))
            if square / chances[candidate] > weight * uniform(seed, step * proposals.shape[1] + link) or not link:
                chosen[step], weight = candidate, square / chances[candidate]
