"""Clusters in groups, and the measures by which two groups of one word are alike."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from wsd_spark.arrays import Array, offsets_of, owners, shares, unit
from wsd_spark.induction.kmeans import group_sums
from wsd_spark.induction.linkage import Pairs
from wsd_spark.methods.ice.capitals import capital_shares
from wsd_spark.senses.frames import FRAME_SIZE

_USUAL_FOCUS = 0.5
_SAME_SENSE, _OTHER_SENSE = 0.15, -0.35


class Partition(NamedTuple):
    """One word's clusters."""

    centres: Array
    shares: Array
    topics: Array  # the mean topic of each centre's occurrences, which is short if they have little in common
    capitals: Array  # see `capital_shares`
    groups: Array  # centres with the same value here are one sense
    earlier: Array  # the previous model's sense that each lies within, or -1

    @classmethod
    def of(cls, centres: Array, labels: Array, weights: Array, topics: Array, cases: Array) -> "Partition":
        """Each centre as a group of its own. The other arrays are of the occurrences."""
        masses = np.bincount(labels, weights)
        means = group_sums(topics, labels, weights) / masses[:, None]
        capitals = capital_shares(cases, labels)
        return cls(centres, masses / masses.sum(), means, capitals, np.arange(len(masses)), np.full(len(masses), -1))

    @property
    def is_split(self) -> bool:
        return self.n_groups > 1

    @property
    def n_groups(self) -> int:
        return len(set(self.groups.tolist()))

    def only(self, is_kept: Array) -> "Partition":
        return Partition(*(column[is_kept] for column in self))


Partitions = dict[int, Partition]
"""By their words' places in a list. One word's arrays are so small that NumPy is much faster on many together."""


def split_ones(partitions: Partitions) -> Partitions:
    return {place: found for place, found in partitions.items() if found.is_split}


class Groups:
    """Those of one or more partitions. Each measure is a table of their `pairs`, which for one word is square."""

    def __init__(self, partitions: Partitions) -> None:
        self._partitions = partitions
        self.clusters = Partition(*map(np.concatenate, zip(*partitions.values(), strict=True)))
        self._offsets = offsets_of([len(found.shares) for found in partitions.values()])
        runs = owners(self._offsets)
        keys = runs * (self.clusters.groups.max() + 1) + self.clusters.groups
        _, firsts, self._labels = np.unique(keys, return_index=True, return_inverse=True)
        self.cluster_places = np.array(list(partitions))[runs]
        self.places = self.cluster_places[firsts]
        sizes = np.bincount(runs[firsts])
        self.n_beside = sizes[runs[firsts]]  # for each group, how many its word has
        self.pairs = Pairs(offsets_of(sizes))
        weights = shares(self.clusters.shares, self._labels).astype(np.float32)
        self._members = csc_array((weights, self._labels, np.arange(len(weights) + 1)))

    def mean(self, values: Array) -> Array:
        """For each group, of its clusters' values."""
        return self._members @ values

    def joined(self, similarities: Array, leniency: float, thresholds: Array) -> Partitions:
        """`thresholds` has one for each place."""
        masses = shares(np.bincount(self._labels, self.clusters.shares), self.places)
        groups = self.pairs.linked(similarities, masses, leniency, thresholds[list(self._partitions)])[self._labels]
        bounds = map(slice, self._offsets, self._offsets[1:])
        return {
            place: found._replace(groups=groups[own])
            for (place, found), own in zip(self._partitions.items(), bounds, strict=True)
        }

    def topic_cosines(self, directions: Array) -> Array:
        """The mean of their clusters', once the word's own direction, which each place has, is taken out.

        That direction is a blend of the word's meanings. Without it, two meanings point away from each other, and two
        topics of one meaning do not.
        """
        own = directions[self.cluster_places]
        topics = self.clusters.centres[:, : own.shape[1]]
        return self.pairs.dots(self.mean(unit(topics - np.einsum("nd,nd->n", topics, own)[:, None] * own)))

    def frame_cosines(self) -> Array:
        """The mean of their clusters'."""
        return self.pairs.dots(self.mean(unit(self.clusters.centres[:, -FRAME_SIZE:])))

    def pooled_frame_cosines(self) -> Array:
        return self.pairs.dots(unit(self.mean(self.clusters.centres[:, -FRAME_SIZE:])))

    def case_gaps(self) -> Array:
        return self.pairs.of(np.subtract, self.mean(self.clusters.capitals)) ** 2

    def vagueness(self) -> Array:
        """By how much the shorter of their mean topics falls short of the usual."""
        return _USUAL_FOCUS - self.pairs.of(np.minimum, np.linalg.norm(self.mean(self.clusters.topics), axis=1))

    def loyalty(self) -> Array:
        """In a rebuild, how much more alike they count as by where the previous model put them."""
        earlier = self.clusters.earlier[:, None]
        agreement = self.pairs.dots(self.mean(earlier == np.arange(earlier.max() + 1)))
        return (_SAME_SENSE - _OTHER_SENSE) * agreement + _OTHER_SENSE * self.mean(earlier >= 0)
