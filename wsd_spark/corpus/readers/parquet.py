"""Parquet: each row is a document."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_spark import storage
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import files
from wsd_spark.corpus.readers import records
from wsd_spark.corpus.readers.batches import BATCH_BYTES, SCHEMA, has_text, numbered
from wsd_spark.corpus.spans import Span
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError

_MAX_BATCH_ROWS = 4096  # stored sizes understate text that repeats


def row_group_sizes(uri: str) -> list[int]:
    with files.reading(uri), storage.open_read(uri) as file:
        metadata = pq.read_metadata(file)
    return [metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)]


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    with files.reading(span.uri), storage.open_read(span.uri) as file:
        table = pq.ParquetFile(file, buffer_size=BATCH_BYTES, pre_buffer=False)
        names = _column_names(table.schema_arrow.names, span.uri, settings)
        first = 1 + sum(table.metadata.row_group(index).num_rows for index in range(span.start))
        for index in range(table.num_row_groups)[span.start : span.stop]:
            group = table.metadata.row_group(index)
            n_rows = min(BATCH_BYTES * group.num_rows // (group.total_byte_size + 1) + 1, _MAX_BATCH_ROWS)
            for batch in table.iter_batches(n_rows, [index], sorted(set(filter(None, names))), use_threads=False):
                text, ids, titles = (_strings(batch, name, span.uri) for name in names)
                numbers = numbered(f"{span.label}:", np.arange(first, first + len(batch)))
                documents = pa.record_batch([pc.if_else(has_text(ids), ids, numbers), titles, text], schema=SCHEMA)
                kept = documents.filter(has_text(text))
                tally.skip("no text", len(batch) - len(kept))
                first += len(batch)
                yield kept


def _column_names(header: list[str], uri: str, settings: InputSettings) -> list[str | None]:
    columns = records.columns(settings)
    if (places := columns.locate(header, uri)) is None:
        raise columns.missing(header, uri)
    return [None if at is None else header[at] for at in places]


def _strings(batch: pa.RecordBatch, name: str | None, uri: str) -> pa.Array:
    column = pa.nulls(len(batch)) if name is None else batch[name]
    try:
        strings = column.cast(pa.string()).fill_null("")
        strings.validate(full=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        remedy = "Convert it, or name another in input.text_column, input.id_column or input.title_column."
        raise InputError(f"Column {name!r} of {uri} holds {column.type}, not UTF-8 text.\n{remedy}") from None
    return strings
