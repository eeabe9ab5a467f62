"""The tags of some texts, as Python objects or as a table."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise, repeat
from typing import TYPE_CHECKING

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.results import Tag, TagArrays
from wsd_spark.senses.fit import FIT_DIGITS

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def without_collecting() -> Iterator[None]:
    """For making many objects with no cycles. The garbage collector would go through them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def tag_lists(found: TagArrays, catalogue: Catalogue) -> list[list[Tag]]:
    senses = found.senses.tolist()
    words = catalogue.words_of(found.senses)
    keys = map(catalogue.keys.__getitem__, senses)
    rows = zip(found.starts.tolist(), found.stops.tolist(), words, keys, found.probabilities.tolist(), strict=True)
    tags = list(map(tuple.__new__, repeat(Tag), rows))
    if found.fits is not None:
        for tag, fit in zip(tags, _rounded(found.fits).tolist(), strict=True):
            tag.fit = fit
    if names := catalogue.names:
        for tag, sense in zip(tags, senses, strict=True):
            tag.name = names.get(sense)
    return [tags[start:stop] for start, stop in pairwise(found.offsets.tolist())]


def tag_frame(batches: Sequence[TagArrays], catalogue: Catalogue) -> "pd.DataFrame":
    """There must be at least one batch."""
    import pandas as pd

    def joined(name: str) -> Array:
        return np.concatenate([getattr(batch, name) for batch in batches])

    senses = joined("senses")
    is_present = np.bincount(senses, minlength=len(catalogue)) > 0
    present = np.flatnonzero(is_present).tolist()
    places = (np.cumsum(is_present) - 1).take(senses)

    def categories(values: list[str | None]) -> "pd.Categorical":
        return pd.Categorical(values).take(places)

    sizes = np.concatenate([np.diff(batch.offsets) for batch in batches])
    columns = {
        "document": owners(offsets_of(sizes)),
        "start": joined("starts"),
        "stop": joined("stops"),
        "word": categories(list(map(catalogue.word, present))),
        "sense": categories(list(map(catalogue.key, present))),
        "probability": joined("probabilities"),
        "name": categories(list(map(catalogue.names.get, present))),
        "fit": np.full(len(senses), np.nan) if batches[0].fits is None else _rounded(joined("fits")),
    }
    return pd.DataFrame(columns, copy=False)


def _rounded(fits: Array) -> Array:
    return fits.astype(float).round(FIT_DIGITS)
