"""Giving each distinct spelling of a token a number, with no Python object per token."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.simd import prefetch

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_IN_HEAD, _IN_KEY = 9, 12
_AHEAD = 128  # tokens


class Spellings(NamedTuple):
    """A hash table with open addressing. The spellings lie end to end in `characters`."""

    slots: Array
    """A power of two of pairs: a key's head, then its tail with 1 + the spelling's number in the upper half."""
    offsets: Array
    characters: Array
    keys: Array  # those of the next few tokens, whose slots are on their way from memory


def no_spellings(room: int, n_characters: int) -> Spellings:
    """An empty table for so many spellings, which is a power of two."""
    return Spellings(
        slots=np.zeros((2 * room, 2), np.uint64),
        offsets=np.zeros(room + 1, np.int64),
        characters=np.empty(n_characters, np.uint32),
        keys=np.empty((_AHEAD, 2), np.uint64),
    )


class Tokens(NamedTuple):
    words: Array
    starts: Array
    stops: Array
    marks: Array


@inline
def _key(characters: Array, start: int, stop: int) -> tuple[np.uint64, np.uint64]:
    """A short ASCII token as two numbers, so that finding it takes one look at memory. Others get a digest and 0."""
    head = np.uint64(0)
    tail = np.uint64(stop - start)
    bits = np.uint64(0)
    for index in range(_IN_KEY):  # the same length for every token, so there is no branch to mispredict
        character = np.uint64(characters[np.uint64(min(start + index, stop - 1))])
        bits |= character
        if index < _IN_HEAD:
            head = head << np.uint64(7) | character
        else:
            tail = tail << np.uint64(7) | character
    if stop - start <= _IN_KEY and bits < 128:
        return head, tail
    head = np.uint64(0)
    for index in range(start, stop):
        head = (head ^ np.uint64(characters[np.uint64(index)])) * _MIXER
    return head, np.uint64(0)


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
def _first_slot(table: Spellings, head: np.uint64, tail: np.uint64) -> np.uint64:
    digest = (head ^ head >> np.uint64(29) ^ tail) * _MIXER
    return digest >> np.uint64(32) & np.uint64(len(table.slots) - 1)


@inline
def _number(table: Spellings, n_known: int, key: Array, characters: Array, start: int, stop: int) -> int:
    """A spelling's number. A new one is added, as number `n_known`."""
    head, tail = key[0], key[1]
    last = np.uint64(len(table.slots) - 1)
    slot = _first_slot(table, head, tail)
    while table.slots[slot, 1]:
        number = int(np.int64(table.slots[slot, 1] >> np.uint64(32))) - 1
        is_same_key = (table.slots[slot, 0] == head) & (np.uint32(table.slots[slot, 1]) == tail)
        if is_same_key and (tail != 0 or _is_spelt(table, number, characters, start, stop)):
            return number
        slot = (slot + np.uint64(1)) & last
    first = table.offsets[n_known]
    for index in range(stop - start):
        table.characters[first + index] = characters[start + index]
    table.offsets[n_known + 1] = first + stop - start
    table.slots[slot, 0], table.slots[slot, 1] = head, np.uint64(n_known + 1) << np.uint64(32) | tail
    return n_known


@kernel
def intern(table: Spellings, n_known: int, characters: Array, starts: Array, stops: Array, numbers: Array) -> int:
    """Number each token's spelling, adding new ones to a table with room for them all. Returns the table's size."""
    for first in range(0, len(starts), len(table.keys)):
        end = min(first + len(table.keys), len(starts))
        for token in range(first, end):
            head, tail = _key(characters, starts[token], stops[token])
            table.keys[token - first, 0], table.keys[token - first, 1] = head, tail
            prefetch(table.slots, 2 * np.int64(_first_slot(table, head, tail)))
        for token in range(first, end):
            numbers[token] = _number(table, n_known, table.keys[token - first], characters, starts[token], stops[token])
            if numbers[token] == n_known:
                n_known += 1
    return n_known


@inline
def _put(stream: Tokens, place: int, word: int, start: int, stop: int, mark: int) -> int:
    index = np.uint64(place)
    stream.marks[index] = mark
    stream.words[index], stream.starts[index], stream.stops[index] = word, start, stop
    return place + 1


@kernel
def lay_out(tokens: Tokens, line_ends: Array, text_starts: Array, edge: int, stream: Tokens, offsets: Array) -> None:
    """Write the words that are not negative, with a boundary, marked `edge`, after each line that has any.

    Starts and stops become relative to their text, and a boundary repeats those before it. `offsets` gets where each
    text starts in the stream, and then the stream's length.
    """
    length, token, text = 0, 0, 0
    for line_end in line_ends:
        origin, earlier = text_starts[max(text - 1, 0)], length
        while token < len(tokens.words) and tokens.starts[np.uint64(token)] < line_end:
            index = np.uint64(token)
            start, stop = tokens.starts[index] - origin, tokens.stops[index] - origin
            _put(stream, length, tokens.words[index], start, stop, tokens.marks[index])
            length += tokens.words[index] >= 0
            token += 1
        if length > earlier:
            length = _put(stream, length, BOUNDARY, stream.starts[length - 1], stream.stops[length - 1], edge)
        if line_end + 1 == text_starts[text]:
            offsets[text] = length
            text += 1


@kernel
def fill_digests(tokens: Array, word_digests: Array, starts: Array, lengths: Array, digests: Array) -> None:
    """One for each run of tokens, from those of its words."""
    for run in range(len(starts)):
        digest = np.uint64(lengths[run])
        for position in range(starts[run], starts[run] + lengths[run]):
            digest = (digest ^ word_digests[np.uint64(tokens[np.uint64(position)])]) * _MIXER
            digest ^= digest >> np.uint64(32)
        digests[run] = digest
