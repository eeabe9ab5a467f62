"""Text to tokens, with character offsets. Training and queries share this code, and it needs no Numba."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from wsd_spark.arrays import Array, offsets_of, runs
from wsd_spark.text.characters import CharacterTable
from wsd_spark.text.scripts import ANY_SCRIPT, inner_marks, script_changes, script_of
from wsd_spark.text.spans import Spans
from wsd_spark.text.terms import PLAIN_MARKS, TermMatcher
from wsd_spark.text.variants import DOTLESS_I, SPECIAL_LANGUAGES, with_plain_marks, with_usual_letters

if TYPE_CHECKING:
    from wsd_spark.config.settings import Settings

LINE_ENDS = "\n\r\x85\u2028\u2029"

_GAP, _PUNCTUATION, _LINE_END = range(1, 4)
# A character of a token has twice its script's number if it is a combining mark, and one more if it is a letter.
_ATTACHED = 2 * ANY_SCRIPT
_IS_LETTER = 1
_FIRST_EDITION = 1  # that of 0.1.0, which knows nothing of `scripts` and `variants`

# Soft hyphen, zero-width non-joiner and joiner, word joiner: invisible, and inside a word they do not end it.
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
# Beside those, what writers add or omit freely: variation selectors, Arabic's stretching stroke and short vowels,
# Hebrew points, and the stress mark on Cyrillic vowels.
_OPTIONAL = re.compile(
    f"[{_INVISIBLE}\ufe00-\ufe0f\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]|(?<=[а-яёіїєА-ЯЁІЇЄ])\u0301"
)

_UNSEEN = re.compile(f"[{_INVISIBLE}\u200b\u200e\u200f\ufeff]")  # what a copied term may bring along


@dataclass(frozen=True)
class Tokeniser:
    """A token is a run of letters and digits with their marks or, for tokenised text, whatever spaces delimit."""

    split: Literal["words", "whitespace"] = "words"
    fold_case: bool = True
    terms: tuple[str, ...] = field(default=(), repr=False)  # each is one token too. See `with_terms`
    language: str = ""  # only one that is spelt in its own way
    edition: int = 2  # of the rules. A model keeps those that it was built with

    @classmethod
    def of(cls, settings: "Settings") -> "Tokeniser":
        tokeniser = cls(settings.tokens.split, settings.tokens.fold_case).for_language(settings.language)
        return _with_terms(tokeniser, (*settings.vocabulary.terms, *settings.senses.words))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tokeniser":
        rules = stored.get("language", ""), stored.get("edition", _FIRST_EDITION)
        return cls(stored["split"], stored["fold_case"], tuple(stored.get("terms", ())), *rules)

    def to_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {"split": self.split, "fold_case": self.fold_case}
        stored |= {"terms": list(self.terms)} if self.terms else {}
        stored |= {"language": self.language} if self.language else {}
        return stored | ({"edition": self.edition} if self.edition > _FIRST_EDITION else {})

    def for_language(self, language: str) -> "Tokeniser":
        return replace(self, language=language if language in SPECIAL_LANGUAGES else "")

    def with_terms(self, phrases: Iterable[str]) -> "Tokeniser":
        """In place of its own. Phrases that are one token anyway, or hold none, are left out."""
        spellings = sorted(set(self._phrases(phrases)))
        spans = self.spans(spellings)
        n_tokens = np.diff(spans.starts.searchsorted(spans.text_starts))
        n_marks = np.diff(spans.punctuation.searchsorted(spans.text_starts))
        return replace(self, terms=tuple(compress(spellings, (n_tokens > 0) & (n_tokens + n_marks > 1))))

    @cached_property
    def matcher(self) -> TermMatcher | None:
        return TermMatcher(self.spans(self.terms)) if self.terms else None

    def spans(self, texts: Sequence[str]) -> Spans:
        """Terms are still in their pieces."""
        text = "\n".join(["", *texts, ""])
        characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        kinds = _kinds(self.split).classes_of(characters)
        punctuation = np.flatnonzero(kinds == _PUNCTUATION)
        cuts = punctuation[:0]
        if self.edition > _FIRST_EDITION and not text.isascii():
            scripts = kinds >> 1
            is_inner = inner_marks(characters, scripts, punctuation)
            kinds[punctuation[is_inner]] = _ATTACHED
            punctuation = punctuation[~is_inner]
            cuts = script_changes(scripts)
        starts, stops = _runs_of_letters(kinds, cuts)
        text_starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1) + 1
        return Spans(text, characters, starts, stops, np.flatnonzero(kinds == _LINE_END), punctuation, text_starts)

    def word(self, token: str) -> str:
        """The vocabulary's spelling of a token."""
        return self.words([token])[0]

    def words(self, tokens: Iterable[str]) -> list[str]:
        of_ascii = self._normalised if self.language else str.lower if self.fold_case else str
        return [of_ascii(token) if token.isascii() else self._normalised(token) for token in tokens]

    def _normalised(self, token: str) -> str:
        word = token if self.edition == _FIRST_EDITION else with_plain_marks(token)
        word = self._folded(unicodedata.normalize("NFKC", word))
        word = unicodedata.normalize("NFC", _OPTIONAL.sub("", word).replace(" ", ""))
        return (word if self.edition == _FIRST_EDITION else with_usual_letters(word, self.language)) or token

    def _folded(self, word: str) -> str:
        """Not `casefold`, which would spell Maße as masse."""
        if not self.fold_case:
            return word
        if self.language in DOTLESS_I:
            word = word.replace("I", "ı")
        return word.replace("İ", "i").lower()

    def spelling(self, typed: str) -> str:
        """The vocabulary's spelling of a word or term that a user gives."""
        is_plain = typed.isascii() and typed.isalnum()
        return self.word(typed) if is_plain else self.spellings([typed])[0]

    def spellings(self, typed: Iterable[str]) -> list[str]:
        return self._phrases(typed) if self.terms else self.words(map(str.strip, typed))

    def read(self, texts: Sequence[str]) -> tuple[Spans, list[str]]:
        """The tokens, and the word of each. An `Indexer` is faster on much text."""
        spans = self.spans(texts)
        spellings = spans.spellings()
        spelt = {spelling: self.word(spelling) for spelling in set(spellings)}
        words = list(map(spelt.__getitem__, spellings))
        if self.matcher is None:
            return spans, words
        joined = self.matcher.join(spans, self.matcher.word_pieces(words))
        for place, term in zip(joined.places.tolist(), joined.terms.tolist(), strict=True):
            words[place] = self.terms[term]
        kept = np.delete(np.arange(len(words)), joined.absorbed)
        return joined.spans.take(kept), list(map(words.__getitem__, kept.tolist()))

    def tokens(self, text: str) -> list[tuple[str, int, int]]:
        """The word, start and stop of each token."""
        spans, words = self.read([text])
        return list(zip(words, (spans.starts - 1).tolist(), (spans.stops - 1).tolist(), strict=True))

    def headwords(self, phrases: Sequence[str]) -> list[str]:
        """Each phrase as a dictionary's headword is spelt: its tokens' words, joined by spaces."""
        spans, words = self.read(phrases)
        firsts = np.searchsorted(spans.starts, spans.text_starts).tolist()
        return [" ".join(words[first:end]) for first, end in pairwise(firsts)]

    def _phrases(self, typed: Iterable[str]) -> list[str]:
        """Each as its words, with the punctuation between them and a single space for each run of any."""
        spans = self.spans([" ".join(phrase.split()) for phrase in typed])
        edges = [0, *np.column_stack([spans.starts, spans.stops]).ravel().tolist(), len(spans.text)]
        pieces = [spans.text[start:stop] for start, stop in pairwise(edges)]
        pieces[0::2] = [gap if gap.isascii() else _UNSEEN.sub("", gap.translate(PLAIN_MARKS)) for gap in pieces[0::2]]
        pieces[1::2] = self.words(pieces[1::2])
        return "".join(pieces).split("\n")[1:-1]


