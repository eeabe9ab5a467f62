"""Adding a version to a model folder, and going back to the one before."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from itertools import islice

from wsd_spark import locations, storage
from wsd_spark.errors import DamagedModelError, WsdError
from wsd_spark.locks import locked
from wsd_spark.model.folder import (
    MARKER,
    POINTER,
    SPARE_POINTER,
    VERSION_NAME,
    VERSIONS,
    Pointer,
    earlier_version,
    read_pointer,
    version_uri,
    write_pointer,
)
from wsd_spark.model.groups import without
from wsd_spark.model.layout import UNEDITED, ExampleArrays
from wsd_spark.model.manifest import Kind, Manifest
from wsd_spark.model.stored import MANIFEST, Contents, array_uri, read_manifest, read_version, seal, write_version
from wsd_spark.outputs.destination import Destination, FolderKind

_MODEL = FolderKind("a model", MARKER, f"{POINTER}|{SPARE_POINTER}|{VERSIONS}")
REJECTED = "a model from this input and these settings was rolled back.\nChange them, or add --force to publish it."
_ABANDONED_SECONDS = 24 * 3600
"""A store has no locks, so a version that the pointer does not name may be one that another run is still writing."""


class Maker(StrEnum):
    """The kinds of model that never push each other out."""

    build = "a built model"
    trial = "a trial with pseudo-words"
    imported = "an imported model"
    lexicon = "a fitted lexicon"
    tagger = "a tagger"


def maker_of(manifest: Manifest) -> Maker:
    if manifest.kind in (Kind.lexicon, Kind.tagger):
        return Maker[manifest.kind]
    if manifest.build is None:
        return Maker.imported
    return Maker.trial if manifest.build.is_trial else Maker.build


def check_destination(destination: Destination, maker: Maker, takes_over_import: bool = False) -> None:
    """An import can be carried on by a build that names it as its previous model."""
    replaced = {maker}
    if maker == Maker.build:
        replaced |= {Maker.trial, Maker.imported} if takes_over_import else {Maker.trial}

    def other_kind(folder: str) -> str | None:
        current = next(_manifests(folder), None)
        held = maker_of(current) if current else maker
        if maker == held == Maker.imported and current and current.has_edits:
            return "a model with edits, which an import would leave behind"
        return None if held in replaced else f"{held}, and this is {maker}"

    destination.check_folder(_MODEL._replace(objection=other_kind))


def _manifests(folder: str) -> Iterator[Manifest]:
    for name in history(folder).versions:
        with suppress(DamagedModelError):
            yield read_manifest(version_uri(folder, name))


def history(folder: str) -> Pointer:
    """A folder's pointer or its spare or, if both are damaged or lost, the versions that it holds, newest first."""
    if pointer := _sound_pointer(folder) or _sound_pointer(folder, SPARE_POINTER):
        return pointer
    manifests = {name: storage.stat(locations.join(version_uri(folder, name), MANIFEST)) for name in _stored(folder)}
    written = {name: entry.modified_ns for name, entry in manifests.items() if entry}
    return Pointer(sorted(written, key=written.__getitem__, reverse=True), [])


def _sound_pointer(folder: str, name: str = POINTER) -> Pointer | None:
    with suppress(DamagedModelError):
        if (pointer := read_pointer(folder, name)).versions:
            return pointer
    return None


def _stored(folder: str) -> list[str]:
    names = (locations.name(entry.uri) for entry in storage.entries(locations.join(folder, VERSIONS)))
    return list(filter(VERSION_NAME.fullmatch, names))


def build_origin(recipe: str, is_fresh: bool) -> str:
    return f"{recipe}-fresh" if is_fresh else recipe


def origin(manifest: Manifest) -> str:
    """What a version has in common with any other that the same command makes from the same input."""
    if manifest.build and manifest.build.recipe and not manifest.edit_of:
        return build_origin(manifest.build.recipe, is_fresh=manifest.build.previous is None)
    essence = [manifest.arrays, manifest.tokeniser.to_json(), manifest.rule_settings]
    return hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()[:16]


def is_whole(folder: str, name: str) -> bool:
    try:
        read_version(version_uri(folder, name)).verify()
    except DamagedModelError:
        return False
    return True


