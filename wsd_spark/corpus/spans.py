"""A share of one file, cut so that every record belongs to exactly one share."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wsd_spark import storage
from wsd_spark.config.input import Format
from wsd_spark.corpus import bzip2, files
from wsd_spark.errors import InputError

MAX_RECORD_BYTES = 1 << 29


class Span(NamedTuple):
    uri: str
    label: str  # the file's name in document ids
    format: Format | None = None  # None for a small file, which its task recognises
    start: int = 0
    stop: int | None = None
    """Bytes of the file as stored, or row groups of a Parquet file. None is the end."""
    header: bytes = b""  # what comes before the first page of a split dump
    file_bytes: int = 0  # as stored

    def prefix(self) -> str:
        """What precedes a line number in an id. Only a file's first span can count lines from the top."""
        return f"{self.label}@{self.start}:" if self.start else f"{self.label}:"

    def first_line(self) -> int:
        """A later span starts inside a line that belongs to the span before, and that is its line 1."""
        return 2 if self.start else 1

    def where(self, line: int) -> str:
        return f"{self.uri}, line {line}" + (f" after byte {self.start}" if self.start else "")


class Records:
    """The bytes of a span's records, in chunks.

    A span owns the records that follow the terminators that start inside it, and the first span owns the first record.
    """

    def __init__(self, span: Span, terminator: bytes) -> None:
        self._span = span
        self._terminator = terminator
        self.at_end_of_file = False
        """Whether the last record ran to the end of the file. Set once the chunks are used up."""

    def __iter__(self) -> Iterator[bytes]:
        started = self._span.start == 0
        size = len(self._terminator)
        held, n_inside = b"", 0  # bytes not yet passed on, and how many of them lie inside the span
        for inside, chunk in _chunks_from(self._span):
            held += chunk
            n_inside += inside * len(chunk)
            if not started and 0 <= (at := held.find(self._terminator)) < n_inside:
                started = True
                held = held[at + size :]
                n_inside = max(n_inside - at - size, 0)
            if not started and not inside and len(held) - n_inside >= size:
                return
            if started and not inside and (at := held.find(self._terminator, n_inside)) >= 0:
                yield held[: at + size]
                return
            done = max(len(held) - size + 1, 0)  # a terminator may straddle two chunks
            if started:
                yield held[:done]
            held = held[done:]
            n_inside = max(n_inside - done, 0)
        if started:
            self.at_end_of_file = True
            yield held


def _chunks_from(span: Span) -> Iterator[tuple[bool, bytes]]:
    """Decompressed chunks from the span's start to the file's end, and whether each lies inside the span."""
    if span.start == 0 and span.stop is None:
        yield from ((True, chunk) for chunk in files.read_chunks(span.uri))
        return
    with files.reading(span.uri), storage.open_read(span.uri) as file:
        stop = file.size() if span.stop is None else span.stop
        if files.compression(span.uri):
            yield from ((offset < stop, content) for offset, content in bzip2.blocks(file, span.start))
            return
        for first, last in (span.start, stop), (stop, file.size()):
            for offset in range(first, last, files.CHUNK_BYTES):
                yield offset < stop, file.read_at(min(files.CHUNK_BYTES, last - offset), offset)


def whole_records(chunks: Iterable[bytes], terminator: bytes, uri: str) -> Iterator[bytes]:
    """The same bytes in blocks that each end with a terminator, except perhaps the last."""
    held = bytearray()
    for chunk in chunks:
        searched = max(len(held) - len(terminator) + 1, 0)
        held += chunk
        if (at := held.rfind(terminator, searched)) >= 0:
            block = bytes(memoryview(held)[: at + len(terminator)])
            held = held[len(block) :]
            yield block
        elif len(held) > MAX_RECORD_BYTES:
            raise too_long(uri)
    if block := bytes(held):
        held.clear()
        yield block


def too_long(uri: str) -> InputError:
    return InputError(f"{uri} has a line or document of over {MAX_RECORD_BYTES >> 20} MiB. Break it up.")


def text_blocks(span: Span, encoding: str, terminator: bytes = b"\n") -> Iterator[bytes]:
    """A span's records as UTF-8, in blocks of whole records."""
    return whole_records(files.utf8_lines(Records(span, terminator), span.uri, encoding), terminator, span.uri)
