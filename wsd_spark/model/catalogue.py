"""A model's senses by number: their keys, and what is stored to describe them."""

from functools import cached_property

import numpy as np

from wsd_spark.arrays import Array, owners
from wsd_spark.model.results import Example, Sense
from wsd_spark.model.stored import Contents
from wsd_spark.text.vocabulary import Vocabulary, unpack_words

N_EXAMPLES = 3


class Catalogue:
    """A sense's id is its row in the model's arrays; its key, such as `bank#2`, is what users see."""

    def __init__(self, contents: Contents) -> None:
        self._arrays = arrays = contents.arrays
        self._rows = contents.rows
        self.vocabulary = Vocabulary(unpack_words(arrays["words"]), arrays["counts"])
        self.offsets, self.priors = arrays["sense_offsets"], arrays["priors"]

    def __len__(self) -> int:
        return len(self.priors)

    @property
    def headwords(self) -> Vocabulary:
        """The words that have senses."""
        return self.vocabulary

    def of_word(self, word: int) -> range:
        return range(self.offsets[word], self.offsets[word + 1])

    @cached_property
    def words(self) -> Array:
        """The headword of each sense."""
        return owners(self.offsets)

    @cached_property
    def numbers(self) -> Array:
        return self._arrays["numbers"]

    def key(self, sense: int) -> str:
        return f"{self.headwords.words[self.words[sense]]}#{self.numbers[sense]}"

    @cached_property
    def keys(self) -> list[str]:
        return [self.key(sense) for sense in range(len(self))]

    def context_words(self, sense: int) -> tuple[str, ...]:
        return tuple(self.vocabulary.words[word] for word in self._row("context_words", sense))

    def describe(self, sense: int, n_examples: int = N_EXAMPLES) -> Sense:
        neighbours, context_words = self._row("neighbours", sense), self.context_words(sense)
        near_words = [self.headwords.words[self.words[other]] for other in neighbours]
        own = self.headwords.words[self.words[sense]]
        return Sense(
            self.key(sense),
            float(self.priors[sense]),
            _label(own, [*context_words[:2], *near_words, *context_words[2:]]),
            tuple(map(self.key, neighbours)),
            context_words,
            tuple(example.text for example in self.examples(sense, n_examples)),
        )

    def examples(self, sense: int, most: int | None = None) -> list[Example]:
        """The stored sample of a sense's occurrences, clearest first."""
        if "example_offsets" not in self._arrays:
            return []
        text, bounds, spans, probabilities = (
            self._rows(f"example_{name}") for name in ("text", "text_offsets", "spans", "probabilities")
        )
        return [
            Example(
                str(text[bounds[row] : bounds[row + 1]].data, "utf-8", "replace"),
                int(spans[row][0]),
                int(spans[row][1]),
                float(probabilities[row]),
            )
            for row in range(*self._rows("example_offsets")[sense : sense + 2])[:most]
        ]

    def _row(self, name: str, sense: int) -> list[int]:
        ids = self._rows(name)[sense] if name in self._arrays else np.zeros(0, int)
        return ids[ids >= 0].tolist()


def _label(word: str, candidates: list[str]) -> str:
    """Three words, none of which looks like a form of another or of the word itself."""
    chosen = [word]
    for candidate in candidates:
        if not any(candidate.startswith(other[:5]) or other.startswith(candidate[:5]) for other in chosen):
            chosen.append(candidate)
    return ", ".join(chosen[1:4])