def publish(contents: Contents, destination: Destination, keep: int = 2, replacing: str | None = None) -> str:
    """Make `contents` the current version, and return its version folder.

    `replacing` is the name of the version that must still be current, or empty if there must be none.
    """
    folder = destination.uri
    check_destination(destination, maker_of(contents.manifest), takes_over_import=replacing is not None)
    _MODEL.mark(folder)
    with locked(locations.join(folder, MARKER)):
        earlier = history(folder)
        if replacing is not None:
            _check_unmoved(destination, earlier.versions, [replacing] if replacing else [])
        # Naming the predecessor means that a version's folder is never one that another run is about to delete.
        sealed = seal(contents, earlier.versions[:1])
        name = sealed.manifest.version
        made_from = origin(sealed.manifest)
        if made_from in earlier.rejected and not destination.force:
            raise WsdError(f"{destination.location} stays as it is: {REJECTED}")
        if _is_current(sealed, folder, earlier):
            _settle(folder, earlier, _sound_pointer(folder))
            return version_uri(folder, earlier.versions[0])
        write_version(sealed, version_uri(folder, name))
        whole = (other for other in earlier.versions if other != name and is_whole(folder, other))
        kept = list(islice(whole, keep - 1))
        named = sealed.manifest.build and sealed.manifest.build.previous  # an input, if it is an older version
        kept += [other for other in earlier.versions[1:] if other == named and other not in kept]
        if not locations.is_local(folder):  # with no lock, the writing left time for another run
            others = [other for other in history(folder).versions if other != name]
            _check_unmoved(destination, others, earlier.versions)
        rejected = [other for other in earlier.rejected if other != made_from]
        _settle(folder, Pointer([name, *kept], rejected), earlier)
    return version_uri(folder, name)


def _is_current(sealed: Contents, folder: str, pointer: Pointer) -> bool:
    """Publishing the same model again would only push out the one to roll back to."""
    if (current := next(_manifests(folder), None)) is None:
        return False
    is_same = sealed.manifest._replace(follows=current.follows, version=current.version) == current
    return is_same and is_whole(folder, pointer.versions[0])


def _check_unmoved(destination: Destination, found: list[str], expected: list[str]) -> None:
    """Two models that were numbered from the same one could give one new key two meanings."""
    if found[:1] != expected[:1]:
        raise WsdError(f"Not published: {destination.location} has changed since this run began. Run it again.")


def _without_text(folder: str, name: str) -> list[str]:
    """The name of a version or, if it quotes the corpus, of a copy that does not. A damaged one has no copy."""
    try:
        manifest, arrays, _ = read_version(version_uri(folder, name))
        build = manifest.build
        if not (ExampleArrays.within(arrays) or (build and build.corpus.examples)):
            return [name]
        build = build and build._replace(corpus=build.corpus._replace(examples=None))
        quoting = [*ExampleArrays.names(), *map(UNEDITED.name, ExampleArrays.names())]
        copy = Contents(manifest._replace(build=build, copy_of=name), without(arrays, *quoting))
    except DamagedModelError:
        return []
    sealed = seal(copy, manifest.follows or [])
    write_version(sealed, version_uri(folder, sealed.manifest.version))
    return [sealed.manifest.version]


def tidy(folder: str) -> None:
    """Finish what an earlier run could not, and mend the pointer."""
    with locked(locations.join(folder, MARKER)):
        found = _sound_pointer(folder)
        _settle(folder, found or history(folder), found)


def _settle(folder: str, pointer: Pointer, found: Pointer | None) -> None:
    """Put a pointer in place of that found, and delete other versions. Beside a private one, none quotes the corpus."""
    current, *older = pointer.versions
    build = read_manifest(version_uri(folder, current)).build
    is_private = build is not None and build.is_private
    if is_private:
        older = [copy for name in older for copy in _without_text(folder, name)]
    if (pointer := pointer._replace(versions=[current, *older])) != found:
        write_pointer(folder, pointer)
    _prune(folder, pointer.versions, is_private, found.versions if found else [])


def _prune(folder: str, kept: list[str], is_private: bool, published: list[str]) -> None:
    """A version that cannot be deleted, as when it is mapped on NFS, waits for the next run, unless it holds text."""
    for name in set(_stored(folder)) - set(kept):
        uri = version_uri(folder, name)
        try:
            if is_private or name in published or _is_abandoned(uri):
                storage.delete(locations.join(uri, MANIFEST))  # first, so that a reader takes it as gone, not damaged
                storage.delete(uri)
        except OSError as error:
            if is_private and storage.exists(array_uri(uri, ExampleArrays.text)):
                raise WsdError(f"{uri} still holds sentences of the corpus: {error}\nRun the command again.") from None


def _is_abandoned(uri: str) -> bool:
    if locations.is_local(uri):
        return True
    newest = max((entry.modified_ns for entry in storage.entries(uri)), default=0)
    return time.time() - newest / 1e9 > _ABANDONED_SECONDS


def roll_back(location: str) -> str:
    """Swap the current version with the one before it, and return the name of the new current one."""
    folder = locations.absolute(location)
    earlier_version(location)  # only a model folder has a marker to lock
    with locked(locations.join(folder, MARKER)):
        restored = read_version(earlier_version(location))
        restored.verify()
        (left, name, *older), rejected, is_undone = read_pointer(folder)
        if is_undone:
            rejected = [other for other in rejected if other != origin(restored.manifest)]
        else:
            with suppress(DamagedModelError):
                rejected.append(origin(read_manifest(version_uri(folder, left))))
        _settle(folder, Pointer([name, left, *older], rejected, is_rolled_back=not is_undone), None)
    return name
