"""The words that an unknown template in running prose stands for, from the shape of its name and its arguments.

Few of its clues belong to one language. As in `inline`, an argument is used at most once.
"""

import re
from itertools import takewhile

from wsd_spark.corpus.wikitext.arguments import Arguments
from wsd_spark.corpus.wikitext.gaps import without_gaps

_TEXT_KEYS = "text", "texte", "texto", "testo", "tekst", "текст", "lt", "label"
_NOTE_KEYS = {"url", "p", "pp", "page", "pages", "loc", "group", "isbn"}
_LONG_QUOTATION = 80  # characters
_SHORTEST_SENTENCE = 20

_NUMBER = re.compile(r"[-−+~]?\d[\d.,:/'–\s-]*+")
_YEAR = re.compile(r"-?\d{3,4}")
_DAY_OR_MONTH = re.compile(r"\d\d?")
_NOTE_NAME = re.compile(r"efn|sfn|harv|ref|not[ae]|r$", re.IGNORECASE)
_DATE_NAME = re.compile(r"dat|fech|дат|tarih|birth|death|ngày|tính", re.IGNORECASE)
_AGE_NAME = re.compile(r"[aâ]ge|alter|edad|idade|età|tuổi|возраст", re.IGNORECASE)  # it takes a date, and shows none
_RECENT = r"20(?:0[5-9]|[1-9]\d)"  # Wikipedia's editors date their requests
_RECENT_DATE = re.compile(rf"(?:\d\d?\.? )?(?:\d\d?|[^\W\d]{{3,12}}(?: de)?) {_RECENT}|{_RECENT}(?:[ -]\d\d?){{1,2}}")
_SOURCE = re.compile(r"[a-z]{3,}\d{4}[a-z]?|(?:[^\W\d]{3,}+ ){1,2}(?:1[89]|20)\d\d[a-z]?")
_ROMAN = re.compile(r"[IVX]{1,6}")
_COLOURS = {"black", "white", "grey", "gray", "red", "green", "blue"}
_COLOURS |= {"yellow", "orange", "purple", "navy", "maroon", "teal"}
_UNIT = re.compile(r"[A-Z]{3}|[%°µ]?[^\W\d_]{0,8}[²³23]?(?:/\w{1,4})?")
_CONVERSION = re.compile(r"(\S{1,4}) to \S{1,4}")
_CURRENCY = re.compile(r"[A-Z]{3}|[A-Z]{0,3}[$£¥\u20a0-\u20bf]")
_COORDINATES = re.compile(r"((?:[\d.]++\|){1,3})([NS])\|((?:[\d.]++\|){1,3})([EWO])(?:\||$)")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[A-Za-z]{2,8})*+")
_CODE = re.compile(r"[A-Z]{2,3}|#[0-9A-Fa-f]{3,6}|[\d.]++(?:px|em|ex|%)|\w++:\w++")
_ADDRESS = re.compile(r"://|\.(?:jpe?g|png|gif|svg|og[gva]|mp3|wav|mid|pdf|html?|php)\b", re.IGNORECASE)
_PHONETIC = re.compile(r"\A/.*/\Z|\A\[[^[].*\]\Z|[\u0250-\u0258\u025a-\u02af\u02c8\u02cc\u02d0]")
_PHONETIC_NAME = re.compile(r"(?:ipa|(?:ms)?api|afi|мфа)c?\b|respell", re.IGNORECASE)
_WRITTEN_OUT = re.compile(r"(?:[^\W_]|[ .'’-]){2,30}")
_QUOTABLE = re.compile(rf"\|\s*+(?:(?:1|{'|'.join(_TEXT_KEYS)})\s*+=|[^|=]{{{_SHORTEST_SENTENCE}}})", re.I)
_SENTENCE_END = re.compile(r"[.!?…。！？][\W_]{0,4}\Z")


def words_of(name: str, arguments: Arguments) -> str:
    """Empty if nothing reads as prose or as a number."""
    values = [value for value in arguments.values if value]
    if text := arguments.get(*_TEXT_KEYS):
        return text
    if _is_note(name, values, arguments) or _AGE_NAME.fullmatch(name):
        return ""
    if not values or (name.endswith(":") and not _NUMBER.fullmatch(values[0])):  # that is a page, and no template
        return ""
    if is_pronunciation(name, arguments):
        return "".join(values).replace("_", " ") if len(values[0]) <= 2 else values[0]
    if _NUMBER.fullmatch(values[0]):
        return _place(values) or _date(values) or _amount(name, [*values, arguments.get("u", "ul", "unit")])
    return _link_text(values) or _phrase(values)


