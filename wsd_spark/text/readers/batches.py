"""Documents as Arrow record batches."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

BATCH_BYTES = 1 << 20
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
    return pa.record_batch([pa.array(column, pa.string()) for column in zip(*documents, strict=True)], schema=SCHEMA)


def evened(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The same rows, with small batches joined and large ones sliced."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        n_slices = max(batch["text"].nbytes // BATCH_BYTES, 1)
        step = max(-(-len(batch) // n_slices), 1)
        for start in range(0, len(batch), step):
            held.append(batch.slice(start, step))
            size += held[-1].nbytes
            if size >= BATCH_BYTES * 3 // 4:
                yield _joined(held, whole=n_slices == 1 or len(batch) == 1)
                held, size = [], 0
    if held:
        yield _joined(held, whole=False)


def _joined(batches: list[pa.RecordBatch], whole: bool) -> pa.RecordBatch:
    return batches[0] if whole and len(batches) == 1 else pa.concat_batches(batches)
