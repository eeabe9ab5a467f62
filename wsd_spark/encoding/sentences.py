"""The stretch of text in which an encoder sees an occurrence."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, offsets_of
from wsd_spark.text.batch import Batch
from wsd_spark.text.marks import Case, Gap, cases, gaps

_SHORTEST = 12  # tokens. A shorter sentence, or what only looks like one, borrows from its neighbours
_LONGEST, _MARGIN = 48, 8  # a longer one is cut into equal shares, each with a margin
_TRAILING = re.compile(r"[^\w\r\n]{0,4}")
_SPELT = {
    **dict.fromkeys(Gap, " "),
    Gap.hyphen: "-",
    Gap.apostrophe: "'",
    Gap.quote: ' "',
    Gap.opening: " (",
    Gap.closing: ") ",
    Gap.pause: ", ",
    Gap.stop: ". ",
}


class Sentences(NamedTuple):
    """Some texts, and for each target the text that holds it and its characters there."""

    texts: list[str]
    owners: Array
    starts: Array
    stops: Array

    @classmethod
    def joined(cls, pieces: Sequence["Sentences"]) -> "Sentences":
        texts, owners, starts, stops = zip(*pieces, strict=True)
        before = offsets_of(list(map(len, texts)))[:-1]
        return cls(list(chain(*texts)), *map(np.concatenate, [list(map(np.add, owners, before)), starts, stops]))

    @property
    def n_characters(self) -> int:
        return sum(map(len, self.texts))

    def take(self, targets: Array | slice) -> "Sentences":
        kept, owners = np.unique(self.owners[targets], return_inverse=True)
        return Sentences(
            [self.texts[text] for text in kept.tolist()], owners, self.starts[targets], self.stops[targets]
        )


def extents(batch: Batch, firsts: Array, lasts: Array) -> tuple[Array, Array]:
    """The tokens that each target is seen among. Targets of one sentence get the same, whichever others are wanted."""
    starts, stops = _between(np.append(0, np.flatnonzero(gaps(batch.marks) == int(Gap.stop))), firsts)
    n_shares = -((starts - stops) // _LONGEST)
    sizes = -((starts - stops) // n_shares)
    margins = np.where(n_shares > 1, _MARGIN, np.maximum(_SHORTEST - sizes + 1, 0) // 2)
    starts = firsts - (firsts - starts) % sizes
    stops = np.maximum(np.minimum(starts + sizes, stops) + margins, lasts + 1)
    before, after = _between(np.append(-1, np.flatnonzero(batch.tokens == BOUNDARY)), firsts)
    return np.maximum(starts - margins, before + 1), np.minimum(stops, after)


def _between(breaks: Array, positions: Array) -> tuple[Array, Array]:
    following = np.searchsorted(breaks, positions, side="right")
    return breaks[following - 1], breaks[following]


def sentences_at(batch: Batch, firsts: Array, lasts: Array, headwords: Sequence[str] | None = None) -> Sentences:
    """With `headwords`, a target that is spelt otherwise gets a sentence of its own, with its headword in its place.

    An encoder would otherwise tell a word's inflections apart before its meanings.
    """
    starts, stops = extents(batch, firsts, lasts)
    texts = np.searchsorted(batch.offsets, firsts, side="right") - 1
    bounds = texts, batch.starts[starts], batch.starts[firsts], batch.stops[lasts], batch.stops[stops - 1]
    numbers: dict[str, int] = {}
    places = []
    for target, (number, opening, start, stop, ending) in enumerate(np.column_stack(bounds).tolist()):
        text = batch.texts[number]
        form = text[start:stop]
        if headwords is not None and form.lower() != (headword := headwords[target]).lower():
            form = _capitalised(headword) if form[:1].isupper() else headword
        trailing = _TRAILING.match(text, ending)
        assert trailing is not None
        sentence = text[opening:start] + form + text[stop : trailing.end()].rstrip()
        places.append((numbers.setdefault(sentence, len(numbers)), start - opening, start - opening + len(form)))
    return Sentences(list(numbers), *np.array(places, np.int64).reshape(-1, 3).T)


def spelt_out(batch: Batch, words: Sequence[str]) -> Batch:
    """A batch that has only ids and marks, with a text made from them. Words that are not known are missing from it."""
    spellings = [words[token] if BOUNDARY < token < len(words) else "" for token in batch.tokens.tolist()]
    are_capital = (cases(batch.marks) == int(Case.capital)) | (gaps(batch.marks) == int(Gap.stop))
    spellings = [
        _capitalised(word) if is_capital else word for word, is_capital in zip(spellings, are_capital, strict=True)
    ]
    pieces = [_SPELT[gap] + word for gap, word in zip(gaps(batch.marks).tolist(), spellings, strict=True)]
    stops = offsets_of(list(map(len, pieces)))[1:]
    starts = stops - np.fromiter(map(len, spellings), np.int64)
    return Batch(["".join(pieces)], batch.tokens, batch.offsets[[0, -1]], starts, stops, batch.marks)


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]
