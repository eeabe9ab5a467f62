"""Finding a model's headwords: in what a user types, and in running text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.errors import InputError, UnknownWordError
from wsd_spark.model.layout import InflectionArrays
from wsd_spark.model.scorer import Targets
from wsd_spark.text.batch import Batch, batch_of_one
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wsd_spark.text.indexer import Indexer

PARTS_OF_SPEECH = {"n": 1, "v": 2, "a": 4, "r": 8, "x": 16}  # noun, verb, adjective, adverb and other, as bits
ANY_PART = sum(PARTS_OF_SPEECH.values())
_WHY_UNKNOWN = "It is too rare in the corpus, or not one token: name a phrase in vocabulary.terms."


def part_bits(pos: str | None) -> int:
    if pos and pos not in PARTS_OF_SPEECH:
        raise InputError(f"The part of speech {pos!r} is not known. Give one of {', '.join(PARTS_OF_SPEECH)}.")
    return PARTS_OF_SPEECH[pos] if pos else ANY_PART


class Finder(ABC):
    def __init__(self, tokeniser: Tokeniser, headwords: Vocabulary) -> None:
        self._tokeniser = tokeniser
        self._headwords = headwords
        self._idle_indexers: list[Indexer] = []

    @abstractmethod
    def token_id(self, word: str) -> int:
        """A word's place in the vocabulary, or else some id past its end."""

    @abstractmethod
    def headword(self, word: str) -> int:
        """The headword that a user means by a word, or -1."""

    @abstractmethod
    def find(self, batch: Batch, wanted: Array | None = None) -> Targets:
        """Every occurrence, in order. `wanted` says of each headword whether to look for it."""

    @abstractmethod
    def first_token(self, batch: Batch, headword: int, word: str) -> int | None:
        """Where a headword, which the user gave as `word`, first occurs in a batch of one text."""

    @abstractmethod
    def targets_at(self, batch: Batch, firsts: Array, headwords: Array, parts: Array) -> Targets:
        """Occurrences that are said to start at some tokens, however those are spelt."""

    def known_headword(self, word: str) -> int:
        if (found := self.headword(word)) < 0:
            near = self._headwords.spelt_like(self._tokeniser.spelling(word))
            hint = f"Did you mean {', '.join(near)}?" if near else _WHY_UNKNOWN
            raise UnknownWordError(f"The model does not know the word {word!r}. {hint}")
        return found

    def read(self, texts: Sequence[str]) -> Batch:
        from wsd_spark.text.indexer import Indexer

        try:  # an indexer remembers spellings, and serves one thread at a time
            indexer = self._idle_indexers.pop()
        except IndexError:
            indexer = Indexer(self._tokeniser, self.token_id)
        batch = indexer.index(texts)
        self._idle_indexers.append(indexer)
        return batch

    def read_query(self, text: str) -> Batch:
        return batch_of_one(text, self._tokeniser, self.token_id)


class WordFinder(Finder):
    """For induced senses: each word of the vocabulary is a headword, and its inflections have its id."""

    def __init__(
        self, tokeniser: Tokeniser, headwords: Vocabulary, inflections: InflectionArrays | None = None
    ) -> None:
        super().__init__(tokeniser, headwords)
        self._inflections = inflections

    def token_id(self, word: str) -> int:
        found = self._find(word)
        return found if found >= 0 else len(self._headwords)

    def headword(self, word: str) -> int:
        return self._find(self._tokeniser.spelling(word))

    def find(self, batch: Batch, wanted: Array | None = None) -> Targets:
        is_target = (batch.tokens != BOUNDARY) & (batch.tokens < len(self._headwords))
        if wanted is not None:
            is_target &= wanted.take(batch.tokens, mode="clip")
        positions = np.flatnonzero(is_target)
        return Targets(positions, positions, batch.tokens.take(positions), are_literal=True)

    def first_token(self, batch: Batch, headword: int, word: str) -> int | None:
        tokens = batch.tokens.tolist()
        return tokens.index(headword) if headword in tokens else None

    def targets_at(self, batch: Batch, firsts: Array, headwords: Array, parts: Array) -> Targets:
        return Targets(firsts, firsts, headwords)

    def _find(self, word: str) -> int:
        found = self._headwords.find(word)
        if found < 0 and self._inflections and (form := self._forms.find(word)) >= 0:
            return int(self._inflections.words[form])
        return found

    @cached_property
    def _forms(self) -> Vocabulary:
        return self._inflections.vocabulary() if self._inflections else Vocabulary([])
