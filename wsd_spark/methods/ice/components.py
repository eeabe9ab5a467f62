"""A word's components, from the clusters of its occurrences."""

import numpy as np

from wsd_spark.arrays import Array, shares, unit
from wsd_spark.induction.kmeans import group_sums
from wsd_spark.methods.ice.groups import Partition
from wsd_spark.senses.mixtures import NO_CAPITALS, PRIOR_POWER, Components, by_falling_prior
from wsd_spark.text.marks import Case

_STRAY_CASE = 0.01  # the chance of either case, whatever a sense's own occurrences show


def components_of(found: Partition, points: Array, cases: Array | None, temperature: float) -> tuple[Components, Array]:
    """And the senses' posteriors. Each centre is drawn halfway to its sense's, which more occurrences attest."""
    sums = group_sums(found.centres, found.groups, found.shares)
    centres = unit(found.centres + unit(sums)[found.groups])
    weights = found.shares / np.bincount(found.groups, found.shares)[found.groups] ** (1 - PRIOR_POWER)
    biases = np.log(weights / weights.sum()).astype(np.float32)
    components = Components(found.groups, biases, centres, NO_CAPITALS if cases is None else _capital_chances(found))
    scores = (centres / temperature @ points.T).T  # NumPy then takes the softmax along the long side, which is faster
    chances = components.chances(scores, np.array(Case.none) if cases is None else cases)
    senses, posteriors = by_falling_prior(chances, found.groups)
    return components._replace(senses=senses), posteriors


def _capital_chances(found: Partition) -> Array:
    """Halfway between each centre's own share and its sense's."""
    of_senses = np.bincount(found.groups, shares(found.shares, found.groups) * found.capitals)
    seen = (found.capitals + of_senses[found.groups]) / 2
    return (_STRAY_CASE + (1 - 2 * _STRAY_CASE) * seen).astype(np.float32)
