"""WikiExtractor's `<doc>` output. It only looks like XML: whether its text is escaped depends on the version."""

import re
from collections.abc import Iterator

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.readers.batches import Document, batched
from wsd_spark.corpus.spans import Span, text_blocks
from wsd_spark.corpus.tally import Tally
from wsd_spark.corpus.wikitext.tags import strip_html, unescape
from wsd_spark.errors import InputError

TERMINATOR = b"\n</doc>"
OPENING = re.compile(rb'\s*<doc id="([^"\n]*)"([^\n]*)>[ \t]*(?:\n|\Z)')
_NEXT_OPENING = re.compile(rb'\n(?=<doc id=")')
_MAX_ATTRIBUTES = 4096
_TITLE = re.compile(r' title="(.*?)"(?: \w+="[^"]*")*\s*$')


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    return batched(_documents(span, settings, tally))


def _documents(span: Span, settings: InputSettings, tally: Tally) -> Iterator[Document]:
    for block in text_blocks(span, settings.encoding, TERMINATOR):
        *records, rest = block.split(TERMINATOR)
        if rest.decode().strip():
            raise InputError(
                f"{span.uri} ends inside a document, with no </doc>: it is cut off.\n"
                "Extract it again, or set input.format=text to read it as plain text."
            )
        for record in records:
            *unclosed, last = _NEXT_OPENING.split(record)
            for stray in filter(str.strip, map(bytes.decode, unclosed)):
                tally.reject("text outside <doc>...</doc>", f"{span.uri}, {stray.strip()[:40]!r}")
            if (document := _document(last)) is None:
                tally.reject("text outside <doc>...</doc>", f"{span.uri}, {last.decode().strip()[:40]!r}")
            elif document.text:
                yield document
            else:
                tally.skip("no text")


def _document(record: bytes) -> Document | None:
    if not (opening := OPENING.match(record)):
        return None
    title = found[1] if (found := _TITLE.search(opening[2].decode()[:_MAX_ATTRIBUTES])) else ""
    return cleaned(opening[1].decode(), title, record[opening.end() :])


def is_its_url(url: str) -> bool:
    """Whether a JSON record with this URL comes from WikiExtractor."""
    return "?curid=" in url


def cleaned(id_: str, title: str, text: bytes) -> Document:
    """A document without its title line, blank lines, entities and left-over formatting tags."""
    title = unescape(title.encode()).decode()
    paragraphs = list(filter(str.strip, strip_html(unescape(text)).decode().split("\n")))
    if paragraphs and paragraphs[0].strip() == title.strip():
        del paragraphs[0]
    return Document(id_, title, "\n".join(paragraphs))
