"""Files in which tasks hand arrays to each other. A file holds numbered buckets, and a reader fetches only its own.

This is the pipeline's shuffle. It moves packed arrays at the speed of the disk, where Spark's would copy each through
the JVM, and it outlives lost executors.
"""

import json
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array

Bucket: TypeAlias = Mapping[str, Array]


def write_buckets(uri: str, buckets: Iterable[Bucket]) -> None:
    """Write the arrays end to end, then a JSON index of them, then its length."""
    index: list[dict[str, object]] = []
    with storage.open_write(uri) as file:
        for bucket in buckets:
            index.append({})
            for name, array in bucket.items():
                file.write(bytes(-file.tell() % 64))
                index[-1][name] = (array.dtype.str, array.shape, file.tell(), array.nbytes)
                file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        footer = json.dumps(index).encode()
        file.write(footer + len(footer).to_bytes(8))


def read_bucket(uri: str, number: int = 0) -> Bucket:
    """The arrays of one bucket, read-only."""
    with storage.open_mapped(uri) as file:
        length = int.from_bytes(file.read_at(8, file.size() - 8))
        bucket = {}
        for name, (dtype, shape, start, size) in json.loads(file.read_at(length, file.size() - 8 - length))[
            number
        ].items():
            file.seek(start)
            bucket[name] = np.frombuffer(file.read_buffer(size) if size else b"", dtype).reshape(shape)
            bucket[name].flags.writeable = False
    return bucket


def join_buckets(buckets: Iterable[Bucket]) -> dict[str, Array]:
    """The arrays of each name, end to end."""
    pieces = list(buckets)
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
