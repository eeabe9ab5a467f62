"""Which model tags, and which of its tags are kept."""

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wsd_spark.errors import InputError, WsdError
from wsd_spark.model.results import TagArrays
from wsd_spark.opening import open_model
from wsd_spark.text.vocabulary import underscored


class Selection(NamedTuple):
    """Small enough to go with every task."""

    version: str  # a version folder, so that publishing a new model does not change a run half-way
    name: str  # that version's, since a link or a copy may put another in its place
    headwords: tuple[int, ...]  # the words to tag; all of them if it is empty
    min_probability: float
    min_fit: float


def select(
    location: str | os.PathLike[str], words: Sequence[str] | None, min_probability: float, min_fit: float = 0.0
) -> Selection:
    for what, least in ("probability", min_probability), ("fit", min_fit):
        if not 0 <= least <= 1:
            raise InputError(f"The least {what} must be from 0 to 1, not {least}.")
    model = open_model(location)
    if min_fit and model.fit is None:
        raise InputError(f"The tags of {location} have no fit. It takes a model that `build` has made, since 0.2.0.")
    headwords = tuple(sorted({model.word_id(word) for word in words or ()}))
    return Selection(model.contents.uri, model.manifest.version, headwords, min_probability, min_fit)


class Selector:
    def __init__(self, selection: Selection) -> None:
        self.model = open_model(selection.version)
        if self.model.manifest.version != selection.name:
            raise WsdError(f"{selection.version} has become another model since this run began. Run it again.")
        self._selection = selection
        self._wanted = self.model.wanted(selection.headwords) if selection.headwords else None

    @cached_property
    def keys(self) -> pa.Array:
        """By sense id."""
        return pa.array(self.model.catalogue.keys, pa.string())

    @cached_property
    def names(self) -> pa.Array:
        """By sense id, with nulls."""
        return pa.array(map(self.model.catalogue.names.get, range(len(self.keys))), pa.string())

    @cached_property
    def inline_keys(self) -> pa.Array:
        """By sense id."""
        return pa.array(underscored(self.model.catalogue.keys, "Inline text"), pa.large_string())

    @cached_property
    def words(self) -> pa.Array:
        """By sense id."""
        return self.headwords.take(self.model.catalogue.headword_of)

    @cached_property
    def headwords(self) -> pa.Array:
        return pa.array(self.model.catalogue.headwords.words, pa.string())

    def tag(self, texts: Sequence[str]) -> TagArrays:
        tags = self.model.tag_arrays(texts, self._wanted)
        if self._selection.min_probability:
            tags = tags.only(tags.probabilities >= np.float64(self._selection.min_probability))
        if self._selection.min_fit and tags.fits is not None:
            tags = tags.only(tags.fits >= np.float32(self._selection.min_fit))
        return tags


def fits_column(tags: TagArrays) -> pa.Array:
    return pa.nulls(len(tags.senses), pa.float32()) if tags.fits is None else pa.array(tags.fits, pa.float32())


@lru_cache(maxsize=2)
def selector_for(selection: Selection) -> Selector:
    """One for all the tasks of a Python worker."""
    return Selector(selection)
