"""Telling the line breaks that wrapping has put in a paragraph from those that end one, in any language.

Wrapped lines stop in mid-sentence, and just where the next word would have passed a width that they share.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

SAMPLE_CHARACTERS = 1 << 16
_NARROWEST, _WIDEST = 25, 160
_LONG_FOR_A_HEADING = 50
_NEARLY_FULL = 0.8  # of the width. People, and proportional fonts, break lines earlier than programs do
_LEAST_RUNNING = 0.2  # the share of a wrapped text's breaks that are in mid-sentence, however short its paragraphs
_LEAST_FULL = 0.85  # the share of those that end a full line
_MOST_UNMARKED = 0.2  # the share of paragraphs with no blank line after them, where blank lines are what ends one
_FEWEST_BARE_BREAKS = 3  # text with no punctuation has only its shape to go by
_SHORT_TEXT = 500  # in a longer one, a break after a stop or before a capital is not looked at

_STOPS = ".!?…。！？؟۔।॥։።"
_CLOSERS = "\"'”’»)]」』）*_"
_SENTENCE_END = re.compile(rf"[{_STOPS}][{re.escape(_CLOSERS)}]*(?:\s|$|(?<=[。！？]))")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)]) +\S")
_ANY_BREAK = re.compile(r"\n(?=(.*))")
AFTER_A_PARAGRAPH = ".!?:\n"
"""A text is not wrapped if all its line breaks follow one of these."""
_IN_MID_SENTENCE = re.compile(rf"\n(?<![{AFTER_A_PARAGRAPH}]\n)(?=([^\nA-Z].*))")


class Wrapping(NamedTuple):
    """How a text was wrapped. Its methods take lines with no space at either end."""

    least_reach: int = 0
    """A line that would be shorter than this with the next word ends its paragraph. At 0, only a blank line does."""
    longest: float = float("inf")  # a longer line was never wrapped

    def joins(self, line: str, following: str) -> bool:
        if not line or not following or max(len(line), len(following)) > self.longest:
            return False
        if not self.least_reach or _reach(line, following) >= self.least_reach:
            return True
        return _is_open(line) and following[0].islower()


def wrapping_of(sample: str) -> Wrapping | None:
    """None if the text does not look wrapped."""
    sample = sample[:SAMPLE_CHARACTERS]
    if len(sample) > _WIDEST * (sample.count("\n") + 1):
        return None
    lines = [line.strip() for line in sample.split("\n")]
    breaks = [pair for pair in pairwise(lines) if all(pair)]
    running = [pair for pair in breaks if _runs_on(*pair)]
    if not running or len(running) < _LEAST_RUNNING * len(breaks):
        return None
    width = _quantile([len(line) for line in lines if line], 0.98)
    reaches = [_reach(*pair) for pair in running]
    is_punctuated = _SENTENCE_END.search(sample) is not None
    full = _NEARLY_FULL * width if is_punctuated else width + 1
    if not _NARROWEST <= width <= _WIDEST or _quantile(reaches, 1 - _LEAST_FULL) < full:
        return None
    if not is_punctuated and (len(running) < _FEWEST_BARE_BREAKS or _are_records([line for line, _ in running])):
        return None
    by_shape = Wrapping(_quantile([reach for reach in reaches if reach >= full], 0.02), 2 * _WIDEST)
    n_unmarked = sum(not by_shape.joins(*pair) for pair in breaks)
    n_marked = sum(1 for line, following in pairwise(lines) if line and not following)
    return by_shape._replace(least_reach=0) if n_unmarked <= _MOST_UNMARKED * (n_unmarked + n_marked) else by_shape


def unwrapped(text: str, reading: str = "auto") -> str:
    """With spaces for the line breaks inside paragraphs, so that no offset moves. `reading` is `input.lines`."""
    if reading == "documents" or "\n" not in text:
        return text
    if reading == "auto" and len(text) > _SHORT_TEXT and not _IN_MID_SENTENCE.search(text):
        return text
    wrapping = Wrapping() if reading == "wrapped" else wrapping_of(text)
    joins = wrapping.joins if wrapping else _splits_a_sentence
    pieces: list[str] = []
    done = 0
    for found in (_ANY_BREAK if wrapping or len(text) <= _SHORT_TEXT else _IN_MID_SENTENCE).finditer(text):
        at = found.start()
        line = text[text.rfind("\n", 0, at) + 1 : at]
        if joins(line.strip(), found[1].strip()):
            n_breaks = 1 + line.endswith("\r")
            pieces += text[done : at + 1 - n_breaks], " " * n_breaks
            done = at + 1
    return "".join([*pieces, text[done:]])


def _splits_a_sentence(line: str, following: str) -> bool:
    """For a stray break in a text that has no width."""
    if " " not in line or not following or not _is_open(line) or _LIST_ITEM.match(following):
        return False
    if following[0].islower():
        return (line[0].isupper() and line.count(" ") > 1) or _SENTENCE_END.search(following) is not None
    least = _LONG_FOR_A_HEADING if following[0].isupper() else _NARROWEST
    is_full = least <= len(line) <= _WIDEST and _reach(line, following) > len(following)
    return is_full and not _is_open(following) and not line.rpartition(" ")[2].istitle()


def _runs_on(line: str, following: str) -> bool:
    return _is_open(line) and not following[0].isupper() and not _LIST_ITEM.match(following)


def _is_open(line: str) -> bool:
    """Whether a line stops before its sentence does."""
    return line.rstrip(_CLOSERS)[-1:] not in _STOPS + ":"


def _reach(line: str, following: str) -> int:
    """A line's length with the next word. A script with no spaces is wrapped at any character."""
    return len(line) + 1 + (len(following.partition(" ")[0]) if " " in line else 0)


def _are_records(lines: list[str]) -> bool:
    """Lines of a fixed number of fields can share a width too."""
    [(_, n_alike)] = Counter(line.count(" ") for line in lines).most_common(1)
    return n_alike > 0.9 * len(lines)


def _quantile(values: Sequence[int], share: float) -> int:
    return sorted(values)[int(share * len(values))]