def _is_note(name: str, values: list[str], arguments: Arguments) -> bool:
    """A source, a sound, or a request for a better text with the date on which it was made."""
    if not _NOTE_KEYS.isdisjoint(arguments.named) or any(map(_ADDRESS.search, values)) or _NOTE_NAME.match(name):
        return True
    if _DATE_NAME.search(name):
        return False
    joined = " ".join(values[:4])
    return bool(_RECENT_DATE.fullmatch(joined) or (_SOURCE.fullmatch(joined) and " " not in values[0]))


def is_pronunciation(name: str, arguments: Arguments) -> bool:
    return bool(_PHONETIC_NAME.match(name) or _PHONETIC.search(arguments.get(1)))


def may_quote(arguments: str) -> bool:
    """A quick test for `quotation`, on arguments that are not parsed yet."""
    return len(arguments) > _SHORTEST_SENTENCE and _QUOTABLE.search(arguments) is not None


def quotation(arguments: Arguments, is_announced: bool) -> str:
    """For a template that stands apart from any sentence. Notices do too, but have no such argument."""
    text = arguments.get(*_TEXT_KEYS, 1)
    signs = is_announced + is_sentence(text) + (len(text) >= _LONG_QUOTATION)
    return text if signs >= 2 and not _ADDRESS.search(text) else ""


def is_sentence(text: str) -> bool:
    return len(text) >= _SHORTEST_SENTENCE and _SENTENCE_END.search(without_gaps(text[-40:])) is not None


def written_out(name: str) -> str:
    """A template such as {{Louis XIV}} or {{m s.l.m.}} only sets its own name. A notice's name is plain words."""
    is_special = any(character.isupper() or character in ".0123456789" for character in name[1:])
    is_magic_word = name.isupper() and name.isalpha() and len(name) > 5
    capitals = [word for word in re.findall(r"\b[A-Z]{2,}\b", name) if word != name and not _ROMAN.fullmatch(word)]
    return name if is_special and not is_magic_word and not capitals and _WRITTEN_OUT.fullmatch(name) else ""


def _place(values: list[str]) -> str:
    if not (found := _COORDINATES.match("|".join(values))):
        return ""
    angles = ("".join(map("".join, zip(angle.split("|")[:-1], "°′″", strict=False))) for angle in found.group(1, 3))
    return " ".join(map("".join, zip(angles, found.group(2, 4), strict=True)))


def _date(values: list[str]) -> str:
    """Day, month and year, in this order or the opposite."""
    for day, month, year in (values[:3], values[2::-1]) if len(values) >= 3 else ():
        if _DAY_OR_MONTH.fullmatch(day) and _YEAR.fullmatch(year) and month.isalnum():
            return (" " if month.isalpha() else ".").join([day, month, year])
    return ""


def _amount(name: str, values: list[str]) -> str:
    """With the unit that follows it, or that the name gives."""
    amount, *rest = values
    if _CURRENCY.fullmatch(name):
        return name + " " * name.isalpha() + amount
    if conversion := _CONVERSION.fullmatch(name):
        return f"{amount} {conversion[1]}"
    return f"{amount} {rest[0]}" if rest[0] and _UNIT.fullmatch(rest[0]) and not rest[0].isdigit() else amount


def _link_text(values: list[str]) -> str:
    """A language code follows the text of a link to another Wikipedia, and leads a phrase in that language."""
    for at, value in enumerate(values[:-1][:3]):
        if _LANGUAGE.fullmatch(value):
            is_translated = len(values) == 3 and values[1].isascii() and not values[2].isascii()
            return values[at - 1] if at else values[1 + is_translated]
    return ""


def _phrase(values: list[str]) -> str:
    """The first argument that is no code, with the numbers that follow it, as in a verse or a citation."""
    for at, value in enumerate(values[:2]):
        if _ROMAN.fullmatch(value) or not (_CODE.fullmatch(value) or value in _COLOURS):
            following = [] if _NUMBER.fullmatch(value) else values[at + 1 : at + 3]
            return " ".join([value, *takewhile(_NUMBER.fullmatch, following)])
    return ""
