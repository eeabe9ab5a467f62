"""From lines of wikitext with no brackets left to clean paragraphs."""

import re
from typing import NamedTuple

from wsd_spark.corpus.wikitext.gaps import GAP, GAPS, NUMBERED, number_of
from wsd_spark.corpus.wikitext.passes import rewritten
from wsd_spark.corpus.wikitext.tags import unescape
from wsd_spark.kernels.paragraphs import join_blocks, mend_gaps, plain_spaces, tidy_lines, unquote

_SEPARATORS = ",;:，；：、"
_FILLER = rf"[ {GAPS}{_SEPARATORS}/–-]"
_LEADING = re.compile(rf"{_FILLER}*[{GAPS}][ {_SEPARATORS}]*+")
_BRACKETS_WITH_GAPS = re.compile(rf"\([^()\n{GAP}]*+{GAP}[^()\n]*+\)".encode())
_WIDE_BRACKETS_WITH_GAPS = re.compile(rf"（[^（）\n{GAP}]*+{GAP}[^（）\n]*+）")


class Hole(NamedTuple):
    offset: int
    template: int  # the number of its gap


def paragraphs(text: bytes) -> tuple[str, list[Hole]]:
    """One paragraph or list item a line. Lines with no letter are left out."""
    text = _mend_brackets(rewritten(text, unquote, join_blocks))
    text = unescape(rewritten(text, mend_gaps))
    return _holes_apart(rewritten(text, plain_spaces, tidy_lines).decode())


def _mend_brackets(text: bytes) -> bytes:
    """Remove the brackets and separators that held only what was dropped."""
    text = _BRACKETS_WITH_GAPS.sub(lambda match: _mended(match[0].decode()).encode(), text)
    if b"\xef" in text and "（".encode() in text:  # one byte is found faster
        text = _WIDE_BRACKETS_WITH_GAPS.sub(lambda match: _mended(match[0]), text.decode()).encode()
    return text


def _mended(bracketed: str) -> str:
    content = bracketed[1:-1]
    if leading := _LEADING.match(content):
        content = content[leading.end() :]
    kept = content.rstrip(f" {GAPS}{_SEPARATORS}")
    hole = NUMBERED.match(content[len(kept) :].lstrip(" :"))  # (born in …) lacks something, and (born 1942, …) does not
    return bracketed[0] + kept + (hole[0] if hole else "") + bracketed[-1] if kept else GAP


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
