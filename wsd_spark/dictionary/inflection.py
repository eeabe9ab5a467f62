"""The forms that a lemma may take. The rules overgenerate, so only the forms that are met count."""

from collections.abc import Mapping

from wsd_spark.text.vocabulary import Vocabulary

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

# By language and part of speech: how a lemma ends, and what can stand in place of that ending.
_ENDINGS = {
    "en": {
        "n": {"": "s es", "y": "ies", "f": "ves", "fe": "ves", "is": "es", "man": "men"},
        "v": {"": "s es ed ing", "e": "ed ing", "y": "ies ied", "ie": "ying"},
        "a": {"": "er est", "e": "er est", "y": "ier iest"},
    },
    "sv": {
        "n": {
            "": "s n t r en et ens ets ar er na arna erna rna",
            "a": "or orna",
            "e": "ar arna",
            "el": "lar larna",
        },
        "v": {"": "r s de t dde tt des ts", "a": "er de te t it es"},
        "a": {"": "t a e are ast aste"},
    },
}


def inflections(word: str, pos: str | None = None, language: str = "en") -> list[str]:
    """Of one word in lower case. With no part of speech, those of a noun and of a verb."""
    rules = [rule for part in pos or "nv" for rule in _ENDINGS.get(language, {}).get(part, {}).items()]
    forms = [word.removesuffix(old) + new for old, endings in rules if word.endswith(old) for new in endings.split()]
    if language == "en" and pos in (None, "v"):
        forms += [word + word[-1:] + ending for ending in ("ed", "ing")]
    return forms + (_IRREGULAR.get(word, []) if language == "en" and pos is None else [])


def phrase_inflections(
    lemma: str, pos: str | None, language: str, listed: Mapping[tuple[str, str | None], list[str]], known: Vocabulary
) -> list[str]:
    """A verb phrase inflects its first word, and any other its last. `listed` has irregular forms, by word and part."""
    words = lemma.split(" ")
    head = 0 if pos == "v" else len(words) - 1
    forms = inflections(words[head], pos, language) + listed.get((words[head], pos), [])
    phrases = ([*words[:head], form, *words[head + 1 :]] for form in forms)
    return [text for text in map(" ".join, phrases) if min(map(known.find, text.split(" "))) >= 0]
