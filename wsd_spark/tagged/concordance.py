"""Keyword-in-context lines. Counts come from the index, and only the row groups that lines come from are read."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark import locations, storage
from wsd_spark.errors import InputError
from wsd_spark.tagged.folder import INDEX, TEXT
from wsd_spark.tagged.reading import Summary, companion_uri, parquet_file, read_tagged, senses_named


class Line(NamedTuple):
    document: str
    start: int
    stop: int
    probability: float
    before: str
    token: str
    after: str
    fit: float | None = None


class SenseLines(NamedTuple):
    sense: str
    occurrences: int
    lines: list[Line]
    name: str | None = None


class _Posting(NamedTuple):
    """Where one sense of one word occurs in one file."""

    file: str
    word: str
    occurrences: int
    groups: int


def concordance(tagged: str | os.PathLike[str], query: str, limit: int = 10, context: int = 40) -> list[SenseLines]:
    """For each sense of a word, or for one key: its count, and its first `limit` lines. The commonest comes first.

    A line has up to `context` characters of its paragraph on each side.
    """
    if limit < 0 or context < 0:
        raise InputError(f"limit and context must be 0 or more, not {limit} and {context}.")
    entries = read_tagged(tagged, partial(_entries, query=query, limit=limit, context=context))
    return sorted(entries, key=lambda entry: -entry.occurrences)


def _entries(folder: str, summary: Summary, query: str, limit: int, context: int) -> list[SenseLines]:
    senses = senses_named(folder, summary, query)
    names = {sense["sense"]: sense["name"] for sense in senses.values()}
    entries = []
    for key, found in _postings(folder, summary, senses).items():
        lines = list(islice(_lines(folder, summary, key, found, context), limit))
        entries.append(SenseLines(key, sum(posting.occurrences for posting in found), lines, names[key]))
    return entries


def _postings(folder: str, summary: Summary, senses: dict[int, dict[str, str]]) -> dict[str, list[_Posting]]:
    postings: dict[str, list[_Posting]] = {sense["sense"]: [] for sense in senses.values()}
    indexes = [companion_uri(folder, summary, INDEX, name) for name in summary["files"]]
    found = storage.concurrently(lambda uri: list(_index_rows(uri, list(senses))), indexes)
    for name, rows in zip(summary["files"], found, strict=True):
        for row in rows:
            sense = senses[row["id"]]
            postings[sense["sense"]].append(_Posting(name, sense["word"], row["count"], row["groups"]))
    return postings


def _index_rows(uri: str, ids: list[int]) -> Iterator[dict[str, Any]]:
    with storage.open_read(uri) as file:
        index = parquet_file(file)
        for group in range(index.num_row_groups):
            known = index.metadata.row_group(group).column(0).statistics
            if known and any(known.min <= sense <= known.max for sense in ids):
                rows = index.read_row_group(group)
                yield from rows.filter(pc.is_in(rows["id"], pa.array(ids))).to_pylist()


def _lines(folder: str, summary: Summary, key: str, postings: list[_Posting], context: int) -> Iterator[Line]:
    for name, word, _, groups in postings:
        for group in (bit for bit in range(groups.bit_length()) if groups >> bit & 1):
            tags = _read_group(locations.join(folder, name), group)
            documents = _read_group(companion_uri(folder, summary, TEXT, name), group)
            rows = pc.indices_nonzero(pc.and_(pc.equal(tags["sense"], key), pc.equal(tags["word"], word)))
            owners = np.searchsorted(np.cumsum(documents["tags"]), np.asarray(rows, np.int64), side="right")
            for tag, owner in zip(tags.take(rows).to_pylist(), owners.tolist(), strict=True):
                yield _line(tag, documents["text"][owner].as_py(), context)


def _read_group(uri: str, group: int) -> pa.Table:
    with storage.open_read(uri) as file:
        return parquet_file(file).read_row_group(group)


def _line(tag: dict[str, Any], text: str, context: int) -> Line:
    start, stop = tag["start"], tag["stop"]
    before, after = text[max(start - context, 0) : start], text[stop : stop + context]
    before, after = before.rpartition("\n")[2], after.partition("\n")[0].removesuffix("\r")
    document = "" if tag["document"] is None else str(tag["document"])
    return Line(document, start, stop, tag["probability"], before, text[start:stop], after, tag.get("fit"))
