"""Replacing templates with their words: first those that are known by name, then the others by where they stand."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial

from wsd_spark.config.input import PLACEHOLDER
from wsd_spark.corpus.wikitext import guessing, inline
from wsd_spark.corpus.wikitext.arguments import Arguments, Renderer, arguments_in, name_and_rest
from wsd_spark.corpus.wikitext.gaps import (
    GAP,
    GAP_BYTE,
    GAPS,
    NUMBER,
    NUMBERED_START,
    number_of,
    numbered_gap,
    without_gaps,
)
from wsd_spark.corpus.wikitext.names import normal_name
from wsd_spark.corpus.wikitext.nesting import resolve
from wsd_spark.corpus.wikitext.passes import Rare
from wsd_spark.corpus.wikitext.positions import REACH, Position, position_of

_PARAMETER = Rare(b"{{{", rb"[^{}|]*+(?:\|([^{}]*+))?\}\}\}")
_TITLE_WORDS = b"PAGENAME", b"FULLPAGENAME", b"BASEPAGENAME", b"SUBPAGENAME", b"PAGENAMEBASE"
_DATE_WORDS = {b"YEAR": slice(0, 4), b"ISOYEAR": slice(0, 4), b"MONTH": slice(5, 7), b"DAY": slice(8, 10)}
_LONGEST_TITLE = 255
_REACH_BYTES = 4 * REACH
_ALONE = re.compile(rf"(?:(?<=\n)|(?<=\n[*:])|(?<=\n[*:] ))[{GAPS} ]++\n".encode())
_NUMBERED = Rare(NUMBERED_START.encode(), NUMBER.encode())
_SPACED_LETTER = re.compile(r"[\w](?<![\u0e00-\u9fff])")

Renderers = Callable[[bytes], Renderer | None]
Plain = Callable[[bytes], bytes]


def renderers(own: Mapping[str, str]) -> Renderers:
    """By name as it is written. `own` is `input.templates`."""
    patterns = {normal_name(name): pattern for name, pattern in own.items()}

    @lru_cache(maxsize=4096)
    def renderer(written: bytes) -> Renderer | None:
        name = normal_name(written.decode())
        if (pattern := patterns.get(name.removesuffix(":"))) is not None:
            return partial(_filled, pattern)
        return inline.renderer(name) if len(name) > 1 or not name.isalpha() else None  # see `Templates._guess`

    return renderer


def _filled(pattern: str, arguments: Arguments) -> str:
    def value(key: re.Match[str]) -> str:
        return arguments.get(int(key[1]) if key[1].isdecimal() else key[1].lower())

    return PLACEHOLDER.sub(value, pattern) or GAP


class Templates:
    """Those of one page. Its timestamp stands for the present."""

    def __init__(self, renderer: Renderers, title: str, timestamp: str) -> None:
        self._renderer = renderer
        self._magic = dict.fromkeys(_TITLE_WORDS, without_gaps(title[:_LONGEST_TITLE]))
        for name, part in _DATE_WORDS.items():
            self._magic |= dict.fromkeys([b"CURRENT" + name, b"LOCAL" + name], timestamp[part].lstrip("0"))
        self._unknown: list[tuple[bytes, bytes]] = []

    def render_known(self, text: bytes) -> bytes:
        """Each of the others leaves a numbered gap."""
        text = _PARAMETER.sub(lambda match: match[1] or GAP_BYTE, text)
        return resolve(text, b"{}", self._text_of)

    def render_unknown(self, text: bytes, plain: Plain) -> bytes:
        """Only the gaps that are holes in a sentence keep their numbers. `plain` renders the markup of an argument."""
        return _NUMBERED.sub(lambda gap: self._in_place_of(plain, gap).encode(), text)

    def name(self, number: int) -> str:
        return normal_name(self._unknown[number][0].decode()).removesuffix(":")

    def _text_of(self, template: bytes) -> bytes:
        name, rest = name_and_rest(template)
        renderer = self._renderer(name)
        if renderer is inline.nothing:
            return GAP_BYTE
        if text := renderer(arguments_in(rest.decode())) if renderer else self._magic.get(name):
            # An equals sign in the result must not name an argument of an enclosing template; those in tags cannot.
            return (text if "<" in text else text.replace("=", "&#61;")).encode()
        self._unknown.append((name, rest))
        return numbered_gap(len(self._unknown) - 1)

    def _in_place_of(self, plain: Plain, gap: re.Match[bytes]) -> str:
        number = number_of(gap[1].decode())
        if _ALONE.match(gap.string, gap.start()) and not guessing.may_quote(self._unknown[number][1].decode()):
            return GAP  # most are boxes and notices, which this spares the rest
        before = gap.string[max(gap.start() - _REACH_BYTES, 0) : gap.start()].decode(errors="ignore")[-REACH:]
        after = gap.string[gap.end() : gap.end() + _REACH_BYTES].decode(errors="ignore")[:REACH]
        position = position_of(before, after)
        if text := self._guess(number, position):
            lead = "a " if position in (Position.word, Position.aside, Position.last, Position.first) else "\n"
            inner = self.render_unknown(lead.encode() + plain(text.encode()) + after[:1].encode(), plain).decode()
            return inner[len(lead) : len(inner) - len(after[:1])]
        if position in (Position.word, Position.aside):
            return gap[0].decode()
        return " " if _SPACED_LETTER.fullmatch(before[-1:]) and _SPACED_LETTER.match(after) else GAP

    def _guess(self, number: int, position: Position) -> str:
        name, rest = map(bytes.decode, self._unknown[number])
        name = name.strip()
        if position == Position.attached and len(name) > 1:
            return ""
        arguments = arguments_in(rest)
        if position in (Position.apart, Position.announced):
            quotation = guessing.quotation(arguments, is_announced=position == Position.announced)
            return quotation and f"\n\n{quotation}\n\n"
        # Each wiki has its own use for a name of one letter: {{S}} is a century in French, and a notice in Italian.
        if len(name) == 1 and (known := inline.renderer(name.lower())) and (text := known(arguments)):
            return text
        if position == Position.attached or rest.count("\n|") > 1:
            return ""
        if position == Position.aside and guessing.is_pronunciation(name, arguments):
            return ""
        if not rest and position in (Position.word, Position.aside):
            return guessing.written_out(name)
        text = guessing.words_of(name, arguments)
        return text if position != Position.between or guessing.is_sentence(text) else ""
