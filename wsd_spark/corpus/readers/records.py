"""CSV, TSV and JSON Lines: each row is a document."""

import io
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.carried import NO_COLUMNS, NULL, fitted, type_of, with_kept
from wsd_spark.corpus.cells import Cells
from wsd_spark.corpus.nested import joined
from wsd_spark.corpus.readers import wikiextractor, wikimedia
from wsd_spark.corpus.readers.batches import Document, batched
from wsd_spark.corpus.spans import Span, text_blocks
from wsd_spark.corpus.tables import Columns, TableReader
from wsd_spark.corpus.tally import Tally


def columns(settings: InputSettings, *extra: str) -> Columns:
    remedy = "Name the one that holds the text in input.text_column. A nested one is outer.inner."
    return Columns([settings.text_column], [settings.id_column, settings.title_column, *extra], remedy)


def read(span: Span, settings: InputSettings, tally: Tally, kept: pa.Schema = NO_COLUMNS) -> Iterator[pa.RecordBatch]:
    rows: list[list[Any]] = []  # the kept values of the documents that are not in a batch yet

    def documents() -> Iterator[Document]:
        cells = Cells(span.uri, settings, tally)
        for document, markup, (_, *values) in _documents(span, settings, tally, kept.names):
            if prose := cells.prose(document, markup) if markup else document:
                rows.append(values)
                yield prose

    for batch in batched(documents()):
        yield with_kept(batch, kept.names, map(partial(fitted, uri=span.uri), zip(*rows, strict=True), kept))
        rows.clear()


def types(span: Span, settings: InputSettings, names: Sequence[str]) -> Iterator[list[pa.DataType]]:
    """Of the id and the named columns, whenever they change. A missing id is made up, as text."""
    last = None
    for _, _, (id_, *values) in _documents(span, settings, Tally(), names):
        found = [type_of("" if id_ is None else id_), *map(type_of, values)]
        if found != last:
            yield (last := found)
        if span.format != "jsonl" and NULL not in found:  # every cell is text
            return


def _documents(
    span: Span, settings: InputSettings, tally: Tally, kept: Sequence[str]
) -> Iterator[tuple[Document, str | None, list[Any]]]:
    """Each with its usual markup, or None if it is prose already, and its id and kept values as the file has them."""
    lines = (line.decode() for block in text_blocks(span, settings.encoding) for line in io.BytesIO(block))
    wanted = columns(settings, "url", wikimedia.MARKUP, *kept)
    table = TableReader(span.uri, wanted, tally, span.where, partial(wikimedia.pages, settings, tally))
    for number, row in table.rows(lines, span.format or "jsonl", span.first_line()):
        text, id_, title, url, markup, *values = row
        if isinstance(text, dict | bool) or (isinstance(text, list) and (text := joined(text)) is None):
            tally.reject("text is not a string", span.where(number))
            continue
        document = Document(_string(id_) or f"{span.prefix()}{number}", _string(title), _string(text))
        if span.format == "jsonl" and not _is_unicode(document):
            tally.reject("half of a surrogate pair", span.where(number))
            continue
        is_extracted = span.format == "jsonl" and wikiextractor.is_its_url(_string(url))
        if is_extracted:
            document = wikiextractor.cleaned(document.id, document.title, document.text.encode())
        if not document.text or document.text.isspace():
            tally.skip("no text")
        else:
            yield document, None if is_extracted else markup or "auto", [id_, *values]


def _string(value: Any) -> str:
    return "" if value is None else str(value)


def _is_unicode(document: Document) -> bool:
    """JSON can spell code points that UTF-8 cannot."""
    try:
        for text in document.id, document.title, document.text:
            text.encode("utf-32")  # which is the quickest to write
    except UnicodeEncodeError:
        return False
    return True
