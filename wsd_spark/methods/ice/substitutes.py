"""The words that could stand in a word's place."""

from functools import cached_property, lru_cache

import numpy as np

from wsd_spark.arrays import Array, frozen, padded, softmax, unit
from wsd_spark.kernels.products import fill_products
from wsd_spark.kernels.simd import Rows, rows
from wsd_spark.model.layout import N_SUBSTITUTES
from wsd_spark.senses.frames import COMMON_WORDS, FRAME_SIZE
from wsd_spark.senses.mixtures import WordSenses

_CANDIDATES = 700
_BLOCK = 64  # words come in order, and one matrix product for several is much faster than one for each
_LIKENESS, _FRAME, _FREQUENCY = 8.0, 22.0, 1.5  # weights in a candidate's log chance: of two cosines, and a log count
_SHOWN_TOPIC, _SHOWN_FREQUENCY = 24.0, 0.8  # for a reader, specific words say more than safe ones
_CLEAR_TOPIC = 0.4  # the length of a usual sense's mean topic


class Candidates:
    """The common words that fit most of the same frames as one word. A *point* is a topic beside a frame."""

    def __init__(self, words: Array, likeness: Array, log_counts: Array, topics: Rows, fillers: Rows) -> None:
        """`topics` and `fillers` have a row for each common word, and the others a value for each candidate."""
        self.words = words
        self._likeness = likeness
        self._log_counts = log_counts
        self._topics = topics
        self._fillers = fillers
        self._ids = np.zeros(padded(len(words)), np.uint32)
        self._ids[: len(words)] = words
        self._latest_points: Array | None = None  # the same centres are asked about several times

    @cached_property
    def fillers(self) -> Array:
        return self._fillers.values.take(self.words, axis=0)

    def chances(self, points: Array, topic_weight: float) -> Array:
        """For each point, a distribution over the candidates."""
        return softmax(self._scores(points, topic_weight, _FREQUENCY))

    def best(self, means: Array) -> Array:
        """For each mean of some points, the words to show, and -1 where there are fewer. A faint topic counts less."""
        clarity = np.minimum(np.linalg.norm(means[:, :-FRAME_SIZE], axis=1, keepdims=True) / _CLEAR_TOPIC, 1)
        order = np.argsort(-self._scores(means, _SHOWN_TOPIC * clarity**2, _SHOWN_FREQUENCY))[:, :N_SUBSTITUTES]
        best = np.full((len(means), N_SUBSTITUTES), -1, np.int32)
        best[:, : order.shape[1]] = self.words[order]
        return best

    def _scores(self, points: Array, topic_weight: Array | float, frequency_weight: float) -> Array:
        if points is not self._latest_points:
            self._latest_points = points
            self._by_topic = self._cosines(points[:, :-FRAME_SIZE], self._topics)
            self._by_frame = _FRAME * self._cosines(points[:, -FRAME_SIZE:], self._fillers)
        prior = _LIKENESS * self._likeness + frequency_weight * self._log_counts
        return prior + topic_weight * self._by_topic + self._by_frame

    def _cosines(self, vectors: Array, table: Rows) -> Array:
        cosines = np.empty((len(vectors), len(self._ids)), np.float32)
        fill_products(rows(np.ascontiguousarray(unit(vectors), np.float32)), table, self._ids, cosines)
        return cosines[:, : len(self.words)]


class Substitutes:
    def __init__(self, features: Array, fillers: Array, counts: Array) -> None:
        self._fillers = fillers
        self._tables = rows(unit(features[:COMMON_WORDS])), rows(frozen(fillers))
        self._log_counts = np.log(counts[:COMMON_WORDS], dtype=np.float32)
        self._likeness = lru_cache(1)(self._likeness_of_block)

    def _likeness_of_block(self, block: int) -> Array:
        return self._fillers[block * _BLOCK : (block + 1) * _BLOCK] @ self._fillers[:COMMON_WORDS].T

    def candidates(self, word: int) -> Candidates:
        block, place = divmod(word, _BLOCK)
        likeness = self._likeness(block)[place].copy()
        likeness[word : word + 1] = -np.inf
        n = min(_CANDIDATES, len(likeness) - 1)
        words = np.flatnonzero(likeness >= np.partition(likeness, -n)[-n])  # twice as fast as `argpartition`
        return Candidates(words, likeness.take(words), self._log_counts.take(words), *self._tables)


def explained(senses: WordSenses, candidates: Candidates, points: Array) -> WordSenses:
    """With each sense's substitutes, and how typical each occurrence is of its sense."""
    labels = senses.posteriors.argmax(axis=1)
    means = senses.posteriors.T @ points / np.maximum(senses.posteriors.sum(axis=0), 1e-20)[:, None]
    typicality = (points @ unit(means).T)[np.arange(len(labels)), labels]
    return senses._replace(substitutes=candidates.best(means), typicality=typicality)
