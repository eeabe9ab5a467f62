"""Texts with their tokens as ids."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, owners
from wsd_spark.errors import InputError
from wsd_spark.text.marks import EDGE, marks_of
from wsd_spark.text.tokeniser import Tokeniser


class Batch(NamedTuple):
    texts: Sequence[str]
    tokens: Array  # word ids, with a boundary after each paragraph
    offsets: Array  # where each text's tokens start, and where the last one's end
    starts: Array
    """Each token's character offsets within its own text. A boundary repeats those of the token before it."""
    stops: Array
    marks: Array

    def token_at(self, text: int, character: int) -> int:
        """The position of the token that holds a character of one of the texts."""
        end = self.offsets[text + 1]
        position = bisect_right(self.stops, character, self.offsets[text], end)
        if position == end or character < self.starts[position]:
            raise InputError(f"No word is at offset {character} of the text, counting its characters from 0.")
        return int(position)

    def tokens_at(self, texts: Array, starts: Array) -> Array:
        """The positions of the tokens that start at some characters of some of the texts."""
        width = int(self.starts.max(initial=0)) + 1
        return np.searchsorted(owners(self.offsets) * width + self.starts, texts * width + starts)


def batch_of_one(text: str, tokeniser: Tokeniser, word_id: Callable[[str], int]) -> Batch:
    """What an `Indexer` makes of one text if it keeps every token, without the second that Numba takes to load."""
    spans, words = tokeniser.read([text])
    known = {word: word_id(word) for word in set(words)}
    ids = np.fromiter(map(known.__getitem__, words), np.int32, len(words))
    copies = np.ones(len(ids) + 1, np.int64)
    copies[spans.starts.searchsorted(spans.line_ends)] = 2  # a line's last token is repeated, to become its boundary
    sources = np.arange(len(ids)).repeat(copies[1:])
    tokens = ids[sources]
    tokens[1:][sources[1:] == sources[:-1]] = BOUNDARY
    marks = marks_of(spans)[sources]
    marks[tokens == BOUNDARY] = EDGE
    origin = spans.text_starts[0]
    starts = spans.starts[sources] - origin
    return Batch([text], tokens, np.array([0, len(tokens)]), starts, spans.stops[sources] - origin, marks)
