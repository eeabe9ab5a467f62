"""Publishing a model's senses as an edits file changes them."""

from typing import NamedTuple

from wsd_spark import locations
from wsd_spark.edits.applying import stale_edits, with_edits
from wsd_spark.edits.combining import combined
from wsd_spark.edits.file import EditsFile
from wsd_spark.errors import InputError
from wsd_spark.model.model import Model
from wsd_spark.opening import open_model
from wsd_spark.outputs.destination import Destination
from wsd_spark.versions.lineage import own_lineage
from wsd_spark.versions.publishing import publish
from wsd_spark.versions.retired import retired_arrays

_VERSIONS_KEPT = 2


class Edited(NamedTuple):
    model: Model
    words: list[str]  # whose edits have changed
    stale: list[str]


def edit_model(location: str, edits_file: str) -> Edited:
    file = EditsFile(edits_file)
    current = open_model(location)
    if (lineage := own_lineage(locations.absolute(location))) is None:
        raise InputError(f"Only the folder of a model of induced senses can be edited, and {location} is not one.")
    retired = sorted(lineage.retired(lineage.unedited.catalogue), key=lambda sense: sense.number)
    earlier = lineage.edits
    edits = combined(earlier, file, lineage.unedited, {sense.word: sense.number for sense in retired})
    if words := [word for word in earlier | edits if earlier.get(word) != edits.get(word)]:
        manifest = lineage.previous.manifest
        contents = with_edits(lineage.unedited, edits).adding(retired_arrays(retired))
        are_scores_stale = any(own.changes_senses for own in [*earlier.values(), *edits.values()])
        contents = contents.noting(edit_of=manifest.unedited_version)
        contents = contents.noting(evaluation=None) if are_scores_stale else contents
        keep = manifest.build.settings["publishing"]["keep_versions"] if manifest.build else _VERSIONS_KEPT
        # Whoever asks again for edits that were rolled back means it.
        current = open_model(publish(contents, Destination(location, force=True), keep, lineage.version))
    return Edited(current, words, list(stale_edits(lineage.unedited, edits)))
