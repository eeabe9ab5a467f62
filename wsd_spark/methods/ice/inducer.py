"""A word's senses from the centroids of its occurrences."""

import numpy as np

from wsd_spark.arrays import Array, frozen, softmax, unit, zero_rows
from wsd_spark.config.settings import Settings
from wsd_spark.kernels.centroids import fill_centroids, pool_passages
from wsd_spark.kernels.simd import rows
from wsd_spark.methods.ice.partitions import Cloud, Partition, partition
from wsd_spark.methods.ice.rules import TEMPERATURES, CentroidRule, VectorRule
from wsd_spark.methods.ice.sense_vectors import SenseFitter
from wsd_spark.methods.ice.space import Space, mean_vector
from wsd_spark.senses.mixtures import Components, WordSenses, by_falling_prior, priors_from, weakest_sense
from wsd_spark.senses.occurrences import Occurrences, as_stream
from wsd_spark.senses.rules import Rule
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.sampling import derive_seed


def centroid_rule(space: Space, settings: Settings) -> CentroidRule:
    keeps_repeats = settings.ice.weighting == "published"
    return CentroidRule(settings.senses.window, settings.senses.temperature, *space, keeps_repeats)


class CentroidInducer:
    def __init__(
        self, space: Space, vocabulary: Vocabulary, may_split: Array, settings: Settings, fit_vectors: bool = True
    ) -> None:
        self._space = space
        self._vocabulary = vocabulary
        self._may_split = may_split
        self._settings = settings
        self._fit_vectors = fit_vectors
        self._fitter = SenseFitter(space, vocabulary.counts, settings.training)
        self._shares = vocabulary.counts / vocabulary.counts.sum()
        self._mean = mean_vector(space.targets, vocabulary.counts)
        self.rule: Rule = centroid_rule(space, settings)
        self._kernel_rule = self.rule.kernel_rule()
        self._temperature = settings.senses.temperature
        if settings.ice.rule == VectorRule.name:  # it only tags: senses are still found by their centroids
            self.rule = VectorRule(settings.senses.window, settings.senses.temperature, space.contexts)
            self._temperature = TEMPERATURES[CentroidRule.name]

    def centroids(self, windows: Array) -> Array:
        """Unit vectors, or zeros for an occurrence with no context."""
        tokens, positions = as_stream(windows)
        centroids = zero_rows(len(windows), len(self._mean))
        fill_centroids(frozen(tokens), positions, self._kernel_rule.space, self._kernel_rule.context, rows(centroids))
        return centroids

    def induce(self, occurrences: Occurrences) -> WordSenses:
        centroids = self.centroids(occurrences.windows)
        senses = self._several_senses(occurrences, centroids) or self._one_sense(occurrences.word, centroids)
        return senses._replace(points=centroids) if self._settings.ice.write_centroids else senses

    def _one_sense(self, word: int, centroids: Array) -> WordSenses:
        return WordSenses(
            priors=np.ones(1),
            vectors=self._space.targets[word : word + 1],
            components=Components.none(centroids.shape[1]),
            posteriors=np.ones((len(centroids), 1), np.float32),
            centroids=unit(centroids.sum(axis=0, keepdims=True)),
        )

    def _several_senses(self, occurrences: Occurrences, centroids: Array) -> WordSenses | None:
        usable = np.flatnonzero(np.einsum("nd,nd->n", centroids, centroids))
        if not self._may_split[occurrences.word] or len(usable) < self._settings.senses.min_sample:
            return None
        seed = derive_seed(self._settings.seed, "cluster", self._vocabulary.words[occurrences.word])
        found = partition(self._cloud(occurrences, centroids, usable), self._settings.ice, np.random.default_rng(seed))
        return self._supported(occurrences, centroids, found) if np.ptp(found.groups) else None

    def _cloud(self, occurrences: Occurrences, centroids: Array, usable: Array) -> Cloud:
        word = occurrences.word
        points = zero_rows(len(usable), centroids.shape[1])
        weights = np.empty(len(usable), np.float32)
        pooling = self._settings.ice.document_weight
        pool_passages(rows(centroids[usable]), occurrences.passages[usable], pooling, rows(points), weights)

        def fit_vectors(labels: Array) -> Array:
            return self._fitter.fit(word, occurrences.windows[usable], labels) - self._mean

        earlier = None if occurrences.earlier is None else occurrences.earlier[usable]
        return Cloud(points, weights, unit(self._space.features[word]), self._shares[word], fit_vectors, earlier)

    def _supported(self, occurrences: Occurrences, centroids: Array, found: Partition) -> WordSenses | None:
        """Drop the weakest sense until all win enough occurrences. None if only one is left."""
        least_share = self._settings.senses.least_share(self._vocabulary.counts[occurrences.word])
        cosines = centroids @ found.centres.T
        while np.ptp(found.groups):
            biases = np.log(found.shares / found.shares.sum()).astype(np.float32)
            senses, posteriors = by_falling_prior(softmax(biases + cosines / self._temperature), found.groups)
            weakest = weakest_sense(posteriors, least_share, occurrences.earlier)
            if weakest is None:
                return self._senses(occurrences, centroids, Components(senses, biases, found.centres), posteriors)
            kept = senses != weakest
            found = Partition(*(column[kept] for column in found))
            cosines = cosines[:, kept]
        return None

    def _senses(self, occurrences: Occurrences, centroids: Array, centres: Components, posteriors: Array) -> WordSenses:
        priors = priors_from(posteriors)
        vectors = centroids[:0]
        if self._fit_vectors:
            vectors = self._fitter.fit(occurrences.word, occurrences.windows, posteriors.argmax(axis=1))
        is_by_vectors = isinstance(self.rule, VectorRule)
        components = Components(np.arange(len(priors)), np.log(priors), vectors) if is_by_vectors else centres
        return WordSenses(priors, vectors, components, posteriors, unit(posteriors.T @ centroids))
