"""A word's senses from the points that its occurrences make: their centroids, or their two views."""

import numpy as np

from wsd_spark.arrays import Array, shares, softmax, unit
from wsd_spark.config.settings import Settings
from wsd_spark.induction.kmeans import group_sums
from wsd_spark.kernels.centroids import pool_passages
from wsd_spark.kernels.simd import rows
from wsd_spark.methods.ice.ambiguity import Judge, Partition
from wsd_spark.methods.ice.learnt import Learnt
from wsd_spark.methods.ice.partitions import Cloud, partition
from wsd_spark.methods.ice.rules import TEMPERATURES, VectorRule
from wsd_spark.methods.ice.sense_vectors import SenseFitter
from wsd_spark.methods.ice.space import mean_vector
from wsd_spark.methods.ice.substitutes import Candidates, explained
from wsd_spark.senses.mixtures import (
    NO_CAPITALS,
    PRIOR_POWER,
    Components,
    WordSenses,
    by_falling_prior,
    case_log_chances,
    priors_from,
    weakest_sense,
)
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.senses.rules import Rule
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.sampling import derive_seed

_STRAY_CASE = 0.01  # the chance of either case, whatever a sense's own occurrences show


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
        self.rule: Rule = self._by_points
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
        while found.is_split and (judge is None or judge.accepts(found)):
            components, posteriors = self._components(found, points, occurrences.cases)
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

    def _components(self, found: Partition, points: Array, cases: Array) -> tuple[Components, Array]:
        """And the senses' posteriors. Each centre is drawn halfway to its sense's, which more occurrences attest."""
        sums = group_sums(found.centres, found.groups, found.shares)
        centres = unit(found.centres + unit(sums)[found.groups])
        weights = found.shares / np.bincount(found.groups, found.shares)[found.groups] ** (1 - PRIOR_POWER)
        biases = np.log(weights / weights.sum()).astype(np.float32)
        scores = biases + points @ centres.T / self._temperature
        capitals = NO_CAPITALS
        if self._settings.ice.has_frames:
            capitals = _capital_chances(found)
            scores += case_log_chances(capitals)[cases]
        senses, posteriors = by_falling_prior(softmax(scores), found.groups)
        return Components(senses, biases, centres, capitals), posteriors

    def _senses(self, occurrences: Occurrences, centres: Components, posteriors: Array) -> WordSenses:
        priors = priors_from(posteriors)
        vectors = self._space.targets[:0]
        if self._described:
            vectors = self._fitter.fit(occurrences.word, occurrences.windows.tokens, posteriors.argmax(axis=1))
        is_by_vectors = isinstance(self.rule, VectorRule)
        components = Components(np.arange(len(priors)), np.log(priors), vectors) if is_by_vectors else centres
        return WordSenses(priors, vectors, components, posteriors)


def _capital_chances(found: Partition) -> Array:
    """Halfway between each centre's own share and its sense's."""
    of_senses = np.bincount(found.groups, shares(found.shares, found.groups) * found.capitals)
    seen = (found.capitals + of_senses[found.groups]) / 2
    return (_STRAY_CASE + (1 - 2 * _STRAY_CASE) * seen).astype(np.float32)
