"""The fit of a model's tags."""

from functools import cached_property

import numpy as np

from wsd_spark.arrays import Array, offsets_of
from wsd_spark.errors import DamagedModelError
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.layout import FitArrays
from wsd_spark.model.stored import Contents
from wsd_spark.senses.fit import FIT_SIZE, cosines_at, fits_of, topic_at
from wsd_spark.text.batch import Batch


class Fit:
    def __init__(self, contents: Contents, catalogue: Catalogue) -> None:
        self._contents = contents
        self._catalogue = catalogue
        self._rows = FitArrays(contents.rows)

    def of_many(self, batch: Batch, positions: Array, senses: Array) -> Array:
        stored = self._whole
        cosines = cosines_at(stored.features, *self._known(batch, positions), senses, stored.directions)
        return fits_of(cosines, stored.levels.take(senses, axis=0))

    def of_one(self, batch: Batch, position: int, sense: int) -> float:
        tokens, positions = self._known(batch, np.array([position]))
        cosine = topic_at(self._rows.features, tokens, positions.item()) @ self._rows.directions[sense]
        return float(fits_of(cosine, self._rows.levels[sense].astype(float)))

    def _known(self, batch: Batch, positions: Array) -> tuple[Array, Array]:
        """Unknown words take no place in a window, though one may be a target."""
        is_kept = batch.tokens < len(self._catalogue.vocabulary)
        is_kept[positions] = True
        return batch.tokens[is_kept], offsets_of(is_kept).take(positions)

    @cached_property
    def _whole(self) -> FitArrays:
        """Once it is certain that a kernel can follow every index."""
        stored = FitArrays(self._contents.arrays)
        expected = (len(self._catalogue.vocabulary) + 1, FIT_SIZE), (len(self._catalogue), FIT_SIZE)
        if (stored.features.shape, stored.directions.shape) != expected:
            raise DamagedModelError(f"The model at {self._contents.uri} is damaged: its fit is for other senses.")
        return stored
