"""CoNLL-U: each sentence is a document."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import files
from wsd_spark.corpus.readers.batches import Document, batched
from wsd_spark.corpus.spans import Span
from wsd_spark.corpus.tally import Tally


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    return batched(_documents(span, settings, tally))


def _documents(span: Span, settings: InputSettings, tally: Tally) -> Iterator[Document]:
    from conllu.exceptions import ParseException
    from conllu.parser import parse_sentences, parse_token_and_metadata

    with files.open_text(span.uri, settings.encoding) as file:
        for number, sentence in enumerate(parse_sentences(file), 1):
            comments = "\n".join(line for line in sentence.split("\n") if line.startswith("#"))
            # Parsing the tokens takes many times as long as the rest, and most sentences state their text.
            stated = {key.lower(): value for key, value in parse_token_and_metadata(comments + "\n").metadata.items()}
            try:
                text = stated.get("text") or _spelt_out(parse_token_and_metadata(sentence))
            except ParseException:
                tally.reject("not a sentence of CoNLL-U", f"{span.uri}, sentence {number}")
                continue
            tally.skip("no text", not text)
            if text:
                yield Document(stated.get("sent_id") or f"{span.prefix()}{number}", "", text)


def _spelt_out(tokens: Iterable[dict[str, Any]]) -> str:
    """A contraction is spelt as it was written, and not as the words that follow it. An empty node has no spelling."""
    pieces = []
    covered = 0
    for token in tokens:
        first, kind, last = token["id"] if isinstance(token["id"], tuple) else (token["id"] or 0, "-", token["id"])
        if kind == "-" and first > covered:
            pieces += [token["form"], "" if (token.get("misc") or {}).get("SpaceAfter") == "No" else " "]
            covered = last
    return "".join(pieces).strip()
