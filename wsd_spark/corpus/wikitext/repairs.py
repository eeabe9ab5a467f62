"""Undoing what exports do to a page."""

import re

from wsd_spark.corpus.wikitext.tags import unescape

_HEADING = re.compile(r"(?<!=)(={2,6}+)[^=\n]{1,100}+\1(?!=)")
_LINE_START = re.compile(r" (?=\{\||\|\}(?!\})|\*+ ?[\[{'\w])")


def repaired(page: str) -> str:
    """Its tags may have been escaped once too often, or its line breaks turned into spaces."""
    if "<" not in page and "&lt;/ref&gt;" in page:
        page = unescape(page.encode()).decode()
    if page.find("\n", 0, -1) < 0 and "[[" in page and _HEADING.search(page):
        page = _LINE_START.sub("\n", _HEADING.sub(r"\n\g<0>\n", page))
    return page
