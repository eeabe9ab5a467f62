"""The previous model, as seen from the vocabulary of a new build."""

from collections import defaultdict

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.model.model import Model
from wsd_spark.model.scorer import sampled_targets
from wsd_spark.senses.occurrences import Encoded
from wsd_spark.text.marks import Stream
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.versions.numbering import Past, inherit_numbers, inherit_sole_number
from wsd_spark.versions.retired import RetiredSense, record_of

_MOST_GROWTH = 2
"""A word that has become this many times as frequent is judged afresh: its old senses rest on too little."""
_MOST_ENCODED = 150


class Predecessor:
    def __init__(self, model: Model | None, retired: list[RetiredSense], vocabulary: Vocabulary) -> None:
        """With no `model` to tag with, all its senses are among the retired."""
        self._model = model
        self._vocabulary = vocabulary
        self._retired: dict[str, list[RetiredSense]] = defaultdict(list)
        for sense in retired:
            self._retired[sense.word].append(sense)
        self._old_ids = np.full(len(vocabulary), -1)
        if model is not None:
            self._old_ids = model.catalogue.headwords.find_all(vocabulary.words)
            token_ids = [model.finder.token_id(word) for word in vocabulary.words]
            self._token_ids = np.array([*token_ids, BOUNDARY], np.int32)

    def has_judged(self, word: int, least_count: int) -> bool:
        """Whether the previous model saw enough of a word for its senses to be worth holding on to."""
        if self._model is None or (old := self._old_ids[word]) < 0:
            return False
        enough = max(least_count, self._vocabulary.counts[word] / _MOST_GROWTH)
        return self._model.catalogue.headwords.counts[old] >= enough

    def rows_to_tag(self, n_rows: int, encoded: Encoded | None) -> slice:
        """Few of a word's occurrences, if the previous model has to encode them."""
        encoder = self._model.manifest.encoder if self._model else None
        if encoder is None or (encoded and encoded.digest == encoder.digest):
            return slice(None)
        return slice(None, None, n_rows // _MOST_ENCODED + 1)

    def posteriors(self, word: int, windows: Stream, encoded: Encoded | None = None) -> Array | None:
        """How the previous model tags a word's occurrences, if it knows the word."""
        if self._model is None or (old := self._old_ids[word]) < 0:
            return None
        n_senses = len(self._model.catalogue.of_word(old))
        if n_senses == 1:
            return np.ones((len(windows.tokens), 1), np.float32)
        in_old_ids = windows._replace(tokens=self._token_ids[windows.tokens])
        found = self._model.scorer.posteriors(*sampled_targets(in_old_ids, encoded))
        return found.chances.reshape(len(windows.tokens), n_senses)

    def numbers(self, word: int, windows: Array, earlier: Array | None, posteriors: Array) -> Array:
        """The numbers of the senses that give a word's occurrences these `posteriors`."""
        live = self._live(word)
        retired = self._retired.get(self._vocabulary.words[word], [])
        if posteriors.shape[1] == 1 and len(live + retired) <= 1:  # a word that was never split keeps its one key
            return np.array([sense.number for sense in live + retired] or [1])
        earlier = posteriors[:, :0] if earlier is None else earlier
        pasts = self._past(live, windows), self._past(retired, windows)
        if posteriors.shape[1] > 1:
            return inherit_numbers(posteriors, earlier, *pasts)
        return np.array([inherit_sole_number(earlier, *pasts, trusts_live=len(live) < 2 or self.has_judged(word, 0))])

    def _live(self, word: int) -> list[RetiredSense]:
        if self._model is None or (old := self._old_ids[word]) < 0:
            return []
        return [record_of(self._model.catalogue, sense) for sense in self._model.catalogue.of_word(old)]

    def _past(self, senses: list[RetiredSense], windows: Array) -> Past:
        clues = []
        for sense in senses:
            telling = self._vocabulary.find_all(sense.context)
            clues.append((windows == telling[telling >= 0, None, None]).any(axis=2))
        numbers = np.array([sense.number for sense in senses], np.int32)
        return Past(numbers, np.array([sense.prior for sense in senses]), clues)
