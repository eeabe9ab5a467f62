"""Copying a DataFrame's texts to Parquet files, which depend on its rows and not on how they are partitioned."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_spark import locations, storage
from wsd_spark.arrays import Array, offsets_of
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.nested import flat_columns
from wsd_spark.corpus.readers import records
from wsd_spark.errors import InputError
from wsd_spark.pipeline.runtime import session
from wsd_spark.pipeline.runtime.failures import explained, marked
from wsd_spark.pipeline.runtime.work import Work, check_shared, new_attempt
from wsd_spark.pipeline.stages.documents import in_shares, read_documents, write_documents

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame

_NAME = "The DataFrame"


class _Stretch(NamedTuple):
    """A file of rows that follow each other."""

    uri: str
    start: int  # in the bytes of all the rows
    stop: int


def pandas_texts(frame: "pd.DataFrame", settings: InputSettings) -> pa.Array:
    """In the order of its rows."""
    header = list(map(str, frame.columns))
    outer = _outermost(header, settings)
    try:
        if outer is None:
            column = pa.array(frame.iloc[:, _columns(header, settings)[0]], pa.large_string(), from_pandas=True)
        else:
            nested = dict(flat_columns(header[outer], pa.array(frame.iloc[:, outer].tolist(), from_pandas=True)))
            column = list(nested.values())[_columns(list(nested), settings)[0]].cast(pa.large_string())
        return pa.chunked_array(column).combine_chunks()
    except (pa.ArrowException, UnicodeError, TypeError) as error:
        raise InputError(f"The column {settings.text_column!r} does not hold only text: {error}") from None


def _outermost(header: list[str], settings: InputSettings) -> int | None:
    """The place of the column that the texts are nested in, if they are."""
    outer, dot, _ = settings.text_column.partition(".")
    return header.index(outer) if dot and outer in header and settings.text_column not in header else None


def write_texts(texts: pa.Array, settings: InputSettings, folder: str) -> None:
    parts = _offsets(texts)[:-1] // settings.part_bytes
    for part, first, count in zip(*np.unique(parts, return_index=True, return_counts=True), strict=True):
        _write_part(folder, settings, part, texts.slice(first, count))


def spark_texts(frame: "DataFrame", settings: InputSettings) -> "DataFrame":
    """Rows have no order of their own, so they get that of their ids, and otherwise one that follows from the texts."""
    from pyspark.sql.functions import xxhash64
    from pyspark.sql.types import AtomicType, StringType

    if frame.isStreaming:
        raise InputError(
            "A build needs all its text at once, and this DataFrame is a stream. Save it to a table first."
        )
    if _outermost(frame.columns, settings) is not None:
        frame = frame.withColumn(settings.text_column, frame[settings.text_column])
    text, ids = _columns(frame.columns, settings)
    if not isinstance(kind := frame.schema[text].dataType, StringType):
        raise InputError(f"The column {settings.text_column!r} holds {kind.simpleString()}, and a build needs strings.")
    names = [f"column{place}" for place in range(len(frame.columns))]  # which need no quoting
    keys = [names[ids]] if ids is not None and isinstance(frame.schema[ids].dataType, AtomicType) else []
    return frame.toDF(*names).orderBy(*keys, xxhash64(names[text])).selectExpr(f"{names[text]} AS text")


def copy_texts(texts: "DataFrame", settings: InputSettings, folder: str, work: Work) -> None:
    check_shared(work.uri, work.workers)
    of_stretches = f"{folder}-stretches"
    work.progress.note("Copying the DataFrame's text to the work directory.")
    with explained():
        with session.like_the_driver(texts.sparkSession.sparkContext):
            writing = texts.mapInArrow(partial(_write_stretches, of_stretches, settings), "uri string, size long")
        files = writing.collect()
    bounds = offsets_of([size for _, size in files]).tolist()
    stretches = list(map(_Stretch, (uri for uri, _ in files), bounds, bounds[1:]))
    starts = range(0, bounds[-1], settings.part_bytes)
    tasks = [
        (at, [one for one in stretches if one.start < at + settings.part_bytes and at < one.stop]) for at in starts
    ]
    work.map("Dividing it into parts", partial(_cut_part, folder, settings), tasks)
    storage.delete(of_stretches)


def _columns(header: list[str], settings: InputSettings) -> tuple[int, int | None]:
    """The places of the texts and of the ids."""
    columns = records.columns(settings)
    text, ids, _ = columns.locate(header, _NAME) or [None] * 3
    if text is None:
        raise columns.missing(header, _NAME)
    return text, ids


def _offsets(texts: pa.Array) -> Array:
    """Every row takes at least a byte."""
    return offsets_of(np.asarray(pc.binary_length(texts).fill_null(0)) + 1)


def _write_stretches(
    folder: str, settings: InputSettings, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    with marked():
        for share in map(list, in_shares(iter(batches), settings)):
            uri = locations.join(folder, new_attempt())  # a repeated task writes its own files
            write_documents(uri, share)
            size = sum(int(_offsets(batch["text"])[-1]) for batch in share)
            yield pa.record_batch({"uri": [uri], "size": [size]})


def _cut_part(folder: str, settings: InputSettings, task: tuple[int, list[_Stretch]]) -> None:
    """The rows that start in a part's bytes."""
    start, stretches = task
    texts = pa.concat_arrays(
        [batch["text"].cast(pa.large_string()) for one in stretches for batch in read_documents(one.uri)]
    )
    first, end = np.searchsorted(stretches[0].start + _offsets(texts)[:-1], [start, start + settings.part_bytes])
    if first < end:
        _write_part(folder, settings, start // settings.part_bytes, texts[first:end])


def _write_part(folder: str, settings: InputSettings, part: int, texts: pa.Array) -> None:
    with storage.open_write(locations.join(folder, f"{part:08}.parquet")) as file:
        pq.write_table(pa.table({settings.text_column: texts}), file, use_dictionary=False, compression="zstd")
