"""Planning the input as parts on the driver, and reading one part in a task."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import pyarrow as pa

from wsd_spark.config.input import Format, InputSettings
from wsd_spark.storage import Entry
from wsd_spark.text import formats, planning
from wsd_spark.text.listing import list_files
from wsd_spark.text.readers import dump, parquet, plain, records, wikiextractor
from wsd_spark.text.readers.batches import evened
from wsd_spark.text.spans import Span
from wsd_spark.text.tally import Tally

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
    size: int
    """Estimated bytes of text."""


class InputPlan(NamedTuple):
    files: list[Entry]
    passed_over: list[str]
    parts: list[Part]


def plan_input(locations: Sequence[str], settings: InputSettings) -> InputPlan:
    """Divide files, folders and globs into parts, which depend on nothing but the input and the settings."""
    entries, passed_over = list_files(locations)
    labels = _labels([entry.uri for entry in entries])
    spans = (
        span for entry, label in zip(entries, labels, strict=True) for span in planning.cut(entry, label, settings)
    )
    parts = [Part(tuple(group), size) for group, size in planning.pack(spans, settings.part_bytes)]
    return InputPlan(entries, passed_over, parts)


def _labels(uris: list[str]) -> list[str]:
    """Each location without the folders that all share."""
    folders = zip(*(uri.split("/")[:-1] for uri in uris), strict=False)
    n_shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return [uri.split("/", n_shared)[-1] for uri in uris]


def read_part(part: Part, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    """A part's documents, as batches of the strings `id`, `title` and `text`. `tally` is complete after the last."""
    for batch in evened(batch for span in part.spans for batch in _read_span(span, settings, tally)):
        tally.documents += len(batch)
        yield batch


def _read_span(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    kind = span.format or formats.recognise(span.uri, settings)
    n_skipped, n_rows = tally.skipped.total(), 0
    for batch in _READERS[kind](span._replace(format=kind), settings, tally):
        n_rows += len(batch)
        yield batch
    if span.stop is None and not n_rows and tally.skipped.total() == n_skipped:
        tally.skip("empty file")
