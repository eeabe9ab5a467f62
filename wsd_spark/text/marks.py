"""What a token's word does not say: its capital, and the punctuation before it. These are its mark, one byte."""

import unicodedata
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.text.characters import CharacterTable
from wsd_spark.text.spans import Spans


class Gap(IntEnum):
    """What stands before a token. Of several, the last in this list counts. Stored models depend on these numbers."""

    nothing = 0
    rare_word = 1
    rare_name = 2
    hyphen = 3
    apostrophe = 4
    symbol = 5
    quote = 6
    opening = 7
    closing = 8
    pause = 9
    stop = 10  # the start of a sentence or of a paragraph


class Case(IntEnum):
    """Of a token's first letter, where that was the writer's choice."""

    none = 0
    lower = 1
    capital = 2


CASE_BITS = 2
_CASE_MASK = (1 << CASE_BITS) - 1
EDGE = Gap.stop << CASE_BITS  # the mark of a boundary

_BY_NAME = {
    Gap.stop: ("FULL STOP", "QUESTION MARK", "EXCLAMATION MARK", "DANDA"),
    Gap.pause: ("COMMA", "COLON", "EM DASH"),
    Gap.apostrophe: ("APOSTROPHE", "RIGHT SINGLE QUOTATION MARK"),
    Gap.quote: ("QUOTATION MARK",),
}
"""Unicode names a mark alike in every script."""
_BY_CATEGORY = {"Ps": Gap.opening, "Pe": Gap.closing, "Pd": Gap.hyphen}
_CASELESS = Case.lower | Case.capital
_TRACES = np.array([Gap.rare_word, Gap.rare_word, Gap.rare_name], np.uint8)  # of an unknown word, by its case


class Stream(NamedTuple):
    """Word ids with their marks, in two arrays of one shape."""

    tokens: Array
    marks: Array

    @classmethod
    def unmarked(cls, tokens: Array) -> "Stream":
        """Of text with no capitals and no punctuation."""
        return cls(tokens, np.where(tokens < 0, EDGE, 0).astype(np.uint8))

    def only(self, is_known: Array) -> "Stream":
        """Without the other tokens, each of which leaves its trace in the gap before the next one."""
        (dropped,) = (~is_known).nonzero()
        if not len(dropped):
            return Stream(self.tokens.copy(), self.marks.copy())
        tokens = self.tokens[is_known]
        marks = np.append(self.marks[is_known], np.uint8(EDGE))
        following = dropped - np.arange(len(dropped))
        lost = self.marks[dropped]
        traces = np.maximum(gaps(lost), _TRACES.take(cases(lost)))
        np.maximum.at(marks, following, _marks(traces, cases(marks[following])))
        return Stream(tokens, marks[:-1])


def gaps(marks: Array) -> Array:
    return marks >> CASE_BITS


def cases(marks: Array) -> Array:
    return marks & _CASE_MASK


def _marks(gaps: Array, cases: Array) -> Array:
    return gaps.astype(np.uint8, copy=False) << CASE_BITS | cases


def marks_of(spans: Spans) -> Array:
    is_first = np.zeros(len(spans.starts) + 1, bool)
    is_first[spans.starts.searchsorted(spans.line_ends)] = True
    (firsts,) = is_first.nonzero()  # of each paragraph, and then the number of tokens
    before = _gaps_before(spans)
    before[firsts[:-1]] = Gap.stop
    is_forced = (before == int(Gap.stop)) | (before == int(Gap.quote))
    return _marks(before, _chosen_cases(spans, firsts) * ~is_forced)


def _gaps_before(spans: Spans) -> Array:
    kinds = _PUNCTUATION.classes_of(spans.characters[spans.punctuation])
    following = spans.starts.searchsorted(spans.punctuation)
    is_joined = np.append(spans.starts, 0)[following] == spans.punctuation + 1
    kinds[is_joined & (kinds == int(Gap.stop))] = Gap.symbol  # as in 3.5 and example.com
    before = np.zeros(len(spans.starts) + 1, np.uint8)
    np.maximum.at(before, following, kinds)
    return before[:-1]


def _chosen_cases(spans: Spans, firsts: Array) -> Array:
    """A paragraph whose words all start in one case, as in a lower-cased query or a title, shows no choice."""
    found = _INITIALS.classes_of(spans.characters.take(spans.starts))
    found *= found != _CASELESS
    has_both = np.bitwise_or.reduceat(found, firsts[:-1]) == Case.lower | Case.capital
    return found * has_both.repeat(firsts[1:] - firsts[:-1])


def _gap(character: str) -> Gap:
    name = unicodedata.name(character, "")
    by_name = (gap for gap, endings in _BY_NAME.items() if name.endswith(endings))
    return next(by_name, _BY_CATEGORY.get(unicodedata.category(character), Gap.symbol))


def _case(character: str) -> int:
    if character.islower():
        return Case.lower
    return Case.capital if character.istitle() else _CASELESS


_PUNCTUATION = CharacterTable(_gap)
_INITIALS = CharacterTable(_case)
