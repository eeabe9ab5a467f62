"""Files in which tasks hand arrays to each other. A file holds numbered buckets, and a reader fetches only its own.

This is the pipeline's shuffle. It moves packed arrays at the speed of the disk, where Spark's would copy each through
the JVM, and it outlives lost executors.

    file    bucket 0, bucket 1, ..., then the buckets' bounds, last first, so that a reader can count from the end
    bucket  its arrays, each aligned, then a JSON index of them, then the length of that index
"""

import json
import math
from collections.abc import Iterable, Mapping
from typing import IO, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from wsd_spark import storage
from wsd_spark.arrays import Array

Bucket: TypeAlias = Mapping[str, Array]

_ALIGNMENT = 64  # a cache line, on which kernels expect a matrix to start
_NUMBER = np.dtype("<i8")  # a bound, or the length of an index


class _Place(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    offset: int  # from the start of the bucket

    def array_in(self, content: memoryview) -> Array:
        return np.frombuffer(content, self.dtype, math.prod(self.shape), self.offset).reshape(self.shape)


def write_buckets(uri: str, buckets: Iterable[Bucket], durable: bool = False) -> None:
    bounds = [0]
    with storage.open_write(uri, durable) as file:
        for bucket in buckets:
            _write_bucket(file, bucket)
            bounds.append(file.tell())
        file.write(np.array(bounds[::-1], _NUMBER).tobytes())


def _write_bucket(file: IO[bytes], bucket: Bucket) -> None:
    start = file.tell()
    places = {}
    for name, array in bucket.items():
        file.write(bytes(-file.tell() % _ALIGNMENT))
        places[name] = _Place(array.dtype.str, array.shape, file.tell() - start)
        file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    index = json.dumps(places).encode()
    file.write(index + len(index).to_bytes(_NUMBER.itemsize))


def read_bucket(uri: str, number: int = 0) -> Bucket:
    """The arrays of one bucket, read-only, in two reads."""
    with storage.open_mapped(uri) as file:
        content = _read_aligned(file, *_bounds(file, number))
    index_length = int.from_bytes(content[-_NUMBER.itemsize :])
    index = content[: -_NUMBER.itemsize][-index_length:]
    places = {name: _Place(*place) for name, place in json.loads(bytes(index)).items()}
    return {name: place.array_in(content) for name, place in places.items()}


def _bounds(file: pa.NativeFile, number: int) -> tuple[int, int]:
    position = file.size() - (number + 2) * _NUMBER.itemsize
    stop, start = np.frombuffer(file.read_at(2 * _NUMBER.itemsize, position), _NUMBER).tolist()
    return start, stop


def _read_aligned(file: pa.NativeFile, start: int, stop: int) -> memoryview:
    """Reading from an aligned place keeps the arrays aligned in memory."""
    lead = start % _ALIGNMENT
    file.seek(start - lead)
    return memoryview(file.read_buffer(lead + stop - start)).toreadonly()[lead:]


def join_buckets(buckets: Iterable[Bucket]) -> dict[str, Array]:
    """The arrays of each name, end to end."""
    pieces = list(buckets)
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
