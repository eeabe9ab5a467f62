"""Buckets, which are named arrays, and the files that stages keep them in. A reader fetches only those that it wants.

file    bucket 0, bucket 1, ..., then the buckets' bounds, last first, so that a reader can count from the end
bucket  its arrays, each aligned, then a JSON index of them, then the length of that index
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import IO, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from wsd_spark import retries, storage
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


def write_file(uri: str, bucket: Bucket, durable: bool = False) -> None:
    write_buckets(uri, [bucket], durable)


def _write_bucket(file: IO[bytes], bucket: Bucket) -> None:
    start = file.tell()
    places = {}
    for name, array in bucket.items():
        file.write(bytes(-file.tell() % _ALIGNMENT))
        places[name] = _Place(array.dtype.str, array.shape, file.tell() - start)
        file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    index = json.dumps(places).encode()
    file.write(index + len(index).to_bytes(_NUMBER.itemsize))


@retries.retried
def read_file(uri: str) -> Bucket:
    """The arrays of a file with one bucket, read-only, in one read."""
    with storage.open_mapped(uri) as file:
        return _arrays_in(_read_aligned(file, 0, file.size() - 2 * _NUMBER.itemsize))


@retries.retried
def read_buckets(uri: str, numbers: range) -> list[Bucket]:
    """Neighbouring buckets, in two reads."""
    with storage.open_mapped(uri) as file:
        position = file.size() - (numbers.stop + 1) * _NUMBER.itemsize
        bounds = np.frombuffer(file.read_at((len(numbers) + 1) * _NUMBER.itemsize, position), _NUMBER)[::-1].tolist()
        content = _read_aligned(file, bounds[0], bounds[-1])
    return [_arrays_in(content[start - bounds[0] : stop - bounds[0]]) for start, stop in pairwise(bounds)]


def join_files(uris: Sequence[str]) -> dict[str, Array]:
    return join_buckets(storage.concurrently(read_file, uris))


def _arrays_in(content: memoryview) -> Bucket:
    index_length = int.from_bytes(content[-_NUMBER.itemsize :])
    index = content[: -_NUMBER.itemsize][-index_length:]
    places = {name: _Place(*place) for name, place in json.loads(bytes(index)).items()}
    return {name: place.array_in(content) for name, place in places.items()}


def _read_aligned(file: pa.NativeFile, start: int, stop: int) -> memoryview:
    """Reading from an aligned place keeps the arrays aligned in memory."""
    lead = start % _ALIGNMENT
    file.seek(start - lead)
    return memoryview(file.read_buffer(lead + stop - start)).toreadonly()[lead:]


def join_buckets(buckets: Iterable[Bucket]) -> dict[str, Array]:
    """The arrays of each name, end to end."""
    pieces = defaultdict(list)
    for bucket in buckets:
        for name, array in bucket.items():
            pieces[name].append(array)
    return {name: np.concatenate(arrays) for name, arrays in pieces.items()}
