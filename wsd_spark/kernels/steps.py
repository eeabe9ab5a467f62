"""The steps that several kernels share: finding a window, and a gradient step on a set of rows."""

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.sampling import below
from wsd_spark.kernels.simd import Floats, Rows, row, set_row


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
def ascend(vector: Floats, others: Rows, ids: Array, gains: Array, n_ids: int) -> Floats:
    """Move each of the rows `ids` by its gain times `vector`, and return `vector` moved likewise by those rows."""
    moved = vector
    for index in range(n_ids):  # in one loop, the two vectors would not fit AVX2's registers
        moved += gains[index] * row(others, ids[index])
    for index in range(n_ids - 1, -1, -1):
        set_row(others, ids[index], row(others, ids[index]) + gains[index] * vector)
    return moved


@kernel
def fill_windows(tokens: Array, marks: Array, firsts: Array, lasts: Array, windows: Array, window_marks: Array) -> None:
    """Each target's first token goes in the middle of its row, between the tokens before and after the whole target."""
    reach = windows.shape[1] // 2
    for index in range(len(firsts)):
        first, last = firsts[index], lasts[index]
        for position in range(_window_start(tokens, first, reach), first + 1):
            windows[index, np.uint64(position - first + reach)] = tokens[np.uint64(position)]
            window_marks[index, np.uint64(position - first + reach)] = marks[np.uint64(position)]
        for position in range(last + 1, _window_stop(tokens, last, reach)):
            windows[index, np.uint64(position - last + reach)] = tokens[np.uint64(position)]
            window_marks[index, np.uint64(position - last + reach)] = marks[np.uint64(position)]
