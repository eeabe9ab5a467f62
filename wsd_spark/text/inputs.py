"""Planning the input as parts on the driver, and reading one part in a task."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.storage import Entry
from wsd_spark.text import files
from wsd_spark.text.listing import list_files
from wsd_spark.text.readers import plain, wikiextractor
from wsd_spark.text.readers.batches import evened
from wsd_spark.text.spans import Span
from wsd_spark.text.tally import Tally


class Part(NamedTuple):
    spans: tuple[Span, ...]
    size: int


class InputPlan(NamedTuple):
    files: list[Entry]
    passed_over: list[str]
    parts: list[Part]


def plan_input(locations: Sequence[str], settings: InputSettings) -> InputPlan:
    entries, passed_over = list_files(locations)
    common = len(os.path.commonprefix([entry.uri for entry in entries]).rpartition("/")[0]) + 1
    sized = ((Span(e.uri, e.uri[common:]), e.size * (4 if files.compression(e.uri) else 1)) for e in entries)
    return InputPlan(entries, passed_over, list(_grouped(sized, settings.part_bytes)))


def _grouped(sized: Iterable[tuple[Span, int]], limit: int) -> Iterator[Part]:
    spans: list[Span] = []
    total = 0
    for span, size in sized:
        if spans and total + size > limit:
            yield Part(tuple(spans), total)
            spans, total = [], 0
        spans.append(span)
        total += size
    yield Part(tuple(spans), total)


def read_part(part: Part, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    for span in part.spans:
        reader = wikiextractor if next(files.read_chunks(span.uri), b"").startswith(b"<doc id=") else plain
        for batch in evened(reader.read(span, settings, tally)):
            tally.documents += len(batch)
            yield batch
