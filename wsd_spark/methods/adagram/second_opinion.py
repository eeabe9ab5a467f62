"""What the substitutes of AdaGram's guide say of AdaGram's own senses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.config.settings import Settings
from wsd_spark.induction.kmeans import group_sums
from wsd_spark.methods.ice.ambiguity import Judges
from wsd_spark.methods.ice.groups import Partition
from wsd_spark.methods.ice.learnt import Learnt
from wsd_spark.methods.ice.rules import CentroidRule
from wsd_spark.methods.ice.substitutes import Substitutes, explained
from wsd_spark.senses.frames import FRAME_SIZE
from wsd_spark.senses.mixtures import WordSenses, one_sense
from wsd_spark.senses.occurrences import Occurrences

_LEANING = 0.15  # towards ambiguity. These senses were not made from the guide's views, so they differ less in them


class SecondOpinion(NamedTuple):
    views: CentroidRule
    substitutes: Substitutes
    judges: Judges

    @classmethod
    def of_guide(cls, guide: Learnt, counts: Array, settings: Settings) -> "SecondOpinion | None":
        """None if the guide has no frames."""
        substitutes = guide.substitutes(counts)
        judges = guide.judges(counts, settings, _LEANING)
        return cls(guide.rule(settings), substitutes, judges) if substitutes and judges else None

    def on(self, words: Sequence[Occurrences], found: Sequence[WordSenses]) -> list[WordSenses]:
        """Each word's senses with their substitutes, or as one if they all take the same."""
        points = self.views.points_of(words)
        candidates = self.substitutes.candidates([own.word for own in words])
        ambiguous = [place for place, senses in enumerate(found) if len(senses.priors) > 1]
        partitions = {place: _partition(found[place], points[place], words[place].cases) for place in ambiguous}
        accepted = self.judges.of(words, points, candidates).accepted(partitions)
        kept = list(found)
        for place in partitions.keys() - accepted.keys():
            kept[place] = one_sense(len(points[place]), found[place].priors, found[place].vectors)
        return explained(kept, candidates, points)


def _partition(senses: WordSenses, points: Array, cases: Array) -> Partition:
    """Every sense must win some occurrences."""
    labels = senses.posteriors.argmax(axis=1)
    return Partition.of(unit(group_sums(points, labels)), labels, np.ones(len(labels)), points[:, :-FRAME_SIZE], cases)
