"""From what a table's cell holds to prose: its markup is rendered, and its wrapped lines are joined."""

import operator
import re
from functools import cached_property

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import html
from wsd_spark.corpus.articles import Articles
from wsd_spark.corpus.readers.batches import Document, batch_of, documents_in
from wsd_spark.corpus.tally import Tally
from wsd_spark.text.wrapping import unwrapped

_TELLING_BYTES = b"\n", b"<", b"["  # unless its markup is declared, a cell with none of these stays as it is
_HTML = re.compile(r"<(?:/(?:p|a|b|i|em|strong|div|span|li|td|h\d|font|body)>|p>|br ?/?>|img +\w+=|a +href=)", re.I)
_WIKI_LINK = re.compile(r"\[\[[^\W_][^][\n]{0,200}+(?<![\d,])\]\]")
_OTHER_WIKITEXT = re.compile(r"'{3}|\{\{[^\W\d]|<ref[ >]|\n==|\[\[[^][|\n]{1,200}+\|")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f]")  # XML has none, and so `wikitext` uses them as marks
_AS_HTML = "Cells read as HTML (input.markup)"
_AS_WIKITEXT = "Cells read as wikitext (input.markup)"
_AS_WRAPPED = "Cells with wrapped lines joined (input.lines)"


class Cells:
    def __init__(self, uri: str, settings: InputSettings, tally: Tally) -> None:
        self._uri = uri
        self._settings = settings
        self._tally = tally

    def prose(self, document: Document, usual: str = "auto") -> Document | None:
        """The same object if nothing changes, and None if it is counted as skipped.

        `usual` is the markup that the file's format has in this column.
        """
        markup = usual if self._settings.markup == "auto" else self._settings.markup
        markup = _markup_of(document.text) if markup == "auto" else markup
        if markup == "wikitext":
            self._tally.readings[_AS_WIKITEXT] += 1
            return self._articles.prose(document._replace(text=_CONTROLS.sub("", document.text).replace("\r\n", "\n")))
        if markup == "html":
            self._tally.readings[_AS_HTML] += 1
            lines = unwrapped(html.text_of(document.text), self._settings.lines).split("\n")
            text = "\n".join(" ".join(words) for words in map(str.split, lines) if words)
            self._tally.skip("no prose", not text)
            return document._replace(text=text) if text else None
        text = unwrapped(document.text, self._settings.lines)
        if text == document.text:
            return document
        self._tally.readings[_AS_WRAPPED] += 1
        return document._replace(text=text)

    def prose_of_all(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Columns that follow those of the documents stay with them."""
        content = batch["text"].buffers()[2].to_pybytes() if len(batch) else b""
        if self._settings.markup in ("auto", "none") and not any(byte in content for byte in _TELLING_BYTES):
            return batch
        documents = list(documents_in(batch))
        found = list(map(self.prose, documents))
        if all(map(operator.is_, found, documents)):
            return batch
        if not (kept := [row for row, document in enumerate(found) if document]):
            return batch.slice(0, 0)
        own = batch_of(list(filter(None, found)))
        return pa.record_batch([*own.columns, *batch.take(kept).columns[own.num_columns :]], schema=batch.schema)

    @cached_property
    def _articles(self) -> Articles:
        return Articles(self._uri, self._settings, self._tally)


def _markup_of(text: str) -> str:
    if "[" in text and _WIKI_LINK.search(text) and _OTHER_WIKITEXT.search(text):
        return "wikitext"
    return "html" if "<" in text and _HTML.search(text) else "none"
