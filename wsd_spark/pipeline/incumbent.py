"""The model that a build finds at `--out`: whether it is up to date, and what the next one inherits from it."""

from collections.abc import Callable
from contextlib import suppress

from wsd_spark import __version__, storage
from wsd_spark.errors import DamagedModelError
from wsd_spark.model.folder import read_pointer, version_uri
from wsd_spark.model.manifest import BuildRecord
from wsd_spark.model.model import Model
from wsd_spark.model.stored import read_manifest, read_version
from wsd_spark.pipeline.request import BuildRequest, Sources
from wsd_spark.pipeline.stages.centroids import has_centroids
from wsd_spark.versions import publishing
from wsd_spark.versions.lineage import Lineage, named_lineage, own_lineage


class Incumbent:
    def __init__(self, request: BuildRequest, note: Callable[[str], None]) -> None:
        self._request = request
        self._note = note
        self._folder = storage.absolute(request.out)
        versions, self._rejected = publishing.history(self._folder)
        self.version = versions[0] if versions else ""
        self._made = self._record()

    def has_same_files(self, sources: Sources) -> bool:
        """Whether it is up to date by its files' stamps, so that no text need be read."""
        made = self._made
        return made is not None and made.fingerprint == sources.fingerprint(made.corpus.tokens) and self._serves(made)

    def has_same_text(self, recipe: str) -> bool:
        return self._made is not None and self._made.recipe == recipe and self._serves(self._made)

    def lineage(self, recipe: str) -> Lineage | None:
        """Whose numbers the new model keeps."""
        if self._request.other_previous:
            return named_lineage(self._request.other_previous)
        repeats_first_build = self._made is not None and self._made.recipe == recipe and self._made.previous is None
        if self._request.fresh or (repeats_first_build and self._is_damaged()):  # the same numbers will come out again
            return None
        return own_lineage(self._folder, self._note)

    def baseline(self, lineage: Lineage | None) -> Model | None:
        """The model that the new one must not fall far short of, even if it keeps no numbers."""
        with suppress(DamagedModelError):
            lineage = lineage or own_lineage(self._folder, self._note)
        return lineage.previous if lineage else None

    def has_rejected(self, recipe: str, lineage: Lineage | None) -> bool:
        return publishing.build_origin(recipe, is_fresh=lineage is None) in self._rejected

    def _record(self) -> BuildRecord | None:
        """How it was built, if that matters and can be read."""
        if self._request.until is None and self.version:
            with suppress(DamagedModelError):
                return read_manifest(version_uri(self._folder, self.version)).build
        return None

    def _serves(self, made: BuildRecord) -> bool:
        """Whether a model of the right input and settings is also all else that this run would give."""
        request = self._request
        if made.release != __version__ or (request.fresh and made.previous):
            return False
        if request.other_previous and named_lineage(request.other_previous).version not in (
            made.previous,
            self.version,
        ):
            return False
        centroids = request.settings.ice.write_centroids
        if centroids and not has_centroids(centroids, self.version):
            return False
        return self._has_pointer() and not self._is_damaged()

    def _has_pointer(self) -> bool:
        with suppress(DamagedModelError):
            return bool(read_pointer(self._folder).versions)
        return False

    def _is_damaged(self) -> bool:
        try:
            read_version(version_uri(self._folder, self.version)).verify()
        except DamagedModelError:
            return True
        return False
