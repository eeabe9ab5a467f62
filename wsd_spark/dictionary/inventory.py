"""A lexicon's senses, grouped under the headwords that a tokeniser spells, and the forms that lead to those."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners
from wsd_spark.dictionary.forms import Form
from wsd_spark.dictionary.inflection import phrase_inflections
from wsd_spark.dictionary.lexicon import SenseEntry
from wsd_spark.text.function_words import function_words
from wsd_spark.text.vocabulary import Vocabulary, ids_of

_OWN_SPELLING = 5  # how much commoner a lemma must be to take a form that is itself a headword, as *bank* takes *banks*
_MOST_EXCESS = 20  # how much commoner in the corpus than in the lexicon a headword may be


class Inventory(NamedTuple):
    headwords: list[str]
    offsets: Array
    senses: list[SenseEntry]
    ranks: Array  # each sense's place, from 1, among those of its lemma and part of speech
    variants: list[tuple[str, int, str | None]]  # other spellings, each with its headword and part of speech
    unspelt: list[str]  # keys that were left out because their lemma holds no token

    @property
    def frequencies(self) -> Array:
        return np.array([sense.frequency for sense in self.senses], float)


def inventory_of(entries: Sequence[SenseEntry], spellings: Sequence[str]) -> Inventory:
    groups: dict[str, list[tuple[SenseEntry, int]]] = {}
    headword_of: dict[str, str] = {}
    others = []
    seen: Counter[tuple[str, str | None]] = Counter()
    for entry, spelling in zip(entries, spellings, strict=True):
        if spelling and entry.key in headword_of:
            others.append((spelling, headword_of[entry.key], entry.pos))
        elif spelling:
            headword_of[entry.key] = spelling
            seen[spelling, entry.pos] += 1
            groups.setdefault(spelling, []).append((entry, seen[spelling, entry.pos]))
    ids = ids_of(groups)
    senses = [ranked for group in groups.values() for ranked in group]
    return Inventory(
        list(groups),
        offsets_of([len(group) for group in groups.values()]),
        [entry for entry, _ in senses],
        np.array([rank for _, rank in senses]),
        [(spelling, ids[headword], pos) for spelling, headword, pos in others],
        [entry.key for entry in entries if entry.key not in headword_of],
    )


def readings(
    inventory: Inventory, listed: Sequence[tuple[str, str, str | None]], language: str, vocabulary: Vocabulary
) -> Iterator[tuple[str, int, str | None, float]]:
    """Each form with a headword, a part of speech and a weight. `listed` is the lexicon's forms, spelt as headwords."""
    weights = Counter[tuple[int, str | None]]()
    for word, sense in zip(owners(inventory.offsets).tolist(), inventory.senses, strict=True):
        weights[word, sense.pos] += 1 + int(sense.frequency)
    ids = Vocabulary(inventory.headwords)
    irregular: dict[tuple[str, str | None], list[str]] = {}
    for form, lemma, pos in listed:
        irregular.setdefault((lemma, pos), []).append(form)
    for (word, pos), weight in weights.items():
        yield inventory.headwords[word], word, pos, _OWN_SPELLING * weight
        for form in phrase_inflections(inventory.headwords[word], pos, language, irregular, vocabulary):
            yield form, word, pos, weight
    for form, word, pos in [*inventory.variants, *((form, ids.find(lemma), pos) for form, lemma, pos in listed)]:
        if form and (word, pos) in weights:
            yield form, word, pos, weights[word, pos]


def are_too_common(forms: Sequence[Form], inventory: Inventory, vocabulary: Vocabulary) -> Array:
    """Which forms are function words, and not the headwords that they look like: *in* is seldom an inch.

    It takes the lexicon's frequencies to tell.
    """
    ids = vocabulary.find_all([form.spelling for form in forms])
    is_function_word = (ids >= 0) & function_words(vocabulary.counts, one_in=1)[ids]
    frequencies = np.add.reduceat(inventory.frequencies, inventory.offsets[:-1])
    expected = (frequencies[[form.headword for form in forms]] + 1) / max(frequencies.sum(), 1)
    return is_function_word & (vocabulary.counts[ids] / vocabulary.counts.sum() > _MOST_EXCESS * expected)
