"""Planning the input as parts on the driver, and reading one part in a task."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wsd_spark import locations
from wsd_spark.config.input import Format, InputSettings
from wsd_spark.corpus import planning, recognising, unsupported
from wsd_spark.corpus.carried import NO_COLUMNS, NULL, STRING, Carried, common_type, partition_type, partition_value
from wsd_spark.corpus.listing import Listing, list_files
from wsd_spark.corpus.readers import columnar, dump, plain, records, treebank, wet, wikiextractor
from wsd_spark.corpus.readers.batches import evened
from wsd_spark.corpus.spans import Span
from wsd_spark.corpus.tally import Tally
from wsd_spark.storage import Entry

_PROSE_READERS = {"text": plain.read, "dump": dump.read, "wikiextractor": wikiextractor.read}
_PROSE_READERS |= {"wet": wet.read, "conllu": treebank.read}
_TABLE_READERS = {"jsonl": records, "csv": records, "tsv": records, "parquet": columnar, "arrow": columnar}


class Part(NamedTuple):
    """The work of one task."""

    spans: tuple[Span, ...]
    size: int  # estimated bytes of text


class InputPlan(NamedTuple):
    files: list[Entry]
    passed_over: list[str]
    parts: list[Part]


def plan_input(given: Sequence[str], settings: InputSettings) -> InputPlan:
    """Divide files, folders and globs into parts, which depend on nothing but the input and the settings."""
    return divide(list_files(given), settings)


def divide(listing: Listing, settings: InputSettings) -> InputPlan:
    labels = (entry.uri.removeprefix(f"{listing.base}/") for entry in listing.files)
    spans = chain.from_iterable(map(partial(planning.cut, settings=settings), listing.files, labels))
    parts = [Part(tuple(group), size) for group, size in planning.pack(spans, settings.part_bytes)]
    return InputPlan(listing.files, listing.passed_over, parts)


def read_part(
    part: Part, settings: InputSettings, tally: Tally, carried: Carried | None = None
) -> Iterator[pa.RecordBatch]:
    """A part's documents, as batches with the fields of a `Document`. `tally` is complete after the last.

    With what is `carried`, they also have their `file`, and a `uid` that tells them from all others.
    """
    read = partial(_read_located, carried=carried) if carried else _read_span
    for batch in evened(batch for span in part.spans for batch in read(span, settings, tally)):
        tally.documents += len(batch)
        yield batch


def types_in(part: Part, settings: InputSettings, names: Sequence[str]) -> Iterator[list[pa.DataType]]:
    """Those that the ids and the named columns have somewhere in a part."""
    for span in part.spans:
        kind = _format_of(span, settings)
        in_path = [NULL, *(partition_type(partition_value(span.uri, name)) for name in names)]
        if kind in _TABLE_READERS:
            found = _TABLE_READERS[kind].types(span._replace(format=kind), settings, names)
            yield from (list(map(common_type, types, in_path)) for types in found)
        else:
            yield [STRING, *in_path[1:]]


def _format_of(span: Span, settings: InputSettings) -> Format:
    unsupported.check_fetched(span)
    return span.format or recognising.recognise(span.uri, settings)


def _read_located(span: Span, settings: InputSettings, tally: Tally, carried: Carried) -> Iterator[pa.RecordBatch]:
    """A span's documents count up from a hash of its place, so other files never change their uids."""
    place = f"{locations.real(span.uri)}@{span.start}".encode(errors="surrogateescape")
    first = int.from_bytes(hashlib.blake2b(place, digest_size=8).digest()) >> 2  # room to count on in an int64
    for batch in _read_span(span, settings, tally, carried.kept):
        uids = pa.array(np.arange(first, first + len(batch)))
        batch = carried.completed(batch, span)
        yield batch.append_column("file", pa.repeat(span.uri, len(batch))).append_column("uid", uids)
        first += len(batch)


def _read_span(
    span: Span, settings: InputSettings, tally: Tally, kept: pa.Schema = NO_COLUMNS
) -> Iterator[pa.RecordBatch]:
    kind = _format_of(span, settings)
    read = partial(_TABLE_READERS[kind].read, kept=kept) if kind in _TABLE_READERS else _PROSE_READERS[kind]
    n_skipped = tally.skipped.total()
    n_rows = 0
    for batch in read(span._replace(format=kind), settings, tally):
        n_rows += len(batch)
        yield batch
    if span.stop is None and not n_rows and tally.skipped.total() == n_skipped:
        tally.skip("empty file")
