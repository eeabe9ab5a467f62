"""Keyword-in-context lines. Counts come from the index, and only the row groups that lines come from are read."""

import os
import textwrap
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_spark import storage
from wsd_spark.errors import InputError, UnknownWordError
from wsd_spark.tagged.folder import INDEX, SENSES, TEXT, read_summary
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary


class Line(NamedTuple):
    document: str
    start: int
    stop: int
    probability: float
    before: str
    token: str
    after: str


class SenseLines(NamedTuple):
    sense: str
    occurrences: int
    lines: list[Line]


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
    folder = storage.absolute(tagged)
    try:
        entries = _look_up(folder, query, limit, context)
    except (OSError, ValueError, LookupError, pa.ArrowException) as error:
        if isinstance(error, InputError) or storage.is_io_failure(error):
            raise
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"The tagged corpus {folder} is damaged: {cause}.\nCopy it or tag it again.") from None
    return sorted(entries, key=lambda entry: -entry.occurrences)


@storage.retried
def _look_up(folder: str, query: str, limit: int, context: int) -> list[SenseLines]:
    """Starts again if `tag` replaces the folder meanwhile."""
    while True:
        summary = read_summary(folder)
        try:
            entries = _entries(folder, summary, query, limit, context)
        except Exception:
            if read_summary(folder) == summary:
                raise
        else:
            if read_summary(folder) == summary:
                return entries


def _entries(folder: str, summary: dict[str, Any], query: str, limit: int, context: int) -> list[SenseLines]:
    if summary["format"] != "parquet":
        raise InputError(f"{folder} holds {summary['format']}, which has no index. Tag with --format parquet.")
    senses = _senses(folder, query, Tokeniser(**summary["tokeniser"]))
    tagged = summary["words"]
    if tagged and not any(sense["word"] in tagged for sense in senses.values()):
        raise UnknownWordError(
            f"{query!r} was not tagged in {folder}, which has only {textwrap.shorten(', '.join(tagged), 80)}.\n"
            "Tag the corpus again, with that --word or with none."
        )
    return [
        SenseLines(key, sum(p.occurrences for p in found), list(islice(_lines(folder, key, found, context), limit)))
        for key, found in _postings(folder, summary["files"], senses).items()
    ]


def _parquet(file: pa.NativeFile) -> pq.ParquetFile:
    return pq.ParquetFile(file, page_checksum_verification=True)


def _senses(folder: str, query: str, tokeniser: Tokeniser) -> dict[int, dict[str, str]]:
    """The word and key of each sense id that the query stands for. With `a#1` both a word and a key, the key wins."""
    with storage.open_read(storage.join(folder, SENSES)) as file:
        table = _parquet(file).read()
    spelling = tokeniser.word(query.strip())
    for column, value in ("sense", query), ("sense", spelling), ("word", spelling), ("word", query):
        ids = pc.indices_nonzero(pc.equal(table[column], value.encode(errors="replace").decode()))
        if len(ids):
            return dict(zip(ids.to_pylist(), table.take(ids).to_pylist(), strict=True))
    near = Vocabulary(table["sense" if "#" in query else "word"].unique().to_pylist()).spelt_like(spelling)
    hint = f"Did you mean {', '.join(near)}?" if near else "It is too rare in the model's corpus, or not one token."
    raise UnknownWordError(f"The model that tagged {folder} has no word or sense {query!r}. {hint}")


def _postings(folder: str, names: list[str], senses: dict[int, dict[str, str]]) -> dict[str, list[_Posting]]:
    postings: dict[str, list[_Posting]] = {sense["sense"]: [] for sense in senses.values()}
    for name in names:
        for row in _index_rows(storage.join(folder, INDEX, name), list(senses)):
            sense = senses[row["id"]]
            postings[sense["sense"]].append(_Posting(name, sense["word"], row["count"], row["groups"]))
    return postings


def _index_rows(uri: str, ids: list[int]) -> Iterator[dict[str, Any]]:
    with storage.open_read(uri) as file:
        index = _parquet(file)
        for group in range(index.num_row_groups):
            known = index.metadata.row_group(group).column(0).statistics
            if known and any(known.min <= sense <= known.max for sense in ids):
                rows = index.read_row_group(group)
                yield from rows.filter(pc.is_in(rows["id"], pa.array(ids))).to_pylist()


def _lines(folder: str, key: str, postings: list[_Posting], context: int) -> Iterator[Line]:
    for name, word, _, groups in postings:
        for group in (bit for bit in range(groups.bit_length()) if groups >> bit & 1):
            tags = _read_group(storage.join(folder, name), group)
            documents = _read_group(storage.join(folder, TEXT, name), group)
            rows = pc.indices_nonzero(pc.and_(pc.equal(tags["sense"], key), pc.equal(tags["word"], word)))
            owners = np.searchsorted(np.cumsum(documents["tags"]), np.asarray(rows, np.int64), side="right")
            for tag, owner in zip(tags.take(rows).to_pylist(), owners.tolist(), strict=True):
                yield _line(tag, documents["text"][owner].as_py(), context)


def _read_group(uri: str, group: int) -> pa.Table:
    with storage.open_read(uri) as file:
        return _parquet(file).read_row_group(group)


def _line(tag: dict[str, Any], text: str, context: int) -> Line:
    start, stop = tag["start"], tag["stop"]
    before, after = text[max(start - context, 0) : start], text[stop : stop + context]
    before, after = before.rpartition("\n")[2], after.partition("\n")[0].removesuffix("\r")
    return Line(tag["document"], start, stop, tag["probability"], before, text[start:stop], after)
