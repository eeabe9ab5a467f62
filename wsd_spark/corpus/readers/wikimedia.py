"""Wikimedia's dumps in JSON Lines: those of CirrusSearch and of Enterprise."""

import re
from collections.abc import Iterable, Iterator

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.tables import Object
from wsd_spark.corpus.tally import Tally

MARKUP = "(markup)"
"""A key that a page gets, for what its text is written in."""
_MARKUPS = {"article_body.html": "html", "article_body.wikitext": "wikitext", "source_text": "wikitext"}
_ACTION = re.compile(rb'\s*\{\s*"index"\s*:\s*\{')


def starts_with_action(head: bytes) -> bool:
    """Such a file cannot be split, as each page has its id on the line before."""
    return _ACTION.search(head[:30]) is not None


def pages(settings: InputSettings, tally: Tally, objects: Iterable[Object]) -> Iterator[Object]:
    """With an `id`, a `title` and a `text`. Any other object passes as it is."""
    action = None
    for number, record in objects:
        if len(record) == 1 and isinstance(record.get("index"), dict):
            action = record["index"]
            continue
        namespace = None
        if action is not None:
            record = {"id": action.get("_id", record.get("page_id")), **record}
            record[MARKUP] = _MARKUPS.get(settings.text_column.lower())
            namespace = record.get("namespace")
            action = None
        elif "identifier" in record and isinstance(body := record.get("article_body"), dict):
            markup = "wikitext" if body.get("wikitext") else "html"
            record = {"id": record["identifier"], "title": record.get("name"), "text": body.get(markup), **record}
            record[MARKUP] = {"text": markup, **_MARKUPS}.get(settings.text_column.lower())
            namespace = record["namespace"].get("identifier") if isinstance(record.get("namespace"), dict) else None
        if isinstance(namespace, int) and namespace not in settings.namespaces:
            tally.skip("not an article")
        else:
            yield number, record
