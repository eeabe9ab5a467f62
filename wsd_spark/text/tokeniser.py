"""Text to tokens, with character offsets. Training and queries share this code, and it needs no Numba."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of, runs
from wsd_spark.text.characters import CharacterTable

if TYPE_CHECKING:
    from wsd_spark.config.settings import TokenSettings

LINE_ENDS = "\n\r\x85\u2028\u2029"

_GAP, _PUNCTUATION, _LINE_END, _ATTACHED, _LETTER = range(1, 6)

# Soft hyphen, zero-width non-joiner and joiner, word joiner: invisible, and inside a word they do not end it.
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
# Beside those, what writers add or omit freely: variation selectors, Arabic's stretching stroke and short vowels,
# Hebrew points, and the stress mark on Cyrillic vowels.
_OPTIONAL = re.compile(
    f"[{_INVISIBLE}\ufe00-\ufe0f\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]|(?<=[а-яёіїєА-ЯЁІЇЄ])\u0301"
)


class Spans(NamedTuple):
    """The tokens of several texts that are joined by line ends."""

    text: str
    characters: Array  # the code points of `text`
    starts: Array
    stops: Array
    line_ends: Array
    punctuation: Array  # the places of the punctuation and symbols between tokens
    text_starts: Array  # where each of the texts starts in `text`, and one more entry past the end

    def spellings(self) -> list[str]:
        return [self.text[start:stop] for start, stop in zip(self.starts.tolist(), self.stops.tolist(), strict=True)]


@dataclass(frozen=True)
class Tokeniser:
    """A token is a run of letters and digits with their marks or, for tokenised text, whatever spaces delimit."""

    split: Literal["words", "whitespace"] = "words"
    fold_case: bool = True

    @classmethod
    def of(cls, settings: "TokenSettings") -> "Tokeniser":
        return cls(settings.split, settings.fold_case)

    def spans(self, texts: Sequence[str]) -> Spans:
        text = "\n".join(["", *texts, ""])
        characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        kinds = _kinds(self.split).classes_of(characters)
        inside = kinds >= _ATTACHED
        edges = np.flatnonzero(inside[1:] != inside[:-1])
        edges += 1
        starts, stops = edges[0::2].copy(), edges[1::2].copy()
        if len(stray := np.flatnonzero(kinds[starts] == _ATTACHED)):  # marks of an emoji, say, start no token
            places = runs(starts[stray], stops[stray] - starts[stray])
            letters = np.append(places[kinds[places] == _LETTER], len(kinds))
            starts[stray] = letters[np.searchsorted(letters, starts[stray])]
            starts, stops = starts[starts < stops], stops[starts < stops]
        text_starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1) + 1
        line_ends = np.flatnonzero(kinds == _LINE_END)
        return Spans(text, characters, starts, stops, line_ends, np.flatnonzero(kinds == _PUNCTUATION), text_starts)

    def word(self, token: str) -> str:
        """The vocabulary's spelling of a token."""
        if token.isascii():
            return token.lower() if self.fold_case else token
        word = unicodedata.normalize("NFKC", token)
        if self.fold_case:  # not casefold(), which would spell Maße as masse
            word = word.replace("İ", "i").lower()
        return unicodedata.normalize("NFC", _OPTIONAL.sub("", word).replace(" ", "")) or token

    def tokens(self, text: str) -> list[tuple[str, int, int]]:
        """The word, start and stop of each token."""
        spans = self.spans([text])
        bounds = zip((spans.starts - 1).tolist(), (spans.stops - 1).tolist(), strict=True)
        return [(self.word(text[start:stop]), start, stop) for start, stop in bounds]

    def headwords(self, phrases: Sequence[str]) -> list[str]:
        """Each phrase as a dictionary's headword is spelt: its tokens' words, joined by spaces."""
        spans = self.spans(phrases)
        words = list(map(self.word, spans.spellings()))
        firsts = np.searchsorted(spans.starts, spans.text_starts).tolist()
        return [" ".join(words[first:end]) for first, end in pairwise(firsts)]


@cache
def _kinds(split: str) -> CharacterTable:
    return CharacterTable(partial(_kind, split=split))


def _kind(character: str, split: str) -> int:
    category = unicodedata.category(character)
    if character in LINE_ENDS:
        return _LINE_END
    if split == "whitespace":
        return _GAP if character.isspace() or category in ("Cc", "Cs") or character == "\ufeff" else _LETTER
    if category[0] == "M" or character in _INVISIBLE:
        return _ATTACHED
    if category[0] in "PS" or character == "\u02bc":  # that letter serves as an apostrophe
        return _PUNCTUATION
    return _LETTER if category[0] in "LN" else _GAP
