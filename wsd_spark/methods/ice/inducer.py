"""A word's senses from the points that its occurrences make: their centroids, or their two views."""

from collections.abc import Sequence

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.config.settings import Settings
from wsd_spark.kernels.centroids import pool_passages
from wsd_spark.kernels.simd import rows
from wsd_spark.methods.ice.ambiguity import Judge
from wsd_spark.methods.ice.components import components_of
from wsd_spark.methods.ice.groups import Partition, split_ones
from wsd_spark.methods.ice.learnt import Learnt
from wsd_spark.methods.ice.partitions import Cloud, partition
from wsd_spark.methods.ice.rules import TEMPERATURES, VectorRule
from wsd_spark.methods.ice.sense_vectors import SenseFitter
from wsd_spark.methods.ice.space import mean_vector
from wsd_spark.methods.ice.substitutes import explained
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
        self._is_topic = rows((np.arange(self._by_points.shape[1]) < len(self._mean)).astype(np.float32)[None])
        self.rule: WindowRule = self._by_points
        self._temperature = settings.senses.temperature
        if settings.ice.rule == VectorRule.name:  # it only tags: senses are still found by their points
            self.rule = VectorRule(settings.senses.window, settings.senses.temperature, space.contexts)
            self._temperature = TEMPERATURES[self._by_points.name]

    def induce(self, words: Sequence[Occurrences]) -> list[WordSenses]:
        points = self._by_points.points_of(words)
        candidates = self._substitutes.candidates([own.word for own in words]) if self._substitutes else None
        judge = self._judges.of(words, points, candidates) if self._judges and candidates else None
        if judge and not self._described:  # these senses only guide another method, which judges its own
            judge = judge.deferring()
        several = self._several_senses(words, points, judge)
        found = [several.get(place) or self._one_sense(own.word, points[place]) for place, own in enumerate(words)]
        if not self._described:
            return found
        found = list(map(self._with_centroids, found, points))
        return explained(found, candidates, points) if candidates else found

    def _with_centroids(self, senses: WordSenses, points: Array) -> WordSenses:
        topics = points[:, : len(self._mean)]
        written = unit(topics) if self._settings.ice.write_centroids else None
        return senses._replace(centroids=unit(senses.posteriors.T @ topics), points=written)

    def _one_sense(self, word: int, points: Array) -> WordSenses:
        return WordSenses(
            priors=np.ones(1),
            vectors=self._space.targets[word : word + 1],
            components=Components.none(self.rule.shape[1]),
            posteriors=np.ones((len(points), 1), np.float32),
        )

    def _several_senses(
        self, words: Sequence[Occurrences], points: Sequence[Array], judge: Judge | None
    ) -> dict[int, WordSenses]:
        """By the places of the words that have several. A word that loses a weak sense is judged again."""
        found = {place: own for place, own in enumerate(map(self._partition, words, points)) if own}
        found = judge.grouped(found, self._settings.ice.distinct_below) if judge else found
        several = {}
        while found := split_ones(found):
            accepted = judge.accepted(found) if judge else found
            found = {}
            for place, own in accepted.items():
                occurrences = words[place]
                cases = occurrences.cases if self._settings.ice.has_frames else None
                components, posteriors = components_of(own, points[place], cases, self._temperature)
                least_share = self._settings.senses.least_share(self._vocabulary.counts[occurrences.word])
                weakest = weakest_sense(posteriors, least_share, occurrences.earlier)
                if weakest is None:
                    several[place] = self._senses(occurrences, components, posteriors)
                else:
                    found[place] = own.only(components.senses != weakest)
        return several

    def _partition(self, occurrences: Occurrences, points: Array) -> Partition | None:
        if not self._may_split[occurrences.word]:
            return None
        topics = points[:, : len(self._mean)]
        has_topic = np.einsum("nd,nd->n", topics, topics) > 0  # an occurrence with no context has none
        if has_topic.sum() < max(self._settings.senses.min_sample, 1):
            return None
        cloud = self._cloud(occurrences, points, slice(None) if has_topic.all() else has_topic)
        seed = derive_seed(self._settings.seed, "cluster", self._vocabulary.words[occurrences.word])
        return partition(cloud, self._settings.ice, np.random.default_rng(seed))

    def _cloud(self, occurrences: Occurrences, points: Array, usable: Array | slice) -> Cloud:
        word = occurrences.word
        points, passages = points[usable], occurrences.passages[usable]
        pooled = np.empty_like(points)
        weights = np.empty(len(points), np.float32)
        pool_passages(rows(points), self._is_topic, passages, self._settings.ice.document_weight, rows(pooled), weights)
        own_topics = points[:, : len(self._mean)]

        def fit_vectors(labels: Array) -> Array:
            return self._fitter.fit(word, occurrences.windows.tokens[usable], labels) - self._mean

        earlier = None if occurrences.earlier is None else occurrences.earlier[usable]
        direction = unit(self._space.features[word])
        return Cloud(pooled, own_topics, weights, occurrences.cases[usable], direction, fit_vectors, earlier)

    def _senses(self, occurrences: Occurrences, centres: Components, posteriors: Array) -> WordSenses:
        priors = priors_from(posteriors)
        vectors = self._space.targets[:0]
        if self._described:
            vectors = self._fitter.fit(occurrences.word, occurrences.windows.tokens, posteriors.argmax(axis=1))
        is_by_vectors = isinstance(self.rule, VectorRule)
        components = Components(np.arange(len(priors)), np.log(priors), vectors) if is_by_vectors else centres
        return WordSenses(priors, vectors, components, posteriors)
