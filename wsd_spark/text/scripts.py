"""Where tokens depend on the script: a change of script ends one, and some scripts have apostrophes in their words."""

import unicodedata

import numpy as np

from wsd_spark.arrays import Array

# Lower numbers are left for what is not part of a token.
ANY_SCRIPT, DIGIT, LATIN, GREEK, CYRILLIC, HEBREW, IDEOGRAPHIC = range(2, 9)
_OTHERS = """ARABIC ARMENIAN BENGALI DEVANAGARI ETHIOPIC GEORGIAN GUJARATI GURMUKHI HANGUL KANNADA KHMER LAO MALAYALAM
    MYANMAR ORIYA SINHALA SYRIAC TAMIL TELUGU THAANA THAI TIBETAN"""
_BY_NAME = {"DIGIT": DIGIT, "LATIN": LATIN, "GREEK": GREEK, "CYRILLIC": CYRILLIC, "HEBREW": HEBREW}
_BY_NAME |= dict.fromkeys(["CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA"], IDEOGRAPHIC)  # a Japanese word mixes them
_BY_NAME |= {name: number for number, name in enumerate(_OTHERS.split(), IDEOGRAPHIC + 1)}

APOSTROPHES = "'’ʼ‘`´׳"
GERSHAYIM = '"”״'  # marks a Hebrew abbreviation
_INNER_MARKS = {CYRILLIC: list(map(ord, APOSTROPHES)), HEBREW: list(map(ord, APOSTROPHES + GERSHAYIM))}


def script_of(character: str) -> int:
    """By the Unicode name of its plain form."""
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "")
    return _BY_NAME.get(name.replace("-", " ").partition(" ")[0], ANY_SCRIPT)


def inner_marks(characters: Array, scripts: Array, punctuation: Array) -> Array:
    """Which of some punctuation marks are part of a word, as in the Ukrainian сім'я."""
    before = scripts[punctuation - 1]
    is_inner = np.zeros(len(punctuation), bool)
    for script, marks in _INNER_MARKS.items():
        if len(chosen := np.flatnonzero(before == script)):
            places = punctuation[chosen]
            is_inner[chosen] = (scripts[places + 1] == script) & np.isin(characters[places], marks)
    if not is_inner.any():
        return is_inner
    # A quotation mark after a prefix of one letter is not one of them.
    places = punctuation[is_inner]
    is_prefixed = (scripts[places - 2] != HEBREW) & (scripts[places + 2] == HEBREW)
    is_inner[is_inner] = ~(is_prefixed & np.isin(characters[places], list(map(ord, GERSHAYIM))))
    return is_inner


def script_changes(scripts: Array) -> Array:
    """Where a run goes on in another script, as in iPhone手机.

    Latin, Greek and Cyrillic words keep their digits, and a single letter of the others: TNFα is one word, and letters
    that look alike are typed for each other.
    """
    is_known = scripts > ANY_SCRIPT
    places = np.flatnonzero(is_known[1:] & is_known[:-1] & (scripts[1:] != scripts[:-1])) + 1
    before, after = scripts[places - 1], scripts[places]
    are_long = (scripts[places - 2] == before) & (scripts[places + 1] == after)
    return places[(np.maximum(before, after) > CYRILLIC) | (are_long & (np.minimum(before, after) > DIGIT))]
