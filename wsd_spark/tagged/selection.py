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


class Selection(NamedTuple):
    """Small enough to go with every task."""

    version: str  # a version folder, so that publishing a new model does not change a run half-way
    name: str  # that version's, since a link or a copy may put another in its place
    headwords: tuple[int, ...]  # the words to tag; all of them if it is empty
    min_probability: float


def select(location: str | os.PathLike[str], words: Sequence[str] | None, min_probability: float) -> Selection:
    if not 0 <= min_probability <= 1:
        raise InputError(f"The least probability must be from 0 to 1, not {min_probability}.")
    model = open_model(location)
    headwords = tuple(sorted({model.word_id(word) for word in words or ()}))
    return Selection(model.contents.uri, model.manifest.version, headwords, min_probability)


class Selector:
    def __init__(self, selection: Selection) -> None:
        self.model = open_model(selection.version)
        if self.model.manifest.version != selection.name:
            raise WsdError(f"{selection.version} has become another model since this run began. Run it again.")
        self._min_probability = selection.min_probability
        self._wanted = np.isin(np.arange(len(self.model)), selection.headwords) if selection.headwords else None

    @cached_property
    def keys(self) -> pa.Array:
        """By sense id."""
        return pa.array(self.model.catalogue.keys, pa.string())

    @cached_property
    def words(self) -> pa.Array:
        """By sense id."""
        return self.headwords.take(self.model.catalogue.headword_of)

    @cached_property
    def headwords(self) -> pa.Array:
        return pa.array(self.model.catalogue.headwords.words, pa.string())

    def tag(self, texts: pa.Array) -> TagArrays:
        """A null has no tags."""
        tags = self.model.tag_arrays([text or "" for text in texts.to_pylist()], self._wanted)
        if not self._min_probability:
            return tags
        kept = np.flatnonzero(tags.probabilities >= np.float64(self._min_probability))
        return TagArrays(np.searchsorted(kept, tags.offsets), *(column.take(kept) for column in tags[1:]))


@lru_cache(maxsize=2)
def selector_for(selection: Selection) -> Selector:
    """One for all the tasks of a Python worker."""
    return Selector(selection)
