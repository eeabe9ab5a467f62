"""The words that could stand in a word's place."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners, pad_rows, padded, softmax, unit, zero_rows
from wsd_spark.kernels.products import add_products, fill_blends
from wsd_spark.kernels.ranking import find_best
from wsd_spark.kernels.simd import Rows, rows
from wsd_spark.model.layout import N_SUBSTITUTES
from wsd_spark.senses.frames import COMMON_WORDS, FRAME_SIZE
from wsd_spark.senses.mixtures import WordSenses

_CANDIDATES = 700
_BLOCK = 64  # words come in order, and one matrix product for several is much faster than one for each
_LIKENESS, _FRAME, _FREQUENCY = 8.0, 22.0, 1.5  # weights in a candidate's log chance: of two cosines, and a log count
_SHOWN_TOPIC, _SHOWN_FREQUENCY = 24.0, 0.8  # for a reader, specific words say more than safe ones
_CLEAR_TOPIC = 0.4  # the length of a usual sense's mean topic


class _CommonWords(NamedTuple):
    points: Rows  # each one's unit topic beside its filler
    fillers: Rows
    log_counts: Array


class Candidates(NamedTuple):
    """For each of some words, the common words that fit most of the same frames.

    A *point* is a topic beside a frame. It comes with a *place*, which says which of the words it belongs to.
    """

    words: Array
    likeness: Array  # -∞ where a row is padded
    common: _CommonWords

    def chances(self, points: Array, places: Array, topic_weight: float) -> Array:
        """For each point, a distribution over its word's candidates."""
        return softmax(self._scores(points, places, topic_weight, _FREQUENCY))

    def kinds(self, chances: Array, places: Array) -> Array:
        """For each such distribution, the direction of its candidates' fillers."""
        blends = zero_rows(len(places), FRAME_SIZE)
        fill_blends(np.ascontiguousarray(chances, np.float32), places, self.common.fillers, self.words, rows(blends))
        return unit(blends)

    def best(self, means: Array, places: Array) -> Array:
        """For each mean of some points, the words to show, and -1 where there are fewer. A faint topic counts less."""
        clarity = np.minimum(np.linalg.norm(means[:, :-FRAME_SIZE], axis=1, keepdims=True) / _CLEAR_TOPIC, 1)
        scores = self._scores(means, places, _SHOWN_TOPIC * clarity**2, _SHOWN_FREQUENCY)
        best = np.full((len(means), N_SUBSTITUTES), -1)
        find_best(np.arange(len(means)).repeat(scores.shape[1]), scores.ravel(), best)
        return np.where(np.isfinite(scores.take(best)), self.words[places].take(best).astype(np.int32), -1)

    def _scores(self, points: Array, places: Array, topic_weight: Array | float, frequency_weight: float) -> Array:
        views = topic_weight * unit(points[:, :-FRAME_SIZE]), _FRAME * unit(points[:, -FRAME_SIZE:])
        scores = (_LIKENESS * self.likeness + frequency_weight * self.common.log_counts.take(self.words))[places]
        add_products(rows(np.hstack(views, dtype=np.float32)), places, self.common.points, self.words, scores)
        return scores


class Substitutes:
    def __init__(self, features: Array, fillers: Array, counts: Array) -> None:
        self._fillers = fillers
        points = pad_rows(np.hstack([unit(features[:COMMON_WORDS]), fillers[:COMMON_WORDS]]))
        log_counts = np.log(counts[:COMMON_WORDS], dtype=np.float32)
        self._common = _CommonWords(rows(points), rows(pad_rows(fillers[:COMMON_WORDS])), log_counts)
        self._likeness = lru_cache(1)(self._likeness_of_block)

    def _likeness_of_block(self, block: int) -> Array:
        return self._fillers[block * _BLOCK : (block + 1) * _BLOCK] @ self._common.fillers.values.T

    def candidates(self, words: Sequence[int]) -> Candidates:
        n = min(_CANDIDATES, len(self._fillers) - 1)
        shape = len(words), padded(n)
        found = Candidates(np.zeros(shape, np.uint32), np.full(shape, -np.inf, np.float32), self._common)
        for place, word in enumerate(words):
            likeness = self._likeness(word // _BLOCK)[word % _BLOCK]
            likeness[word : word + 1] = -np.inf
            nearest = np.flatnonzero(likeness >= np.partition(likeness, -n)[-n])[:n]  # twice as fast as `argpartition`
            found.words[place, :n] = nearest
            found.likeness[place, :n] = likeness.take(nearest)
        return found


def explained(found: Sequence[WordSenses], candidates: Candidates, points: Sequence[Array]) -> list[WordSenses]:
    """Each word's senses with their substitutes, and with how typical each occurrence is of its sense."""
    offsets = offsets_of([len(senses.priors) for senses in found])
    sums = np.concatenate([senses.posteriors.T @ own for senses, own in zip(found, points, strict=True)])
    masses = np.concatenate([senses.priors * len(senses.posteriors) for senses in found])
    substitutes = candidates.best(sums / np.maximum(masses, 1e-20)[:, None], owners(offsets))
    directions = unit(sums)

    def described(senses: WordSenses, own_points: Array, own: slice) -> WordSenses:
        cosines = own_points @ directions[own].T
        typicality = cosines[np.arange(len(cosines)), senses.posteriors.argmax(axis=1)]
        return senses._replace(substitutes=substitutes[own], typicality=typicality)

    return list(map(described, found, points, map(slice, offsets, offsets[1:])))
