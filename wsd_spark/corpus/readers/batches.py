"""Documents as Arrow record batches."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark.arrays import Array, offsets_of

BATCH_BYTES = 1 << 20
_MAX_JOINED = 4096
SCHEMA = pa.schema([pa.field(name, pa.string()) for name in ("id", "title", "text")])


class Document(NamedTuple):
    id: str
    title: str
    text: str


def batched(documents: Iterable[Document]) -> Iterator[pa.RecordBatch]:
    held: list[Document] = []
    size = 0
    for document in documents:
        held.append(document)
        size += sum(map(len, document))
        if size >= BATCH_BYTES:
            yield _batch(held)
            held, size = [], 0
    if held:
        yield _batch(held)


def _batch(documents: list[Document]) -> pa.RecordBatch:
    return pa.record_batch([_strings(column) for column in zip(*documents, strict=True)], schema=SCHEMA)


def _strings(values: Iterable[str]) -> pa.Array:
    """As `pa.array`, which would first import pandas."""
    encoded = [value.encode() for value in values]
    offsets = offsets_of(list(map(len, encoded))).astype(np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def has_text(texts: pa.Array) -> Array:
    """Which strings hold more than white space."""
    return (np.asarray(pc.binary_length(texts)) > 0) & ~np.asarray(pc.utf8_is_space(texts))


def numbered(prefix: str, numbers: Array) -> pa.Array:
    return pc.utf8_replace_slice(pa.array(numbers).cast(pa.string()), 0, 0, prefix)


def evened(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The same rows, with small batches joined and large ones sliced. No batch is empty or shares a larger buffer."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        n_slices = max(batch["text"].nbytes // BATCH_BYTES, 1)
        step = max(-(-len(batch) // n_slices), 1)
        for start in range(0, len(batch), step):
            held.append(batch.slice(start, step))
            size += held[-1]["text"].nbytes
            if size >= BATCH_BYTES * 3 // 4 or len(held) >= _MAX_JOINED:
                yield pa.concat_batches(held)
                held, size = [], 0
    if held:
        yield pa.concat_batches(held)
