"""A word's senses from the centroids of its occurrences."""

import numpy as np

from wsd_spark.arrays import Array, softmax, unit, zero_rows
from wsd_spark.config.derived import TEMPERATURES
from wsd_spark.config.settings import Settings
from wsd_spark.induction.partitions import Cloud, Partition, partition
from wsd_spark.induction.sense_vectors import SenseFitter
from wsd_spark.induction.space import Space, mean_vector
from wsd_spark.kernels.centroids import fill_centroids, pool_documents
from wsd_spark.kernels.simd import rows
from wsd_spark.senses.mixtures import Components, WordSenses, by_falling_prior, priors_from, weakest_sense
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.senses.rules import CentroidRule, Rule, VectorRule, as_stream, frozen
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.sampling import derive_seed


class CentroidInducer:
    def __init__(
        self, space: Space, vocabulary: Vocabulary, wanted: Array, settings: Settings, fit_vectors: bool = True
    ) -> None:
        """`wanted` says of each word whether it may get several senses. Senses that only guide need no vectors."""
        self._fit_vectors = fit_vectors
        self._space, self._vocabulary, self._wanted, self._settings = space, vocabulary, wanted, settings
        window, temperature = settings.senses.window, settings.senses.temperature
        self._by_centroid = CentroidRule(window, temperature, *space, settings.ice.weighting == "published")
        self._kernel_rule = self._by_centroid.kernel_rule()
        self.rule: Rule = self._by_centroid
        if settings.ice.rule == "vectors":
            self.rule = VectorRule(window, temperature, space.contexts)
        self._fitter = SenseFitter(space, vocabulary.counts, settings.training)
        self._shares = vocabulary.counts / vocabulary.counts.sum()
        self._mean = mean_vector(space.targets, vocabulary.counts)

    def centroids(self, windows: Array) -> Array:
        """Unit vectors, or zeros for an occurrence with no context."""
        (tokens, positions), centroids = as_stream(windows), zero_rows(len(windows), len(self._mean))
        fill_centroids(frozen(tokens), positions, self._kernel_rule.space, self._kernel_rule.context, rows(centroids))
        return centroids

    def induce(self, occurrences: Occurrences) -> WordSenses:
        word, centroids = occurrences.word, self.centroids(occurrences.windows)
        usable = np.flatnonzero(np.einsum("nd,nd->n", centroids, centroids))
        if self._wanted[word] and len(usable) >= self._settings.senses.min_sample:
            rng = np.random.default_rng(derive_seed(self._settings.seed, "cluster", self._vocabulary.words[word]))
            found = partition(self._cloud(occurrences, centroids, usable), self._settings.ice, rng)
            if np.ptp(found.groups) and (senses := self._supported(occurrences, centroids, found)):
                return senses
        nothing = Components(np.zeros(0, np.int32), np.zeros(0), centroids[:0].copy())
        certain, centroid = np.ones((len(centroids), 1), np.float32), unit(centroids.sum(axis=0, keepdims=True))
        return WordSenses(np.ones(1), self._space.targets[word : word + 1], nothing, certain, centroid)

    def _cloud(self, occurrences: Occurrences, centroids: Array, usable: Array) -> Cloud:
        points, weights = zero_rows(len(usable), centroids.shape[1]), np.empty(len(usable), np.float32)
        pooling = self._settings.ice.document_weight
        pool_documents(rows(centroids[usable]), occurrences.documents[usable], pooling, rows(points), weights)

        def fit_vectors(labels: Array) -> Array:
            return self._fitter.fit(occurrences.word, occurrences.windows[usable], labels) - self._mean

        earlier = None if occurrences.earlier is None else occurrences.earlier[usable]
        direction, share = unit(self._space.features[occurrences.word]), self._shares[occurrences.word]
        return Cloud(points, weights, direction, share, fit_vectors, earlier)

    def _supported(self, occurrences: Occurrences, centroids: Array, found: Partition) -> WordSenses | None:
        """The senses that win enough occurrences, if there are several."""
        word, limits = occurrences.word, self._settings.senses
        cosines, count = centroids @ found.centres.T, self._vocabulary.counts[word]
        while np.ptp(found.groups):
            biases = np.log(found.shares / found.shares.sum()).astype(np.float32)
            senses, posteriors = by_falling_prior(softmax(biases + cosines / self._temperature), found.groups)
            weakest = weakest_sense(posteriors, limits.least_share(count), occurrences.earlier)
            if weakest is None:
                labels, priors = posteriors.argmax(axis=1), priors_from(posteriors)
                vectors = self._fitter.fit(word, occurrences.windows, labels) if self._fit_vectors else centroids[:0]
                components = Components(senses, biases, found.centres)
                if self.rule is not self._by_centroid:
                    components = Components(np.arange(len(priors)), np.log(priors), vectors)
                return WordSenses(priors, vectors, components, posteriors, unit(posteriors.T @ centroids))
            found, cosines = Partition(*(part[senses != weakest] for part in found)), cosines[:, senses != weakest]
        return None

    @property
    def _temperature(self) -> float:
        return self._settings.senses.temperature if self.rule is self._by_centroid else TEMPERATURES["centroid"]
