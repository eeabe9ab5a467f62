"""What a rebuild inherits: the model whose keys it keeps, and the senses that were retired before it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from wsd_spark import locations, storage
from wsd_spark.edits.applying import without_edits
from wsd_spark.edits.record import Edits, stored_edits
from wsd_spark.errors import DamagedModelError, InputError
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.folder import root_of, version_uri
from wsd_spark.model.groups import without
from wsd_spark.model.layout import UNEDITED, EditArrays, ExampleArrays, FitArrays, SenseArrays, WordArrays
from wsd_spark.model.manifest import Kind
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents, read_version
from wsd_spark.opening import model_of, open_model
from wsd_spark.versions.publishing import history
from wsd_spark.versions.retired import RetiredArrays, RetiredSense, departed, still_retired, stored_retired

_OF_VECTORS = [SenseArrays.vectors, SenseArrays.centroids, SenseArrays.neighbours]
_FOR_READERS = [*ExampleArrays.names(), *FitArrays.names(), *_OF_VECTORS]
_OF_SENSES = [SenseArrays.sense_offsets, SenseArrays.priors, SenseArrays.numbers, SenseArrays.context_words]
_OF_KEYS = [*WordArrays.names(), *RetiredArrays.names(), *_OF_SENSES]  # enough to know senses by their context words


@dataclass(frozen=True)
class Lineage:
    previous: Model
    relatives: list[Contents]
    """The other versions of its folder whose keys mean the same. One that was rolled back has used numbers too."""

    @property
    def version(self) -> str:
        return self.previous.manifest.version

    @cached_property
    def edits(self) -> Edits:
        return stored_edits(self.previous.contents.arrays)

    @cached_property
    def unedited(self) -> Model:
        """The previous model's senses as they were induced. Numbers carry on from these, and edits are then applied."""
        return model_of(without_edits(self.previous.contents)) if self.edits else self.previous

    def for_tagging(self) -> Contents | None:
        """As much of the unedited model as it needs to tag, unless that is damaged."""
        manifest, arrays, _ = self.unedited.contents
        try:
            return Contents(manifest, without(arrays, *_FOR_READERS, *RetiredArrays.names()))
        except DamagedModelError:
            return None

    def retired(self, new: Catalogue | None) -> list[RetiredSense]:
        """Every sense that the lineage has ever had and that `new` lacks."""
        induced = self.unedited.catalogue
        senses = []
        for relative in self.relatives:
            with suppress(DamagedModelError):  # the previous model has a record of its own ancestors
                senses += [*stored_retired(relative.arrays), *departed(Catalogue(relative), induced)]
        senses += stored_retired(self.previous.contents.arrays)
        senses += departed(self.previous.catalogue, induced) if self.edits else []  # those that edits have added
        return still_retired([*senses, *departed(induced, new)], new)


def named_lineage(location: str, out: str) -> Lineage:
    """Earlier builds from that model into the folder `out` have used numbers too."""
    previous = open_model(location)
    if previous.manifest.kind != Kind.induced:
        raise InputError("--previous needs a model of induced senses, whose senses have numbers.")
    return _with_relatives(previous, {root_of(location), locations.real(out)})


def own_lineage(folder: str) -> Lineage | None:
    """None if the folder holds no induced senses."""
    if not (names := history(folder).versions):
        return None
    try:
        previous = open_model(version_uri(folder, names[0]))
        previous.contents.verify([*_OF_KEYS, *map(UNEDITED.name, _OF_KEYS), *EditArrays.names()])
    except DamagedModelError:
        raise DamagedModelError(
            f"The model at {folder} is damaged, and its sense numbers cannot be read.\n"
            "Copy it again, use `wsd-spark rollback`, or add --fresh to number the senses anew."
        ) from None
    return _with_relatives(previous, {folder}) if previous.manifest.kind == Kind.induced else None


def _with_relatives(previous: Model, folders: set[str]) -> Lineage:
    others = []
    for uri in (version_uri(folder, name) for folder in sorted(folders) for name in history(folder).versions):
        if locations.name(uri) != previous.manifest.version and storage.exists(uri):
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
    names = [{one.manifest.version, one.manifest.copy_of, one.manifest.edit_of} for one in (first, second)]
    return bool(names[0] & _ties(second) or names[1] & _ties(first))


def _ties(contents: Contents) -> set[str]:
    """A version's own names, that of the one which it edits, and that of the one whose numbers it kept."""
    manifest = contents.manifest
    names = manifest.version, manifest.copy_of, manifest.edit_of, manifest.build.previous if manifest.build else None
    return set(filter(None, names))
