"""Dividing one word's occurrences into what may be senses, and deciding whether they are."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, pad_rows, renumbered, unit
from wsd_spark.induction.fine import FineClusters
from wsd_spark.induction.kmeans import group_sums
from wsd_spark.induction.linkage import linked
from wsd_spark.methods.ice.groups import Groups, Partition
from wsd_spark.senses.occurrences import Occurrences


class _Weights(NamedTuple):
    """In the likeness of two groups, beside the mean cosine of their points."""

    own: float  # of the mean cosine of all the word's points, which is high if the word is specific
    topic: float
    case: float
    frame: float


_CENTRING = 0.5  # the share of their mean that k-means takes out of a word's points, so that what differs stands out
_FINE = FineClusters(most=64, points_per_cluster=4)
_USUAL_SHARE, _MOST_FACTORS = 8e-5, 3  # a word's frequency is counted in factors e from the usual

# Joining fine clusters.
_IN_JOINING = _Weights(own=-0.85, topic=0.15, case=-0.15, frame=0.08)
_LENIENCY = 0.025  # see `kernels.linkage.link`
_COARSER_BY_FREQUENCY = 0.018  # a frequent word has many set phrases in each meaning
_LOYALTY = 0.1  # in a rebuild, by how much two clusters count as more alike if they were one sense, or else less

# Deciding whether a word is ambiguous at all.
_IN_DECIDING = _Weights(own=-0.4, topic=0.07, case=-0.07, frame=0.0)
_BY_SIZE = 0.045  # small groups count as more alike, as with a leniency
_BY_FREQUENCY, _BY_INFLECTION = 0.055, 0.07  # frequent words have more meanings, and so have nouns and verbs
_TO_CHANGE = 0.08  # in a rebuild, by how much the evidence must go against what the previous model found


class WordPoints:
    """One word's occurrences, each as an encoder's point and as ICE's two views: a topic beside a frame."""

    def __init__(self, occurrences: Occurrences, points: Array, views: Array, direction: Array, share: float) -> None:
        """`direction` is the word's own among topics, and `share` its share of the corpus."""
        self._occurrences = occurrences
        self._points = points
        self._mean = points.mean(axis=0)
        self._views = views
        self._direction = direction
        self._weights = np.ones(len(points), np.float32)
        self._frequency = np.clip(np.log(share / _USUAL_SHARE), -_MOST_FACTORS, _MOST_FACTORS)

    def grouped(self, distinct_below: float, rng: np.random.Generator) -> Partition:
        """With one centre for each group."""
        labels, loyalty = self._fine_clusters(rng)
        fine = self._partition(labels)
        likeness = self._likeness(fine, _IN_JOINING) + _COARSER_BY_FREQUENCY * self._frequency + loyalty
        joined = self._partition(renumbered(linked(likeness, fine.shares, _LENIENCY, distinct_below))[labels])
        return joined._replace(centres=unit(joined.centres))

    def is_ambiguous(self, labels: Array, ambiguous_below: float) -> bool:
        """Whether some two of these groups are far enough apart."""
        found = self._partition(labels)
        sizes = np.log(20 / np.add.outer(1 / found.shares, 1 / found.shares))
        likeness = (self._likeness(found, _IN_DECIDING) - _BY_SIZE * sizes)[np.triu_indices(found.n_groups, 1)]
        limit = ambiguous_below + _BY_FREQUENCY * self._frequency + _BY_INFLECTION * self._occurrences.is_inflected
        if (earlier := self._occurrences.earlier) is not None:
            limit += _TO_CHANGE if earlier.shape[1] > 1 else -_TO_CHANGE
        return bool((likeness < limit).any())

    def _fine_clusters(self, rng: np.random.Generator) -> tuple[Array, Array | float]:
        """Each point's, and how much more alike each pair is to count as."""
        points = pad_rows(unit(self._points - _CENTRING * self._mean))
        if (earlier := self._occurrences.earlier) is None:
            return _FINE.of(points, self._weights, rng).labels, 0.0
        clustering, senses = _FINE.within(earlier.argmax(axis=1), points, self._weights, rng)
        return clustering.labels, np.where(np.equal.outer(senses, senses), _LOYALTY, -_LOYALTY)

    def _partition(self, labels: Array) -> Partition:
        """Its centres are plain means, so the product of two is the mean cosine of their points."""
        means = group_sums(self._points, labels, 1 / np.bincount(labels)[labels])
        return Partition.of(means, labels, self._weights, self._views, self._occurrences.cases)

    def _likeness(self, found: Partition, by: _Weights) -> Array:
        views = Groups({0: found._replace(centres=found.topics)})
        likeness = found.centres @ found.centres.T + by.own * (self._mean @ self._mean)
        likeness += by.topic * views.topic_cosines(self._direction[None])
        return likeness + by.case * views.case_gaps() + by.frame * views.frame_cosines()
