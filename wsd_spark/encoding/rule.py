"""How a component is scored against an encoder's state."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.senses.rules import Context, Rule


@dataclass(frozen=True)
class StateRule(Rule):
    """The product of the component and the occurrence's *point*: its state, standardised and then of length 1.

    A few of an encoder's dimensions are so large that they would otherwise decide every cosine.
    """

    name = "states"
    means: Array
    deviations: Array
    misfit: Array
    """The direction that marks a word as out of place, which is taken out. It would give every word the same sense."""

    def points(self, states: Array) -> Array:
        standard = (states - self.means) / self.deviations
        return unit(standard - (standard @ self.misfit)[..., None] * self.misfit)

    def is_context(self, word: int, target: int) -> bool:
        return True

    def scores(self, vectors: Array, context: Context) -> Array:
        return vectors @ self._point(context)

    def component_for(self, contexts: Sequence[Context], induced: Array) -> Array:
        return unit(np.sum(list(map(self._point, contexts)), axis=0))

    def sole_component(self, vector: Array, centroid: Array | None, contexts: Iterable[Context]) -> Array:
        return self.component_for(list(contexts), vector[None])

    def _point(self, context: Context) -> Array:
        assert context.state is not None
        return self.points(context.state)


def moments(states: Array, weights: Array) -> dict[str, Array]:
    """A rule's `means` and `deviations`, from some usual states."""
    weights = (weights / weights.sum()).astype(np.float32)
    means = weights @ states
    return {"means": means, "deviations": np.sqrt(weights @ (states - means) ** 2) + 1e-6}
