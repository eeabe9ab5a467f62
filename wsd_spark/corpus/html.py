"""HTML to prose."""

import re

_NOT_PROSE = """script style template noscript nav footer select button textarea svg math iframe object rt rp [hidden]
    .mw-ref .reference .references .mw-references-wrap .refbegin .mw-editsection .infobox .wikitable .navbox .sidebar
    .hatnote .metadata .shortdescription .noprint .gallery .toc .thumb figure[typeof]"""  # the classes are MediaWiki's
_BLOCKS = """p div section article header main aside blockquote pre address figure figcaption details summary center
    ul ol li dl dt dd table caption tr td th hr h1 h2 h3 h4 h5 h6"""
_BREAKING_TAG = re.compile(rf"<(?:br|{'|'.join(_BLOCKS.split())})\b", re.IGNORECASE)


def text_of(html: str) -> str:
    """With a blank line after each block. A fragment with no tag that breaks a line keeps its own line breaks."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(" ".join(html.split()) if _BREAKING_TAG.search(html) else html)
    for node in reversed(tree.css(_any_of(_NOT_PROSE))):  # what is inside another goes first
        node.decompose()
    for node in tree.css("br"):
        node.insert_after("\n")
    for node in tree.css(_any_of(_BLOCKS)):
        node.insert_before("\n\n")
        node.insert_after("\n\n")
    return tree.body.text() if tree.body else ""


def _any_of(selectors: str) -> str:
    return f"body :is({', '.join(selectors.split())})"
