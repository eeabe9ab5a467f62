"""A sense from a few sentences."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from wsd_spark.arrays import Array, rarity, unit
from wsd_spark.edits.splice import SenseRecord, joined_components, read_word
from wsd_spark.model.layout import FitArrays, SenseArrays
from wsd_spark.model.model import Model
from wsd_spark.model.results import Example
from wsd_spark.model.scorer import MixtureScorer, Targets
from wsd_spark.senses.fit import topic_at, usual_contexts
from wsd_spark.senses.mixtures import Components, mixtures_of
from wsd_spark.senses.rules import Context, Rule
from wsd_spark.text.marks import Case

_BIAS = -0.5  # nearly the weight of all a word's induced components, since a few sentences give a poorer vector
_UNSURE_CASE = 0.5  # each case counts as seen this often before any example


class Teacher:
    """For one word of an induced model."""

    def __init__(self, model: Model, word: int) -> None:
        assert isinstance(model.scorer, MixtureScorer)
        self._model = model
        self._scorer = model.scorer
        self._rule: Rule = model.scorer.rule
        self._word = word
        self._context = cache(self._find_context)
        self._has_capitals = len(model.contents.arrays.get("component_capitals", ())) > 0

    @property
    def can_learn(self) -> bool:
        """An encoder tells a new sense from the word's states or examples, and a private model may have neither."""
        if not self._model.manifest.encoder:
            return True
        main = read_word(self._model.contents.arrays, self._word)[0]
        return bool(len(main.components.senses) or main.examples)

    def locate(self, sentence: str) -> Example | None:
        """The word's first occurrence."""
        batch = self._model.finder.read_query(sentence)
        if (first := self._model.finder.first_token(batch, self._word, "")) is None:
            return None
        return Example(sentence, int(batch.starts[first]), int(batch.stops[first]), 1.0)

    def with_component(self, sense: SenseRecord) -> SenseRecord:
        """A word's only sense has none, until it gets a rival."""
        if len(sense.components.senses):
            return sense
        rows = sense.descriptions
        word = self._model.catalogue.headwords.words[self._word]
        contexts = map(self._context, sense.examples or [Example(word, 0, len(word), 1.0)])
        vector = self._rule.sole_component(rows[SenseArrays.vectors], rows.get(SenseArrays.centroids), contexts)
        return sense._replace(components=self._component(vector, 0.0, _UNSURE_CASE))

    def posteriors(self, senses: Sequence[SenseRecord], examples: Sequence[Example]) -> Array:
        """A row for each example."""
        mixtures = mixtures_of([np.array([sense.prior for sense in senses])], [joined_components(senses)])
        rows = [self._rule.explain(mixtures, 0, self._context(example)) for example in examples]
        return np.reshape(rows, (len(examples), len(senses)))

    def components(self, examples: Sequence[Example], induced: Sequence[SenseRecord]) -> Components:
        """One for them all."""
        contexts = list(map(self._context, examples))
        seen = Counter(int(context.case) for context in contexts)
        capitals = (seen[Case.capital] + _UNSURE_CASE) / (seen[Case.capital] + seen[Case.lower] + 2 * _UNSURE_CASE)
        vector = self._rule.component_for(contexts, joined_components(induced).vectors)
        return self._component(vector, _BIAS, capitals)

    def sense(self, number: int, examples: list[Example], induced: Sequence[SenseRecord]) -> SenseRecord:
        """It has no prior yet."""
        components = self.components(examples, induced)
        contexts = list(map(self._context, examples))
        words, uses = np.unique(np.concatenate([context.words for context in contexts]), return_counts=True)
        weights = uses * rarity(self._model.catalogue.vocabulary.counts)[words]
        main = induced[0].descriptions
        descriptions = {name: np.full_like(row, -1) for name, row in main.items()}
        descriptions[SenseArrays.vectors] = self._vector(main[SenseArrays.vectors], words, weights)
        if SenseArrays.centroids in main:
            descriptions[SenseArrays.centroids] = unit(components.vectors[0, : len(main[SenseArrays.centroids])])
        if (row := descriptions.get(SenseArrays.context_words)) is not None:
            row[: len(words)] = words[np.argsort(-weights, kind="stable")[: len(row)]]
        if FitArrays.directions in main:
            descriptions |= self._usual_contexts(contexts)
        return SenseRecord(number, 0.0, components, descriptions, examples)

    def _component(self, vector: Array, bias: float, capitals: float) -> Components:
        chances = np.full(int(self._has_capitals), capitals)
        return Components(np.zeros(1, np.int32), np.array([bias]), vector[None], chances)

    def _find_context(self, example: Example) -> Context:
        batch = self._model.finder.read_query(example.text)
        position = np.array([batch.token_at(0, example.start)])
        return self._scorer.context_at(batch, Targets(position, position, np.array([self._word])))

    def _vector(self, own: Array, words: Array, weights: Array) -> Array:
        """Between the word's own and those of its context."""
        of_context = weights @ self._model.required_vectors().matrix[self._model.catalogue.offsets[words]]
        return np.linalg.norm(own) * unit(unit(own) + unit(of_context))

    def _usual_contexts(self, contexts: list[Context]) -> dict[str, Array]:
        features = FitArrays(self._model.contents.arrays).features
        topics = np.array([topic_at(features, context.stream.tokens, context.position) for context in contexts])
        directions, levels = usual_contexts(topics, np.array([0, len(topics)]), np.arange(len(topics)))
        return {FitArrays.directions: directions[0], FitArrays.levels: levels[0]}
