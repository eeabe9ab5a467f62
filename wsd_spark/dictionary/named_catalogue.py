"""The catalogue of senses whose keys are a dictionary's or a user's."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.dictionary.sense_keys import sense_key_in
from wsd_spark.errors import UnknownWordError
from wsd_spark.model.catalogue import N_EXAMPLES, Catalogue
from wsd_spark.model.finder import Finder
from wsd_spark.model.groups import ArrayGroup, required
from wsd_spark.model.labels import gloss_or
from wsd_spark.model.results import Sense
from wsd_spark.model.stored import Contents
from wsd_spark.text.vocabulary import Vocabulary, ids_of, pack_words, unpack_words


class NameArrays(ArrayGroup):
    headwords = required(np.uint8)
    headword_counts = required(np.int64)
    keys = required(np.uint8)
    glosses = required(np.uint8)
    parts = required(np.uint8)  # each sense's parts of speech, as bits

    @classmethod
    def of(
        cls, headwords: Vocabulary, keys: Sequence[str], glosses: Sequence[str], parts: Sequence[int]
    ) -> dict[str, Array]:
        return cls.pack(
            headwords=pack_words(headwords.words),
            headword_counts=headwords.counts,
            keys=pack_words(keys),
            glosses=pack_words(glosses),
            parts=parts,
        )


class SenseKeyArrays(ArrayGroup):
    sense_keys = required(np.uint8)  # a key of the model and then its sense key, where a wordnet states one

    @classmethod
    def of(cls, sense_keys: Mapping[str, str]) -> dict[str, Array]:
        return cls.pack(sense_keys=pack_words(list(chain.from_iterable(sense_keys.items())))) if sense_keys else {}


class NamedCatalogue(Catalogue):
    """Headwords are lemmas, and need not be in the vocabulary, which holds the words that serve as context."""

    def __init__(self, contents: Contents) -> None:
        super().__init__(contents)
        self._names = NameArrays(contents.arrays)
        self._stated = SenseKeyArrays.within(contents.arrays)

    @cached_property
    def headwords(self) -> Vocabulary:
        return Vocabulary(unpack_words(self._names.headwords), self._names.headword_counts)

    @cached_property
    def keys(self) -> list[str]:
        return unpack_words(self._names.keys)

    @cached_property
    def ids(self) -> dict[str, int]:
        return ids_of(self.keys)

    @cached_property
    def glosses(self) -> list[str]:
        return unpack_words(self._names.glosses) or [""]

    @property
    def parts(self) -> Array:
        return self._names.parts

    def of_word_as(self, word: int, parts: int) -> Sequence[int]:
        senses = self.of_word(word)
        own_parts = self.parts[senses.start : senses.stop].tolist()
        return [sense for sense, own in zip(senses, own_parts, strict=True) if own & parts]

    def key(self, sense: int) -> str:
        return self.keys[sense]

    def find(self, key: str, finder: Finder) -> int:
        if key in self.ids:
            return self.ids[key]
        if (headword := finder.headword(key)) < 0:
            if (own := self.key_for(key)) in self.ids:
                return self.ids[own]
            raise UnknownWordError(f"The model has no sense or word {key!r}. `senses` lists a word's keys.")
        return self.of_word(headword)[0]

    def label_of(self, key: str) -> str:
        """As a data set has it. Where several words share a label, the keys are `word#label`."""
        return key.removeprefix(shared_key(self.word(self.ids[key]), ""))

    @cached_property
    def stated_sense_keys(self) -> dict[str, str]:
        words = unpack_words(self._stated.sense_keys) if self._stated else []
        return dict(zip(words[0::2], words[1::2], strict=True))

    def sense_key(self, label: str) -> str:
        """The one that an English wordnet's id stands for. Any other label stays as it is."""
        return self.stated_sense_keys.get(label) or sense_key_in(label) or label

    def key_for(self, label: str) -> str:
        """The model's own key for the same sense, if it has one."""
        return label if label in self.ids else self._by_sense_key.get(self.sense_key(label), label)

    @cached_property
    def _by_sense_key(self) -> dict[str, str]:
        return {self.sense_key(key): key for key in self.keys}

    def describe(self, sense: int, n_examples: int = N_EXAMPLES) -> Sense:
        described = super().describe(sense, n_examples)
        gloss = self.glosses[sense]
        return described._replace(gloss=gloss, label=gloss_or(gloss, described.label))


def shared_key(headword: str, label: str) -> str:
    return f"{headword.replace(' ', '_')}#{label}"
