"""A model's sense vectors."""

from functools import cached_property
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, rarity, unit
from wsd_spark.errors import InputError
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.layout import SenseArrays
from wsd_spark.model.results import TagArrays
from wsd_spark.model.stored import Contents
from wsd_spark.senses.neighbours import nearest


class SenseVectors:
    def __init__(self, contents: Contents, catalogue: Catalogue) -> None:
        self._contents = contents
        self._catalogue = catalogue

    @cached_property
    def matrix(self) -> Array:
        """A row for each sense."""
        return self._contents.arrays[SenseArrays.vectors]

    @property
    def size(self) -> int:
        return self._rows.shape[1]

    def of(self, sense: int) -> Array:
        return np.array(self._rows[sense])

    def nearest_others(self, senses: list[int], n: int) -> list[list[tuple[int, float]]]:
        """For each sense, the `n` others with the highest cosines, and those cosines."""
        ids, cosines = nearest(self._directions[senses], self._directions, n + 1)
        return [
            [(other, cosine) for other, cosine in zip(own_ids, own_cosines, strict=True) if other != sense][:n]
            for sense, own_ids, own_cosines in zip(senses, ids.tolist(), cosines.tolist(), strict=True)
        ]

    def nearest_to(self, given: list[Any], n: int) -> list[list[tuple[int, float]]]:
        """Likewise for one vector, or for several."""
        try:
            queries = np.array(given, np.float32, ndmin=2)
        except (TypeError, ValueError):
            raise InputError("Give most_similar keys or vectors, and not a mix.") from None
        if queries.shape[1:] != (self.size,) or not np.isfinite(queries).all() or not queries.any(axis=1).all():
            raise InputError(f"A vector must have {self.size} finite values, and not only zeros.")
        ids, cosines = nearest(unit(queries), self._directions, n)
        return [list(zip(*pair, strict=True)) for pair in zip(ids.tolist(), cosines.tolist(), strict=True)]

    def of_texts(self, tags: TagArrays) -> Array:
        """A unit vector for each tagged text. Frequent words count less, and the mean of all senses is taken out."""
        from scipy.sparse import csr_array

        shape = len(tags.offsets) - 1, len(self._catalogue)
        bags = csr_array((self._weights[tags.senses], tags.senses, tags.offsets), shape)
        return unit(bags @ self.matrix - np.outer(bags.sum(axis=1), self._mean))

    @cached_property
    def _rows(self) -> Array:
        """The matrix, checked only where it is read."""
        return self._contents.rows[SenseArrays.vectors]

    @cached_property
    def _directions(self) -> Array:
        return unit(self.matrix)

    @cached_property
    def _weights(self) -> Array:
        return rarity(self._catalogue.headwords.counts)[self._catalogue.headword_of]

    @cached_property
    def _mean(self) -> Array:
        masses = (self._weights * self._catalogue.counts).astype(np.float32)
        return masses @ self.matrix / max(masses.sum(), np.float32(1e-20))
