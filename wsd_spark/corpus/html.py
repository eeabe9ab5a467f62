"""HTML to prose."""

import re
from typing import Any

from wsd_spark.corpus.wikitext.tags import strip_html, unescape

_NOT_PROSE = "script style template noscript nav footer select button textarea svg math iframe object rt rp [hidden]"
_NOT_AN_ARTICLE = """table figure pre .mw-ref .reference .references .mw-editsection .navbox .sidebar .hatnote .metadata
    .shortdescription .noprint .gallery .toc .thumb"""
_BLOCKS = """p div section article header main aside blockquote pre address figure figcaption details summary center
    ul ol li dl dt dd table caption tr td th hr h1 h2 h3 h4 h5 h6"""
_BREAKING_TAG = re.compile(rf"<(?:br|{'|'.join(_BLOCKS.split())})\b", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_WIKI_ATTRIBUTE = re.compile(r"=\"(?:[\w -]* )?mw[-:]")
_MOST_UNCLOSED = 2000  # tags. The parser's time grows with the square of their depth

# What goes before and after each element.
_AS_TEXT = {"br": ("", "\n"), _BLOCKS: ("\n\n", "\n\n")}
_AS_WIKITEXT = {"a.external": ("[http://link ", "]"), "a:not(.external)": ("[[link|", "]]"), "i": ("''", "''")}
_AS_WIKITEXT |= {f"h{level}": (f"\n{'=' * level}", f"{'=' * level}\n") for level in range(1, 7)}
_AS_WIKITEXT |= {"br": ("", " "), "li dd dt": ("\n* ", "\n"), "p div blockquote ul ol dl": ("\n\n", "\n\n")}


def text_of(html: str) -> str:
    """With a blank line after each block. A fragment with no tag that breaks a line keeps its own line breaks."""
    return _marked_text(html, _NOT_PROSE, _AS_TEXT)


def is_from_a_wiki(html: str) -> bool:
    return _WIKI_ATTRIBUTE.search(html) is not None


def wikitext_of(html: str) -> str:
    """An article with just the markup by which its closing sections are known."""
    return _marked_text(html, f"{_NOT_PROSE} {_NOT_AN_ARTICLE}", _AS_WIKITEXT)


def is_too_deep(html: str) -> bool:
    return html.count("<") - 2 * html.count("</") > _MOST_UNCLOSED


def without_tags(text: str) -> str:
    """Only the usual formatting tags go, and all else is text."""
    return unescape(strip_html(_LINE_BREAK.sub("\n", text).encode())).decode()


def _marked_text(html: str, unwanted: str, marks: dict[str, tuple[str, str]]) -> str:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(" ".join(html.split()) if _BREAKING_TAG.search(html) else html)

    def matching(selectors: str) -> list[Any]:
        return tree.css(f"body :is({', '.join(selectors.split())})")

    for node in reversed(matching(unwanted)):  # what is inside another goes first
        node.decompose()
    for selectors, (before, after) in marks.items():
        for node in matching(selectors):
            node.insert_before(before)
            node.insert_after(after)
    return tree.body.text() if tree.body else ""
