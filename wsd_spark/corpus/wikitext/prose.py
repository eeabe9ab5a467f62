"""The passes that turn a page into prose, in the order in which MediaWiki gives markup precedence."""

import re
from collections.abc import Iterable

from wsd_spark.corpus.wikitext import tags, templates
from wsd_spark.corpus.wikitext.links import Links
from wsd_spark.corpus.wikitext.nesting import GAP, resolve
from wsd_spark.corpus.wikitext.paragraphs import paragraphs
from wsd_spark.corpus.wikitext.sections import Sections

_OPEN, _CLOSE = "\x02", "\x03"
_TABLE_EDGE = re.compile(rf"\n(?:[ \t:{GAP}]*+(\{{\|)[^\n]*+|[ \t{GAP}]*+\|\}})")
_HTML_TABLE_EDGE = re.compile(r"<(?i:(table)\b[^<>]*+|/table\s*+)>")
_SWITCH = re.compile(r"__[^\W\d_a-z]{3,30}+(?:_[^\W\d_a-z]{1,30}+){0,4}__")
_URL = re.compile(r"https?://[^\s<>\"()]*[^\s<>\"().,;:]")
_VARIANTS = re.compile(r"-\{(?:([A-Za-z]{1,3})\|)?\s*+(?:[a-z-]++:([^{};]*+))?([^{}]*+)\}-")


class Prose:
    """Turns pages of one wiki into paragraphs, one a line. It raises `TooDeepError` past the limit on nesting."""

    def __init__(self, hidden_namespaces: Iterable[str] = (), unwanted_sections: Iterable[str] = ()) -> None:
        self._links = Links(hidden_namespaces)
        self._sections = Sections(unwanted_sections)

    def __call__(self, wikitext: str) -> str:
        text = tags.drop_opaque(wikitext)
        text = templates.render(_VARIANTS.sub(_first_variant, text))
        text = _drop_tables(_drop_tables(f"\n{text}\n", _TABLE_EDGE), _HTML_TABLE_EDGE)
        text = self._links.render(self._sections.bodies(text))
        text = _URL.sub(GAP, _SWITCH.sub("", tags.strip_html(text)))
        return paragraphs(text)


def _drop_tables(text: str, edges: re.Pattern[str]) -> str:
    """The group of `edges` matches in an opener only."""
    marked, n_edges = edges.subn(lambda edge: _OPEN if edge[1] else _CLOSE, text)
    return resolve(marked, _OPEN, _CLOSE, lambda _: "\n\n", unmatched="\n") if n_edges else text


def _first_variant(match: re.Match[str]) -> str:
    """Chinese and Serbian pages give a term in several scripts: -{zh-hans:a;zh-hant:b}-."""
    flag, first, rest = match.groups()
    return "" if flag in ("H", "T") else first or rest
