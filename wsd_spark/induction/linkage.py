"""Joining clusters that are alike."""

import numpy as np

from wsd_spark.arrays import Array, owners, pad_rows, places_in_runs
from wsd_spark.kernels.linkage import fill_dots, link


class Pairs:
    """Of the clusters within each of several runs.

    A table of them has a row for each cluster, and in it a column for each cluster of the same run. A short run's other
    columns mean nothing.
    """

    def __init__(self, offsets: Array) -> None:
        self._offsets = offsets
        columns = np.arange(np.diff(offsets).max())
        self._partners = np.minimum(offsets[owners(offsets), None] + columns, offsets[-1] - 1)

    def of(self, operation: np.ufunc, values: Array) -> Array:
        return operation(values[:, None], values[self._partners])

    def dots(self, vectors: Array) -> Array:
        products = np.zeros(self._partners.shape)
        fill_dots(pad_rows(vectors), self._offsets, products)
        return products

    def linked(self, similarities: Array, shares: Array, leniency: float, thresholds: Array) -> Array:
        """Each cluster's group within its run, once all that are more alike than its threshold have been joined."""
        groups = places_in_runs(self._offsets)
        pairs = np.array(similarities, float, order="C")
        link(pairs, shares.astype(float), self._offsets, leniency, thresholds.astype(float), groups)
        return groups


def linked(similarities: Array, shares: Array, leniency: float, threshold: float) -> Array:
    """For one run."""
    return Pairs(np.array([0, len(shares)])).linked(similarities, shares, leniency, np.array([threshold]))


def link_twice(similarities: Array, shares: Array, leniency: float, distinct_below: float, split_below: float) -> Array:
    """The groups that are left at `distinct_below`, or just one if `split_below` joins them all."""
    is_split = np.ptp(linked(similarities, shares, leniency, split_below))
    return linked(similarities, shares, leniency, distinct_below) if is_split else np.zeros(len(shares), np.int64)
