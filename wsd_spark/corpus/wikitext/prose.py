"""The passes that turn a page into prose, in the order in which MediaWiki gives markup precedence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.wikitext.gaps import GAPS
from wsd_spark.corpus.wikitext.links import Links, drop_addresses
from wsd_spark.corpus.wikitext.nesting import resolve
from wsd_spark.corpus.wikitext.opaque import drop_opaque
from wsd_spark.corpus.wikitext.paragraphs import paragraphs
from wsd_spark.corpus.wikitext.passes import Rare
from wsd_spark.corpus.wikitext.repairs import repaired
from wsd_spark.corpus.wikitext.sections import Sections
from wsd_spark.corpus.wikitext.tags import strip_html
from wsd_spark.corpus.wikitext.templates import Templates, renderers

_OPEN, _CLOSE = b"\x02", b"\x03"
_TABLE_EDGE = re.compile(rf"\n(?:[ \t:{GAPS}]*+(\{{\|)[^\n]*+|[ \t{GAPS}]*+\|\}})".encode())
_HTML_TABLE_EDGE = re.compile(rb"<(?i:(table)\b[^<>]*+|/table\s*+)>")
_SWITCH_OPENING = Rare(b"__")
_SWITCH = re.compile(r"__[^\W\d_a-z]{3,30}+(?:_[^\W\d_a-z]{1,30}+){0,4}__")
_VARIANTS_OPENING = Rare(b"-{", rb"(?!\{)")
_VARIANTS = re.compile(r"-\{(?:([A-Za-z]{1,3})\|)?\s*+(?:[a-z-]++:([^{};]*+))?([^{}]*+)\}-")


class Article(NamedTuple):
    text: str
    holes: list[int]  # the offsets at which a sentence lacks something
    lost: list[str]  # for each, the name of the template that stood there


class Prose:
    """Turns pages of one wiki into paragraphs, one a line. It raises `TooDeepError` past the limit on nesting."""

    def __init__(self, settings: InputSettings, hidden_namespaces: Sequence[str] = ()) -> None:
        self._links = Links(hidden_namespaces)
        self._sections = Sections(settings.drop_sections)
        self._renderers = renderers(settings.templates)

    def __call__(self, wikitext: str, title: str = "", timestamp: str = "") -> Article:
        templates = Templates(self._renderers, title, timestamp)
        text = drop_opaque(repaired(wikitext).encode())
        if _VARIANTS_OPENING.is_in(text):  # they may hold a template, or a bar that would divide one's arguments
            text = _first_variants(templates.render_known(_first_variants(text)))
        else:
            text = templates.render_known(text)
        text = b"\n%b\n" % text
        text = _drop_tables(text, _TABLE_EDGE) if b"{" in text else text
        text = _drop_tables(text, _HTML_TABLE_EDGE) if b"<" in text else text
        text = templates.render_unknown(self._plain(self._sections.bodies(text)), self._plain)
        prose, holes = paragraphs(text)
        return Article(prose, [hole.offset for hole in holes], [templates.name(hole.template) for hole in holes])

    def _plain(self, text: bytes) -> bytes:
        text = strip_html(self._links.render(text))
        if _SWITCH_OPENING.is_in(text):
            text = _SWITCH.sub("", text.decode()).encode()
        return drop_addresses(text)


def _drop_tables(text: bytes, edges: re.Pattern[bytes]) -> bytes:
    """The group of `edges` matches in an opener only."""
    marked, n_edges = edges.subn(lambda edge: 2 * (_OPEN if edge[1] else _CLOSE), text)
    return resolve(marked, _OPEN + _CLOSE, lambda _: b"\n\n", unmatched=b"\n") if n_edges else text


def _first_variants(text: bytes) -> bytes:
    return _VARIANTS.sub(_first_variant, text.decode()).encode()


def _first_variant(match: re.Match[str]) -> str:
    """Chinese and Serbian pages give a term in several scripts: -{zh-hans:a;zh-hant:b}-."""
    flag, first, rest = match.groups()
    return "" if flag in ("H", "T") else first or rest
