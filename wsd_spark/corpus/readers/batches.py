"""Documents as Arrow record batches."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark.arrays import Array, offsets_of

BATCH_BYTES = 1 << 20
_MAX_JOINED = 4096
_FEW = 100  # strings, which Python makes in less time than it takes to call Arrow
_HOLES = pa.list_(pa.int32())
_SCHEMA = pa.schema({"id": pa.string(), "title": pa.string(), "text": pa.string(), "holes": _HOLES})


class Document(NamedTuple):
    id: str
    title: str
    text: str
    holes: Sequence[int] = ()  # the offsets at which a sentence has lost a template


def documents_batch(ids: pa.Array, titles: pa.Array, texts: pa.Array, holes: pa.Array | None = None) -> pa.RecordBatch:
    holes = pa.nulls(len(texts), _HOLES) if holes is None else holes
    return pa.RecordBatch.from_arrays([ids, titles, texts, holes], schema=_SCHEMA)


def documents_in(batch: pa.RecordBatch) -> Iterator[Document]:
    return map(Document, *(batch[name].to_pylist() for name in ("id", "title", "text")))


def batched(documents: Iterable[Document]) -> Iterator[pa.RecordBatch]:
    held: list[Document] = []
    size = 0
    for document in documents:
        held.append(document)
        size += len(document.id) + len(document.title) + len(document.text)
        if size >= BATCH_BYTES:
            yield batch_of(held)
            held, size = [], 0
    if held:
        yield batch_of(held)


def batch_of(documents: list[Document]) -> pa.RecordBatch:
    ids, titles, texts, holes = zip(*documents, strict=True)
    return documents_batch(_strings(ids), _strings(titles), _strings(texts), _lists(holes) if any(holes) else None)


def _lists(values: Sequence[Sequence[int]]) -> pa.Array:
    offsets = offsets_of(list(map(len, values))).astype(np.int32)
    numbers = pa.py_buffer(np.fromiter(chain.from_iterable(values), np.int32))
    flat = pa.Array.from_buffers(pa.int32(), offsets[-1], [None, numbers])
    return pa.Array.from_buffers(_HOLES, len(values), [None, pa.py_buffer(offsets)], children=[flat])


def _strings(values: Iterable[str]) -> pa.Array:
    """As `pa.array`, which would first import pandas."""
    encoded = [value.encode() for value in values]
    offsets = offsets_of(list(map(len, encoded))).astype(np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def content_of(texts: pa.Array) -> tuple[Array, Array]:
    """Where each string starts and the last ends, and their bytes."""
    _, bounds, content = texts.buffers()
    offsets = np.frombuffer(bounds, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return offsets - offsets[0], np.frombuffer(content, np.uint8)[offsets[0] : offsets[-1]]


def has_text(texts: pa.Array) -> Array:
    """Which strings hold more than white space."""
    return (np.diff(content_of(texts)[0]) > 0) & ~pc.utf8_is_space(texts).to_numpy(zero_copy_only=False)


def blanks(count: int) -> pa.Array:
    return pa.StringArray.from_buffers(count, pa.py_buffer(np.zeros(count + 1, np.int32)), pa.py_buffer(b""))


def numbered(prefix: str, numbers: Array) -> pa.Array:
    if len(numbers) <= _FEW:
        return _strings(f"{prefix}{number}" for number in numbers.tolist())
    return pc.utf8_replace_slice(pa.array(numbers).cast(pa.string()), 0, 0, prefix)


def evened(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The same rows, with small batches joined and large ones sliced. No batch is empty or shares a larger buffer."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        n_bytes = batch["text"].nbytes
        n_slices = max(n_bytes // BATCH_BYTES, 1)
        step = max(-(-len(batch) // n_slices), 1)
        for start in range(0, len(batch), step):
            held.append(batch.slice(start, step) if n_slices > 1 else batch)
            size += held[-1]["text"].nbytes if n_slices > 1 else n_bytes
            if size >= BATCH_BYTES * 3 // 4 or len(held) >= _MAX_JOINED:
                yield held[0] if len(held) == 1 == len(batch) else pa.concat_batches(held)
                held, size = [], 0
    if held:
        yield pa.concat_batches(held)
