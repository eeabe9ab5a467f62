"""Tags as Parquet, with the text and the index that concordances need.

Three files share a name: the tags, their documents and an index. Row group n of the documents holds the text for row
group n of the tags, and the index says for each sense how often it occurs and, with a bit for each, in which groups.
"""

from collections.abc import Iterable
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wsd_spark import storage
from wsd_spark.arrays import Array
from wsd_spark.model.layout import InflectionArrays
from wsd_spark.model.results import TagArrays
from wsd_spark.tagged.folder import INDEX, INFLECTIONS, SENSES, TEXT
from wsd_spark.tagged.selection import Selector, fits_column

MAX_GROUPS = 64
_INDEX_GROUP = 1 << 14
_NAMES = pa.dictionary(pa.int32(), pa.string())
_TAGS = pa.schema(
    pa.field(name, kind, nullable=name in ("name", "fit"))
    for name, kind in {
        "document": _NAMES,
        "start": pa.int32(),
        "stop": pa.int32(),
        "word": _NAMES,
        "sense": _NAMES,
        "probability": pa.float32(),
        "uid": pa.int64(),
        "name": _NAMES,
        "fit": pa.float32(),
    }.items()
)
_TAG_STORAGE = {
    "use_dictionary": ["document", "word", "sense", "name", "fit"],
    "column_encoding": dict.fromkeys(["start", "stop", "uid"], "DELTA_BINARY_PACKED"),
    "compression": {"probability": "snappy"},  # the other columns are packed already
}
_DOCUMENTS = pa.schema(
    {
        "document": pa.string(),
        "title": pa.string(),
        "text": pa.string(),
        "tags": pa.int64(),
        "file": pa.string(),
        "uid": pa.int64(),
    }
)


def files_named(name: str) -> list[str]:
    return [name, f"{TEXT}/{name}", f"{INDEX}/{name}"]


def write_parquet(out: str, name: str, batches: Iterable[tuple[pa.RecordBatch, TagArrays]], selector: Selector) -> None:
    """At most `MAX_GROUPS` batches. Documents with no tag are left out."""
    counts = np.zeros(len(selector.keys), np.int64)
    groups = np.zeros(len(selector.keys), np.uint64)
    with (
        storage.open_write(storage.join(out, name), durable=True) as tag_file,
        storage.open_write(storage.join(out, TEXT, name), durable=True) as text_file,
        _writer(tag_file, _TAGS, **_TAG_STORAGE) as tag_writer,
        _writer(text_file, _DOCUMENTS, use_dictionary=False, compression="zstd") as text_writer,
    ):
        for group, (documents, tags) in enumerate(batch for batch in batches if len(batch[1].senses)):
            found = np.bincount(tags.senses, minlength=len(counts))
            sizes = np.diff(tags.offsets)
            present = np.flatnonzero(found)
            counts += found
            groups[present] |= np.uint64(1 << group)
            tag_writer.write_batch(_tag_rows(documents, tags, present, selector), len(tags.senses))
            texts = pa.record_batch([*documents.columns[:3], sizes, *documents.columns[3:]], schema=_DOCUMENTS)
            text_writer.write_batch(texts.filter(sizes > 0), len(texts))
    present = np.flatnonzero(counts)
    index = pa.table({"id": present, "count": counts[present], "groups": groups[present]})
    _write_table(storage.join(out, INDEX, name), index)


def write_senses(out: str, selector: Selector) -> list[str]:
    """What the ids of the index stand for, and the forms that lead to its words. Returns the files' names."""
    senses = {"word": selector.words, "sense": selector.keys, "name": selector.names}
    _write_table(storage.join(out, SENSES), pa.table(senses))
    if (stored := InflectionArrays.within(selector.model.contents.arrays)) is None:
        return [SENSES]
    inflections = {"form": stored.vocabulary().words, "word": selector.headwords.take(stored.words)}
    _write_table(storage.join(out, INFLECTIONS), pa.table(inflections))
    return [SENSES, INFLECTIONS]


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
    ids = documents["id"].dictionary_encode()
    words, word_ranks = np.unique(selector.model.catalogue.headword_of[present], return_inverse=True)
    names = partial(pa.DictionaryArray.from_arrays, safe=False)
    columns = [
        names(np.repeat(ids.indices, np.diff(tags.offsets)), ids.dictionary),
        tags.starts.astype(np.int32),
        tags.stops.astype(np.int32),
        names(word_ranks.astype(np.int32).take(places), selector.headwords.take(words)),
        names(places, selector.keys.take(present)),
        tags.probabilities,
        np.repeat(documents["uid"], np.diff(tags.offsets)),
        selector.names.take(present).dictionary_encode().take(places),
        fits_column(tags),
    ]
    return pa.record_batch(columns, schema=_TAGS)
