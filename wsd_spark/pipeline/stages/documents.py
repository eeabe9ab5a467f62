"""Documents that tasks keep for later tasks, as Arrow files of about a part's size."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

from wsd_spark import retries, storage
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.inputs import Part

_MOST_PARTS = 2  # the text that one task works on, as a multiple of input.part_bytes


def is_oversized(part: Part, settings: InputSettings) -> bool:
    """Whether it is a file that cannot be split, and is too large for one task to do more than read it."""
    return part.size > _MOST_PARTS * settings.part_bytes


def in_shares(batches: Iterator[pa.RecordBatch], settings: InputSettings) -> Iterator[Iterator[pa.RecordBatch]]:
    """Runs of batches that a task can hold. Each must be used up before the next."""

    def share(first: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        size = 0
        for batch in chain([first], batches):
            yield batch
            size += batch.nbytes
            if size > _MOST_PARTS * settings.part_bytes:
                return

    return map(share, batches)


def write_documents(uri: str, batches: Iterable[pa.RecordBatch]) -> None:
    """There must be at least one batch."""
    first = next(batches := iter(batches))
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with storage.open_write(uri) as file, pa.ipc.new_stream(file, first.schema, options=options) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


def read_documents(uri: str) -> Iterator[pa.RecordBatch]:
    return iter(pa.ipc.open_stream(_content(uri), options=pa.ipc.IpcReadOptions(use_threads=False)))


@retries.retried
def _content(uri: str) -> pa.Buffer:
    with storage.open_mapped(uri) as file:
        return file.read_buffer()
