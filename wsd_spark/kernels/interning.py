"""Giving each distinct spelling of a token a number, with no Python object per token."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.kernels.jit import inline, kernel


class Spellings(NamedTuple):
    """A hash table with open addressing, whose keys lie end to end in `characters`."""

    slots: Array
    """A power of two in length. A slot holds 1 + a spelling's number, or 0."""
    offsets: Array
    characters: Array


@inline
def _is_spelt(table: Spellings, number: int, characters: Array, start: int, stop: int) -> bool:
    first = table.offsets[np.uint64(number)]
    if table.offsets[np.uint64(number + 1)] - first != stop - start:
        return False
    for index in range(stop - start):
        if table.characters[np.uint64(first + index)] != characters[np.uint64(start + index)]:
            return False
    return True


@inline
def _slot(table: Spellings, characters: Array, start: int, stop: int) -> int:
    """The slot of a spelling, or the empty one where it belongs."""
    digest = np.uint64(0)
    for index in range(start, stop):
        digest = (digest ^ np.uint64(characters[np.uint64(index)])) * np.uint64(0x9E3779B97F4A7C15)
    slot = np.int64(digest >> np.uint64(32)) & (len(table.slots) - 1)
    while table.slots[slot] and not _is_spelt(table, table.slots[slot] - 1, characters, start, stop):
        slot = (slot + 1) & (len(table.slots) - 1)
    return slot  # type: ignore[return-value]


@kernel
def intern(table: Spellings, n_known: int, characters: Array, starts: Array, stops: Array, numbers: Array) -> int:
    """Number each token's spelling, adding new ones to a table with room for them all. Returns the table's size."""
    for token in range(len(starts)):
        start, stop = starts[token], stops[token]
        slot = _slot(table, characters, start, stop)
        if table.slots[slot] == 0:
            first = table.offsets[n_known]
            for index in range(stop - start):
                table.characters[first + index] = characters[start + index]
            n_known += 1
            table.offsets[n_known], table.slots[slot] = first + stop - start, n_known
        numbers[token] = table.slots[slot] - 1
    return n_known


@kernel
def lay_out(words: Array, starts: Array, line_ends: Array, stream: Array, sources: Array) -> int:
    """Write the words that are not negative, with a boundary after each line that has any.

    `sources` gets the token that each entry stands for; a boundary repeats the one before it. Returns the length.
    """
    length, line = 0, 0
    for token in range(len(words)):
        if words[token] >= 0:
            if line_ends[line] < starts[token]:
                while line_ends[line] < starts[token]:
                    line += 1
                if length:
                    stream[length], sources[length] = BOUNDARY, sources[length - 1]
                    length += 1
            stream[length], sources[length] = words[token], token
            length += 1
    if length:
        stream[length], sources[length] = BOUNDARY, sources[length - 1]
        length += 1
    return length
