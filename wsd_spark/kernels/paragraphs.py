"""From lines of wikitext to paragraphs. A pass returns how much it wrote: at most a byte more than it read."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels.gaps import GAP, GAP_DIGITS
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.scanning import (
    byte_at,
    character_at,
    character_before,
    copy,
    is_at,
    is_one_of,
    literal,
    next_of,
    next_pair,
    past,
    put,
)

_NEWLINE, _SPACE, _UNDERSCORE = b"\n _"
_LINE_END = literal(b"\n")
_TWO_SPACES = literal(b"  ")
_QUOTE_MARKS = literal(b"''")
_ITALIC, _BOLD, _BOTH = 2, 3, 5  # apostrophes
_INDENT = literal(b" \t%c" % GAP)
_LIST_MARKS = literal(b"*#:;")
_BEFORE_AN_ITEM = np.append(_LIST_MARKS, _INDENT)
_ROW_MARKS = literal(b"|!")
_RULE = literal(b"----")
_GAP, _DIGITS = literal(b"%c" % GAP), literal(GAP_DIGITS)
_IN_A_GAP = literal(b" %c%b" % (GAP, GAP_DIGITS))
_OPENERS, _CLOSERS = literal(b'"['), literal(b'"]')
_PUNCTUATION, _BEFORE_PUNCTUATION = literal(b",.;"), literal(b" ,")
_INVISIBLE = np.array([0xAD, 0x200B, 0x200E, 0x200F, 0xFEFF])
_BLANKS = np.array([0x09, 0x0D, 0xA0, 0x2002, 0x2003, 0x2009, 0x202F])
_FIRST_BYTES = literal(bytes({chr(code).encode()[0] for code in [*_INVISIBLE, *_BLANKS]}))

_CHARACTERS = np.arange(0x34000, dtype=np.uint32).view("U1")  # no letter comes later
_IS_DIGIT = np.strings.isdecimal(_CHARACTERS)
_IS_LETTER = np.strings.isalnum(_CHARACTERS) & ~_IS_DIGIT
_IS_SPACE = np.strings.isspace(_CHARACTERS[:0x3001])


@inline
def _is_in(table: Array, code: int) -> bool:
    return 0 <= code < len(table) and table[code]


@inline
def _oddness(text: bytes, start: int, at: int) -> int:
    """How unlikely it is that a bold mark at `at` ends a word that began at `start` or later. 0 is after one letter."""
    last, at = character_before(text, at) if at > start else (-1, at)
    is_longer = at > start and not _is_in(_IS_SPACE, character_before(text, at)[0])
    return 2 * (last == _SPACE) + is_longer


@inline
def _elided(text: bytes, start: int, first: int, stop: int) -> int:
    """As in MediaWiki, if a line's marks do not pair, one bold mark is an apostrophe and italics: l'''Iliade''.

    Returns its place, or -1. The line's `first` mark has been found.
    """
    n_italic = n_bold = 0
    chosen, least = -1, 4
    at = first
    while at < stop:
        size = past(text, at, _QUOTE_MARKS) - at
        n_italic += size == _ITALIC or size >= _BOTH
        n_bold += size >= _BOLD
        oddness = _oddness(text, start, at)
        if size == _BOLD and oddness < least:
            chosen, least = at, oddness
        start = at + size
        at = next_pair(text, start, _QUOTE_MARKS)
    return chosen if n_italic % 2 and n_bold % 2 else -1


@kernel
def unquote(text: bytes, out: Array) -> int:
    """Remove the apostrophes that mean bold and italic."""
    length = done = line_end = 0
    elided = -1
    at = next_pair(text, done, _QUOTE_MARKS)
    while at < len(text):
        if at >= line_end:
            line_end = next_of(text, at, _LINE_END)
            elided = _elided(text, done, at, line_end)
        stop = past(text, at, _QUOTE_MARKS)
        n_kept = 1 if at == elided or stop - at == _BOLD + 1 else max(stop - at - _BOTH, 0)
        length = copy(text, done, at + n_kept, out, length)
        done = stop
        at = next_pair(text, done, _QUOTE_MARKS)
    return copy(text, done, len(text), out, length)


@inline
def _past_marks(text: bytes, at: int, marks: Array) -> int:
    """A numbered gap is a hole in the line's first sentence, and stays."""
    stop = past(text, at, marks)
    return stop - 1 if stop > at and is_one_of(byte_at(text, stop), _DIGITS) else stop


