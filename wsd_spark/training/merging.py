"""Merging the changes that replicas made to the same rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, zero_rows
from wsd_spark.kernels.changes import add_changes, find_changes, square_lengths
from wsd_spark.kernels.simd import rows
from wsd_spark.training.learner import Table


class Changes(NamedTuple):
    ids: Array
    values: Array


def changes_between(before: Array, after: Array) -> Changes:
    ids, values = np.empty(len(before), np.int32), np.empty_like(after)
    n_changed = find_changes(rows(before), rows(after), ids, rows(values))
    return Changes(ids[:n_changed], values[:n_changed])


def apply(changes: Changes, matrix: Array) -> None:
    ids, values = changes
    if len(ids) and not (0 <= ids.min() <= ids.max() < len(matrix) and values.shape == (len(ids), matrix.shape[1])):
        raise ValueError("The changes are for another matrix.")
    add_changes(rows(matrix), ids, rows(values))


def merge(replicas: Iterable[Changes], table: Table, n_rows: int, rule: str = "scaled") -> Changes:
    """One change for each of `n_rows` rows that any replica changed. Replicas are read one at a time.

    The scaled rule multiplies a row's summed change by Σ‖d‖² / ‖Σ d‖², at most 1: that is the mean of changes that
    agree and the sum of unrelated ones. Moving averages move as far as one pass over all the replicas' tokens would.
    """
    summed = zero_rows(n_rows, table.size)
    separately, kept, n_replicas = np.zeros(n_rows), np.ones(n_rows), 0
    for changes in replicas:
        apply(changes, summed)
        n_replicas += 1
        if table.is_average:
            moved = changes.values[:, table.size - 1]
            separately[changes.ids] += moved
            kept[changes.ids] *= 1 - moved.astype(float)
        else:
            separately[changes.ids] += _squares(changes.values)
    ids = np.flatnonzero(separately).astype(np.int32)
    values, separately = summed.take(ids, axis=0), separately[ids]
    if rule == "mean":
        scale = np.full(len(ids), 1 / n_replicas)
    elif table.is_average:
        scale = (1 - kept[ids]) / separately
    else:
        scale = separately / np.maximum(_squares(values), separately)
    values *= scale.astype(np.float32)[:, None]
    if table.is_average:
        values[:, table.size - 1] = 0
    return Changes(ids, values)


def _squares(matrix: Array) -> Array:
    squares = np.empty(len(matrix), np.float32)
    square_lengths(rows(matrix), squares)
    return squares
