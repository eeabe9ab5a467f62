"""What a rebuild inherits: the model whose keys it keeps, and the senses that were retired before it."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from wsd_spark import storage
from wsd_spark.errors import DamagedModelError, InputError
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.folder import root_of, version_uri
from wsd_spark.model.groups import without
from wsd_spark.model.layout import ExampleArrays, SenseArrays, WordArrays
from wsd_spark.model.manifest import Kind
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents, read_version
from wsd_spark.opening import open_model
from wsd_spark.versions.publishing import history
from wsd_spark.versions.retired import RetiredArrays, RetiredSense, departed, still_retired, stored_retired

_NOT_FOR_TAGGING = [
    *ExampleArrays.names(),
    *RetiredArrays.names(),
    SenseArrays.vectors,
    SenseArrays.centroids,
    SenseArrays.neighbours,
]
_OF_KEYS = [
    *WordArrays.names(),
    *RetiredArrays.names(),
    SenseArrays.sense_offsets,
    SenseArrays.priors,
    SenseArrays.numbers,
    SenseArrays.context_words,
]
"""Enough to recognise a model's senses by their context words."""


class Lineage(NamedTuple):
    previous: Model
    relatives: list[Contents]
    """The other versions of its folder whose keys mean the same. One that was rolled back has used numbers too."""

    @property
    def version(self) -> str:
        return self.previous.manifest.version

    def for_tagging(self) -> Contents | None:
        """As much of the previous model as it needs to tag, unless that is damaged."""
        manifest, arrays, _ = self.previous.contents
        try:
            return Contents(manifest, without(arrays, *_NOT_FOR_TAGGING))
        except DamagedModelError:
            return None

    def retired(self, new: Catalogue | None) -> list[RetiredSense]:
        """Every sense that the lineage has ever had and that `new` lacks."""
        senses = []
        for relative in self.relatives:
            with suppress(DamagedModelError):  # the previous model has a record of its own ancestors
                senses += [*stored_retired(relative.arrays), *departed(Catalogue(relative), self.previous.catalogue)]
        senses += stored_retired(self.previous.contents.arrays)
        return still_retired([*senses, *departed(self.previous.catalogue, new)], new)


def named_lineage(location: str) -> Lineage:
    previous = open_model(location)
    if previous.manifest.kind != Kind.induced:
        raise InputError("--previous needs a model of induced senses, whose senses have numbers.")
    return _with_relatives(previous, root_of(location))


def own_lineage(folder: str, note: Callable[[str], None]) -> Lineage | None:
    """From the newest version of a folder whose keys can still be read. None if it holds no induced senses."""
    names = history(folder).versions
    for name in names:
        try:
            previous = open_model(version_uri(folder, name))
            if previous.manifest.kind != Kind.induced:
                return None
            previous.contents.verify(_OF_KEYS)
        except DamagedModelError:
            note(f"Version {name} of {folder} is too damaged to keep its sense numbers.")
            continue
        return _with_relatives(previous, folder)
    if names:
        raise DamagedModelError(
            f"The model at {folder} is damaged, and its sense numbers cannot be read.\n"
            "Copy it again, or add --fresh to number the senses anew."
        )
    return None


def _with_relatives(previous: Model, folder: str) -> Lineage:
    others = []
    for name in history(folder).versions:
        uri = version_uri(folder, name)
        if uri != previous.contents.uri and storage.exists(uri):
            with suppress(DamagedModelError):
                others.append(read_version(uri))
    family = _ties(previous.contents)
    relatives = []
    while related := [other for other in others if _ties(other) & family]:
        others = [other for other in others if not _ties(other) & family]
        family = family.union(*map(_ties, related))
        relatives += related
    return Lineage(previous, relatives)


def are_related(first: Contents, second: Contents) -> bool:
    """Whether one kept the other's sense numbers."""
    names = [{one.manifest.version, one.manifest.copy_of} for one in (first, second)]
    return bool(names[0] & _ties(second) or names[1] & _ties(first))


def _ties(contents: Contents) -> set[str]:
    """A version's own names, and that of the one whose numbers it kept."""
    manifest = contents.manifest
    names = manifest.version, manifest.copy_of, manifest.build.previous if manifest.build else None
    return set(filter(None, names))
