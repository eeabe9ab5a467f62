"""What part a template plays, from the characters on either side of it."""

import re
from enum import Enum, auto

from wsd_spark.corpus.wikitext.gaps import GAPS

REACH = 60
_UNSEEN = re.compile(f"[{GAPS}]+|''+")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff"
_AFTER_A_SENTENCE = re.compile(r"[.!?…][\"'”»)]*+ +\Z|[。！？]\Z")
_OPENINGS = " \xa0([{«„“‘'’⟨/$£€~=+–—-、，：「『（《」』）》"
_PREFIX = r"(?<!\S)(?:\"|[\u05d0-\u064a]{1,2})"  # Hebrew and Arabic join their shortest words to the next
_BEFORE_A_WORD = re.compile(rf"(?:[{re.escape(_OPENINGS)}{_UNSPACED}]|{_PREFIX}|&nbsp;)\Z")
_IN_BRACKET_OPENING = re.compile(r"[(（][ ,;:]*+\Z")
_GOES_ON = re.compile(r" *+[,，、(（]|[\"”»)]*+ *+([^\W_])")


class Position(Enum):
    apart = auto()  # on a line of its own: a box, a notice or a quotation
    announced = auto()  # likewise, but after a colon
    between = auto()  # sentences
    first = auto()  # in its paragraph, before a capital. In a list, that would be an icon
    attached = auto()  # to the word before it, as a note is
    word = auto()
    last = auto()  # like a word, but nothing follows on its line
    aside = auto()  # the first thing in brackets


def position_of(before: str, after: str) -> Position:
    """From up to `REACH` characters on each side."""
    before = _UNSEEN.sub("", before)
    line = before.rpartition("\n")[2]
    own = line.lstrip("*#:; ")
    following = _UNSEEN.sub("", after.partition("\n")[0]).rstrip()
    if not following and before.rstrip().endswith((":", "：")):
        return Position.announced
    if not following and not own:
        return Position.apart
    if not own or _AFTER_A_SENTENCE.search(own[-8:]):
        goes_on = _GOES_ON.match(following)
        if goes_on and not (goes_on[1] or "").isupper():
            return Position.word
        return Position.first if goes_on and not line else Position.between
    if not _BEFORE_A_WORD.search(own[-7:]):
        return Position.attached
    if _IN_BRACKET_OPENING.search(own):
        return Position.aside
    return Position.word if following else Position.last
