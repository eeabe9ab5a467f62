"""Finding a word in a sentence where it may be inflected."""

import re
from difflib import SequenceMatcher
from functools import cache

# A lemma, then the English forms that no rule gives.
_IRREGULAR_FORMS = """
    arise arose arisen, be am is are was were been, bear bore borne born, beat beaten, become became,
    begin began begun, bend bent, bind bound, bite bit bitten, bleed bled, blow blew blown, break broke broken,
    breed bred, bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, come came,
    deal dealt, dig dug, do did done, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
    fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled, fly flew flown,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone, grind ground,
    grow grew grown, hang hung, have has had, hear heard, hide hid hidden, hold held, keep kept, know knew known,
    lay laid, lead led, learn learnt, leave left, lend lent, lie lay lain, light lit, lose lost, make made,
    mean meant, meet met, pay paid, ride rode ridden, ring rang rung, rise rose risen, run ran, say said,
    see saw seen, seek sought, sell sold, send sent, shake shook shaken, shine shone, shoot shot, show shown,
    sing sang sung, sink sank sunk, sit sat, sleep slept, slide slid, speak spoke spoken, speed sped, spend spent,
    spin spun, spring sprang sprung, stand stood, steal stole stolen, stick stuck, strike struck stricken,
    swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken, teach taught, tear tore torn,
    tell told, think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn, win won,
    wind wound, write wrote written, bad worse worst, good better best, child children, foot feet, goose geese,
    man men, mouse mice, person people, tooth teeth, woman women, index indices, matrix matrices, medium media
"""
_IRREGULAR = {lemma: forms for lemma, *forms in map(str.split, _IRREGULAR_FORMS.split(","))}

# How a lemma ends, and what can stand in place of that ending.
_ENDINGS = {
    "": ("s", "es", "ed", "ing"),
    "e": ("ed", "ing"),
    "y": ("ies", "ied", "ier", "iest"),
    "ie": ("ying",),
    "f": ("ves",),
    "fe": ("ves",),
    "is": ("es",),
}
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
    return _any_of([word]), _any_of(_inflections(word.lower()))


def _any_of(forms: list[str]) -> re.Pattern[str]:
    choices = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    return re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)


def _inflections(word: str) -> list[str]:
    regular = [word.removesuffix(old) + new for old in _ENDINGS if word.endswith(old) for new in _ENDINGS[old]]
    doubled = [word + word[-1] + ending for ending in ("ed", "ing")]
    return regular + doubled + _IRREGULAR.get(word, [])
