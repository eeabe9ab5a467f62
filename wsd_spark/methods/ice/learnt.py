"""What ICE learns once for all words."""

from dataclasses import replace
from typing import NamedTuple

from wsd_spark.arrays import Array
from wsd_spark.config.settings import Settings
from wsd_spark.methods.ice.ambiguity import Judges
from wsd_spark.methods.ice.rules import CentroidRule, ViewsRule
from wsd_spark.methods.ice.space import FrameSpace, Space
from wsd_spark.methods.ice.substitutes import Substitutes
from wsd_spark.methods.method import Product

_FRAME_WEIGHT_WITH_LEMMAS = 0.75  # verbs then have the occurrences for senses, and differ most in their frames


class Learnt(NamedTuple):
    space: Space
    frame_space: FrameSpace | None  # the published weighting has none

    @classmethod
    def read(cls, product: Product, settings: Settings) -> "Learnt":
        space = Space(*map(product.array, Space._fields))
        return cls(space, FrameSpace(*map(product.array, FrameSpace._fields)) if settings.ice.has_frames else None)

    def rule(self, settings: Settings) -> CentroidRule:
        window, temperature = settings.senses.window, settings.senses.temperature
        if self.frame_space is None:
            return CentroidRule(window, temperature, *self.space, keeps_repeats=True)
        rule = ViewsRule(window, temperature, *self.space, frames=self.frame_space.frames)
        return replace(rule, frame_weight=_FRAME_WEIGHT_WITH_LEMMAS) if settings.vocabulary.lemmas else rule

    def substitutes(self, counts: Array) -> Substitutes | None:
        return Substitutes(self.space.features, self.frame_space.fillers, counts) if self.frame_space else None

    def judges(self, counts: Array, settings: Settings, leaning: float = 0.0) -> Judges | None:
        if self.frame_space is None:
            return None
        vectors = self.space.features, self.frame_space.fillers
        return Judges(*vectors, counts, settings.ice.ambiguous_below + leaning, bool(settings.senses.words))
