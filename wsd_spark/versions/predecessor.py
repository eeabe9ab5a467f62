"""The previous model, as seen from the vocabulary of a new build."""

from collections import defaultdict

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.model.model import Model
from wsd_spark.senses.rules import as_stream
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.versions.numbering import Past, inherit_numbers
from wsd_spark.versions.retired import RetiredSense

_UNKNOWN = BOUNDARY - 1
_MOST_GROWTH = 2
"""A word that has become this many times as frequent is judged afresh: its old senses rest on too little."""


class Predecessor:
    def __init__(self, model: Model | None, retired: list[RetiredSense], vocabulary: Vocabulary) -> None:
        """With no `model` to tag with, all its senses are among the retired."""
        self._model, self._vocabulary = model, vocabulary
        self._retired: dict[str, list[RetiredSense]] = defaultdict(list)
        for sense in retired:
            self._retired[sense.word].append(sense)
        ids = model.catalogue.vocabulary.find_all(vocabulary.words) if model else np.full(len(vocabulary), -1)
        self._ids = np.append(np.where(ids < 0, _UNKNOWN, ids), BOUNDARY).astype(np.int32)

    def has_judged(self, word: int, least_count: int) -> bool:
        """Whether the previous model saw enough of a word for its senses to be worth holding on to."""
        if self._model is None or (old := self._ids[word]) < 0:
            return False
        return self._model.catalogue.vocabulary.counts[old] >= max(
            least_count, self._vocabulary.counts[word] / _MOST_GROWTH
        )

    def posteriors(self, word: int, windows: Array) -> Array | None:
        """How the previous model tags a word's occurrences, if it knows the word."""
        if self._model is None or (old := self._ids[word]) < 0:
            return None
        n_senses = len(self._model.catalogue.of_word(old))
        if n_senses == 1:
            return np.ones((len(windows), 1), np.float32)
        tokens, positions = as_stream(windows)
        tokens = np.insert(self._ids[tokens], np.arange(1, len(windows)) * windows.shape[1], BOUNDARY)
        known = np.flatnonzero(tokens >= BOUNDARY)
        positions, words = np.searchsorted(known, positions + np.arange(len(windows))), np.full(len(windows), old)
        answers = self._model.rule.infer(self._model.checked_mixtures, tokens[known], positions, words)
        return answers.posteriors.reshape(len(windows), n_senses)

    def numbers(self, word: int, windows: Array, earlier: Array | None, posteriors: Array) -> Array:
        """The numbers of the senses that give a word's occurrences these `posteriors`."""
        live, retired = self._live(word), self._retired.get(self._vocabulary.words[word], [])
        if len(live) == posteriors.shape[1] == 1 and not retired:
            return np.array([live[0].number])
        if len(live) > posteriors.shape[1] == 1 and not self.has_judged(
            word, 0
        ):  # a split of too little text is undone
            return np.array([min(sense.number for sense in live + retired)])
        earlier = posteriors[:, :0] if earlier is None else earlier
        return inherit_numbers(posteriors, earlier, self._past(live, windows), self._past(retired, windows))

    def _live(self, word: int) -> list[RetiredSense]:
        if self._model is None or self._ids[word] < 0:
            return []
        catalogue, spelling = self._model.catalogue, self._vocabulary.words[word]
        return [
            RetiredSense(spelling, catalogue.numbers[sense], catalogue.priors[sense], catalogue.context_words(sense))
            for sense in catalogue.of_word(self._ids[word])
        ]

    def _past(self, senses: list[RetiredSense], windows: Array) -> Past:
        clues = []
        for sense in senses:
            telling = self._vocabulary.find_all(sense.context)
            clues.append((windows == telling[telling >= 0, None, None]).any(axis=2))
        numbers = np.array([sense.number for sense in senses], np.int32)
        return Past(numbers, np.array([sense.prior for sense in senses]), clues)
