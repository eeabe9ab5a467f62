"""How often groups of occurrences are written with a capital, where that was the writer's choice."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.text.marks import Case

_NAME_ABOVE = 0.7


def is_name(cases: Array) -> bool:
    """Whether a word mostly has a capital. Its lower-case occurrences are then likely to mean something else."""
    return _capital_share(cases) > _NAME_ABOVE


def capital_shares(cases: Array, labels: Array) -> Array:
    """For each group. One occurrence's worth of the word's own share is added, so that small groups are not extreme."""
    capitals = np.bincount(labels, cases == int(Case.capital))
    chosen = np.bincount(labels, cases != int(Case.none))
    return (capitals + _capital_share(cases)) / (chosen + 1)


def _capital_share(cases: Array) -> float:
    counts = np.bincount(cases, minlength=len(Case)).tolist()
    return (counts[Case.capital] + 0.5) / (counts[Case.capital] + counts[Case.lower] + 1)
