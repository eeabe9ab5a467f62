"""The folder in `ice.write_centroids`, which is replaced whole, and only along with the senses that it names."""

from contextlib import suppress

from wsd_spark import storage
from wsd_spark.outputs.destination import FolderKind
from wsd_spark.outputs.staging import SUCCESS, Staging, files_in
from wsd_spark.pipeline.inducing import centroids_file

CENTROIDS = FolderKind("a folder of centroids", "_centroids.json", rf"part-\d+\b.*|{SUCCESS}")


def switch_centroids(staging: Staging, n_buckets: int, version: str | None) -> None:
    files = list(map(centroids_file, range(n_buckets)))
    staging.switch(files, {"model": version, "files": files})


def has_centroids(folder: str, version: str) -> bool:
    """Whether the folder holds all the centroids of that version of a model."""
    with suppress(FileNotFoundError, ValueError):
        summary = storage.read_json(storage.join(folder, SUCCESS))
        return summary["model"] == version and files_in(storage.absolute(folder)).issuperset(summary["files"])
    return False
