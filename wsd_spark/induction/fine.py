"""Many small clusters, which are then joined into senses."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.induction.kmeans import Clustering, kmeans

_ITERATIONS = 12


class FineClusters(NamedTuple):
    """Spherical k-means, with as many clusters as the points can fill."""

    most: int
    points_per_cluster: int
    start: str = "kmeans++"
    restarts: int = 1

    def exactly(self, k: int, points: Array, weights: Array, rng: np.random.Generator) -> Clustering:
        return kmeans(
            points,
            k,
            rng,
            start=self.start,
            weights=weights,
            spherical=True,
            restarts=self.restarts,
            iterations=_ITERATIONS,
        )

    def of(self, points: Array, weights: Array, rng: np.random.Generator) -> Clustering:
        return self.exactly(min(self.most, max(2, len(points) // self.points_per_cluster)), points, weights, rng)

    def within(
        self, classes: Array, points: Array, weights: Array, rng: np.random.Generator
    ) -> tuple[Clustering, Array]:
        """Clusters that each lie within one class of the points, and the class of each."""
        labels = np.zeros(len(classes), np.int64)
        centres = []
        origins: list[int] = []
        for origin in np.unique(classes):
            members = classes == origin
            k = min(members.sum() // self.points_per_cluster, round(self.most * members.mean()))
            k = max(k, 1 + (members.sum() >= self.points_per_cluster))
            clustering = self.exactly(k, points[members], weights[members], rng)
            labels[members] = len(origins) + clustering.labels
            centres.append(clustering.centres)
            origins += [origin] * len(clustering.centres)
        return Clustering(np.concatenate(centres), labels, np.nan), np.array(origins)
