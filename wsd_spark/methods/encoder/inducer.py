"""A word's senses from the states of its occurrences."""

from collections.abc import Sequence

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.config.settings import Settings
from wsd_spark.encoding.rule import StateRule
from wsd_spark.methods.encoder.grouping import WordPoints
from wsd_spark.methods.ice.components import components_of
from wsd_spark.methods.ice.learnt import Learnt
from wsd_spark.methods.ice.sense_vectors import SenseFitter
from wsd_spark.methods.ice.substitutes import explained
from wsd_spark.senses.mixtures import Components, WordSenses, priors_from, weakest_sense
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.sampling import derive_seed


class StateInducer:
    def __init__(self, rule: StateRule, learnt: Learnt, vocabulary: Vocabulary, settings: Settings) -> None:
        self.rule = rule
        self.word_vectors = learnt.space.targets[:, : settings.training.vector_size]
        self._space = learnt.space
        self._vocabulary = vocabulary
        self._n_tokens = vocabulary.counts.sum()
        self._settings = settings
        self._views = learnt.rule(settings)
        self._substitutes = learnt.substitutes(vocabulary.counts)
        self._fitter = SenseFitter(learnt.space, vocabulary.counts, settings.training)

    def induce(self, words: Sequence[Occurrences]) -> list[WordSenses]:
        assert self._substitutes is not None
        views = self._views.points_of(words)
        several = map(self._several_senses, words, views)
        found = [senses or self._one_sense(own) for own, senses in zip(words, several, strict=True)]
        return explained(found, self._substitutes.candidates([own.word for own in words]), views)

    def _one_sense(self, occurrences: Occurrences) -> WordSenses:
        """If it was encoded, it has a component, for the day that an editor gives it a rival."""
        components = Components.none(len(self.rule.means))
        if occurrences.encoded:
            centre = unit(self.rule.points(occurrences.encoded.states).sum(axis=0, keepdims=True))
            components = Components(np.zeros(1, np.int32), np.zeros(1), centre, np.full(1, 0.5))
        vectors = self._space.targets[occurrences.word][None]
        return WordSenses(np.ones(1), vectors, components, np.ones((len(occurrences.passages), 1), np.float32))

    def _several_senses(self, occurrences: Occurrences, views: Array) -> WordSenses | None:
        settings, word = self._settings, occurrences.word
        if not occurrences.encoded or len(views) < settings.senses.min_sample:
            return None
        points = self.rule.points(occurrences.encoded.states)
        count = self._vocabulary.counts[word]
        cloud = WordPoints(occurrences, points, views, unit(self._space.features[word]), count / self._n_tokens)
        rng = np.random.default_rng(derive_seed(settings.seed, "cluster", self._vocabulary.words[word]))
        found = cloud.grouped(settings.encoder.distinct_below, rng)
        while found.is_split:
            components, posteriors = components_of(found, points, occurrences.cases, self.rule.temperature)
            weakest = weakest_sense(posteriors, settings.senses.least_share(count), occurrences.earlier)
            if weakest is None:
                labels = posteriors.argmax(axis=1)
                if not cloud.is_ambiguous(labels, settings.encoder.ambiguous_below):
                    return None
                vectors = self._fitter.fit(word, occurrences.windows.tokens, labels)
                return WordSenses(priors_from(posteriors), vectors, components, posteriors)
            found = found.only(components.senses != weakest)
        return None
