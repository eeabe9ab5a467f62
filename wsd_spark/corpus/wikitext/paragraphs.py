"""From lines of wikitext with no brackets left to clean paragraphs."""

import re
from typing import NamedTuple

from wsd_spark.corpus.wikitext import tags
from wsd_spark.corpus.wikitext.gaps import GAP, GAPS, NUMBERED, number_of

_QUOTES = re.compile(r"'('++)")
_ITALIC = re.compile("''")
_BOLD_TO_LINE_END = re.compile("'''.*")
_APOSTROPHE = "&#39;"
_LETTER = re.compile(r"[^\W\d_]")
_SEPARATORS = ",;:，；：、"
_FILLER = rf"[ {GAPS}{_SEPARATORS}/–-]"
_BRACKETS_WITH_GAPS = {a: re.compile(rf"\{a}([^{a}{b}\n{GAP}]*+{GAP}[^{a}{b}\n]*+)\{b}") for a, b in ("()", "（）")}
_LEADING = re.compile(rf"{_FILLER}*[{GAPS}][ {_SEPARATORS}]*+")
_GAPS = re.compile(rf"{GAP}([ {GAPS}]*+)")
_BETWEEN_WORDS = re.compile(rf"{GAP}(?<=[\w.]{GAP}){GAP}*+(?= \w|\n)")  # most gaps, which need no mending
_PUNCTUATION = re.compile(r"[,.;](?!\w)")
_SPACES = re.compile(r"  +")
_INDENT = f" \t{GAP}"
_LIST_MARKS = f"*#:;{_INDENT}"
_INVISIBLE = "\xad\u200b\u200e\u200f\ufeff"
_BLANKS = "\t\r\xa0\u2009\u202f\u2002\u2003"


class Hole(NamedTuple):
    offset: int
    template: int  # the number of its gap


def paragraphs(text: str) -> tuple[str, list[Hole]]:
    """One paragraph or list item a line. Lines with no letter are left out."""
    text = _mend_gaps(_blocks(text))
    text = tags.unescape(text)
    for characters, replacement in (_INVISIBLE, ""), (_BLANKS, " "):
        for character in filter(text.__contains__, characters):  # looking is much faster than replacing nothing
            text = text.replace(character, replacement)
    lines = map(str.strip, _SPACES.sub(" ", text).split("\n"))
    return _holes_apart("\n".join([line for line in lines if line[:1].isalpha() or _LETTER.search(line)]))


def _holes_apart(text: str) -> tuple[str, list[Hole]]:
    if GAP not in text:
        return text, []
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


def _blocks(text: str) -> str:
    """One a line. A single line break does not end a paragraph; a blank line or a list item does."""
    pieces: list[str] = []
    joint = "\n"
    for raw in _unquoted(text).split("\n"):
        line = raw.lstrip(_INDENT)
        if not line or line[0] in "|!":  # those are rows of a table that a template opened
            joint = "\n"
        elif line[0] in "*#:;" or (line[0] == "-" and line.startswith("----")):
            joint = "\n"
            pieces += joint, line.lstrip(_LIST_MARKS).removeprefix("----")
        else:
            pieces += joint, line
            joint = " "
    return "".join(pieces)


def _unquoted(text: str) -> str:
    """Remove the apostrophes that mean bold and italic. Only a line with bold ones can have some that are text."""
    pieces: list[str] = []
    done = 0
    for bold in _BOLD_TO_LINE_END.finditer(text):
        start = text.rfind("\n", 0, bold.start()) + 1
        pieces += text[done:start], _unquoted_line(text[start : bold.end()])
        done = bold.end()
    return _ITALIC.sub("", "".join([*pieces, text[done:]]))


def _unquoted_line(line: str) -> str:
    pieces = _QUOTES.split(line)
    sizes = [len(run) + 1 for run in pieces[1::2]]
    pieces[1::2] = [_APOSTROPHE * (1 if size == 4 else size - 5) for size in sizes]
    n_italic = sum(size == 2 or size > 4 for size in sizes)
    n_bold = sum(size > 2 for size in sizes)
    if n_italic % 2 and n_bold % 2 and 3 in sizes:
        # As in MediaWiki, one bold mark is really an apostrophe and italics: l'''Iliade''.
        bold = [2 * index for index, size in enumerate(sizes) if size == 3]
        chosen = min(bold, key=lambda at: (pieces[at][-1:] == " ", pieces[at][-2:-1].strip() != ""))
        pieces[chosen + 1] = _APOSTROPHE
    return "".join(pieces)


def _mend_gaps(text: str) -> str:
    """Remove the brackets and separators that held only what was dropped, and all gaps but the numbered ones."""
    for opener, pattern in _BRACKETS_WITH_GAPS.items():
        text = pattern.sub(_mend_bracket, text) if opener in text else text
    before, *rest = _GAPS.split(_BETWEEN_WORDS.sub("", text))
    output = []
    for spaces, after in zip(rest[::2], rest[1::2], strict=True):
        holes = "".join(GAP + digits for digits in NUMBERED.findall(GAP + spaces)) if spaces else ""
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
