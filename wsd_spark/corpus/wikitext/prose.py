"""The passes that turn a page into prose, in the order in which MediaWiki gives markup precedence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.wikitext import tags
from wsd_spark.corpus.wikitext.gaps import GAP, GAPS
from wsd_spark.corpus.wikitext.links import Links
from wsd_spark.corpus.wikitext.nesting import resolve
from wsd_spark.corpus.wikitext.paragraphs import paragraphs
from wsd_spark.corpus.wikitext.repairs import repaired
from wsd_spark.corpus.wikitext.sections import Sections
from wsd_spark.corpus.wikitext.templates import Templates, renderers

_OPEN, _CLOSE = "\x02", "\x03"
_TABLE_EDGE = re.compile(rf"\n(?:[ \t:{GAPS}]*+(\{{\|)[^\n]*+|[ \t{GAPS}]*+\|\}})")
_HTML_TABLE_EDGE = re.compile(r"<(?i:(table)\b[^<>]*+|/table\s*+)>")
_SWITCH = re.compile(r"__[^\W\d_a-z]{3,30}+(?:_[^\W\d_a-z]{1,30}+){0,4}__")
_URL = re.compile(r"https?://[^\s<>\"()]*[^\s<>\"().,;:]")
_VARIANTS_OPENING = re.compile(r"-\{(?!\{)")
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
        text = tags.drop_opaque(repaired(wikitext))
        if _VARIANTS_OPENING.search(text):  # they may hold a template, or a bar that would divide one's arguments
            text = _first_variants(templates.render_known(_first_variants(text)))
        else:
            text = templates.render_known(text)
        text = _drop_tables(f"\n{text}\n", _TABLE_EDGE) if "{" in text else f"\n{text}\n"
        text = _drop_tables(text, _HTML_TABLE_EDGE) if "<" in text else text
        text = templates.render_unknown(self._plain(self._sections.bodies(text)), self._plain)
        text, holes = paragraphs(text)
        return Article(text, [hole.offset for hole in holes], [templates.name(hole.template) for hole in holes])

    def _plain(self, text: str) -> str:
        text = tags.strip_html(self._links.render(text))
        text = _SWITCH.sub("", text) if "_" in text else text
        return _URL.sub(GAP, text) if "/" in text else text


def _drop_tables(text: str, edges: re.Pattern[str]) -> str:
    """The group of `edges` matches in an opener only."""
    marked, n_edges = edges.subn(lambda edge: _OPEN if edge[1] else _CLOSE, text)
    return resolve(marked, _OPEN, _CLOSE, lambda _: "\n\n", unmatched="\n") if n_edges else text


def _first_variants(text: str) -> str:
    return _VARIANTS.sub(_first_variant, text)


def _first_variant(match: re.Match[str]) -> str:
    """Chinese and Serbian pages give a term in several scripts: -{zh-hans:a;zh-hant:b}-."""
    flag, first, rest = match.groups()
    return "" if flag in ("H", "T") else first or rest
