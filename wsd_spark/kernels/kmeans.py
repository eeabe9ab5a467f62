"""Lloyd's algorithm, and the ways to start it that look at distances."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded, zero_rows
from wsd_spark.kernels.centroids import unit
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.sampling import below, uniform
from wsd_spark.kernels.simd import Floats, Rows, largest, load, row, rows, set_row, total

_AT_ONCE = 4  # points that share each load of the centres


class LloydScratch(NamedTuple):
    sums: Rows
    masses: Array
    columns: Array  # the centres, in blocks of 16. A block has a centre in each lane, and a row for each dimension
    biases: Array  # -½‖centre‖², so that the nearest centre has the largest dot product plus bias
    lanes: Array
    best: Array
    nearest: Array


def scratch_for(centres: Array) -> LloydScratch:
    k, width = centres.shape
    return LloydScratch(
        sums=rows(zero_rows(k, width)),
        masses=np.zeros(k),
        columns=np.zeros((padded(k) // LANES, width, LANES), np.float32),
        biases=np.full(padded(k), -1e30, np.float32),
        lanes=np.arange(padded(k), dtype=np.float32),
        best=np.empty(_AT_ONCE, np.float32),
        nearest=np.zeros(_AT_ONCE, np.int64),
    )


@inline
def _square_distance(a: Floats, b: Floats) -> float:
    return total((a - b) * (a - b))


@inline
def _lay_out(centres: Rows, scratch: LloydScratch) -> None:
    for label in range(len(scratch.masses)):
        scratch.biases[label] = -0.5 * total(row(centres, label) * row(centres, label))
        for dimension in range(centres.values.shape[1]):
            scratch.columns[label // LANES, dimension, label % LANES] = centres.values[label, dimension]


@inline
def _keep_best(scores: Floats, start: int, place: int, scratch: LloydScratch) -> None:
    top = largest(scores)
    label = int(largest(load(scratch.lanes, start) + (scores - top) * 1e30))  # the other lanes fall far below 0
    if not start or top > scratch.best[place]:
        scratch.best[place] = top
        scratch.nearest[place] = min(max(label, 0), len(scratch.masses) - 1)


@inline
def _find_nearest(points: Array, first: int, scratch: LloydScratch) -> None:
    """For four points from the `first`."""
    last, width = len(points) - 1, points.shape[1]
    second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
    for start in range(0, len(scratch.masses), LANES):
        a = b = c = d = load(scratch.biases, start)
        for dimension in range(width):
            column = load(scratch.columns, start * width + dimension * LANES)
            a += points[first, dimension] * column
            b += points[second, dimension] * column
            c += points[third, dimension] * column
            d += points[fourth, dimension] * column
        _keep_best(a, start, 0, scratch)
        _keep_best(b, start, 1, scratch)
        _keep_best(c, start, 2, scratch)
        _keep_best(d, start, 3, scratch)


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
        _lay_out(centres, scratch)
        n_moved = 0
        for index in range(len(labels)):
            if index % _AT_ONCE == 0:
                _find_nearest(points.values, index, scratch)
            label = scratch.nearest[index % _AT_ONCE]
            if label != labels[index]:
                point = row(points, index)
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
