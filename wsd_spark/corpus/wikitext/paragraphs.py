"""From lines of wikitext with no brackets left to clean paragraphs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wsd_spark.corpus.wikitext import tags
from wsd_spark.corpus.wikitext.gaps import GAP, GAPS, NUMBERED, number_of

_QUOTES = re.compile(r"'('++)")
_LETTER = re.compile(r"[^\W\d_]")
_SEPARATORS = ",;:，；：、"
_FILLER = rf"[ {GAPS}{_SEPARATORS}/–-]"
_BRACKETS_WITH_GAPS = {a: re.compile(rf"\{a}([^{a}{b}\n{GAP}]*+{GAP}[^{a}{b}\n]*+)\{b}") for a, b in ("()", "（）")}
_LEADING = re.compile(rf"{_FILLER}*[{GAPS}][ {_SEPARATORS}]*+")
_GAPS = re.compile(rf"{GAP}([ {GAPS}]*+)")
_PUNCTUATION = re.compile(r"[,.;](?!\w)")
_SPACES = re.compile(r"  +")
_INVISIBLE = "\xad\u200b\u200e\u200f\ufeff"
_BLANKS = "\t\r\xa0\u2009\u202f\u2002\u2003"


class Hole(NamedTuple):
    offset: int
    template: int  # the number of its gap


def paragraphs(text: str) -> tuple[str, list[Hole]]:
    """One paragraph or list item a line. Lines with no letter are left out."""
    text = _mend_gaps("\n".join(_blocks(text)))
    text = tags.unescape(text)
    for characters, replacement in (_INVISIBLE, ""), (_BLANKS, " "):
        for character in characters:
            text = text.replace(character, replacement)
    lines = (_SPACES.sub(" ", line) if "  " in line else line for line in text.split("\n"))
    return _holes_apart("\n".join(line.strip() for line in lines if _LETTER.search(line)))


def _holes_apart(text: str) -> tuple[str, list[Hole]]:
    first, *rest = NUMBERED.split(text)
    pieces = [first]
    holes = []
    size = len(first)
    is_spaced = not first or first[-1] in " \n"
    for digits, piece in zip(rest[::2], rest[1::2], strict=True):
        holes.append(Hole(size, number_of(digits)))
        if piece := piece.lstrip(" ") if is_spaced else piece:
            pieces.append(piece)
            size += len(piece)
            is_spaced = piece[-1] in " \n"
    return "".join(pieces), holes


def _blocks(text: str) -> Iterator[str]:
    """A single line break does not end a paragraph; a blank line or a list item does."""
    held: list[str] = []
    for raw in text.split("\n"):
        line = raw.lstrip(f" \t{GAP}")
        if line and line[0] not in "*#:;|!" and not line.startswith("----"):
            held.append(_unquoted(line))
            continue
        if held:
            yield " ".join(held)
            held = []
        if line and line[0] not in "|!":  # those are rows of a table that a template opened
            yield _unquoted(line.lstrip(f"*#:; \t{GAP}").removeprefix("----"))
    yield " ".join(held)


def _unquoted(line: str) -> str:
    """Remove the apostrophes that mean bold and italic, and keep those that are text."""
    if "'" not in line:
        return line
    pieces = _QUOTES.split(line)
    if "''" not in "|".join(pieces[1::2]):  # no run is longer than two
        return "".join(pieces[::2])
    sizes = [len(run) + 1 for run in pieces[1::2]]
    pieces[1::2] = ["'" if size == 4 else "'" * (size - 5) for size in sizes]
    n_italic = sum(size == 2 or size > 4 for size in sizes)
    n_bold = sum(size > 2 for size in sizes)
    if n_italic % 2 and n_bold % 2 and 3 in sizes:
        # As in MediaWiki, one bold mark is really an apostrophe and italics: l'''Iliade''.
        bold = [2 * index for index, size in enumerate(sizes) if size == 3]
        chosen = min(bold, key=lambda at: (pieces[at][-1:] == " ", pieces[at][-2:-1].strip() != ""))
        pieces[chosen + 1] = "'"
    return "".join(pieces)


def _mend_gaps(text: str) -> str:
    """Remove the brackets and separators that held only what was dropped, and all gaps but the numbered ones."""
    for opener, pattern in _BRACKETS_WITH_GAPS.items():
        text = pattern.sub(_mend_bracket, text) if opener in text else text
    before, *rest = _GAPS.split(text)
    output = []
    for spaces, after in zip(rest[::2], rest[1::2], strict=True):
        holes = "".join(GAP + digits for digits in NUMBERED.findall(GAP + spaces))
        if before.endswith((' "', " [")) and after.startswith(('"', "]")):
            before = before[:-1]
            spaces = ""
            after = after[1:]
        if _PUNCTUATION.match(after):
            output.append(before.rstrip(" ,") + holes)
        else:
            output.append(before.rstrip(" ") + holes + " " * (" " in spaces or before.endswith(" ")))
        before = after
    return "".join(output) + before


def _mend_bracket(match: re.Match[str]) -> str:
    content = match[1]
    if leading := _LEADING.match(content):
        content = content[leading.end() :]
    kept = content.rstrip(f" {GAPS}{_SEPARATORS}")
    hole = NUMBERED.match(content[len(kept) :].lstrip(" :"))  # (born in …) lacks something, and (born 1942, …) does not
    return match[0][0] + kept + (hole[0] if hole else "") + match[0][-1] if kept else GAP
