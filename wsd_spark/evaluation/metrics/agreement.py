"""Measures of agreement between two partitions, or two rankings, of the same things."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from wsd_spark.arrays import Array

Labels: TypeAlias = Sequence[Any] | Array


class Balance(NamedTuple):
    """Two opposed measures, such as precision and recall."""

    first: float
    second: float

    @property
    def harmonic_mean(self) -> float:
        total = self.first + self.second
        return 2 * self.first * self.second / total if total else 0.0


def adjusted_rand(gold: Labels, predicted: Labels) -> float:
    """The adjusted Rand index (Hubert and Arabie 1985): 1 for equal partitions, and 0 on average for random ones."""
    table = _contingency(gold, predicted)
    shared, in_gold, in_predicted = _pairs(table), _pairs(table.sum(1)), _pairs(table.sum(0))
    if shared == in_gold == in_predicted:
        return 1.0
    expected = in_gold * in_predicted / _pairs(table.sum())
    return (shared - expected) / ((in_gold + in_predicted) / 2 - expected)


def v_measure(gold: Labels, predicted: Labels) -> Balance:
    """Homogeneity and completeness (Rosenberg and Hirschberg 2007)."""
    table = _contingency(gold, predicted)
    of_gold, of_predicted = float(entropy(table.sum(1))), float(entropy(table.sum(0)))
    mutual = max(of_gold + of_predicted - float(entropy(table.ravel())), 0.0)
    return Balance(mutual / of_gold if of_gold else 1.0, mutual / of_predicted if of_predicted else 1.0)


def paired_f(gold: Labels, predicted: Labels) -> Balance:
    """Precision and recall of pairs in one cluster. SemEval-2010's scorer pairs a lone instance with itself."""
    table = _contingency(gold, predicted)
    classes, clusters = table.sum(1), table.sum(0)
    shared = _pairs(table) + int(table[classes == 1][:, clusters == 1].sum())
    in_gold, in_predicted = (_pairs(sizes) + int((sizes == 1).sum()) for sizes in (classes, clusters))
    return Balance(shared / in_predicted, shared / in_gold)


def spearman(gold: Array, predicted: Array) -> float:
    """Rank correlation. It is 0 where either side ranks nothing above anything else."""
    first, second = _centred_ranks(gold), _centred_ranks(predicted)
    scale = np.linalg.norm(first) * np.linalg.norm(second)
    return float(first @ second / scale) if scale else 0.0


def entropy(counts: Array) -> Array:
    """Of the distributions that the last axis counts, in nats."""
    return surprise(counts / counts.sum(axis=-1, keepdims=True)).sum(axis=-1)


def surprise(shares: Array) -> Array:
    """-p log p, which is 0 at 0."""
    return -shares * np.log(np.where(shares > 0, shares, 1))


def _contingency(gold: Labels, predicted: Labels) -> Array:
    """How many instances each gold class (row) shares with each cluster (column)."""
    if len(gold) != len(predicted) or not len(gold):
        raise ValueError(f"Expected two labellings of the same instances, not of {len(gold)} and {len(predicted)}.")
    classes, rows = np.unique(gold, return_inverse=True)
    clusters, columns = np.unique(predicted, return_inverse=True)
    cells = np.bincount(rows * len(clusters) + columns, minlength=len(classes) * len(clusters))
    return cells.reshape(len(classes), len(clusters))


def _pairs(sizes: Array) -> int:
    return int((sizes * (sizes - 1) // 2).sum())


def _centred_ranks(values: Array) -> Array:
    """Equal values share the mean of their ranks."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[places] - len(values) / 2
