"""Parquet and Arrow files: each row is a document."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_spark import storage
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import files
from wsd_spark.corpus.carried import NO_COLUMNS, NULL, STRING, fitted, stored_type, with_kept
from wsd_spark.corpus.cells import Cells
from wsd_spark.corpus.nested import flat_columns, is_list, joined
from wsd_spark.corpus.readers import records
from wsd_spark.corpus.readers.batches import BATCH_BYTES, documents_batch, has_text, numbered
from wsd_spark.corpus.spans import Span
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError

ARROW_FILE = b"ARROW1"  # without it, a file is an Arrow stream
_MAX_BATCH_ROWS = 4096  # stored sizes understate text that repeats


class _Table(Protocol):
    schema: pa.Schema
    first_row: int  # the number of the span's first, from 1
    has_rows: bool

    def batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]: ...


class _Parquet:
    def __init__(self, file: pa.NativeFile, span: Span) -> None:
        self._file = pq.ParquetFile(file, buffer_size=BATCH_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us")
        self._groups = range(self._file.num_row_groups)[span.start : span.stop]
        metadata = self._file.metadata
        self.first_row = 1 + sum(metadata.row_group(index).num_rows for index in range(span.start))
        self.has_rows = metadata.num_rows > 0
        instants = {column.path for column in metadata.schema if column.physical_type == "INT96"}  # as Spark writes
        self.schema = pa.schema(
            field.with_type(pa.timestamp("us", "UTC")) if field.name in instants else field
            for field in self._file.schema_arrow
        )

    def batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]:
        for index in self._groups:
            group = self._file.metadata.row_group(index)
            n_rows = min(BATCH_BYTES * group.num_rows // (group.total_byte_size + 1) + 1, _MAX_BATCH_ROWS)
            yield from self._file.iter_batches(n_rows, [index], columns, use_threads=False)


class _Arrow:
    def __init__(self, file: pa.NativeFile, span: Span) -> None:
        is_stream = file.read_at(len(ARROW_FILE), 0) != ARROW_FILE
        file.seek(0)
        reader: Any = pa.ipc.open_stream(file) if is_stream else pa.ipc.open_file(file)
        self._batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
        self.schema = reader.schema
        self.first_row = 1
        self.has_rows = True

    def batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]:
        for batch in self._batches:
            batch.validate(full=True)  # unlike Parquet's, this reader takes a file's offsets on trust
            step = min(BATCH_BYTES * len(batch) // (batch.nbytes + 1) + 1, _MAX_BATCH_ROWS)
            yield from (batch.select(columns).slice(start, step) for start in range(0, len(batch), step))


@contextmanager
def _opened(span: Span) -> Iterator[_Table]:
    if ending := files.compression(span.uri):
        raise InputError(f"{span.uri} is a {span.format} file inside a .{ending} file. Decompress it first.")
    with files.reading(span.uri), storage.open_read(span.uri) as file:
        yield _Parquet(file, span) if span.format == "parquet" else _Arrow(file, span)


def row_group_sizes(uri: str) -> list[int]:
    with files.reading(uri), storage.open_read(uri) as file:
        metadata = pq.read_metadata(file)
    return [metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)]


def read(span: Span, settings: InputSettings, tally: Tally, kept: pa.Schema = NO_COLUMNS) -> Iterator[pa.RecordBatch]:
    cells = Cells(span.uri, settings, tally)
    with _opened(span) as table:
        wanted = _wanted(table.schema, span.uri, settings, kept.names)
        first = table.first_row
        for batch in table.batches(sorted({column.outermost for column in wanted} - {""})):
            text, ids, titles = (column.strings_in(batch, span.uri) for column in wanted[:3])
            numbers = numbered(f"{span.label}:", np.arange(first, first + len(batch)))
            documents = documents_batch(pc.if_else(has_text(ids), ids, numbers), titles, text)
            others = map(partial(fitted, uri=span.uri), (column.values_in(batch) for column in wanted[3:]), kept)
            documents = with_kept(documents, kept.names, others)
            documents = documents if (are_kept := has_text(text)).all() else documents.filter(are_kept)
            tally.skip("no text", len(batch) - len(documents))
            first += len(batch)
            yield cells.prose_of_all(documents)


def types(span: Span, settings: InputSettings, names: Sequence[str]) -> Iterator[list[pa.DataType]]:
    """Of the id and the named columns. A missing id is made up, as text."""
    with _opened(span) as table:
        _, ids, _, *others = _wanted(table.schema, span.uri, settings, names)
        if table.has_rows:
            yield [stored_type(ids.type) if ids.name else STRING, *(stored_type(column.type) for column in others)]


class _Column(NamedTuple):
    """One with no name is absent."""

    name: str = ""
    outermost: str = ""  # the file's column that it is, or is nested in
    type: pa.DataType = NULL

    def values_in(self, batch: pa.RecordBatch) -> pa.Array:
        if not self.name:
            return pa.nulls(len(batch))
        return dict(flat_columns(self.outermost, batch[self.outermost]))[self.name]

    def strings_in(self, batch: pa.RecordBatch, uri: str) -> pa.Array:
        values = self.values_in(batch)
        try:
            if is_list(values.type) and None not in (texts := [joined(row or []) for row in values.to_pylist()]):
                values = pa.array(texts, STRING)
            strings = values.cast(STRING).fill_null("")
            strings.validate(full=True)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
            remedy = "Convert it, or name another in input.text_column, input.id_column or input.title_column."
            raise InputError(f"Column {self.name!r} of {uri} holds {self.type}, not UTF-8 text.\n{remedy}") from None
        return strings


def _wanted(schema: pa.Schema, uri: str, settings: InputSettings, kept: Sequence[str]) -> list[_Column]:
    """The text, the id, the title and the kept columns."""
    present = [
        _Column(name, field.name, values.type)
        for field in schema
        for name, values in flat_columns(field.name, pa.nulls(0, field.type))
    ]
    header = [column.name for column in present]
    columns = records.columns(settings, *kept)
    if (places := columns.locate(header, uri)) is None:
        raise columns.missing(header, uri)
    return [_Column() if at is None else present[at] for at in places]
