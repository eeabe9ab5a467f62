"""Joining clusters that are alike."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels.linkage import link


def link_twice(similarities: Array, shares: Array, leniency: float, distinct_below: float, split_below: float) -> Array:
    """A group for each cluster: those that are left at `distinct_below`, or just one if `split_below` joins them all.

    `similarities` is used up.
    """
    shares = shares.copy()
    groups = np.arange(len(shares))
    link(similarities, shares, leniency, distinct_below, groups)
    distinct = groups.copy()
    link(similarities, shares, leniency, split_below, groups)
    return distinct if np.ptp(groups) else groups
