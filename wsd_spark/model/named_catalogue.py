"""The catalogue of senses whose keys are a dictionary's or a user's."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.model.catalogue import N_EXAMPLES, Catalogue
from wsd_spark.model.results import Sense
from wsd_spark.text.vocabulary import Vocabulary, pack_words, unpack_words

_LABEL_CHARACTERS = 60


class NamedCatalogue(Catalogue):
    """Headwords are lemmas, and need not be in the vocabulary, which holds the words that serve as context."""

    @cached_property
    def headwords(self) -> Vocabulary:
        return Vocabulary(unpack_words(self._arrays["headwords"]), self._arrays["headword_counts"])

    @cached_property
    def keys(self) -> list[str]:
        return unpack_words(self._arrays["keys"])

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self)), strict=True))

    @cached_property
    def glosses(self) -> list[str]:
        return unpack_words(self._arrays["glosses"]) or [""]

    @property
    def parts(self) -> Array:
        """Each sense's part of speech, as bits."""
        return self._arrays["parts"]

    def key(self, sense: int) -> str:
        return self.keys[sense]

    def name(self, sense: int) -> str:
        """The label as a data set has it. Where several words share a label, the keys are `word#label`."""
        return self.keys[sense].removeprefix(shared_key(self.headwords.words[self.words[sense]], ""))

    def describe(self, sense: int, n_examples: int = N_EXAMPLES) -> Sense:
        described, gloss = super().describe(sense, n_examples), self.glosses[sense]
        short = gloss if len(gloss) <= _LABEL_CHARACTERS else gloss[:_LABEL_CHARACTERS].rpartition(" ")[0] + "..."
        return described._replace(gloss=gloss, label=short or described.label)


def shared_key(headword: str, label: str) -> str:
    return f"{headword.replace(' ', '_')}#{label}"


def name_arrays(
    vocabulary: Vocabulary, headwords: Vocabulary, keys: Sequence[str], glosses: Sequence[str]
) -> dict[str, Array]:
    return {
        "words": pack_words(vocabulary.words),
        "counts": vocabulary.counts.astype(np.int64),
        "headwords": pack_words(headwords.words),
        "headword_counts": headwords.counts.astype(np.int64),
        "keys": pack_words(keys),
        "glosses": pack_words(glosses),
    }
