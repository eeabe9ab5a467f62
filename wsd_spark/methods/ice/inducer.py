"""A word's senses from the points that its occurrences make: their centroids, or their two views."""

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.config.settings import Settings
from wsd_spark.kernels.centroids import pool_passages
from wsd_spark.kernels.simd import rows
from wsd_spark.methods.ice.ambiguity import Judge, Partition
from wsd_spark.methods.ice.components import components_of
from wsd_spark.methods.ice.learnt import Learnt
from wsd_spark.methods.ice.partitions import Cloud, partition
from wsd_spark.methods.ice.rules import TEMPERATURES, VectorRule
from wsd_spark.methods.ice.sense_vectors import SenseFitter
from wsd_spark.methods.ice.space import mean_vector
from wsd_spark.methods.ice.substitutes import Candidates, explained
from wsd_spark.senses.mixtures import (
    Components,
    WordSenses,
    priors_from,
    weakest_sense,
)
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.senses.rules import WindowRule
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.sampling import derive_seed


class CentroidInducer:
    def __init__(
        self, learnt: Learnt, vocabulary: Vocabulary, may_split: Array, settings: Settings, described: bool = True
    ) -> None:
        self._space = space = learnt.space
        self.word_vectors = space.targets[:, : settings.training.vector_size]
        self._vocabulary = vocabulary
        self._settings = settings
        self._described = described
        self._fitter = SenseFitter(space, vocabulary.counts, settings.training)
        self._mean = mean_vector(space.targets, vocabulary.counts)
        self._substitutes = learnt.substitutes(vocabulary.counts)
        self._judges = learnt.judges(vocabulary.counts, settings) if settings.ice.clustering == "link" else None
        self._may_split = may_split
        self._by_points = learnt.rule(settings)
        self.rule: WindowRule = self._by_points
        self._temperature = settings.senses.temperature
        if settings.ice.rule == VectorRule.name:  # it only tags: senses are still found by their points
            self.rule = VectorRule(settings.senses.window, settings.senses.temperature, space.contexts)
            self._temperature = TEMPERATURES[self._by_points.name]

    def induce(self, occurrences: Occurrences) -> WordSenses:
        points = self._by_points.points(occurrences.windows)
        candidates = self._substitutes.candidates(occurrences.word) if self._substitutes else None
        senses = self._several_senses(occurrences, points, candidates) or self._one_sense(occurrences.word, points)
        if not self._described:
            return senses
        topics = points[:, : len(self._mean)]
        senses = senses._replace(centroids=unit(senses.posteriors.T @ topics))
        if self._settings.ice.write_centroids:
            senses = senses._replace(points=unit(topics))
        return explained(senses, candidates, points) if candidates else senses

    def _one_sense(self, word: int, points: Array) -> WordSenses:
        return WordSenses(
            priors=np.ones(1),
            vectors=self._space.targets[word : word + 1],
            components=Components.none(self.rule.shape[1]),
            posteriors=np.ones((len(points), 1), np.float32),
        )

    def _several_senses(
        self, occurrences: Occurrences, points: Array, candidates: Candidates | None
    ) -> WordSenses | None:
        if not self._may_split[occurrences.word]:
            return None
        topics = points[:, : len(self._mean)]
        usable = np.flatnonzero(np.einsum("nd,nd->n", topics, topics))  # an occurrence with no context has no topic
        if len(usable) < max(self._settings.senses.min_sample, 1):
            return None
        seed = derive_seed(self._settings.seed, "cluster", self._vocabulary.words[occurrences.word])
        judge = self._judges.of(occurrences, points, candidates) if self._judges and candidates else None
        cloud = self._cloud(occurrences, points, usable, judge)
        found = partition(cloud, self._settings.ice, np.random.default_rng(seed))
        least_share = self._settings.senses.least_share(self._vocabulary.counts[occurrences.word])
        cases = occurrences.cases if self._settings.ice.has_frames else None
        while found.is_split and (judge is None or judge.accepts(found)):
            components, posteriors = components_of(found, points, cases, self._temperature)
            weakest = weakest_sense(posteriors, least_share, occurrences.earlier)
            if weakest is None:
                return self._senses(occurrences, components, posteriors)
            found = Partition(*(column[components.senses != weakest] for column in found))
        return None

    def _cloud(self, occurrences: Occurrences, points: Array, usable: Array, judge: Judge | None) -> Cloud:
        word = occurrences.word
        pooled = points[usable]
        own_topics = pooled[:, : len(self._mean)].copy()
        topics = own_topics.copy()
        weights = np.empty(len(usable), np.float32)
        pool_passages(rows(topics), occurrences.passages[usable], self._settings.ice.document_weight, weights)
        pooled[:, : len(self._mean)] = topics

        def fit_vectors(labels: Array) -> Array:
            return self._fitter.fit(word, occurrences.windows.tokens[usable], labels) - self._mean

        earlier = None if occurrences.earlier is None else occurrences.earlier[usable]
        direction = unit(self._space.features[word])
        return Cloud(pooled, own_topics, weights, occurrences.cases[usable], direction, judge, fit_vectors, earlier)

    def _senses(self, occurrences: Occurrences, centres: Components, posteriors: Array) -> WordSenses:
        priors = priors_from(posteriors)
        vectors = self._space.targets[:0]
        if self._described:
            vectors = self._fitter.fit(occurrences.word, occurrences.windows.tokens, posteriors.argmax(axis=1))
        is_by_vectors = isinstance(self.rule, VectorRule)
        components = Components(np.arange(len(priors)), np.log(priors), vectors) if is_by_vectors else centres
        return WordSenses(priors, vectors, components, posteriors)
