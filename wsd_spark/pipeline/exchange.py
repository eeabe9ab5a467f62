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

_ALIGNMENT = 64


def write_buckets(uri: str, buckets: Iterable[Bucket]) -> None:
    """A bucket is its arrays, a JSON index of them and that index's length. The buckets' bounds follow, last first."""
    bounds = [0]
    with storage.open_write(uri) as file:
        for bucket in buckets:
            index = {}
            for name, array in bucket.items():
                file.write(bytes(-file.tell() % _ALIGNMENT))
                index[name] = array.dtype.str, array.shape, file.tell() - bounds[-1], array.size
                file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
            text = json.dumps(index).encode()
            file.write(text + len(text).to_bytes(8))
            bounds.append(file.tell())
        file.write(np.array(bounds[::-1], "<i8").tobytes())


def read_bucket(uri: str, number: int = 0) -> Bucket:
    """The arrays of one bucket, read-only, in two reads."""
    with storage.open_mapped(uri) as file:
        stop, start = np.frombuffer(file.read_at(16, file.size() - 8 * (number + 2)), "<i8").tolist()
        file.seek(start - start % _ALIGNMENT)
        content = memoryview(file.read_buffer(stop - file.tell())).toreadonly()[start % _ALIGNMENT :]
    index = json.loads(bytes(content[-8 - int.from_bytes(content[-8:]) : -8]))
    return {
        name: np.frombuffer(content, dtype, size, offset).reshape(shape)
        for name, (dtype, shape, offset, size) in index.items()
    }


def join_buckets(buckets: Iterable[Bucket]) -> dict[str, Array]:
    """The arrays of each name, end to end."""
    pieces = list(buckets)
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
