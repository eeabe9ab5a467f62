"""Cutting large files into spans, and packing spans into parts of about equal size."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import files, recognising, unsupported
from wsd_spark.corpus.readers import columnar, dump, plain, wikimedia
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
    whole = Span(entry.uri, label, file_bytes=entry.size)
    if size <= settings.part_bytes:
        return [(whole, size)]
    unsupported.check_fetched(whole)
    whole = whole._replace(format=recognising.recognise(entry.uri, settings))
    if whole.format == "parquet":
        groups = pack(enumerate(columnar.row_group_sizes(entry.uri)), settings.part_bytes)
        return [(whole._replace(start=group[0], stop=group[-1] + 1), total) for group, total in groups] or [(whole, 0)]
    if compression not in (None, "bz2"):  # no other can be entered in the middle
        return [(whole, size)]
    header = dump.header(recognising.head(entry.uri)) if whole.format == "dump" else b""
    if not _has_landmarks(whole, header, settings):
        return [(whole, size)]
    count = min(-(-size // settings.part_bytes), entry.size)
    bounds = pairwise(entry.size * index // count for index in range(count + 1))
    return [(whole._replace(start=a, stop=b, header=header if a else b""), size // count) for a, b in bounds]


def _has_landmarks(whole: Span, header: bytes, settings: InputSettings) -> bool:
    """Whether a record's start can be found in the raw bytes. In CSV, say, quoted fields hide it."""
    if whole.format == "dump":
        return bool(header)
    if settings.encoding != "utf-8" or files.extension(whole.uri) == "tar":
        return False
    if whole.format == "text":
        return not plain.is_wrapped(whole, settings)
    if whole.format == "jsonl":
        return not wikimedia.starts_with_action(recognising.head(whole.uri))
    return whole.format == "wikiextractor"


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
