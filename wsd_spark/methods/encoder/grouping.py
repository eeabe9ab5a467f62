"""Dividing one word's points into what may be senses."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.config.settings import EncoderSettings
from wsd_spark.induction.fine import FineClusters
from wsd_spark.induction.linkage import link_twice
from wsd_spark.methods.ice.ambiguity import Partition
from wsd_spark.senses.occurrences import Occurrences

_FINE = FineClusters(most=16, points_per_cluster=12)
_LENIENCY = 0.03  # see `kernels.linkage.link`
_LOYALTY = 0.15  # in a rebuild, by how much two clusters count as more alike if they were one sense, or else less


def grouped(occurrences: Occurrences, points: Array, settings: EncoderSettings, rng: np.random.Generator) -> Partition:
    weights = np.ones(len(points), np.float32)
    loyalty: Array | float = 0.0
    if occurrences.earlier is None:
        clustering = _FINE.of(points, weights, rng)
    else:
        clustering, senses = _FINE.within(occurrences.earlier.argmax(axis=1), points, weights, rng)
        loyalty = np.where(np.equal.outer(senses, senses), _LOYALTY, -_LOYALTY)
    fine = Partition.of(clustering.centres, clustering.labels, weights, points, occurrences.cases)
    cosines = fine.centres @ fine.centres.T + loyalty
    limits = settings.distinct_below, settings.ambiguous_below
    return fine._replace(groups=link_twice(cosines, fine.shares, _LENIENCY, *limits))
