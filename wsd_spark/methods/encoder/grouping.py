"""Dividing one word's occurrences into what may be senses, and deciding whether they are."""

import numpy as np

from wsd_spark.arrays import Array, pad_rows, renumbered, unit
from wsd_spark.induction.fine import FineClusters
from wsd_spark.induction.kmeans import group_sums
from wsd_spark.induction.linkage import linked
from wsd_spark.methods.ice.groups import Groups, Partition
from wsd_spark.senses.occurrences import Occurrences

_CENTRING = 0.5  # the share of their mean that is taken out of a word's points, so that what differs stands out
_FINE = FineClusters(most=64, points_per_cluster=4)
# Weights in the likeness of two groups, beside the mean cosine of their points.
_BY_TOPIC, _BY_CASE = 0.07, 0.07
_BY_OWN = 0.4  # of the mean cosine of all the word's points, which is high if the word is specific
_USUAL_SHARE, _MOST_FACTORS = 8e-5, 3  # a word's frequency is counted in factors e from the usual

# Joining fine clusters.
_LENIENCY = 0.035  # see `kernels.linkage.link`
_COARSER_BY_FREQUENCY = 0.008  # a frequent word has many set phrases in each meaning
_BY_FRAMES = 0.1
_LOYALTY = 0.1  # in a rebuild, by how much two clusters count as more alike if they were one sense, or else less

# Deciding whether a word is ambiguous at all.
_BY_SIZE = 0.045  # small groups count as more alike, as with a leniency
_BY_FREQUENCY, _BY_INFLECTION = 0.055, 0.07  # frequent words have more meanings, and so have nouns and verbs
_TO_CHANGE = 0.08  # in a rebuild, by how much the evidence must go against what the previous model found


class WordPoints:
    """One word's occurrences, each as an encoder's point and as ICE's two views: a topic beside a frame."""

    def __init__(self, occurrences: Occurrences, points: Array, views: Array, direction: Array, share: float) -> None:
        """`direction` is the word's own among topics, and `share` its share of the corpus."""
        self._occurrences = occurrences
        self._points = points
        self._centred = unit(points - _CENTRING * points.mean(axis=0))
        self._own = np.square(self._centred.mean(axis=0)).sum()
        self._views = views
        self._direction = direction
        self._weights = np.ones(len(points), np.float32)
        self._frequency = np.clip(np.log(share / _USUAL_SHARE), -_MOST_FACTORS, _MOST_FACTORS)

    def grouped(self, distinct_below: float, rng: np.random.Generator) -> Partition:
        """With one centre for each group, among the points as they were given."""
        labels, loyalty = self._fine_clusters(rng)
        fine = self._partition(labels)
        groups = _by_views(fine)
        likeness = self._likeness(fine, groups) + _BY_FRAMES * groups.frame_cosines()
        likeness += _COARSER_BY_FREQUENCY * self._frequency + loyalty
        joined = renumbered(linked(likeness, fine.shares, _LENIENCY, distinct_below))[labels]
        return self._partition(joined)._replace(centres=unit(group_sums(self._points, joined)))

    def is_ambiguous(self, labels: Array, ambiguous_below: float) -> bool:
        """Whether some two of these groups are far enough apart."""
        found = self._partition(labels)
        sizes = np.log(20 / np.add.outer(1 / found.shares, 1 / found.shares))
        likeness = (self._likeness(found, _by_views(found)) - _BY_SIZE * sizes)[np.triu_indices(found.n_groups, 1)]
        limit = ambiguous_below + _BY_FREQUENCY * self._frequency + _BY_INFLECTION * self._occurrences.is_inflected
        if (earlier := self._occurrences.earlier) is not None:
            limit += _TO_CHANGE if earlier.shape[1] > 1 else -_TO_CHANGE
        return bool((likeness < limit).any())

    def _fine_clusters(self, rng: np.random.Generator) -> tuple[Array, Array | float]:
        """Each point's, and how much more alike each pair is to count as."""
        points = pad_rows(self._centred)
        if (earlier := self._occurrences.earlier) is None:
            return _FINE.of(points, self._weights, rng).labels, 0.0
        clustering, senses = _FINE.within(earlier.argmax(axis=1), points, self._weights, rng)
        return clustering.labels, np.where(np.equal.outer(senses, senses), _LOYALTY, -_LOYALTY)

    def _partition(self, labels: Array) -> Partition:
        """Its centres are plain means, so the product of two is the mean cosine of their points."""
        means = group_sums(self._centred, labels, 1 / np.bincount(labels)[labels])
        return Partition.of(means, labels, self._weights, self._views, self._occurrences.cases)

    def _likeness(self, found: Partition, groups: Groups) -> Array:
        beside = _BY_TOPIC * groups.topic_cosines(self._direction[None]) - _BY_CASE * groups.case_gaps()
        return found.centres @ found.centres.T - _BY_OWN * self._own + beside


def _by_views(found: Partition) -> Groups:
    return Groups({0: found._replace(centres=found.topics)})
