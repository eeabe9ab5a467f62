"""Files of single words, and of word pairs with a similarity. Lines that start with `#` are comments."""

import re

from wsd_spark.corpus.tables import finite_number
from wsd_spark.errors import line_error
from wsd_spark.evaluation.readers.lines import numbered_lines
from wsd_spark.evaluation.sets import Pair, SimilaritySet, WordList

_SCORE_HEADERS = ("simlex999", "human (mean)", "similarity", "score")


def content_lines(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in numbered_lines(text) if not line.startswith("#")]


def is_word(line: str) -> bool:
    return len(_fields(line)) == 1


def is_pair(line: str) -> bool:
    """Whether the line is a scored pair, or the header of a file of them."""
    fields = _fields(line)
    scored = len(fields) == 3 and _score(fields[2]) is not None and " " not in fields[0] + fields[1]
    return scored or _score_column(line) is not None


def read_words(uri: str, name: str, lines: list[tuple[int, str]]) -> WordList:
    for number, line in lines:
        if not is_word(line):
            raise line_error(uri, number, "there are several words. A word list has one on each line.")
    return WordList(name, list(dict.fromkeys(line for _, line in lines)))


def read_pairs(uri: str, name: str, lines: list[tuple[int, str]]) -> SimilaritySet:
    named = _score_column(lines[0][1])
    column = named or 2
    pairs = []
    for number, line in lines[1:] if named else lines:
        fields = _fields(line)
        score = _score(fields[column]) if len(fields) > column else None
        if score is None:
            raise line_error(uri, number, f"field {column + 1} is not a number. Write two words and their similarity.")
        pairs.append(Pair(fields[0], fields[1], score))
    if len(pairs) < 2:
        raise line_error(uri, lines[-1][0], "a correlation needs at least two pairs. Add more.")
    return SimilaritySet(name, pairs)


def _fields(line: str) -> list[str]:
    delimiter = next((mark for mark in "\t;," if mark in line), None)
    return [field.strip(' "') for field in line.split(delimiter)]


def _score(field: str) -> float | None:
    return finite_number(field.replace(",", "."))


def _score_column(line: str) -> int | None:
    names = [field.lower() for field in _fields(line)]
    if not re.fullmatch(r"word[ _]?1", names[0]):
        return None
    return next((column for column, name in enumerate(names) if name in _SCORE_HEADERS), 2)
