"""Letters that writers and keyboards use for each other, and the one that a vocabulary has for them."""

import re
from functools import cache

from wsd_spark.text.scripts import APOSTROPHES, GERSHAYIM

DOTLESS_I = {"tr", "tur", "az", "aze", "crh", "gag", "tt"}  # languages whose I is the capital of ı
_PERSIAN_LETTERS = {"fa", "fas", "ur", "urd", "ckb", "azb", "pnb", "mzn", "glk", "skr", "ks"}
_BOTH_LETTERS = {"ps", "ug", "sd"}  # where the Arabic and the Persian forms are different letters
SPECIAL_LANGUAGES = DOTLESS_I | _PERSIAN_LETTERS | _BOTH_LETTERS

_ALWAYS = str.maketrans("أإٱ٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ااا" + 2 * "0123456789")
_TO_ARABIC = str.maketrans("یک", "يك")
_TO_PERSIAN = str.maketrans("يىكۀ", "ییکه", "\u0654")
_LETTER = "[\u0400-\u04ff\u05d0-\u05ea]"
_INNER_MARK = re.compile(f"(?<={_LETTER})(?:([{APOSTROPHES}])|[{GERSHAYIM}])(?={_LETTER})")
_ARABIC = re.compile("[\u0600-\u06ff]")


def with_plain_marks(token: str) -> str:
    return token if token.isalpha() and "ʼ" not in token else _INNER_MARK.sub(_plain_mark, token)


def _plain_mark(mark: re.Match[str]) -> str:
    return "'" if mark[1] else '"'


def with_usual_letters(word: str, language: str) -> str:
    return word.translate(_letters(language)) if _ARABIC.search(word) else word


@cache
def _letters(language: str) -> dict[int, int | None]:
    if language in _BOTH_LETTERS:
        return {**_ALWAYS}
    return {**_ALWAYS, **(_TO_PERSIAN if language in _PERSIAN_LETTERS else _TO_ARABIC)}
