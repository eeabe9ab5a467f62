"""A model's senses by number: their keys, and what is stored to describe them."""

from collections.abc import Sequence
from functools import cached_property

from wsd_spark.arrays import Array, offsets_of, owners, runs
from wsd_spark.errors import UnknownWordError
from wsd_spark.model.finder import Finder
from wsd_spark.model.labels import labels_of
from wsd_spark.model.layout import EditArrays, ExampleArrays, SenseArrays, WordArrays, stored_examples
from wsd_spark.model.results import Example, Sense
from wsd_spark.model.stored import Contents
from wsd_spark.text.vocabulary import Vocabulary, unpack_words

N_EXAMPLES = 3


class Catalogue:
    """A sense's id is its row in the model's arrays; its key, such as `bank#2`, is what users see."""

    def __init__(self, contents: Contents) -> None:
        self._senses = SenseArrays(contents.arrays)
        self._sense_rows = SenseArrays(contents.rows)
        self._examples = ExampleArrays.within(contents.rows)
        self._edits = EditArrays.within(contents.arrays)
        self.vocabulary = WordArrays(contents.arrays).vocabulary()
        self.offsets = self._senses.sense_offsets
        self.priors = self._senses.priors
        self._latest_labels: dict[int, list[str]] = {}  # a word's senses are mostly described in a row

    def __len__(self) -> int:
        return len(self.priors)

    @property
    def headwords(self) -> Vocabulary:
        """The words that have senses."""
        return self.vocabulary

    @cached_property
    def headword_of(self) -> Array:
        """By sense."""
        return owners(self.offsets)

    @cached_property
    def counts(self) -> Array:
        """How often each sense is expected to occur in the corpus."""
        return self.priors * self.headwords.counts[self.headword_of]

    @property
    def numbers(self) -> Array:
        return self._senses.numbers

    @cached_property
    def keys(self) -> list[str]:
        return list(map(_key, self.words_of(slice(None)), self.numbers.tolist()))

    @cached_property
    def glosses(self) -> list[str]:
        return [""] * len(self)

    @cached_property
    def names(self) -> dict[int, str]:
        """Of the senses that have one."""
        if self._edits is None:
            return {}
        return dict(zip(self._edits.named.tolist(), unpack_words(self._edits.sense_names), strict=True))

    def of_word(self, word: int) -> range:
        return range(self.offsets[word], self.offsets[word + 1])

    def of_word_as(self, word: int, parts: int) -> Sequence[int]:
        """A word's senses that may be one of some parts of speech. An induced sense may be any."""
        return self.of_word(word)

    def of_words(self, words: Array) -> tuple[Array, Array]:
        """The senses of several words, laid end to end, and where each word's start."""
        starts = self.offsets[words]
        sizes = self.offsets[words + 1] - starts
        return runs(starts, sizes), offsets_of(sizes)

    def word(self, sense: int) -> str:
        return self.headwords.word(self.headword_of[sense])

    def words_of(self, senses: Array | slice) -> list[str]:
        """For many senses, as it unpacks every headword."""
        return list(map(self.headwords.words.__getitem__, self.headword_of[senses].tolist()))

    def key(self, sense: int) -> str:
        return _key(self.word(sense), self.numbers[sense])

    def find(self, key: str, finder: Finder) -> int:
        """The sense that a key such as `apple#2` or `apple#fruit` names or, for a word, its most probable sense."""
        for word, ending in key_readings(key):
            if (headword := finder.headword(word)) >= 0:
                senses = self.of_word(headword)
                for sense in senses:
                    if ending in (str(self.numbers[sense]), self.names.get(sense)):
                        return sense
                if ending.isdecimal() or finder.headword(key) < 0:
                    raise UnknownWordError(
                        f"The model has no sense {key!r}. It has {', '.join(map(self.key, senses))}."
                    )
        word, _, ending = key.rpartition("#")
        is_key = word and ending.isdecimal() and finder.headword(key) < 0
        return self.of_word(finder.known_headword(word if is_key else key))[0]

    def context_words(self, sense: int) -> tuple[str, ...]:
        return tuple(map(self.vocabulary.word, _ids(self._sense_rows.context_words, sense)))

    def substitutes(self, sense: int) -> tuple[str, ...]:
        return tuple(map(self.vocabulary.word, _ids(self._sense_rows.substitutes, sense)))

    def describe(self, sense: int, n_examples: int = N_EXAMPLES) -> Sense:
        return Sense(
            self.key(sense),
            float(self.priors[sense]),
            self._label(sense),
            tuple(map(self.key, _ids(self._sense_rows.neighbours, sense))),
            self.context_words(sense),
            tuple(example.text for example in self.examples(sense, n_examples)),
            substitutes=self.substitutes(sense),
            name=self.names.get(sense),
        )

    def labels(self, word: int) -> list[str]:
        """Of a word's senses."""
        senses = self.of_word(word)
        spelling = self.headwords.word(word)
        has_substitutes = self._sense_rows.substitutes is not None
        others = list(map(self.substitutes if has_substitutes else self._near_words, senses))
        return labels_of(spelling, list(map(self.context_words, senses)), others, has_substitutes)

    def _near_words(self, sense: int) -> list[str]:
        return list(map(self.word, _ids(self._sense_rows.neighbours, sense)))

    def _label(self, sense: int) -> str:
        word = int(self.headword_of[sense])
        labels = self._latest_labels.get(word) or self.labels(word)
        self._latest_labels = {word: labels}
        return labels[sense - self.offsets[word]]

    def examples(self, sense: int, most: int | None = None) -> list[Example]:
        """The stored sample of a sense's occurrences: a few typical ones, and then the rest, clearest first."""
        return stored_examples(self._examples, sense, most) if self._examples else []


def key_readings(key: str) -> list[tuple[str, str]]:
    """The ways to read a key as a word and a number or name, the longest word first. Either may hold a #."""
    return [(key[:place], key[place + 1 :]) for place in range(len(key) - 2, 0, -1) if key[place] == "#"]


def _key(word: str, number: int) -> str:
    return f"{word}#{number}"


def _ids(table: Array | None, sense: int) -> list[int]:
    """A row, less its padding."""
    return [] if table is None else [found for found in table[sense].tolist() if found >= 0]
