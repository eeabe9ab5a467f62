"""Learning which words fill which frames: word2vec's CBOW, with vectors for each position (Ling et al. 2015)."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import logistic
from wsd_spark.kernels.sampling import draw
from wsd_spark.kernels.simd import Rows, dots, prefetch_row, row, set_row, store, zero_row
from wsd_spark.kernels.views import Frames, frame_vector

_NEGATIVES = 5
_LOG_ODDS = np.float32(np.log(_NEGATIVES))  # against a word, before its frame is seen


class Fillers(NamedTuple):
    vectors: Rows
    thresholds: Array
    aliases: Array


class FrameScratch(NamedTuple):
    outputs: Array  # the word that fills the frame, then the negative samples
    coming: Array  # those of the next frame, whose rows are on their way to the cache
    chances: Array


def no_scratch() -> FrameScratch:
    return FrameScratch(np.zeros(LANES, np.uint32), np.zeros(LANES, np.uint32), np.zeros(LANES, np.float32))


@inline
def _look_ahead(index: int, words: Array, frames: Frames, fillers: Fillers, scratch: FrameScratch, seed: int) -> None:
    scratch.coming[0] = words[index]
    for output in range(1, _NEGATIVES + 1):
        scratch.coming[output] = draw(fillers.thresholds, fillers.aliases, seed, index * _NEGATIVES + output)
    for output in range(_NEGATIVES + 1):
        prefetch_row(fillers.vectors, scratch.coming[output])
    for slot in range(frames.ids.shape[1]):
        prefetch_row(frames.vectors, frames.ids[index, slot])


@inline
def _step(index: int, frames: Frames, fillers: Fillers, scratch: FrameScratch, rate: float) -> None:
    frame = frame_vector(frames, index)
    chances, _ = logistic(dots(frame, fillers.vectors, scratch.outputs, 0, _NEGATIVES + 1) - _LOG_ODDS)
    store(scratch.chances, 0, chances)
    change = zero_row(frames.vectors)
    for output in range(_NEGATIVES + 1):
        gain = np.float32(rate) * (np.float32(output == 0) - scratch.chances[output])
        filler = row(fillers.vectors, scratch.outputs[output])
        change += gain * filler
        set_row(fillers.vectors, scratch.outputs[output], filler + gain * frame)
    for slot in range(frames.ids.shape[1]):
        set_row(frames.vectors, frames.ids[index, slot], row(frames.vectors, frames.ids[index, slot]) + change)


@kernel
def train(
    words: Array,
    frames: Frames,
    fillers: Fillers,
    scratch: FrameScratch,
    first_rate: float,
    last_rate: float,
    seed: int,
) -> None:
    """One step for each of the `words`, in its frame."""
    for index in range(len(words) + 1):
        for output in range(_NEGATIVES + 1):
            scratch.outputs[output] = scratch.coming[output]
        if index < len(words):
            _look_ahead(index, words, frames, fillers, scratch, seed)
        if index:
            _step(index - 1, frames, fillers, scratch, first_rate + (last_rate - first_rate) * index / len(words))
