"""The plain topic of an occurrence's context, and how near it is to a sense's usual one."""

from typing import NamedTuple

from wsd_spark.arrays import Array
from wsd_spark.kernels.centroids import SKIPPED, Context, gather_context, unit
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.simd import Floats, Rows, prefetch_row, row, set_row, total, zero_row

_AHEAD = 4


class Topics(NamedTuple):
    features: Rows
    window: int
    context: Context


@inline
def _topic(tokens: Array, position: int, topics: Topics) -> Floats:
    result = zero_row(topics.features)
    for index in range(gather_context(tokens, position, topics.window, SKIPPED, topics.context)):
        result += topics.context.weights[index] * row(topics.features, topics.context.words[index])
    return unit(result)


@kernel
def fill_topics(tokens: Array, positions: Array, topics: Topics, found: Rows) -> None:
    for index in range(len(positions)):
        set_row(found, index, _topic(tokens, positions[index], topics))


@kernel
def fill_cosines(tokens: Array, positions: Array, senses: Array, topics: Topics, usual: Rows, cosines: Array) -> None:
    for index in range(len(positions)):
        ahead = min(index + _AHEAD, len(positions) - 1)
        prefetch_row(usual, senses[ahead])
        prefetch_row(topics.features, max(tokens[min(positions[ahead] + topics.window, len(tokens) - 1)], 0))
        cosines[index] = total(_topic(tokens, positions[index], topics) * row(usual, senses[index]))


@inline
def _sum(topics: Rows, start: int, stop: int) -> Floats:
    result = zero_row(topics)
    for index in range(start, stop):
        result += row(topics, index)
    return result


@kernel
def fill_usual(topics: Rows, offsets: Array, passages: Array, directions: Rows, cosines: Array) -> None:
    """Each sense's direction, and each topic's cosine with its sense's other passages, or else its other topics."""
    for sense in range(len(offsets) - 1):
        start, end = offsets[sense], offsets[sense + 1]
        whole = _sum(topics, start, end)
        set_row(directions, sense, unit(whole))
        while start < end:
            stop = start + 1
            while stop < end and passages[stop] == passages[start]:
                stop += 1
            is_only_passage = start == offsets[sense] and stop == end
            others = unit(whole - _sum(topics, start, stop))
            for index in range(start, stop):
                own = row(topics, index)
                cosines[index] = total(own * (unit(whole - own) if is_only_passage else others))
            start = stop
