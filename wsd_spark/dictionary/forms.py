"""Finding headwords that may be inflected, or several tokens long."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.finder import Finder
from wsd_spark.model.groups import ArrayGroup, required
from wsd_spark.model.scorer import Targets
from wsd_spark.model.stored import Contents
from wsd_spark.text.batch import Batch
from wsd_spark.text.phrases import PhraseTrie
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, ids_of, pack_words, unpack_words

_AROUND_WORDS = ",;:!?\"'()[]«»“”‘’"
_SYMBOL = re.compile(r"[^\w'’\u2010-]")


class Form(NamedTuple):
    spelling: str
    headword: int
    parts: int  # the parts of speech that it can be, as bits


class FormArrays(ArrayGroup):
    forms = required(np.uint8)
    form_words = required(np.int32)
    form_parts = required(np.uint8)

    @classmethod
    def of(cls, forms: list[Form]) -> dict[str, Array]:
        return cls.pack(
            forms=pack_words([form.spelling for form in forms]),
            form_words=[form.headword for form in forms],
            form_parts=[form.parts for form in forms],
        )

    def __iter__(self) -> Iterator[Form]:
        return map(Form, unpack_words(self.forms), self.form_words.tolist(), self.form_parts.tolist())


def with_symbols(tokeniser: Tokeniser, lemmas: Iterable[str]) -> Tokeniser:
    """With the spellings among some lemmas that their punctuation makes, such as *C++* and *U.S.*, as its only terms.

    Hyphens and apostrophes come and go, and other marks at the end of a word are more likely the sentence's.
    """
    terms = set()
    for piece in {piece for lemma in lemmas for piece in lemma.split() if not piece.isalnum()}:
        core = piece.lstrip(_AROUND_WORDS).rstrip(_AROUND_WORDS + ".")
        if _SYMBOL.search(core):
            terms.add(f"{core}." if "." in core[1:] and f"{core}." in piece else core)
    return tokeniser.with_terms(terms)


def settle_forms(readings: Iterable[tuple[str, int, int, float]]) -> list[Form]:
    """From each spelling, headword, part of speech and weight. A spelling goes to the headword with most weight."""
    candidates: dict[str, dict[int, dict[int, float]]] = defaultdict(dict)
    for spelling, headword, part, weight in readings:
        weights = candidates[spelling].setdefault(headword, {})
        weights[part] = max(weight, weights.get(part, 0))
    return [_heaviest(spelling, headwords) for spelling, headwords in candidates.items()]


def _heaviest(spelling: str, weights_by_headword: dict[int, dict[int, float]]) -> Form:
    headword, weights = max(weights_by_headword.items(), key=lambda item: sum(item[1].values()))
    return Form(spelling, headword, reduce(or_, weights))


class FormFinder(Finder):
    """Token ids extend the vocabulary's: then come the other words of forms, and last one id for all the rest."""

    def __init__(self, contents: Contents, catalogue: Catalogue) -> None:
        super().__init__(contents.manifest.tokeniser, catalogue.headwords)
        self._vocabulary = catalogue.vocabulary
        self._stored = FormArrays(contents.arrays)

    def token_id(self, word: str) -> int:
        return self._token_ids.get(word, len(self._token_ids))

    def headword(self, word: str) -> int:
        (spelling,) = self._tokeniser.headwords([word])
        found = self._headwords.find(spelling)  # a query for a headword then reads no forms
        return found if found >= 0 else next(iter(self.headwords_spelt(spelling)), -1)

    def headwords_spelt(self, spelling: str) -> list[int]:
        """The headword with that spelling, and then the one that it is a form of, as *windows* has both."""
        form = self._spellings.find(spelling)
        found = self._headwords.find(spelling), int(self._stored.form_words[form]) if form >= 0 else -1
        return [headword for headword in dict.fromkeys(found) if headword >= 0]

    def find(self, batch: Batch, wanted: Array | None = None) -> Targets:
        firsts, lengths, forms = self._trie.find(batch)
        targets = Targets(firsts, firsts + lengths - 1, self._stored.form_words[forms], self._stored.form_parts[forms])
        return targets if wanted is None else targets.take(wanted[targets.headwords])

    def first_token(self, batch: Batch, headword: int, word: str) -> int | None:
        """Of the word as it was given or, failing that, of any form of it."""
        tokens = self._tokeniser.tokens(batch.texts[0])
        line = " ".join(["", *(token for token, _, _ in tokens), ""])
        own = np.flatnonzero(self._stored.form_words == headword).tolist()
        other_forms = [self._spellings.words[form] for form in own]
        for spellings in self._tokeniser.headwords([word]), other_forms:
            if places := [place for spelling in spellings if (place := line.find(f" {spelling} ")) >= 0]:
                _, start, _ = tokens[line.count(" ", 0, min(places))]
                return batch.token_at(0, start)
        return None

    def targets_at(self, batch: Batch, firsts: Array, headwords: Array, parts: Array) -> Targets:
        """A headword of several tokens takes them all, unless the text has them apart, as in *give it up*."""
        n_further = np.array([self._headwords.words[word].count(" ") for word in headwords.tolist()], np.int64)
        if n_further.any():
            _, lengths = self._trie.longest(batch)
            n_further[lengths[firsts] <= n_further] = 0
        return Targets(firsts, firsts + n_further, headwords, parts)

    @cached_property
    def _spellings(self) -> Vocabulary:
        return Vocabulary(unpack_words(self._stored.forms))

    @cached_property
    def _token_ids(self) -> dict[str, int]:
        return ids_of(dict.fromkeys([*self._vocabulary.words, *" ".join(self._spellings.words).split(" ")]))

    @cached_property
    def _trie(self) -> PhraseTrie:
        phrases = (map(self._token_ids.__getitem__, spelling.split(" ")) for spelling in self._spellings.words)
        return PhraseTrie(phrases, len(self._token_ids) + 1)
