"""Opening a tagged corpus in Parquet, and finding a word's senses in it."""

import os
import textwrap
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_spark import locations, retries, storage
from wsd_spark.errors import InputError, UnknownWordError
from wsd_spark.model.catalogue import key_readings
from wsd_spark.tagged.folder import INDEX, INFLECTIONS, SENSES, companion, read_summary
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary

T = TypeVar("T")
Summary: TypeAlias = dict[str, Any]


def read_tagged(location: str | os.PathLike[str], read: Callable[[str, Summary], T]) -> T:
    """What `read` makes of the folder and its summary."""
    folder = locations.absolute(location)
    try:
        return _read_unchanged(folder, read)
    except (OSError, ValueError, LookupError, pa.ArrowException) as error:
        if isinstance(error, InputError) or retries.is_io_failure(error):
            raise
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"The tagged corpus {folder} is damaged: {cause}.\nCopy it or tag it again.") from None


@retries.retried
def _read_unchanged(folder: str, read: Callable[[str, Summary], T]) -> T:
    """Starts again if `tag` replaces the folder meanwhile."""
    while True:
        summary = read_summary(folder)
        if summary["format"] != "parquet":
            raise InputError(f"{folder} holds {summary['format']}, which has no index. Tag with --format parquet.")
        try:
            result = read(folder, summary)
        except Exception:
            if read_summary(folder) == summary:
                raise
        else:
            if read_summary(folder) == summary:
                return result


def parquet_file(file: pa.NativeFile, **options: Any) -> pq.ParquetFile:
    return pq.ParquetFile(file, page_checksum_verification=True, **options)


def companion_uri(folder: str, summary: Summary, subfolder: str, name: str) -> str:
    return locations.join(folder, companion(subfolder, name, summary["layout"]))


def read_senses(folder: str, summary: Summary) -> pa.Table:
    """The word, key and name of each sense id."""
    table = _read(companion_uri(folder, summary, INDEX, SENSES))
    return table if "name" in table.column_names else table.append_column("name", pa.nulls(len(table), pa.string()))


def senses_named(folder: str, summary: Summary, query: str) -> dict[int, dict[str, Any]]:
    """The rows of `read_senses` that a word, a key or `word#name` stands for. A key wins over a word spelt like it."""
    table = read_senses(folder, summary)
    query = query.encode(errors="replace").decode()
    tokeniser = Tokeniser.from_json(summary["tokeniser"])
    spelling = tokeniser.spelling(query)
    keys, words = table["sense"], table["word"]
    named = pc.binary_join_element_wise(words, table["name"], "#")

    def readings() -> Iterator[tuple[pa.ChunkedArray, str]]:
        yield from [(keys, query), (keys, spelling), (words, spelling), (words, query)]
        yield words, _lemma(folder, summary, spelling)
        for word, ending in key_readings(query):
            key = f"{_lemma(folder, summary, tokeniser.spelling(word))}#{ending}"
            yield from [(keys, key), (named, key)]

    ids = next(filter(len, (pc.indices_nonzero(pc.equal(column, value)) for column, value in readings())), None)
    if ids is None:
        near = Vocabulary((keys if "#" in query else words).unique().to_pylist()).spelt_like(spelling)
        hint = f"Did you mean {', '.join(near)}?" if near else "It is too rare in the model's corpus, or not one token."
        raise UnknownWordError(f"The model that tagged {folder} has no word or sense {query!r}. {hint}")
    senses = table.take(ids).to_pylist()
    if (tagged := summary["words"]) and not any(sense["word"] in tagged for sense in senses):
        raise UnknownWordError(
            f"{query!r} was not tagged in {folder}, which has only {textwrap.shorten(', '.join(tagged), 80)}.\n"
            "Tag the corpus again, with that --word or with none."
        )
    return dict(zip(ids.to_pylist(), senses, strict=True))


def _lemma(folder: str, summary: Summary, form: str) -> str:
    if not storage.exists(uri := companion_uri(folder, summary, INDEX, INFLECTIONS)):
        return form
    return next(iter(_read(uri).filter(pc.field("form") == form)["word"].to_pylist()), form)


def _read(uri: str) -> pa.Table:
    with storage.open_read(uri) as file:
        return parquet_file(file).read()
