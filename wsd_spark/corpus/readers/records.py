"""CSV, TSV and JSON Lines: each row is a document."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.readers import wikiextractor
from wsd_spark.corpus.readers.batches import Document, batched
from wsd_spark.corpus.spans import Span, text_blocks
from wsd_spark.corpus.tables import Columns, TableReader
from wsd_spark.corpus.tally import Tally


def columns(settings: InputSettings, *extra: str) -> Columns:
    remedy = "Name the one that holds the text in input.text_column."
    return Columns([settings.text_column], [settings.id_column, settings.title_column, *extra], remedy)


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    return batched(_documents(span, settings, tally))


def _documents(span: Span, settings: InputSettings, tally: Tally) -> Iterator[Document]:
    lines = (line.decode() for block in text_blocks(span, settings.encoding) for line in io.BytesIO(block))
    table = TableReader(span.uri, columns(settings, "url"), tally, span.where)
    for number, (text, id_, title, url) in table.rows(lines, span.format or "jsonl", span.first_line()):
        if isinstance(text, list | dict | bool):
            tally.reject("text is not a string", span.where(number))
            continue
        document = Document(_string(id_) or f"{span.prefix()}{number}", _string(title), _string(text))
        if span.format == "jsonl" and wikiextractor.is_its_url(_string(url)):
            document = wikiextractor.cleaned(document)
        if not document.text or document.text.isspace():
            tally.skip("no text")
        elif span.format == "jsonl" and not _is_unicode(document):
            tally.reject("half of a surrogate pair", span.where(number))
        else:
            yield document


def _string(value: Any) -> str:
    return "" if value is None else str(value)


def _is_unicode(document: Document) -> bool:
    """JSON can spell code points that UTF-8 cannot."""
    try:
        "".join(document).encode()
    except UnicodeEncodeError:
        return False
    return True
