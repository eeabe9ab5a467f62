"""Finding a word in a sentence where it may be inflected."""

import re
from difflib import SequenceMatcher
from functools import cache

from wsd_spark.dictionary.inflection import inflections

_SHORTEST_STEM = 4
_LONGEST_ENDING = 4


def find_form(word: str, sentence: str) -> re.Match[str] | None:
    """The first occurrence of the word itself or, failing that, of an English inflection of it."""
    exact, inflected = _patterns(word)
    return exact.search(sentence) or inflected.search(sentence)


def find_stem(word: str, sentence: str) -> re.Match[str] | None:
    """The first token that is the word with another short ending: a guess that suits many languages."""
    stem = word[:-1] if len(word) > _SHORTEST_STEM and word[-1] in "aeiouаеияь" else word
    if len(stem) < _SHORTEST_STEM:
        return None
    return re.search(rf"(?<!\w){re.escape(stem)}\w{{0,{_LONGEST_ENDING}}}(?!\w)", sentence, re.IGNORECASE)


def find_likest(word: str, sentence: str) -> re.Match[str] | None:
    """Of the tokens with the word's first letter, the one that is spelt most like it."""
    tokens = re.finditer(rf"(?<!\w){re.escape(word[:1])}\w+", sentence, re.IGNORECASE)
    return max(tokens, key=lambda token: SequenceMatcher(None, word, token[0].lower()).ratio(), default=None)


@cache
def _patterns(word: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    comparatives = inflections(word.lower(), "a") if word.endswith("y") else []  # others would take banker for bank
    return _any_of([word]), _any_of(inflections(word.lower()) + comparatives)


def _any_of(forms: list[str]) -> re.Pattern[str]:
    choices = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    return re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)