_with_terms = lru_cache(1)(Tokeniser.with_terms)  # each task of a build asks again


def _runs_of_letters(kinds: Array, cuts: Array) -> tuple[Array, Array]:
    """Their starts and stops. A run is also cut before each letter that is among the `cuts`."""
    inside = kinds >= _ATTACHED
    edges = np.flatnonzero(inside[1:] != inside[:-1])
    edges += 1
    if len(cuts := cuts[kinds[cuts] & _IS_LETTER > 0]):
        edges = np.insert(edges, edges.searchsorted(cuts).repeat(2), cuts.repeat(2))
    starts, stops = edges[0::2].copy(), edges[1::2].copy()
    if len(stray := np.flatnonzero(kinds[starts] & _IS_LETTER == 0)):  # marks of an emoji, say, start no token
        places = runs(starts[stray], stops[stray] - starts[stray])
        letters = np.append(places[kinds[places] & _IS_LETTER > 0], len(kinds))
        starts[stray] = letters[np.searchsorted(letters, starts[stray])]
        starts, stops = starts[starts < stops], stops[starts < stops]
    return starts, stops


@cache
def _kinds(split: str) -> CharacterTable:
    return CharacterTable(partial(_kind, split=split))


def _kind(character: str, split: str) -> int:
    category = unicodedata.category(character)
    if character in LINE_ENDS:
        return _LINE_END
    if split == "whitespace":
        is_gap = character.isspace() or category in ("Cc", "Cs") or character == "\ufeff"
        return _GAP if is_gap else 2 * ANY_SCRIPT + _IS_LETTER
    if category[0] == "M" or character in _INVISIBLE:
        return 2 * script_of(character)
    if category[0] in "PS" or character == "\u02bc":  # that letter serves as an apostrophe
        return _PUNCTUATION
    return 2 * script_of(character) + _IS_LETTER if category[0] in "LN" else _GAP
