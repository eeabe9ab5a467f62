"""Telling the line breaks that wrapping has put in a paragraph from those that end one, in any language.

Wrapped lines stop in mid-sentence, and just where the next word would have passed a width that they share.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

SAMPLE_CHARACTERS = 1 << 16
_NARROWEST, _WIDEST = 20, 200
_LONG_FOR_A_HEADING = 50
_LONGEST_PARTICLE = 3  # letters of a word such as "the" or "of", at which lines seldom part
_NEARLY_FULL = 0.7  # of the width. People, and proportional fonts, break lines earlier than programs do
_LEAST_RUNNING = 0.2  # the share of a wrapped text's breaks that are in mid-sentence, however short its paragraphs
_LEAST_FULL, _LEAST_EXACT = 0.85, 0.95  # the share of those that end a full line
_MOST_UNMARKED = 0.2  # the share of paragraphs with no blank line after them, where blank lines are what ends one
_LONGEST_PARAGRAPHS = 40  # lines, on average
_FEWEST_BARE_BREAKS = 3
_SHORT_TEXT = 500  # in a longer one, a break after a stop or before a capital is not looked at

_STOPS = ".!?…。！？؟۔।॥։።"
_CLOSERS = "\"'”’»)]」』）*_"
_SENTENCE_END = re.compile(rf"[{_STOPS}][{re.escape(_CLOSERS)}]*(?:\s|$)")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)]|\[?\d\d?:\d\d[\d:]*\]?|<\w+>) +\S")  # or a line of a chat
_ANY_BREAK = re.compile(r"\n(?=(.*))")
_SINGLE_BREAK = re.compile(r"\n(?<=[^\n]\n)[^\n]")
AFTER_A_PARAGRAPH = ".!?:\n"
"""A text is not wrapped if all its line breaks follow one of these."""
_IN_MID_SENTENCE = re.compile(rf"\n(?<![{AFTER_A_PARAGRAPH}]\n)(?=([^\nA-Z].*))")


class Wrapping(NamedTuple):
    """How a text was wrapped."""

    least_reach: int = 0
    """A line that would be shorter than this with the next word ends its paragraph. At 0, only a blank line does."""
    longest: float = float("inf")  # a longer line was never wrapped
    is_double_spaced: bool = False

    def joins(self, line: str, following: str) -> bool:
        """For lines with no space at either end."""
        if not line or not following or max(len(line), len(following)) > self.longest:
            return False
        if not self.least_reach or _reach(line, following) >= self.least_reach:
            return True
        return _is_open(line) and following[0].islower()

    def is_indented(self, line: str, following: str) -> bool:
        """Whether an indent starts a paragraph, in a text that has no blank lines for that."""
        return self.least_reach > 0 and following[:1].isspace() and not line[0].isspace() and not _is_open(line.strip())


class _Break(NamedTuple):
    line: str
    following: str
    width: int  # of the lines between the same two blank lines

    @property
    def reach(self) -> int:
        return _reach(self.line, self.following)

    @property
    def is_full(self) -> bool:
        return self.reach >= _NEARLY_FULL * self.width

    @property
    def runs_on(self) -> bool:
        return _is_open(self.line) and not _has_capital(self.following) and not _LIST_ITEM.match(self.following)


def wrapping_of(sample: str) -> Wrapping | None:
    """None if the text does not look wrapped."""
    sample = sample[:SAMPLE_CHARACTERS]
    if len(sample) > _WIDEST * (sample.count("\n") + 1):
        return None
    runs = [list(run) for has_text, run in groupby(map(str.strip, sample.split("\n")), bool) if has_text]
    widths = [_quantile(list(map(len, run)), 0.98) for run in runs]
    breaks = [_Break(*pair, width) for run, width in zip(runs, widths, strict=True) for pair in pairwise(run)]
    running = [one for one in breaks if one.runs_on]
    if not running or len(running) < _LEAST_RUNNING * len(breaks):
        return None
    unmarked = [one.line for one in breaks if not one.is_full and not one.runs_on]
    n_ends = sum(not _is_open(line) for line in [*unmarked, *(run[-1] for run in runs)])
    if not _share_a_width(running, has_paragraphs=n_ends * _LONGEST_PARAGRAPHS > len(breaks)):
        return None
    if len(unmarked) <= _MOST_UNMARKED * (len(unmarked) + len(runs)):
        return Wrapping(0, 2 * _WIDEST)
    return Wrapping(_quantile([one.reach for one in running if one.is_full], 0.02), 2 * _WIDEST)


def double_spaced_wrapping_of(sample: str) -> Wrapping | None:
    """A blank line follows every line of a typescript, and of a file whose line ends were converted twice."""
    if _SINGLE_BREAK.search(sample) or not (wrapping := wrapping_of(sample.replace("\n\n", "\n"))):
        return None
    return wrapping._replace(is_double_spaced=True)


def _share_a_width(running: list[_Break], has_paragraphs: bool) -> bool:
    """Without paragraphs that end as sentences do, the lines could be headlines or snippets, and must fit exactly."""
    if not _NARROWEST <= _quantile([one.width for one in running], 0.5) <= _WIDEST:
        return False
    if has_paragraphs:
        return sum(one.is_full for one in running) >= _LEAST_FULL * len(running)
    if len(running) < _FEWEST_BARE_BREAKS or _are_records([one.line for one in running]):
        return False
    return sum(one.reach > one.width for one in running) >= _LEAST_EXACT * len(running)


def are_sentences(lines: Sequence[str]) -> bool:
    """Whether some lines of a wrapped file are, unlike the rest of it, a sentence or a document each."""
    return len(lines) > _FEWEST_BARE_BREAKS and sum(map(_is_open, lines)) < _LEAST_RUNNING * len(lines)


def unwrapped(text: str, reading: str = "auto") -> str:
    """With spaces for the line breaks inside paragraphs, so that no offset moves. `reading` is `input.lines`."""
    if reading == "documents" or "\n" not in text:
        return text
    if reading == "auto" and len(text) > _SHORT_TEXT and not _IN_MID_SENTENCE.search(text):
        return text
    wrapping = Wrapping() if reading == "wrapped" else wrapping_of(text)
    is_only_break = len(text) <= _SHORT_TEXT and text.strip().count("\n") == 1
    joins = wrapping.joins if wrapping else partial(_splits_a_sentence, is_only_break=is_only_break)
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


def _splits_a_sentence(line: str, following: str, is_only_break: bool) -> bool:
    """For a stray break in a text that has no width."""
    if not line or not following or not _is_open(line) or _LIST_ITEM.match(following):
        return False
    *others, last = line.split()
    if following[0].islower():
        has_particle = min(len(last), len(following.split()[0])) <= _LONGEST_PARTICLE
        is_long = len(others) > 1 and (line[0].isupper() or (is_only_break and has_particle))
        return is_long or (bool(others) and _SENTENCE_END.search(following) is not None)
    if _is_open(following) or last.istitle():
        return False
    if others and last.islower() and len(last) <= _LONGEST_PARTICLE:
        return True
    if not _has_capital(following):
        return is_only_break or _NARROWEST <= len(line) <= _WIDEST
    return _LONG_FOR_A_HEADING <= len(line) <= _WIDEST and _reach(line, following) > len(following)


def _has_capital(line: str) -> bool:
    """At its start, and by choice."""
    return line[0].isupper() and not line.isupper()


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
