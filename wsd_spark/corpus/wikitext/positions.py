"""What part a template plays, from the characters on either side of it."""

import re
from enum import Enum, auto

from wsd_spark.corpus.wikitext.gaps import GAPS

REACH = 60
_UNSEEN = re.compile(f"[{GAPS}]+|''+")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff"
_AFTER_A_SENTENCE = re.compile(r"[.!?…][\"'”»)]*+ +\Z|[。！？]\Z")
_BEFORE_A_WORD = re.compile(rf"(?:[ \xa0(\[{{«„“‘⟨/$£€~=+–—{_UNSPACED}、，：「『（《-]|&nbsp;|(?<!\S)\"|['’])\Z")
_IN_BRACKET_OPENING = re.compile(r"[(（][ ,;:]*+\Z")
_GOES_ON = re.compile(r" *+[,，、(（]|[\"”»)]*+ *+([^\W_])")


class Position(Enum):
    apart = auto()  # on a line of its own: a box, a notice or a quotation
    announced = auto()  # likewise, but after a colon
    between = auto()  # sentences, or before a paragraph's first
    attached = auto()  # to the word before it, as a note is
    word = auto()
    last = auto()  # like a word, but nothing follows on its line
    aside = auto()  # the first thing in brackets


def position_of(before: str, after: str) -> Position:
    """From up to `REACH` characters on each side."""
    before = _UNSEEN.sub("", before)
    own = before.rpartition("\n")[2].lstrip("*#:; ")
    following = _UNSEEN.sub("", after.partition("\n")[0]).rstrip()
    if not following and before.rstrip().endswith((":", "：")):
        return Position.announced
    if not following and not own:
        return Position.apart
    if not own or _AFTER_A_SENTENCE.search(own[-8:]):
        goes_on = _GOES_ON.match(following)
        return Position.word if goes_on and not (goes_on[1] or "").isupper() else Position.between
    if not _BEFORE_A_WORD.search(own[-7:]):
        return Position.attached
    if _IN_BRACKET_OPENING.search(own):
        return Position.aside
    return Position.word if following else Position.last
