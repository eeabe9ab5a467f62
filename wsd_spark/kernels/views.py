"""An occurrence as two views side by side: the topic of its context, and its frame."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, zero_rows
from wsd_spark.kernels import frame_rows
from wsd_spark.kernels.centroids import Context, SpaceRows, centroid, unit
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.simd import Floats, Rows, row, rows, set_row, zero_row
from wsd_spark.kernels.steps import window_bounds

fill_frames = kernel(frame_rows.fill_frames)


class Frames(NamedTuple):
    ids: Array  # for each occurrence, the rows of `vectors` that make up its frame
    vectors: Rows


class Weights(NamedTuple):
    n_near: int
    near: np.float32
    frame: np.float32


class Point(NamedTuple):
    """One row, whole and as its two parts."""

    whole: Rows
    topic: Rows
    frame: Rows


def no_point(topic_width: int, frame_width: int) -> Point:
    whole = zero_rows(1, topic_width + frame_width)
    return Point(rows(whole), rows(whole[:, :topic_width]), rows(whole[:, topic_width:]))


@inline
def frame_vector(frames: Frames, occurrence: int) -> Floats:
    result = zero_row(frames.vectors)
    for slot in range(frames.ids.shape[1]):
        result += row(frames.vectors, frames.ids[occurrence, slot])
    return result


@inline
def _near_words(tokens: Array, position: int, space: SpaceRows, n_near: int) -> Floats:
    start, stop = window_bounds(tokens, position, min(n_near, space.window))
    result = zero_row(space.features)
    for index in range(start, stop):
        if tokens[index] != tokens[position]:
            result += row(space.features, tokens[index]) * (np.float32(1) / np.float32(abs(index - position)))
    return unit(result)


@inline
def topic_vector(
    tokens: Array, position: int, n_words: int, space: SpaceRows, context: Context, weights: Weights
) -> Floats:
    """`context` holds the window's `n_words`."""
    wide = centroid(tokens[position], n_words, space, context)
    return unit(wide + _near_words(tokens, position, space, weights.n_near) * weights.near)


@inline
def side_by_side(topic: Floats, frame: Floats, weights: Weights, point: Point) -> Floats:
    set_row(point.topic, 0, topic)
    set_row(point.frame, 0, unit(frame) * weights.frame)
    return unit(row(point.whole, 0))
