"""Lloyd's algorithm, and the ways to start it that look at distances."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded, zero_rows
from wsd_spark.kernels.centroids import unit
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.sampling import below, uniform
from wsd_spark.kernels.simd import Floats, Rows, if_greater, load, maximum, row, rows, set_row, splat, store, total

_AT_ONCE = 4  # centres that share each load of the points


class LloydScratch(NamedTuple):
    sums: Rows
    masses: Array
    columns: Array  # the points, in blocks of 16. A block has a point in each lane, and a row for each dimension
    biases: Array  # -½‖centre‖², so that the nearest centre has the largest dot product plus bias
    nearest: Array  # for each point of a block


class _Best(NamedTuple):
    scores: Floats
    labels: Floats


def scratch_for(n_points: int, centres: Array) -> LloydScratch:
    k, width = centres.shape
    return LloydScratch(
        sums=rows(zero_rows(k, width)),
        masses=np.zeros(k),
        columns=zero_rows(padded(n_points) // LANES * width, LANES),
        biases=np.zeros(k, np.float32),
        nearest=np.zeros(LANES, np.float32),
    )


@inline
def _square_distance(a: Floats, b: Floats) -> float:
    return total((a - b) * (a - b))


@inline
def _lay_out(points: Array, columns: Array) -> None:
    width = points.shape[1]
    for index in range(len(points)):
        for dimension in range(width):
            columns[np.uint64(index // LANES * width + dimension), index % LANES] = points[index, dimension]


@inline
def _better(best: _Best, scores: Floats, label: int) -> _Best:
    return _Best(maximum(scores, best.scores), if_greater(scores, best.scores, splat(label), best.labels))


@inline
def _find_nearest(block: int, centres: Array, scratch: LloydScratch) -> None:
    last, width = len(centres) - 1, centres.shape[1]
    best = _Best(splat(-np.inf), splat(0))
    for first in range(0, len(centres), _AT_ONCE):
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b = splat(scratch.biases[first]), splat(scratch.biases[second])
        c, d = splat(scratch.biases[third]), splat(scratch.biases[fourth])
        for dimension in range(width):
            column = load(scratch.columns, (block * width + dimension) * LANES)
            a += centres[first, dimension] * column
            b += centres[second, dimension] * column
            c += centres[third, dimension] * column
            d += centres[fourth, dimension] * column
        best = _better(_better(best, a, first), b, second)
        best = _better(_better(best, c, third), d, fourth)
    store(scratch.nearest, 0, best.labels)


@inline
def _add(point: Floats, weight: float, label: int, scratch: LloydScratch) -> None:
    set_row(scratch.sums, label, row(scratch.sums, label) + weight * point)
    scratch.masses[label] += weight


@kernel
def lloyd(
    points: Rows, weights: Array, centres: Rows, spherical: bool, iterations: int, labels: Array, scratch: LloydScratch
) -> float:
    """Move `centres` until no label changes, and return the inertia. `labels` must start as -1."""
    _lay_out(points.values, scratch.columns)
    for _ in range(iterations):
        for label in range(len(scratch.biases)):
            scratch.biases[label] = -0.5 * total(row(centres, label) * row(centres, label))
        n_moved = 0
        for index in range(len(labels)):
            if index % LANES == 0:
                _find_nearest(index // LANES, centres.values, scratch)
            label = int(scratch.nearest[index % LANES])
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
