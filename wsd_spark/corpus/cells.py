"""From what a table's cell holds to prose: its markup is rendered, and its wrapped lines are joined."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wsd_spark.arrays import Array
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import html
from wsd_spark.corpus.readers.batches import Document, batch_of, content_of, documents_in
from wsd_spark.corpus.tally import Tally
from wsd_spark.text.wrapping import AFTER_A_PARAGRAPH, unwrapped

if TYPE_CHECKING:
    from wsd_spark.corpus.articles import Articles

_HTML = re.compile(
    r"<(?:/(?:p|a|b|i|em|strong|div|span|li|td|h\d|font|body|code|blockquote)>|p>|li>|br ?/?>|(?:p|div|a) +\w+=)",
    re.IGNORECASE,
)
_WIKI_LINK = re.compile(r"\[\[[^\W_][^][\n]{0,200}+(?<![\d,])\]\]")
_OTHER_WIKITEXT = re.compile(r"'{3}\w|\{\{[^\W\d]|<ref[ >]|\n==|\[\[[^][|\n]{1,200}+\|")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f]")  # XML has none, and so `wikitext` uses them as marks
_CHARACTERS_PER_SIGN = 500  # at most, in wikitext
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
        if markup == "none":
            return self._unwrapped(document)
        self._tally.readings[_AS_WIKITEXT if markup == "wikitext" else _AS_HTML] += 1
        if markup == "wikitext":
            return self._article(document, document.text)
        if markup == "tags" or html.is_too_deep(document.text):
            return self._paragraphs(document, html.without_tags(document.text))
        if html.is_from_a_wiki(document.text):
            return self._article(document, html.wikitext_of(document.text))
        return self._paragraphs(document, html.text_of(document.text))

    def prose_of_all(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Columns that follow those of the documents stay with them."""
        is_declared = self._settings.markup in ("html", "wikitext") or self._settings.lines == "wrapped"
        rows = np.arange(len(batch)) if is_declared else _worth_a_look(batch["text"])
        documents = list(documents_in(batch.take(rows)))
        found = zip(rows.tolist(), documents, map(self.prose, documents), strict=True)
        if not (changed := {row: prose for row, document, prose in found if prose is not document}):
            return batch
        own = batch_of([prose or Document("", "", "") for prose in changed.values()])
        others = batch.take(list(changed)).columns[own.num_columns :]
        sources = np.arange(len(batch))
        sources[list(changed)] = len(batch) + np.arange(len(changed))
        sources = np.delete(sources, [row for row, prose in changed.items() if prose is None])
        return pa.concat_batches([batch, pa.record_batch([*own.columns, *others], schema=batch.schema)]).take(sources)

    def _unwrapped(self, document: Document) -> Document:
        text = unwrapped(document.text, self._settings.lines)
        if text == document.text:
            return document
        self._tally.readings[_AS_WRAPPED] += 1
        return document._replace(text=text)

    def _paragraphs(self, document: Document, text: str) -> Document | None:
        lines = unwrapped(text, self._settings.lines).split("\n")
        text = "\n".join(" ".join(words) for words in map(str.split, lines) if words)
        self._tally.skip("no prose", not text)
        return document._replace(text=text) if text else None

    def _article(self, document: Document, wikitext: str) -> Document | None:
        return self._articles.prose(document._replace(text=_CONTROLS.sub("", wikitext).replace("\r\n", "\n")))

    @cached_property
    def _articles(self) -> "Articles":
        from wsd_spark.corpus.articles import Articles  # it loads Numba

        return Articles(self._uri, self._settings, self._tally)


def _worth_a_look(texts: pa.Array) -> Array:
    """The rows with a character that markup starts with, or with a line that may run on."""
    offsets, content = content_of(texts)
    places = np.flatnonzero((content == ord("\n")) | (content == ord("<")) | (content == ord("[")))
    is_end = (content[places] == ord("\n")) & np.isin(content[places - 1], list(AFTER_A_PARAGRAPH.encode()))
    return np.unique(offsets.searchsorted(places[~is_end], "right") - 1)


def _markup_of(text: str) -> str:
    """A parser could swallow prose that only mentions markup, or has a few left-overs. Such a text loses its `tags`."""
    if ("[" in text and _WIKI_LINK.search(text)) or ("<" in text and "</ref>" in text):
        n_signs = len(_WIKI_LINK.findall(text)) + len(_OTHER_WIKITEXT.findall(text))
        if n_signs >= max(2, len(text) / _CHARACTERS_PER_SIGN):
            return "wikitext"
    if "<" in text and _HTML.search(text):
        return "html" if text.lstrip().startswith("<") else "tags"
    return "none"
