"""A word's senses from AdaGram's prototypes: counted afresh, with duplicates merged and phantoms dropped."""

from collections.abc import Sequence

import numpy as np

from wsd_spark.arrays import Array, rarity, unit
from wsd_spark.config.settings import Settings
from wsd_spark.induction.linkage import link_twice
from wsd_spark.methods.adagram.huffman import huffman_paths
from wsd_spark.methods.adagram.rule import TreeRule
from wsd_spark.methods.adagram.second_opinion import SecondOpinion
from wsd_spark.methods.ice.learnt import Learnt
from wsd_spark.senses.mixtures import (
    PRIOR_POWER,
    Components,
    WordSenses,
    by_falling_prior,
    mixtures_of,
    one_sense,
    priors_from,
    weakest_sense,
)
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.text.function_words import function_words
from wsd_spark.training.sampling import keep_chances

_MIN_SHARE = 0.005  # a prototype with less of its word than this never woke
_LENIENCY = 0.05  # see `kernels.linkage.link`
_MOST_SKIPPED = 100  # at most one word in so many is no context
_WORDS_IN_MEAN = 20_000


class PrototypeInducer:
    def __init__(
        self, tables: list[Array], guide: Learnt | None, counts: Array, may_split: Array, settings: Settings
    ) -> None:
        """`tables` are the learner's, trained."""
        prototypes, nodes, expected = tables
        self._guide = guide
        self._counts = counts
        self._settings = settings
        self._second_opinion = SecondOpinion.of_guide(guide, counts, settings) if guide else None
        self._may_split = may_split
        self._prototypes = prototypes.reshape(len(counts), settings.adagram.max_senses, -1)
        expected = np.maximum(expected[:, : settings.adagram.max_senses], 0)
        self._shares = expected / expected.sum(axis=1, keepdims=True)
        self._mean = self._mean_prototype()
        is_mostly_dropped = keep_chances(counts, settings.training.sample) < 0.5
        first_word = int((is_mostly_dropped & function_words(counts, least_share=0, one_in=_MOST_SKIPPED)).sum())
        self.rule = TreeRule(
            settings.senses.window, settings.senses.temperature, nodes, *huffman_paths(counts), first_word
        )

    @property
    def word_vectors(self) -> Array:
        """The guide's have the wider window."""
        vectors = self._guide.space.targets if self._guide else np.einsum("wk,wkd->wd", self._shares, self._prototypes)
        return vectors[:, : self._settings.training.vector_size]

    def induce(self, words: Sequence[Occurrences]) -> list[WordSenses]:
        found = list(map(self._senses, words))
        return self._second_opinion.on(words, found) if self._second_opinion else found

    def _senses(self, occurrences: Occurrences) -> WordSenses:
        word = occurrences.word
        live = self._shares[word] >= _MIN_SHARE
        shares = self._shares[word, live].astype(float)
        vectors = self._prototypes[word, live]
        is_well_sampled = len(occurrences.passages) >= self._settings.senses.min_sample
        if not (self._may_split[word] and len(shares) > 1 and is_well_sampled):
            return one_sense(len(occurrences.passages), shares, vectors)
        # Training's counts are moving averages, and lean towards the last documents seen.
        posteriors = self._posteriors(occurrences, shares, vectors)
        shares = priors_from(posteriors + 1e-9)
        groups = self._duplicates(shares, vectors)
        least_share = self._settings.senses.least_share(self._counts[word])
        while np.ptp(groups):
            senses, merged = by_falling_prior(posteriors, groups)
            weakest = weakest_sense(merged, least_share, occurrences.earlier)
            if weakest is None:
                return _several_senses(senses, shares, vectors, merged)
            kept = senses != weakest
            shares, vectors, groups = shares[kept], vectors[kept], groups[kept]
            posteriors = posteriors[:, kept] + 1e-30
            posteriors /= posteriors.sum(axis=1, keepdims=True)
        return one_sense(len(occurrences.passages), shares, vectors)

    def _mean_prototype(self) -> Array:
        """Of a running text's content words."""
        common = slice(_WORDS_IN_MEAN)
        weights = (self._counts * rarity(self._counts))[common, None].astype(np.float32) * self._shares[common]
        return np.einsum("wk,wkd->d", weights, self._prototypes[common]) / weights.sum()

    def _posteriors(self, occurrences: Occurrences, shares: Array, vectors: Array) -> Array:
        mixtures = mixtures_of([shares], [Components(np.arange(len(shares)), np.log(shares), vectors)])
        words = np.zeros(len(occurrences.passages), np.int32)
        return self.rule.infer_windows(mixtures, occurrences.windows, words).chances.reshape(len(words), -1)

    def _duplicates(self, shares: Array, vectors: Array) -> Array:
        """Prototypes that point the same way, seen from the mean of all words, are one sense."""
        directions = unit(vectors - self._mean).astype(float)
        limits = self._settings.adagram
        return link_twice(directions @ directions.T, shares, _LENIENCY, limits.distinct_below, limits.ambiguous_below)


def _several_senses(senses: Array, shares: Array, vectors: Array, posteriors: Array) -> WordSenses:
    """`senses` has the sense of each prototype. A sense's vector is the mean of its prototypes."""
    masses = np.bincount(senses, shares)
    is_member = np.eye(len(masses))[senses].T
    means = (is_member * shares) @ vectors / masses[:, None]
    priors = priors_from(posteriors)
    biases = np.log(shares * (priors**PRIOR_POWER / masses)[senses])
    return WordSenses(priors, means, Components(senses, biases, vectors), posteriors)
