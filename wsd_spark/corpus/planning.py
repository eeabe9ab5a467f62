"""Cutting large files into spans, and packing spans into parts of about equal size."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import files, recognising
from wsd_spark.corpus.readers import dump, parquet
from wsd_spark.corpus.spans import Span
from wsd_spark.storage import Entry

T = TypeVar("T")

_COMPRESSION_RATIO = 4


def cut(entry: Entry, label: str, settings: InputSettings) -> list[tuple[Span, int]]:
    """A file's spans, each with its estimated bytes of text. Only a large file is opened, and only at its ends."""
    compression = files.compression(entry.uri)
    packed = compression or files.extension(entry.uri) == "parquet"
    size = entry.size * (_COMPRESSION_RATIO if packed else 1)
    if compression and not entry.size:
        with files.reading(entry.uri):
            raise EOFError("the compressed file is empty")
    if size <= settings.part_bytes:
        return [(Span(entry.uri, label), size)]
    whole = Span(entry.uri, label, recognising.recognise(entry.uri, settings))
    if whole.format == "parquet":
        groups = pack(enumerate(parquet.row_group_sizes(entry.uri)), settings.part_bytes)
        return [(whole._replace(start=group[0], stop=group[-1] + 1), total) for group, total in groups] or [(whole, 0)]
    header = dump.header(recognising.head(entry.uri)) if whole.format == "dump" else b""
    has_landmarks = header if whole.format == "dump" else settings.encoding == "utf-8"
    # Quoted fields hide where a CSV row starts, and of the compressions only bz2 can be entered in the middle.
    if not has_landmarks or whole.format in ("csv", "tsv") or compression not in (None, "bz2"):
        return [(whole, size)]
    count = min(-(-size // settings.part_bytes), entry.size)
    bounds = pairwise(entry.size * index // count for index in range(count + 1))
    return [(whole._replace(start=a, stop=b, header=header if a else b""), size // count) for a, b in bounds]


def pack(sized: Iterable[tuple[T, int]], limit: int) -> Iterator[tuple[list[T], int]]:
    """Runs of neighbouring items and their total size, which only a single item takes past the limit."""
    items: list[T] = []
    total = 0
    for item, size in sized:
        if items and total + size > limit:
            yield items, total
            items, total = [], 0
        items.append(item)
        total += size
    if items:
        yield items, total
