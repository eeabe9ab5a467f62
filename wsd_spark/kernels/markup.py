"""The markup that a page of wikitext has most of. A pass returns how much it wrote: never more than it read."""

from wsd_spark.arrays import Array
from wsd_spark.kernels.gaps import GAP
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.scanning import byte_at, copy, is_at, literal, next_of, next_pair, put

_SPACE, _SLASH, _BAR, _END_OF_TAG = b" /|>"
_ANGLES = literal(b"<>")
_TAG = literal(b"<")
_REFERENCE, _END_OF_REFERENCE = literal(b"<ref"), literal(b"</ref>")
_NOWIKI = literal(b"<nowiki>")
_LINK, _END_OF_LINK = literal(b"[["), literal(b"]]")
_BRACKETS = literal(b"[]")
_AFTER_A_TARGET = literal(b"[]|:\n")


@inline
def _end_of_reference(text: bytes, start: int) -> int:
    """0 unless one starts here, and holds no tag."""
    if not is_at(text, start, _REFERENCE) or is_at(text, start - len(_NOWIKI), _NOWIKI):
        return 0
    at = start + len(_REFERENCE)
    if byte_at(text, at) == _SPACE:
        at = next_of(text, at, _ANGLES)
    if byte_at(text, at) != _END_OF_TAG:
        return 0
    if byte_at(text, at - 1) == _SLASH:
        return at + 1
    at = next_of(text, at, _TAG)
    return at + len(_END_OF_REFERENCE) if is_at(text, at, _END_OF_REFERENCE) else 0


@kernel
def drop_plain_references(text: bytes, out: Array) -> int:
    length = done = 0
    at = next_of(text, done, _TAG)
    while at < len(text):
        end = _end_of_reference(text, at)
        if end:
            length = put(GAP, out, copy(text, done, at, out, length))
            done = end
        at = next_of(text, max(done, at + 1), _TAG)
    return copy(text, done, len(text), out, length)


@kernel
def render_plain_links(text: bytes, out: Array) -> int:
    """Those with no prefix and no bracket inside: [[target]] and [[target|label]]."""
    length = done = 0
    at = next_pair(text, done, _LINK)
    while at < len(text):
        start = at + len(_LINK)
        stop = next_of(text, start, _AFTER_A_TARGET)
        if byte_at(text, stop) == _BAR:
            start = stop + 1
            stop = next_of(text, start, _BRACKETS)
        if start < stop and is_at(text, stop, _END_OF_LINK):
            length = copy(text, start, stop, out, copy(text, done, at, out, length))
            done = stop + len(_END_OF_LINK)
        at = next_pair(text, max(done, at + 1), _LINK)
    return copy(text, done, len(text), out, length)


@kernel
def find_all(text: bytes, wanted: Array, places: Array) -> int:
    """Where two or more bytes stand in a row, overlaps included. Returns how often."""
    count = 0
    at = next_pair(text, 0, wanted)
    while at < len(text):
        places[count] = at
        count += is_at(text, at, wanted)
        at = next_pair(text, at + 1, wanted)
    return count


@kernel
def find_doubles(text: bytes, brackets: Array, places: Array) -> int:
    """Where one of some brackets is doubled, as in {{ and }}. Returns how often."""
    count = 0
    at = next_of(text, 0, brackets)
    while at < len(text):
        is_double = byte_at(text, at + 1) == byte_at(text, at)
        places[count] = at
        count += is_double
        at = next_of(text, at + 1 + is_double, brackets)
    return count
