"""The steps that several kernels share: finding a window, and a gradient step on a set of rows."""

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.sampling import below
from wsd_spark.kernels.simd import Floats, Rows, block_place, load, prefetch, splat, store

_TILE = 8
_AHEAD = 4  # windows that are on their way from memory


@inline
def _window_start(tokens: Array, position: int, reach: int) -> int:
    start = position
    while start > max(0, position - reach) and tokens[start - 1] != BOUNDARY:
        start -= 1
    return start


@inline
def _window_stop(tokens: Array, position: int, reach: int) -> int:
    stop = position + 1
    while stop < min(len(tokens), position + reach + 1) and tokens[stop] != BOUNDARY:
        stop += 1
    return stop


@inline
def window_bounds(tokens: Array, position: int, reach: int) -> tuple[int, int]:
    """The tokens within `reach` of a position and in its paragraph, as a half-open range."""
    return _window_start(tokens, position, reach), _window_stop(tokens, position, reach)


@inline
def training_window(tokens: Array, position: int, window: int, shrink: bool, seed: int) -> tuple[int, int]:
    return window_bounds(tokens, position, 1 + below(window, seed, position) if shrink else window)


@inline
def _exchange(others: Rows, other: int, block: int, gain: float, own: Floats) -> Floats:
    """Move a block of another row by its gain times `own`, and return what `own` gains from it."""
    place = block_place(others, other, block)
    old = load(others.values, place)
    store(others.values, place, old + gain * own)
    return gain * old


@inline
def ascend(vectors: Rows, index: int, others: Rows, ids: Array, gains: Array, n_ids: int) -> None:
    """Move each of the rows `ids` by its gain times one of the `vectors`, and that vector likewise by those rows.

    Whole rows would not fit AVX2's registers, so it takes one block of several. The ids must be valid, with gains of 0,
    up to a multiple of the lane count. The last rows come first, as they are still in the cache from being scored.
    """
    for first in range((n_ids - 1) // _TILE * _TILE, -1, -_TILE):
        for block in range(len(vectors.blocks)):
            place = block_place(vectors, index, block)
            own = load(vectors.values, place)
            even = odd = splat(0)
            for pair in range(0, _TILE, 2):
                even += _exchange(others, ids[first + pair], block, gains[first + pair], own)
                odd += _exchange(others, ids[first + pair + 1], block, gains[first + pair + 1], own)
            store(vectors.values, place, own + even + odd)


@kernel
def fill_windows(tokens: Array, marks: Array, firsts: Array, lasts: Array, windows: Array, window_marks: Array) -> None:
    """Each target's first token goes in the middle of its row, between the tokens before and after the whole target."""
    reach = windows.shape[1] // 2
    for index in range(len(firsts)):
        coming = firsts[min(index + _AHEAD, len(firsts) - 1)]
        for shift in -reach, -reach // 3, reach // 3, reach:
            position = min(max(coming + shift, 0), len(tokens) - 1)
            prefetch(tokens, position)
            prefetch(marks, position)
        first, last = firsts[index], lasts[index]
        for position in range(_window_start(tokens, first, reach), first + 1):
            windows[index, np.uint64(position - first + reach)] = tokens[np.uint64(position)]
            window_marks[index, np.uint64(position - first + reach)] = marks[np.uint64(position)]
        for position in range(last + 1, _window_stop(tokens, last, reach)):
            windows[index, np.uint64(position - last + reach)] = tokens[np.uint64(position)]
            window_marks[index, np.uint64(position - last + reach)] = marks[np.uint64(position)]
