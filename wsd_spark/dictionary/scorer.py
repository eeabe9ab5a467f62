"""Scoring a dictionary's senses: by their fitted vectors, and within a part of speech."""

from collections.abc import Callable

import numpy as np

from wsd_spark.arrays import Array, owners, shares
from wsd_spark.dictionary.forms import FormFinder
from wsd_spark.dictionary.named_catalogue import NamedCatalogue
from wsd_spark.methods.ice.rules import CentroidRule
from wsd_spark.model.groups import ArrayGroup, required
from wsd_spark.model.model import Model
from wsd_spark.model.scorer import Scorer, Targets
from wsd_spark.model.stored import Contents
from wsd_spark.model.window_scorer import WindowScorer
from wsd_spark.senses.posteriors import Posteriors, posteriors_of
from wsd_spark.text.batch import Batch

_LEAST_CHANCE = 1e-30
"""Above 0, so that a part of speech whose senses the context all but rules out still has a best one."""


class LexiconFitArrays(ArrayGroup):
    anchors = required(np.int32)
    """The word that stands for each headword in a window: itself, or the empty word that ends the vocabulary."""
    weights = required(np.float32)  # each sense's fitted share of its word's vector, whichever prior was chosen


def named_model(contents: Contents, make_scorer: Callable[[Contents, NamedCatalogue], Scorer]) -> Model:
    catalogue = NamedCatalogue(contents)
    scorer = WithinParts(make_scorer(contents, catalogue), catalogue)
    return Model(contents, catalogue, FormFinder(contents, catalogue), scorer)


def fitted_scorer(contents: Contents, catalogue: NamedCatalogue) -> WindowScorer:
    return WindowScorer(contents, catalogue, CentroidRule, LexiconFitArrays(contents.arrays).anchors)


class WithinParts:
    """Another scorer's chances, shared among the senses that have a target's parts of speech."""

    def __init__(self, scorer: Scorer, catalogue: NamedCatalogue) -> None:
        self._scorer = scorer
        self._catalogue = catalogue

    def posteriors(self, batch: Batch, targets: Targets) -> Posteriors:
        return self._narrowed(self._scorer.posteriors(batch, targets).chances, targets)

    def explain(self, batch: Batch, target: Targets) -> tuple[Array, int]:
        chances, n_context_words = self._scorer.explain(batch, target)
        return self._narrowed(chances, target).chances, n_context_words

    def _narrowed(self, chances: Array, targets: Targets) -> Posteriors:
        senses, offsets = self._catalogue.of_words(targets.headwords)
        target_of = owners(offsets)
        chances = np.maximum(chances, _LEAST_CHANCE, dtype=float)
        if targets.parts is not None:
            chances *= (self._catalogue.parts[senses] & targets.parts[target_of]) > 0
        return posteriors_of(offsets, senses, shares(chances, target_of))
