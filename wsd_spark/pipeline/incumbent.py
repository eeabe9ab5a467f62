"""The model that a build finds at `--out`: whether it is up to date, and what the next one inherits from it."""

from contextlib import suppress
from functools import cached_property

from wsd_spark import __version__, locations
from wsd_spark.errors import DamagedModelError, InputError
from wsd_spark.model.folder import version_uri
from wsd_spark.model.manifest import BuildRecord, Manifest
from wsd_spark.model.model import Model
from wsd_spark.model.stored import read_manifest
from wsd_spark.pipeline.request import BuildRequest, Sources
from wsd_spark.pipeline.stages.centroids import has_centroids
from wsd_spark.versions import publishing
from wsd_spark.versions.lineage import Lineage, named_lineage, own_lineage


class Incumbent:
    def __init__(self, request: BuildRequest) -> None:
        self._request = request
        self._folder = locations.absolute(request.out)
        self._pointer = publishing.history(self._folder)
        self.version = next(iter(self._pointer.versions), "")
        self._made = self._record()
        self._named = named_lineage(request.other_previous, request.out) if request.other_previous else None

    def has_same_files(self, sources: Sources) -> bool:
        """Whether it is up to date by its files' stamps, so that no text need be read."""
        made = self._made
        return made is not None and made.fingerprint == sources.fingerprint(made.corpus.tokens) and self._serves(made)

    def has_same_text(self, recipe: str) -> bool:
        return self._made is not None and self._made.recipe == recipe and self._serves(self._made)

    def lineage(self, recipe: str) -> Lineage | None:
        """Whose numbers the new model keeps."""
        repeats_first_build = self._made is not None and self._made.recipe == recipe and self._made.previous is None
        is_mended = repeats_first_build and self._is_damaged() and not self._has_edits  # the same numbers come again
        if not (self._request.fresh or is_mended or self._named):
            return self._own
        if self._has_edits and not self._request.force and not self._named_has_own_edits():
            raise InputError(
                f"The model at {self._request.out} has edits, which --fresh or another --previous would leave behind.\n"
                "Leave that option out, or add --force and edit the new model."
            )
        return self._named

    def _named_has_own_edits(self) -> bool:
        if self._named is None or self._own is None:
            return False
        return all(self._named.edits.get(word) == own for word, own in self._own.edits.items())

    def baselines(self) -> list[Model]:
        """The models that the new one must not fall far short of, whether or not it keeps their numbers."""
        lineages = [self._named]
        with suppress(DamagedModelError):
            lineages.append(self._own)
        return [lineage.previous for lineage in lineages if lineage]

    def has_rejected(self, recipe: str, lineage: Lineage | None) -> bool:
        rejected = [] if self._request.force else self._pointer.rejected
        is_rejected = publishing.build_origin(recipe, is_fresh=lineage is None) in rejected
        if is_rejected and self._is_damaged():
            raise DamagedModelError(f"The model at {self._folder} is damaged, and {publishing.REJECTED}")
        return is_rejected

    @cached_property
    def _manifest(self) -> Manifest | None:
        with suppress(DamagedModelError):
            return read_manifest(version_uri(self._folder, self.version)) if self.version else None
        return None

    @property
    def _has_edits(self) -> bool:
        """Which this run might replace."""
        return self._manifest is not None and self._manifest.has_edits and not self._request.until

    @cached_property
    def _own(self) -> Lineage | None:
        return own_lineage(self._folder)

    def _record(self) -> BuildRecord | None:
        """How it was built, if that matters and can be read. A copy without its sentences is not what was built."""
        manifest = None if self._request.until else self._manifest
        return manifest.build if manifest and not manifest.copy_of else None

    def _serves(self, made: BuildRecord) -> bool:
        """Whether a model of the right input and settings is also all else that this run would give."""
        request = self._request
        if made.release != __version__ or (request.fresh and (made.previous or self._has_edits)):
            return False
        if self._named and self._named.version not in (made.previous, self.version):
            return False
        centroids = request.settings.ice.write_centroids
        built = self._manifest.unedited_version if self._manifest else ""
        return (not centroids or has_centroids(centroids, built)) and not self._is_damaged()

    def _is_damaged(self) -> bool:
        return not publishing.is_whole(self._folder, self.version)
