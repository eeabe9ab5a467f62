"""Planning the input as parts on the driver, and reading one part in a task."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wsd_spark.config.input import Format, InputSettings
from wsd_spark.corpus import planning, recognising
from wsd_spark.corpus.listing import base_folder, list_files
from wsd_spark.corpus.readers import dump, parquet, plain, records, wikiextractor
from wsd_spark.corpus.readers.batches import evened
from wsd_spark.corpus.spans import Span
from wsd_spark.corpus.tally import Tally
from wsd_spark.storage import Entry

_READERS: dict[Format, Callable[[Span, InputSettings, Tally], Iterator[pa.RecordBatch]]] = {
    "text": plain.read,
    "dump": dump.read,
    "wikiextractor": wikiextractor.read,
    "jsonl": records.read,
    "csv": records.read,
    "tsv": records.read,
    "parquet": parquet.read,
}


class Part(NamedTuple):
    """The work of one task."""

    spans: tuple[Span, ...]
    size: int  # estimated bytes of text


class InputPlan(NamedTuple):
    files: list[Entry]
    passed_over: list[str]
    parts: list[Part]


def plan_input(locations: Sequence[str], settings: InputSettings) -> InputPlan:
    """Divide files, folders and globs into parts, which depend on nothing but the input and the settings."""
    entries, passed_over = list_files(locations)
    base = base_folder(locations)
    spans = (span for entry in entries for span in planning.cut(entry, entry.uri.removeprefix(f"{base}/"), settings))
    parts = [Part(tuple(group), size) for group, size in planning.pack(spans, settings.part_bytes)]
    return InputPlan(entries, passed_over, parts)


def read_part(part: Part, settings: InputSettings, tally: Tally, located: bool = False) -> Iterator[pa.RecordBatch]:
    """A part's documents, as batches of the strings `id`, `title` and `text`. `tally` is complete after the last.

    `located` documents also have their `file`, and a `uid` that tells them from all others, whatever their ids.
    """
    read = _read_located if located else _read_span
    for batch in evened(batch for span in part.spans for batch in read(span, settings, tally)):
        tally.documents += len(batch)
        yield batch


def _read_located(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    """A span's documents count up from a hash of its place, so other files never change their uids."""
    place = f"{span.uri}@{span.start}".encode(errors="surrogateescape")
    first = int.from_bytes(hashlib.blake2b(place, digest_size=8).digest()) >> 2  # room to count on in an int64
    for batch in _read_span(span, settings, tally):
        uids = pa.array(np.arange(first, first + len(batch)))
        yield batch.append_column("file", pa.repeat(span.uri, len(batch))).append_column("uid", uids)
        first += len(batch)


def _read_span(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    kind = span.format or recognising.recognise(span.uri, settings)
    n_skipped = tally.skipped.total()
    n_rows = 0
    for batch in _READERS[kind](span._replace(format=kind), settings, tally):
        n_rows += len(batch)
        yield batch
    if span.stop is None and not n_rows and tally.skipped.total() == n_skipped:
        tally.skip("empty file")
