"""The folder in `ice.write_centroids`, which is replaced whole, and only along with the senses that it names."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wsd_spark import locations, storage
from wsd_spark.arrays import Array, owners
from wsd_spark.outputs.destination import FolderKind
from wsd_spark.outputs.staging import SUCCESS, Staging, files_in
from wsd_spark.pipeline.stages.sample import Sample
from wsd_spark.text.vocabulary import Vocabulary

CENTROIDS = FolderKind("a folder of centroids", "_centroids.json", rf"part-\d{{5,}}\.parquet|{SUCCESS}")


def write_centroids(
    folder: str, bucket: int, sample: Sample, vocabulary: Vocabulary, numbers: Array, chances: Array, points: Array
) -> None:
    """A row for each of a bucket's occurrences."""
    words = pa.array(vocabulary.words[sample.words.start : sample.words.stop], pa.string())
    columns = {
        "word": words.take(owners(sample.offsets)),
        "sense": numbers.astype(np.int32),
        "probability": chances,
        "centroid": pa.FixedSizeListArray.from_arrays(points.ravel(), points.shape[1]),
    }
    with storage.open_write(locations.join(folder, _file_name(bucket)), durable=True) as file:
        pq.write_table(pa.table(columns), file)


def _file_name(bucket: int) -> str:
    return f"part-{bucket:05}.parquet"


def switch_centroids(staging: Staging, n_buckets: int, version: str | None) -> None:
    files = list(map(_file_name, range(n_buckets)))
    sizes = files_in(staging.folder)
    staging.switch(files, {"model": version, "files": {file: sizes[file] for file in files}})


def has_centroids(folder: str, version: str) -> bool:
    """Whether the folder holds all the centroids of that version of a model."""
    with suppress(FileNotFoundError, ValueError):
        summary = storage.read_json(locations.join(folder, SUCCESS))
        return summary["model"] == version and summary["files"].items() <= files_in(locations.absolute(folder)).items()
    return False
