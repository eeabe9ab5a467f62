"""Array types and layouts that the whole package shares."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

LANES = 16
"""Float32 values in one vector instruction, and in one cache line. Rows that kernels see are padded to a multiple."""

_HALF_WEIGHT_SHARE = 1e-4  # the share of the corpus at which a word counts half in a mean of word vectors

BOUNDARY = -1
"""Stands between paragraphs in a stream of word ids. No window crosses it."""


def padded(size: int) -> int:
    return -(-size // LANES) * LANES


def zero_rows(n_rows: int, size: int) -> Array:
    """A float32 matrix whose rows hold `size` values and start on cache lines."""
    width = padded(size)
    buffer = np.zeros(n_rows * width + LANES, np.float32)
    start = -buffer.ctypes.data % (4 * LANES) // 4
    return buffer[start : start + n_rows * width].reshape(n_rows, width)


def pad_rows(matrix: Array) -> Array:
    """A copy of `matrix` in the layout of `zero_rows`."""
    result = zero_rows(*matrix.shape)
    result[:, : matrix.shape[1]] = matrix
    return result


def length(vector: Array) -> float:
    return math.sqrt(vector.dot(vector))


def unit(vectors: Array) -> Array:
    """Vectors scaled to length 1 along the last axis. Zero vectors stay zero."""
    if vectors.ndim == 1:  # several times as fast
        return vectors / max(length(vectors), 1e-20)
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-20)[..., None]


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def offsets_of(lengths: Any) -> Array:
    """Where each of several runs starts when they are laid end to end, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.asarray(lengths).cumsum(out=offsets[1:])
    return offsets


def join_offsets(pieces: Iterable[Array]) -> Array:
    """The offsets of all the runs that several arrays of offsets delimit."""
    return offsets_of(np.concatenate([np.diff(offsets) for offsets in pieces]))


def runs(starts: Array, lengths: Array) -> Array:
    """The ranges from each start, of each length, laid end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def owners(offsets: Array) -> Array:
    """For each element of the runs that `offsets` delimits, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def places_in_runs(offsets: Array) -> Array:
    """For each element of the runs that `offsets` delimits, its place in its run."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def take_runs(array: Array, starts: Array, lengths: Array) -> Array:
    """Like `array[runs(starts, lengths)]`, and quicker when the runs are long."""
    slices = map(slice, starts.tolist(), (starts + lengths).tolist())
    return np.concatenate([array[:0], *map(array.__getitem__, slices)])


def rarity(counts: Array) -> Array:
    """Each word's weight in a mean of word vectors: near 0 for "the", near 1 for most words (Arora et al. 2017)."""
    return (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + counts / max(counts.sum(), 1))).astype(np.float32)


def frozen(array: Array) -> Array:
    """A read-only view. Numba compiles a kernel again for each mix of writable and read-only arguments."""
    view = array.view()
    view.flags.writeable = False
    return view


def shares(weights: Array, groups: Array) -> Array:
    """Weights scaled to sum to 1 within each group."""
    return weights / np.bincount(groups, weights)[groups]


def renumbered(labels: Array) -> Array:
    """Each label's rank among the distinct ones. For a few small labels, it is several times as fast as `np.unique`."""
    return np.bincount(labels).nonzero()[0].searchsorted(labels)


def by_group(groups: Array, n_groups: int) -> list[Array]:
    """For each group, the places that have its number, in order."""
    small = groups.astype(np.min_scalar_type(n_groups))  # small integers sort in linear time
    return np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(small, minlength=n_groups))[:-1])
