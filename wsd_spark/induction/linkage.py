"""Joining clusters that are alike."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels.linkage import link


def linked(similarities: Array, shares: Array, leniency: float, threshold: float) -> Array:
    """A group for each cluster, once all that are more alike than `threshold` have been joined."""
    groups = np.arange(len(shares))
    link(similarities.astype(float), shares.astype(float), leniency, float(threshold), groups)
    return groups


def link_twice(similarities: Array, shares: Array, leniency: float, distinct_below: float, split_below: float) -> Array:
    """The groups that are left at `distinct_below`, or just one if `split_below` joins them all."""
    is_split = np.ptp(linked(similarities, shares, leniency, split_below))
    return linked(similarities, shares, leniency, distinct_below) if is_split else np.zeros(len(shares), np.int64)
