"""Skip-gram with negative sampling (Mikolov et al. 2013).

The words of a window predict its centre, and share one draw of negative samples (Ji et al. 2016), so that a few rows
serve many pairs while they are in the cache.
"""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import logistic
from wsd_spark.kernels.sampling import draw
from wsd_spark.kernels.simd import Rows, dots, load, prefetch_row, row, set_row, store, zero_row
from wsd_spark.kernels.steps import training_window


class SkipGramParameters(NamedTuple):
    targets: Rows
    contexts: Rows
    thresholds: Array
    aliases: Array
    negatives: int
    window: int
    shrink: bool


class SkipGramScratch(NamedTuple):
    inputs: Array  # the words of the window
    outputs: Array  # its centre, then the negative samples
    coming: Array  # the negative samples of the next window, whose rows are on their way to the cache
    gains: Array
    changes: Rows


def scratch_for(model: SkipGramParameters) -> SkipGramScratch:
    n_inputs = padded(2 * model.window + 3)
    n_outputs = model.negatives + 1
    changes = model.contexts._replace(values=np.zeros((n_outputs, model.contexts.values.shape[1]), np.float32))
    outputs, coming = np.zeros((2, n_outputs), np.uint32)
    return SkipGramScratch(
        np.zeros(n_inputs, np.uint32), outputs, coming, np.zeros((n_outputs, n_inputs), np.float32), changes
    )


@inline
def _draw_negatives(position: int, model: SkipGramParameters, scratch: SkipGramScratch, seed: int) -> None:
    for index in range(model.negatives):
        scratch.coming[index] = draw(model.thresholds, model.aliases, ~seed, position * model.negatives + index)
        prefetch_row(model.contexts, scratch.coming[index])


@inline
def _gather(
    tokens: Array, position: int, model: SkipGramParameters, scratch: SkipGramScratch, seed: int
) -> tuple[int, int]:
    start, stop = training_window(tokens, position, model.window, model.shrink, seed)
    for index in range(stop - start - 1):
        scratch.inputs[index] = tokens[start + index + (start + index >= position)]
    scratch.outputs[0], n_outputs = tokens[position], 1
    for index in range(model.negatives):
        scratch.outputs[n_outputs] = scratch.coming[index]
        n_outputs += scratch.coming[index] != tokens[position]
    _draw_negatives(position + 1, model, scratch, seed)
    if position + model.window + 1 < len(tokens):
        prefetch_row(model.targets, max(tokens[position + model.window + 1], 0))
        prefetch_row(model.contexts, max(tokens[position + 1], 0))
    return stop - start - 1, n_outputs


@inline
def _score(n_inputs: int, n_outputs: int, model: SkipGramParameters, scratch: SkipGramScratch) -> None:
    for output in range(n_outputs):
        vector = row(model.contexts, scratch.outputs[output])
        for start in range(0, n_inputs, LANES):
            store(scratch.gains[output], start, dots(vector, model.targets, scratch.inputs, start, n_inputs))


@inline
def _update(n_inputs: int, n_outputs: int, model: SkipGramParameters, scratch: SkipGramScratch, rate: float) -> None:
    """Both sides move by the gradient at the old values of the other."""
    gains = scratch.gains
    for output in range(n_outputs):
        for start in range(0, n_inputs, LANES):
            chance, _ = logistic(load(gains[output], start))
            store(gains[output], start, rate * (np.float32(output == 0) - chance))
    for output in range(n_outputs):
        change = zero_row(model.contexts)
        for index in range(n_inputs):
            change += gains[output, index] * row(model.targets, scratch.inputs[index])
        set_row(scratch.changes, output, change)
    for index in range(n_inputs):
        vector = row(model.targets, scratch.inputs[index])
        for output in range(n_outputs):
            vector += gains[output, index] * row(model.contexts, scratch.outputs[output])
        set_row(model.targets, scratch.inputs[index], vector)
    for output in range(n_outputs):
        word = scratch.outputs[output]
        set_row(model.contexts, word, row(model.contexts, word) + row(scratch.changes, output))


@kernel
def train(
    tokens: Array, model: SkipGramParameters, scratch: SkipGramScratch, first_rate: float, last_rate: float, seed: int
) -> None:
    _draw_negatives(0, model, scratch, seed)
    for position in range(len(tokens)):
        if tokens[position] >= 0:
            n_inputs, n_outputs = _gather(tokens, position, model, scratch, seed)
            _score(n_inputs, n_outputs, model, scratch)
            _update(n_inputs, n_outputs, model, scratch, first_rate + (last_rate - first_rate) * position / len(tokens))


@kernel
def mean_log_likelihood(tokens: Array, model: SkipGramParameters, scratch: SkipGramScratch) -> float:
    """The training objective per context word, with fixed negative samples."""
    result, n_pairs = 0.0, 0
    _draw_negatives(0, model, scratch, 0)
    for position in range(len(tokens)):
        if tokens[position] >= 0:
            n_inputs, n_outputs = _gather(tokens, position, model, scratch, 0)
            _score(n_inputs, n_outputs, model, scratch)
            for output in range(n_outputs):
                for index in range(n_inputs):
                    result -= np.logaddexp(0.0, scratch.gains[output, index] * (1 if output else -1))
            n_pairs += n_inputs
    return result / max(n_pairs, 1)
