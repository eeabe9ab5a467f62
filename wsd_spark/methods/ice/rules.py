"""The two ways in which ICE scores a component against a context."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, frozen, unit
from wsd_spark.senses.rules import Rule, log_sigmoid


@dataclass(frozen=True)
class CentroidRule(Rule):
    """The cosine between the context's centroid and the component."""

    name = "centroid"
    targets: Array
    contexts: Array
    features: Array
    keeps_repeats: bool = False

    def is_context(self, word: int, target: int) -> bool:
        return self.keeps_repeats or word != target

    @property
    def shape(self) -> tuple[int, int]:
        if not self.targets.shape == self.contexts.shape == self.features.shape:
            raise ValueError("its word vectors differ in shape")
        return len(self.targets), self.targets.shape[1]

    def scores(self, vectors: Array, target: int, context: Array, weights: Array) -> Array:
        relevance = np.exp(log_sigmoid(self.contexts[context] @ self.targets[target]))
        return vectors @ unit((weights * relevance) @ self.features[context])

    def kernel_rule(self) -> Any:
        from wsd_spark.kernels import centroids, scoring, simd

        targets, contexts, features = (simd.rows(frozen(x)) for x in (self.targets, self.contexts, self.features))
        space = centroids.SpaceRows(targets, contexts, features, self.window, not self.keeps_repeats)
        return scoring.ByCentroid(space, centroids.no_context(self.window))


@dataclass(frozen=True)
class VectorRule(Rule):
    """Skip-gram's own: Σ log σ(component · context vector), with the triangular weights."""

    name = "vectors"
    contexts: Array

    def is_context(self, word: int, target: int) -> bool:
        return word != target

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.contexts), self.contexts.shape[1]

    def scores(self, vectors: Array, target: int, context: Array, weights: Array) -> Array:
        return log_sigmoid(vectors @ self.contexts[context].T) @ weights

    def kernel_rule(self) -> Any:
        from wsd_spark.kernels import centroids, scoring, simd

        return scoring.ByVectors(simd.rows(frozen(self.contexts)), self.window, centroids.no_context(self.window))


RULES: dict[str, type[Rule]] = {rule.name: rule for rule in (CentroidRule, VectorRule)}
TEMPERATURES = {CentroidRule.name: 0.1, VectorRule.name: 3.0}
"""Calibrated, so that a posterior is about as often right as it says."""
