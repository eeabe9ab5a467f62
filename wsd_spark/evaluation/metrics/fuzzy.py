"""SemEval-2013's measures for graded senses (Jurgens and Klapaftis 2013), as its scorers compute them.

A labelling is a matrix of weights with a row for each instance and a column for each sense. A row of zeros is an
instance with no answer, or no gold label. Only the ratios within a row matter: its largest weight is scaled to 1.
"""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.evaluation.metrics.agreement import Balance, entropy, surprise

N_BINS = 10  # fuzzy NMI tells weights apart to a tenth


def fuzzy_bcubed(gold: Array, predicted: Array) -> Balance:
    """What the scorer calls precision (over pairs that share a gold sense) and recall (a predicted one).

    Both are means over the instances that have a gold label.
    """
    in_gold, in_predicted = _agreement(_scaled(gold)), _agreement(_scaled(predicted))
    shared = np.minimum(in_gold, in_predicted)
    labelled = gold.any(1)
    return Balance(*(_mean_share(shared[labelled], side[labelled]) for side in (in_gold, in_predicted)))


def fuzzy_nmi(gold: Array, predicted: Array) -> float:
    """Mutual information over the larger entropy, with each sense explained by its best match on the other side."""
    gold, predicted = _scaled(gold).T, _scaled(predicted).T
    gold_bins, predicted_bins = _in_bins(gold), _in_bins(predicted)
    of_gold, of_predicted = entropy(gold_bins.sum(1)), entropy(predicted_bins.sum(1))
    joint = np.einsum("gia,pib->gpab", gold_bins, predicted_bins, optimize=True)
    mutual = of_gold[:, None] + of_predicted - entropy(joint.reshape(len(gold), len(predicted), N_BINS**2))
    mutual *= _alike(gold > 0, predicted > 0)
    explained = (mutual.max(axis=1, initial=0).sum() + mutual.max(axis=0, initial=0).sum()) / 2
    largest = max(of_gold.sum(), of_predicted.sum())
    return float(explained / largest) if largest else 0.0


def _scaled(weights: Array) -> Array:
    largest = weights.max(axis=1, keepdims=True, initial=0)
    return weights / np.where(largest > 0, largest, 1)


def _agreement(weights: Array) -> Array:
    """For each two instances, the sum of 1 - |difference in weight| over the senses that both have."""
    agreement = np.zeros((len(weights), len(weights)))
    for sense in weights.T:
        members = np.flatnonzero(sense)
        agreement[np.ix_(members, members)] += 1 - np.abs(sense[members, None] - sense[members])
    np.fill_diagonal(agreement, 0)
    return agreement


def _mean_share(shared: Array, agreement: Array) -> float:
    """An instance that is linked to no other scores 0."""
    linked = agreement > 0
    shares = shared / np.where(linked, agreement, 1)
    return float(np.mean(shares.sum(1) / np.maximum(linked.sum(1), 1)))


def _in_bins(weights: Array) -> Array:
    """One-hot along a new last axis. A bin includes its upper edge, and the first one includes 0."""
    return np.eye(N_BINS)[np.searchsorted(np.arange(1, N_BINS) / N_BINS, weights)]


def _alike(gold: Array, predicted: Array) -> Array:
    """Which pairs of senses inform by resembling each other, and not by being each other's complement."""

    def cell(first: Array, second: Array) -> Array:
        return surprise(first.astype(float) @ second.T / gold.shape[1])

    return cell(gold, predicted) + cell(~gold, ~predicted) >= cell(gold, ~predicted) + cell(~gold, predicted)
