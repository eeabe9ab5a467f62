"""The stage that copies what a rebuild needs of the previous model to where executors can read it."""

from typing import NamedTuple

from wsd_spark.config.derived import derive
from wsd_spark.config.settings import Settings
from wsd_spark.model.kinds import model_of
from wsd_spark.model.stored import Contents
from wsd_spark.pipeline.exchange import read_bucket, write_buckets
from wsd_spark.pipeline.work import Stage, Work
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.versions.lineage import Lineage
from wsd_spark.versions.predecessor import Predecessor
from wsd_spark.versions.retired import retired_arrays, stored_retired

_NOT_OF_SENSES = {
    "input": None,
    "publishing": None,
    "training": ("replicas", "rounds"),
    "senses": ("examples",),
    "ice": ("write_centroids",),
}
"""Sections, or their keys, whose change is no wish for other senses."""


class Inheritance(NamedTuple):
    stage: Stage
    holds_senses: bool
    """Whether the previous senses stay while the text bears them out. Otherwise only their numbers are kept."""

    def predecessor(self, vocabulary: Vocabulary) -> Predecessor:
        manifest = self.stage.result
        model = model_of(Contents(manifest, read_bucket(self.stage.file("model")))) if manifest else None
        return Predecessor(model, stored_retired(Contents({}, read_bucket(self.stage.file("retired")))), vocabulary)


def inherit(work: Work, lineage: Lineage, settings: Settings) -> Inheritance:
    """`settings` are the user's, with nothing derived yet."""

    def run(stage: Stage) -> object:
        contents = lineage.for_tagging()
        if contents is None:
            work.progress.note("The previous model is damaged, so its senses are recognised by their context words.")
        else:
            write_buckets(stage.file("model"), [contents.arrays])
        retired = lineage.retired(lineage.previous.catalogue if contents else None)
        write_buckets(stage.file("retired"), [retired_arrays(retired)])
        return contents.manifest if contents else None

    versions = [lineage.version, *(relative.manifest["version"] for relative in lineage.relatives)]
    return Inheritance(work.stage("previous", versions, run), _has_same_settings(lineage, settings))


def _has_same_settings(lineage: Lineage, settings: Settings) -> bool:
    """Whether these settings would have made the previous model from its corpus."""
    made = lineage.previous.contents.manifest.get("build")
    if made is None:
        return False
    training = made["settings"]["training"]
    given_size = training["vector_size"] if settings.ice.vectors else None
    ours = derive(settings, made["corpus"]["tokens"], training["replicas"], given_size).model_dump(mode="json")
    return _of_senses(ours) == _of_senses(made["settings"])


def _of_senses(settings: dict[str, object]) -> dict[str, object]:
    kept = {}
    for name, section in settings.items():
        if not isinstance(section, dict):
            kept[name] = section
        elif (ignored := _NOT_OF_SENSES.get(name, ())) is not None:
            kept[name] = {key: value for key, value in section.items() if key not in ignored}
    return kept
