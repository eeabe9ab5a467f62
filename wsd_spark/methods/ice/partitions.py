"""The ways to divide one word's centroids into senses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.config.settings import IceSettings
from wsd_spark.induction import choosing_k
from wsd_spark.induction.fine import FineClusters
from wsd_spark.induction.kmeans import Clustering, group_sums
from wsd_spark.induction.linkage import link_twice
from wsd_spark.methods.ice.ambiguity import TOPIC_LENIENCY
from wsd_spark.methods.ice.capitals import is_name
from wsd_spark.methods.ice.groups import Groups, Partition
from wsd_spark.text.marks import Case

_POINTS_PER_CLUSTER = 40
_FEWEST_IN_LOWER_CASE = 30
_SON_POINTS, _SON_DIMENSIONS = 400, 4


class Cloud(NamedTuple):
    """One word's occurrences, as unit vectors."""

    points: Array
    own_topics: Array  # before those of a passage were pooled
    weights: Array
    cases: Array
    direction: Array  # the word's own direction among topics, which are the first columns of the points
    fit_vectors: Callable[[Array], Array]  # centred sense vectors for a labelling of the points
    earlier: Array | None = None  # the posteriors that a previous model gives the points


def partition(cloud: Cloud, settings: IceSettings, rng: np.random.Generator) -> Partition:
    return _WAYS[settings.clustering](cloud, settings, rng)


def _fine(settings: IceSettings) -> FineClusters:
    return FineClusters(settings.fine_clusters, _POINTS_PER_CLUSTER, settings.start, settings.restarts)


def _unmerged(cloud: Cloud, clustering: Clustering) -> Partition:
    return Partition.of(clustering.centres, clustering.labels, cloud.weights, cloud.own_topics, cloud.cases)


def _split_for_linking(cloud: Cloud, settings: IceSettings, rng: np.random.Generator) -> Partition:
    """A rebuild clusters within the old senses, and so keeps them unless the new text speaks clearly against them.

    The few lower-case uses of a name, as of "march", get clusters of their own.
    """
    if cloud.earlier is not None:
        clustering, senses = _fine(settings).within(cloud.earlier.argmax(axis=1), cloud.points, cloud.weights, rng)
        return _unmerged(cloud, clustering)._replace(earlier=senses)
    is_lower = cloud.cases == int(Case.lower)
    if settings.has_frames and is_lower.sum() >= _FEWEST_IN_LOWER_CASE and is_name(cloud.cases):
        return _unmerged(cloud, _fine(settings).within(is_lower, cloud.points, cloud.weights, rng)[0])
    return _unmerged(cloud, _fine(settings).of(cloud.points, cloud.weights, rng))


def _by_linking(cloud: Cloud, settings: IceSettings, rng: np.random.Generator) -> Partition:
    """Join fine clusters whose topics are alike. With frames there are substitutes, and that is left to a `Judge`."""
    fine = _split_for_linking(cloud, settings, rng)
    if settings.has_frames:
        return fine
    groups = Groups({0: fine})
    cosines = groups.topic_cosines(cloud.direction[None]) + groups.loyalty()
    limits = settings.distinct_below, settings.ambiguous_below
    return fine._replace(groups=link_twice(cosines, fine.shares, TOPIC_LENIENCY, *limits))


def _by_merging(cloud: Cloud, settings: IceSettings, rng: np.random.Generator) -> Partition:
    """Merge the two clusters whose sense vectors agree most, and fit again, until none agree enough."""
    clustering = _fine(settings).of(cloud.points, cloud.weights, rng)
    groups = np.arange(len(clustering.centres))
    while groups.any():
        vectors = unit(cloud.fit_vectors(groups[clustering.labels]))
        cosines = vectors @ vectors.T - 3 * np.eye(len(vectors))  # none merges with itself
        if cosines.max() < settings.merge_above:
            break
        keep, drop = np.unravel_index(cosines.argmax(), cosines.shape)
        groups = np.unique(np.where(groups == drop, keep, groups), return_inverse=True)[1]
    return _unmerged(cloud, clustering)._replace(groups=groups)


def _with_k(choose: Callable[[Array, int, np.random.Generator], int]) -> Callable[..., Partition]:
    def way(cloud: Cloud, settings: IceSettings, rng: np.random.Generator) -> Partition:
        k = choose(cloud.points, settings.k, rng)
        return _unmerged(cloud, _fine(settings).exactly(k, cloud.points, cloud.weights, rng))

    return way


def _by_sum_of_norms(cloud: Cloud, settings: IceSettings, rng: np.random.Generator) -> Partition:
    from wsd_spark.induction.sum_of_norms import large_clusters, sum_of_norms

    chances = cloud.weights.astype(float)
    sample = rng.choice(len(chances), min(_SON_POINTS, len(chances)), replace=False, p=chances / chances.sum())
    labels = sum_of_norms(choosing_k.principal_components(cloud.points, _SON_DIMENSIONS)[sample], rng).labels
    large = large_clusters(labels)
    large = large if len(large) else labels[:1]
    is_kept = np.isin(labels, large)
    kept, labels = sample[is_kept], np.unique(labels[is_kept], return_inverse=True)[1]
    centres = unit(group_sums(cloud.points[kept], labels))
    return Partition.of(centres, labels, np.ones(len(kept)), cloud.own_topics[kept], cloud.cases[kept])


_WAYS: dict[str, Callable[[Cloud, IceSettings, np.random.Generator], Partition]] = {
    "link": _by_linking,
    "merge": _by_merging,
    "fixed": _with_k(lambda _points, k, _rng: k),
    "elbow": _with_k(choosing_k.elbow),
    "gap": _with_k(choosing_k.gap_statistic),
    "son": _by_sum_of_norms,
}
