"""A word's senses from AdaGram's prototypes: counted afresh, with duplicates merged and phantoms dropped."""

import numpy as np

from wsd_spark.adagram.huffman import huffman_paths
from wsd_spark.arrays import Array, rarity, unit
from wsd_spark.config.settings import Settings
from wsd_spark.kernels.linkage import link
from wsd_spark.senses.mixtures import Components, WordSenses, by_falling_prior, mixtures_of, priors_from, weakest_sense
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.senses.rules import TreeRule
from wsd_spark.training.sampling import keep_chances

_MIN_SHARE = 0.005
_LENIENCY = 0.05
_FUNCTION_WORD_RANK = 100


class PrototypeInducer:
    def __init__(self, tables: list[Array], counts: Array, wanted: Array, settings: Settings) -> None:
        """`tables` are the learner's, trained. `wanted` says of each word whether it may get several senses."""
        prototypes, nodes, expected = tables
        self._counts, self._wanted, self._settings = counts, wanted, settings
        self._prototypes = prototypes.reshape(len(counts), settings.adagram.max_senses, -1)
        expected = np.maximum(expected[:, : settings.adagram.max_senses], 0)
        self._shares = expected / expected.sum(axis=1, keepdims=True)
        first_word = int((keep_chances(counts, settings.training.sample) < 0.5).sum())
        first_word = min(first_word, len(counts) // _FUNCTION_WORD_RANK)
        limits, paths = settings.senses, huffman_paths(counts)
        self.rule = TreeRule(limits.window, limits.temperature, nodes, paths.offsets, paths.steps, first_word)
        weights = (counts * rarity(counts))[:20_000, None].astype(np.float32) * self._shares[:20_000]
        self._mean = np.einsum("wk,wkd->d", weights, self._prototypes[:20_000]) / weights.sum()

    def induce(self, occurrences: Occurrences) -> WordSenses:
        word, limits = occurrences.word, self._settings.senses
        live = self._shares[word] >= _MIN_SHARE
        shares, vectors = self._shares[word, live].astype(float), self._prototypes[word, live]
        groups = np.zeros(len(shares), np.int64)
        if self._wanted[word] and len(shares) > 1 and len(occurrences.windows) >= limits.min_sample:
            # Training's counts are moving averages, and lean towards the last documents seen.
            posteriors = self._posteriors(occurrences, shares, vectors)
            shares = priors_from(posteriors + 1e-9)
            groups = self._duplicates(shares, vectors)
            while np.ptp(groups):
                senses, merged = by_falling_prior(posteriors, groups)
                weakest = weakest_sense(merged, limits.least_share(self._counts[word]), occurrences.earlier)
                if weakest is None:
                    means = (
                        (np.eye(merged.shape[1])[senses].T * shares) @ vectors / np.bincount(senses, shares)[:, None]
                    )
                    priors = priors_from(merged)
                    biases = np.log(shares * (priors / np.bincount(senses, shares))[senses])
                    return WordSenses(priors, means, Components(senses, biases, vectors), merged)
                kept = senses != weakest
                shares, vectors, groups = shares[kept], vectors[kept], groups[kept]
                posteriors = posteriors[:, kept] + 1e-30
                posteriors /= posteriors.sum(axis=1, keepdims=True)
        nothing = Components(groups[:0], shares[:0], vectors[:0])
        certain = np.ones((len(occurrences.windows), 1), np.float32)
        return WordSenses(np.ones(1), (shares @ vectors / shares.sum())[None], nothing, certain)

    def _posteriors(self, occurrences: Occurrences, shares: Array, vectors: Array) -> Array:
        mixtures = mixtures_of([shares], [Components(np.arange(len(shares)), np.log(shares), vectors)])
        words = np.zeros(len(occurrences.windows), np.int32)
        return self.rule.infer_windows(mixtures, occurrences.windows, words).posteriors.reshape(len(words), -1)

    def _duplicates(self, shares: Array, vectors: Array) -> Array:
        """Prototypes that point the same way, seen from the mean of all words, are one sense."""
        directions, groups = unit(vectors - self._mean).astype(float), np.arange(len(shares))
        similarities, shares, settings = directions @ directions.T, shares.copy(), self._settings.adagram
        link(similarities, shares, _LENIENCY, settings.distinct_below, groups)
        senses = groups.copy()
        link(similarities, shares, _LENIENCY, settings.ambiguous_below, groups)
        return senses if np.ptp(groups) else groups