@kernel
def join_blocks(text: bytes, out: Array) -> int:
    """One a line. A single line break does not end a paragraph; a blank line or a list item does."""
    length = start = 0
    joint = _NEWLINE
    while start < len(text):
        start = _past_marks(text, start, _INDENT)
        stop = next_of(text, start, _LINE_END)
        first = byte_at(text, start)
        if start == stop or is_one_of(first, _ROW_MARKS):  # rows are of a table that a template opened
            joint = _NEWLINE
        elif is_one_of(first, _LIST_MARKS) or is_at(text, start, _RULE):
            joint = _NEWLINE
            start = _past_marks(text, start, _BEFORE_AN_ITEM)
            start += len(_RULE) * is_at(text, start, _RULE)
            length = copy(text, start, stop, out, put(joint, out, length))
        else:
            length = copy(text, start, stop, out, put(joint, out, length))
            joint = _SPACE
        start = stop + 1
    return length


@inline
def _is_punctuation(text: bytes, at: int) -> bool:
    """The stop of ".5" is not."""
    code = character_at(text, at + 1)[0]
    is_in_word = _is_in(_IS_LETTER, code) or _is_in(_IS_DIGIT, code) or code == _UNDERSCORE
    return is_one_of(byte_at(text, at), _PUNCTUATION) and not is_in_word


@inline
def _copy_numbered(text: bytes, at: int, stop: int, out: Array, length: int) -> int:
    while at < stop:
        end = past(text, at + 1, _DIGITS)
        if byte_at(text, at) == GAP and end > at + 1:
            length = copy(text, at, end, out, length)
        at = end
    return length


@kernel
def mend_gaps(text: bytes, out: Array) -> int:
    """Remove all gaps but the numbered ones, with the quotation marks, spaces and commas that they leave stranded."""
    length = done = 0
    start = next_of(text, done, _GAP)
    while start < len(text):
        stop = past(text, start, _IN_A_GAP)
        kept, after = start, stop
        is_enclosed = is_one_of(byte_at(text, start - 1), _OPENERS) and is_one_of(byte_at(text, stop), _CLOSERS)
        if is_enclosed and start - 2 >= done and byte_at(text, start - 2) == _SPACE:
            kept, after = start - 1, stop + 1
        ends_clause = _is_punctuation(text, after)
        stranded = _BEFORE_PUNCTUATION if ends_clause else _TWO_SPACES
        while kept > done and is_one_of(byte_at(text, kept - 1), stranded):
            kept -= 1
        length = _copy_numbered(text, start, stop, out, copy(text, done, kept, out, length))
        if not ends_clause and (kept < start or past(text, start, _IN_A_GAP[1:]) < stop):
            length = put(_SPACE, out, length)
        done = after
        start = next_of(text, done, _GAP)
    return copy(text, done, len(text), out, length)


@kernel
def plain_spaces(text: bytes, out: Array) -> int:
    """Remove invisible characters, and turn other blanks into spaces."""
    length = done = 0
    start = next_of(text, done, _FIRST_BYTES)
    while start < len(text):
        code, at = character_at(text, start)
        if is_one_of(code, _INVISIBLE) or is_one_of(code, _BLANKS):
            length = copy(text, done, start, out, length)
            length = put(_SPACE, out, length) if is_one_of(code, _BLANKS) else length
            done = at
        start = next_of(text, at, _FIRST_BYTES)
    return copy(text, done, len(text), out, length)


@inline
def _has_letter(text: bytes, at: int, stop: int) -> bool:
    while at < stop:
        code, at = character_at(text, at)
        if _is_in(_IS_LETTER, code):
            return True
    return False


@inline
def _stripped(text: bytes, start: int, stop: int) -> tuple[int, int]:
    """Of a line that is not all white space."""
    while _is_in(_IS_SPACE, character_at(text, start)[0]):
        start = character_at(text, start)[1]
    while _is_in(_IS_SPACE, character_before(text, stop)[0]):
        stop = character_before(text, stop)[1]
    return start, stop


@kernel
def tidy_lines(text: bytes, out: Array) -> int:
    """Those that have a letter, stripped, and with one space between words."""
    length = line = 0
    double = -1  # the next place with two spaces
    while line < len(text):
        line_end = next_of(text, line, _LINE_END)
        if _has_letter(text, line, line_end):
            start, stop = _stripped(text, line, line_end)
            length = put(_NEWLINE, out, length) if length else 0
            while start < stop:
                double = next_pair(text, start, _TWO_SPACES) if double < start else double
                length = copy(text, start, min(double + 1, stop), out, length)
                start = past(text, double + 1, _TWO_SPACES) if double < stop else stop
        line = line_end + 1
    return length
