"""Tags as Parquet, with the text and the index that concordances need.

Three files share a name: the tags, their documents and an index. Row group n of the documents holds the text for row
group n of the tags, and the index says for each sense how often it occurs and, with a bit for each, in which groups.
"""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wsd_spark import locations, storage
from wsd_spark.arrays import Array, owners
from wsd_spark.corpus.carried import kept_in
from wsd_spark.model.layout import InflectionArrays
from wsd_spark.model.results import TagArrays
from wsd_spark.tagged.folder import INDEX, INFLECTIONS, SENSES, TEXT, companion
from wsd_spark.tagged.selection import Selector, fits_column

MAX_GROUPS = 64
_INDEX_GROUP = 1 << 14
COLUMNS = "document", "start", "stop", "word", "sense", "probability", "uid", "name", "fit", "model"
_NEVER_NULL = "start", "stop", "word", "sense", "probability", "uid", "model"
_ASCENDING = "start", "stop", "uid"


def files_named(name: str) -> list[str]:
    return [name, companion(TEXT, name), companion(INDEX, name)]


def write_parquet(
    out: str,
    name: str,
    batches: Iterable[tuple[pa.RecordBatch, TagArrays]],
    selector: Selector,
    index_ids: Array | None = None,
) -> None:
    """From one to `MAX_GROUPS` batches. Documents with no tag are left out.

    `index_ids` has the folder's id for each of the model's senses, if those differ.
    """
    counts = np.zeros(len(selector.keys), np.int64)
    groups = np.zeros(len(selector.keys), np.uint64)
    tag_uri, text_uri, index_uri = (locations.join(out, file) for file in files_named(name))
    documents, tags = first = next(batches := iter(batches))
    no_tags = tags.only(np.zeros(len(tags.senses), bool))
    with (
        storage.open_write(tag_uri, durable=True) as tag_file,
        storage.open_write(text_uri, durable=True) as text_file,
        _tag_writer(tag_file, _tag_rows(documents, no_tags, no_tags.senses, selector).schema) as tag_writer,
        _writer(text_file, _text_rows(*first).schema, use_dictionary=False, compression="zstd") as text_writer,
    ):
        for group, (documents, tags) in enumerate(one for one in chain([first], batches) if len(one[1].senses)):
            found = np.bincount(tags.senses, minlength=len(counts))
            present = np.flatnonzero(found)
            counts += found
            groups[present] |= np.uint64(1 << group)
            tag_writer.write_batch(_tag_rows(documents, tags, present, selector), len(tags.senses))
            text_writer.write_batch(_text_rows(documents, tags), len(documents))
    present = np.flatnonzero(counts)
    ids = present if index_ids is None else index_ids[present]
    _write_table(index_uri, pa.table({"id": ids, "count": counts[present], "groups": groups[present]}).sort_by("id"))


def senses_table(selector: Selector) -> pa.Table:
    """What the ids of the index stand for."""
    return pa.table({"word": selector.words, "sense": selector.keys, "name": selector.names})


def write_senses(out: str, senses: pa.Table, selector: Selector) -> list[str]:
    """And the forms that lead to their words. Returns the files' names."""
    tables = {companion(INDEX, SENSES): senses}
    if stored := InflectionArrays.within(selector.model.contents.arrays):
        inflections = {"form": stored.vocabulary().words, "word": selector.headwords.take(stored.words)}
        tables[companion(INDEX, INFLECTIONS)] = pa.table(inflections)
    for name, table in tables.items():
        _write_table(locations.join(out, name), table)
    return list(tables)


def _tag_writer(file: IO[bytes], schema: pa.Schema) -> pq.ParquetWriter:
    return _writer(
        file,
        schema,
        use_dictionary=[name for name in schema.names if name not in (*_ASCENDING, "probability")],
        column_encoding=dict.fromkeys(_ASCENDING, "DELTA_BINARY_PACKED"),
        compression={"probability": "snappy"},  # the other columns are packed already
        coerce_timestamps="us",  # Spark reads none that are finer
        allow_truncated_timestamps=True,
    )


def _writer(file: IO[bytes], schema: pa.Schema, **options: Any) -> pq.ParquetWriter:
    # Without Arrow's own schema, every reader sees plain strings.
    return pq.ParquetWriter(
        file,
        schema,
        store_schema=False,
        write_statistics=False,
        write_page_checksum=True,
        write_batch_size=1 << 14,
        **options,
    )


def _write_table(uri: str, table: pa.Table) -> None:
    with storage.open_write(uri, durable=True) as file:
        pq.write_table(table, file, _INDEX_GROUP, use_dictionary=False, write_page_checksum=True)


def _tag_rows(documents: pa.RecordBatch, tags: TagArrays, present: Array, selector: Selector) -> pa.RecordBatch:
    """Strings come as dictionaries of the values `present`, which Parquet stores without hashing every row."""
    ranks = np.empty(len(selector.keys), np.int32)
    ranks[present] = np.arange(len(present))
    places = ranks.take(tags.senses)
    rows = owners(tags.offsets)
    words, word_ranks = np.unique(selector.model.catalogue.headword_of[present], return_inverse=True)
    names = partial(pa.DictionaryArray.from_arrays, safe=False)
    columns = [
        _repeated(documents["id"], rows),
        tags.starts.astype(np.int32),
        tags.stops.astype(np.int32),
        names(word_ranks.astype(np.int32).take(places), selector.headwords.take(words)),
        names(places, selector.keys.take(present)),
        tags.probabilities,
        documents["uid"].take(rows),
        selector.names.take(present).dictionary_encode().take(places),
        fits_column(tags),
        names(np.zeros(len(rows), np.int32), [selector.model.manifest.version]),
    ]
    kept = {name: _repeated(column, rows) for name, column in kept_in(documents).items()}
    batch = pa.record_batch(dict(zip(COLUMNS, columns, strict=True)) | kept)
    schema = pa.schema(field.with_nullable(field.name not in _NEVER_NULL) for field in batch.schema)
    return pa.record_batch(batch.columns, schema=schema)


def _repeated(column: pa.Array, rows: Array) -> pa.Array:
    return (column.dictionary_encode() if column.type == pa.string() else column).take(rows)


def _text_rows(documents: pa.RecordBatch, tags: TagArrays) -> pa.RecordBatch:
    sizes = np.diff(tags.offsets).astype(np.int64)
    rows = documents.select(["id", "title", "text", "file", "uid"]).rename_columns({"id": "document"})
    return rows.add_column(3, "tags", pa.array(sizes)).filter(sizes > 0)
