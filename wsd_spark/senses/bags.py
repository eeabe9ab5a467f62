"""The context words of groups of occurrences."""

from collections.abc import Iterator

import numpy as np

from wsd_spark.arrays import Array, frozen, offsets_of, runs
from wsd_spark.kernels import bags
from wsd_spark.kernels.centroids import no_context
from wsd_spark.senses.occurrences import middles

_WINDOW = 10
_MOST_TO_DESCRIBE = 500  # occurrences of a sense whose contexts are counted


class BagMaker:
    """Holds the scratch space, which is as large as the vocabulary."""

    def __init__(self, counts: Array) -> None:
        self._shares = counts / counts.sum()
        self._bag = bags.Bag(
            words=np.zeros(len(counts), np.uint32),
            masses=np.zeros(len(counts), np.float32),
            slots=np.full(len(counts), -1, np.int32),
            latest=np.zeros(len(counts), np.int64),
            context=no_context(_WINDOW),
        )

    def bags(self, windows: Array, labels: Array, n_groups: int) -> Iterator[tuple[Array, Array]]:
        """For each group, its context words and their summed triangular weights."""
        groups = _groups(windows, np.zeros(len(labels), np.int64), labels, n_groups, len(labels))
        for group in range(n_groups):
            size = bags.fill_bag(groups, group, self._bag)
            yield self._bag.words[:size].copy(), self._bag.masses[:size].copy()

    def telling_words(self, windows: Array, passages: Array, labels: Array, n_groups: int, n: int) -> Array:
        """Each group's `n` most typical context words, best first, and -1 where there are fewer."""
        best = np.full((n_groups, n), -1, np.int32)
        groups = _groups(windows, passages, labels, n_groups, _MOST_TO_DESCRIBE)
        bags.find_telling_words(groups, self._shares, self._bag, best)
        return best


def thinned(labels: Array, n_groups: int, most: int) -> tuple[Array, Array]:
    """The members of each group in turn, and where each group starts. One larger than `most` is thinned evenly."""
    sizes = np.bincount(labels, minlength=n_groups)
    kept = np.minimum(sizes, most)
    ranks = runs(np.zeros_like(kept), kept) * np.repeat(sizes, kept) // np.repeat(kept, kept)
    return np.argsort(labels, kind="stable")[np.repeat(offsets_of(sizes)[:-1], kept) + ranks], offsets_of(kept)


def _groups(windows: Array, passages: Array, labels: Array, n_groups: int, most: int) -> bags.Groups:
    members, offsets = thinned(labels, n_groups, most)
    window = min(_WINDOW, windows.shape[1] // 2)
    return bags.Groups(frozen(windows.reshape(-1)), middles(windows)[members], passages[members], offsets, window)
