"""Skip-gram with negative sampling (Mikolov et al. 2013).

The words of a window predict its centre, and share one draw of negative samples (Ji et al. 2016), so that a few rows
serve many pairs while they are in the cache. One drawn word can stand for several, with the same expected gradient.
"""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded, zero_rows
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import logistic
from wsd_spark.kernels.sampling import draw
from wsd_spark.kernels.simd import (
    Rows,
    block_place,
    load,
    plus_blocks,
    prefetch_row,
    row,
    rows,
    set_row,
    spread,
    store,
    store_totals,
    zero_row,
)
from wsd_spark.kernels.steps import training_window

_MOST_GAIN = np.float32(0.5)  # of one output in one window


class SkipGramParameters(NamedTuple):
    targets: Rows
    contexts: Rows
    thresholds: Array
    aliases: Array
    draws: int  # for each window
    negative_weight: float  # the negative samples that each draw stands for
    window: int
    shrink: bool


class SkipGramScratch(NamedTuple):
    inputs: Array  # the words of the window
    outputs: Array  # its centre, then the negative samples
    coming: Array  # the negative samples of the next window, whose rows are on their way to the cache
    panel: Rows
    """The outputs' vectors, cut into blocks. Row i has block i of each, so that all of them share each load."""
    gains: Array  # for each input, one for each output
    labels: Array  # likewise: 1 for the centre, and 0 for the others
    weights: Array  # likewise: 1 for the centre, and `negative_weight` for the others


def scratch_for(model: SkipGramParameters) -> SkipGramScratch:
    n_outputs = model.draws + 1
    n_pairs = padded(2 * model.window * n_outputs) + LANES
    is_centre = np.arange(n_pairs) % n_outputs == 0
    return SkipGramScratch(
        inputs=np.zeros(2 * model.window, np.uint32),
        outputs=np.zeros(n_outputs, np.uint32),
        coming=np.zeros(n_outputs, np.uint32),
        panel=rows(zero_rows(len(model.contexts.blocks), n_outputs * LANES)),
        gains=np.zeros(n_pairs, np.float32),
        labels=is_centre.astype(np.float32),
        weights=np.where(is_centre, 1, model.negative_weight).astype(np.float32),
    )


@inline
def _draw_negatives(position: int, model: SkipGramParameters, scratch: SkipGramScratch, seed: int) -> None:
    for index in range(model.draws):
        scratch.coming[index] = draw(model.thresholds, model.aliases, ~seed, position * model.draws + index)
        prefetch_row(model.contexts, scratch.coming[index])


@inline
def _gather(tokens: Array, position: int, model: SkipGramParameters, scratch: SkipGramScratch, seed: int) -> int:
    """Returns the number of inputs."""
    start, stop = training_window(tokens, position, model.window, model.shrink, seed)
    for index in range(stop - start - 1):
        scratch.inputs[index] = tokens[np.uint64(start + index + (start + index >= position))]
    scratch.outputs[0] = tokens[position]
    for index in range(model.draws):
        scratch.outputs[index + 1] = scratch.coming[index]
    _draw_negatives(position + 1, model, scratch, seed)
    if position + model.window + 1 < len(tokens):
        prefetch_row(model.targets, max(tokens[position + model.window + 1], 0))
        prefetch_row(model.contexts, max(tokens[position + 1], 0))
    return stop - start - 1


@inline
def _counts(output: int, scratch: SkipGramScratch) -> bool:
    """The centre itself is no negative sample."""
    return output == 0 or scratch.outputs[output] != scratch.outputs[0]


@inline
def _fill_panel(contexts: Rows, scratch: SkipGramScratch) -> None:
    for output in range(len(scratch.panel.blocks)):
        weight = np.float32(_counts(output, scratch))
        for block in range(len(contexts.blocks)):
            vector = load(contexts.values, block_place(contexts, scratch.outputs[output], block))
            store(scratch.panel.values, block_place(scratch.panel, block, output), vector * weight)


@inline
def _score(n_inputs: int, model: SkipGramParameters, scratch: SkipGramScratch) -> None:
    targets, panel = model.targets, scratch.panel
    _fill_panel(model.contexts, scratch)
    for index in range(n_inputs):
        products = zero_row(panel)
        for block in range(len(targets.blocks)):
            products += row(panel, block) * load(targets.values, block_place(targets, scratch.inputs[index], block))
        store_totals(scratch.gains, index * len(panel.blocks), products)


@inline
def _limit(output: int, n_inputs: int, scratch: SkipGramScratch) -> None:
    """Larger gains overshoot, and in a run of one word they would make the vectors grow without end."""
    n_outputs, mass = len(scratch.panel.blocks), np.float32(0)
    for index in range(n_inputs):
        mass += abs(scratch.gains[np.uint64(index * n_outputs + output)])
    if mass > _MOST_GAIN:
        for index in range(n_inputs):
            scratch.gains[index * n_outputs + output] *= _MOST_GAIN / mass


@inline
def _update(n_inputs: int, model: SkipGramParameters, scratch: SkipGramScratch, rate: float) -> None:
    """Both sides move by the gradient at the old values of the other."""
    targets, panel, gains = model.targets, scratch.panel, scratch.gains
    n_outputs = len(panel.blocks)
    for start in range(0, n_inputs * n_outputs, LANES):
        chance, _ = logistic(load(gains, start))
        store(gains, start, rate * load(scratch.weights, start) * (load(scratch.labels, start) - chance))
    for output in range(n_outputs):
        if _counts(output, scratch):
            _limit(output, n_inputs, scratch)
            vector = row(model.contexts, scratch.outputs[output])
            for index in range(n_inputs):
                vector += gains[np.uint64(index * n_outputs + output)] * row(targets, scratch.inputs[index])
            set_row(model.contexts, scratch.outputs[output], vector)
    for index in range(n_inputs):
        word = scratch.inputs[index]
        own_gains = spread(gains, index * n_outputs, zero_row(panel))
        for block in range(len(targets.blocks)):
            place = block_place(targets, word, block)
            store(targets.values, place, plus_blocks(load(targets.values, place), own_gains * row(panel, block)))


@kernel
def train(
    tokens: Array, model: SkipGramParameters, scratch: SkipGramScratch, first_rate: float, last_rate: float, seed: int
) -> None:
    _draw_negatives(0, model, scratch, seed)
    for position in range(len(tokens)):
        if tokens[position] >= 0:
            n_inputs = _gather(tokens, position, model, scratch, seed)
            _score(n_inputs, model, scratch)
            _update(n_inputs, model, scratch, first_rate + (last_rate - first_rate) * position / len(tokens))


@kernel
def mean_log_likelihood(tokens: Array, model: SkipGramParameters, scratch: SkipGramScratch) -> float:
    """The training objective per context word, with fixed negative samples."""
    result, n_pairs = 0.0, 0
    _draw_negatives(0, model, scratch, 0)
    for position in range(len(tokens)):
        if tokens[position] >= 0:
            n_inputs = _gather(tokens, position, model, scratch, 0)
            _score(n_inputs, model, scratch)
            for pair in range(n_inputs * len(scratch.outputs)):
                output = pair % len(scratch.outputs)
                if _counts(output, scratch):
                    result -= scratch.weights[pair] * np.logaddexp(0.0, scratch.gains[pair] * (1 if output else -1))
            n_pairs += n_inputs
    return result / max(n_pairs, 1)
