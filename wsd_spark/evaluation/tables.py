"""A user's labelled occurrences, as CSV, TSV or JSON Lines."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeAlias

from wsd_spark.errors import InputError
from wsd_spark.evaluation.files import fault, numbered_lines
from wsd_spark.evaluation.sets import Instance, LabelledSet, key_field, occurrence
from wsd_spark.evaluation.targets import find_form, find_stem

Record: TypeAlias = tuple[int, dict[str, str]]
"""The line where a record starts, and its values by column."""

_REQUIRED = ("word", "sentence", "sense")
_HEADERS = {
    "word": ("word", "lemma", "target", "target_word"),
    "sentence": ("sentence", "context", "text"),
    "sense": ("sense", "label", "sense_id", "gold", "gold_sense_id"),
    "form": ("form",),
    "at": ("at",),
}
_DELIMITERS = ",\t;|"
_TITLE_LINES = 10


def has_header(text: str) -> bool:
    """Whether one of the first lines names at least two of the required columns."""
    return _find_header(text)[0] >= 2


def read_delimited(uri: str, name: str, text: str) -> LabelledSet:
    return _labelled_set(uri, name, _delimited_records(uri, text))


def read_json_lines(uri: str, name: str, text: str) -> LabelledSet:
    return _labelled_set(uri, name, _json_records(uri, text))


def _columns(headers: Iterable[str]) -> dict[str, int]:
    """Where each known column is. Of several names for one column, the first in `_HEADERS` wins."""
    names = [re.sub(r"[\s-]+", "_", header.strip().lower()) for header in headers]
    found = {column: [names.index(name) for name in known if name in names] for column, known in _HEADERS.items()}
    return {column: places[0] for column, places in found.items() if places}


def _check_columns(uri: str, number: int, columns: dict[str, int]) -> None:
    if missing := [repr(column) for column in _REQUIRED if column not in columns]:
        problem = f"there is no column {' or '.join(missing)}."
        raise fault(uri, number, f"{problem} A labelled file needs columns named word, sentence and sense.")


def _find_header(text: str) -> tuple[int, int, str]:
    """The most required columns that an early line names, the index of that line, and its delimiter."""
    candidates = [
        (len(_columns(line.replace('"', "").split(delimiter)).keys() & _REQUIRED), index, delimiter)
        for index, line in enumerate(islice(io.StringIO(text, newline=""), _TITLE_LINES))
        for delimiter in _DELIMITERS
    ]
    return max(candidates, key=lambda candidate: candidate[0], default=(0, 0, ","))


def _rows(text: str, skip: int, delimiter: str, quoted: bool) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Each row with the line where it starts. A row that cannot be parsed is the last."""
    lines = islice(io.StringIO(text, newline=""), skip, None)
    reader = csv.reader(
        lines, delimiter=delimiter, quotechar='"' if quoted else None, strict=True, skipinitialspace=True
    )
    number = skip + 1
    try:
        for row in reader:
            yield number, row
            number = skip + reader.line_num + 1
    except csv.Error as error:
        yield number, error


def _delimited_records(uri: str, text: str) -> Iterator[Record]:
    _, skip, delimiter = _find_header(text)
    rows = list(_rows(text, skip, delimiter, quoted=True))
    if delimiter == "\t" and isinstance(rows[-1][1], csv.Error):  # spreadsheets quote TSV, and most programs do not
        rows = list(_rows(text, skip, delimiter, quoted=False))
    header: list[str] = []
    for number, row in rows:
        if isinstance(row, csv.Error):
            raise fault(uri, number, f"{row}. Close every quoted field, and double the quotes inside it.")
        if not header:
            header, columns = row or [""], _columns(row)
            _check_columns(uri, number, columns)
        elif any(map(str.strip, row[len(header) :])):
            problem = f"there are {len(row)} fields under {len(header)} headers."
            raise fault(uri, number, f"{problem} Put quotes around a field that holds {delimiter!r}.")
        elif any(map(str.strip, row)) and row != header:
            yield number, {column: row[place] for column, place in columns.items() if place < len(row)}


def _json_records(uri: str, text: str) -> Iterator[Record]:
    for number, line in numbered_lines(text):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise fault(uri, number, "this is not a JSON object. Write one whole object on each line.")
        columns, values = _columns(record), list(record.values())
        _check_columns(uri, number, columns)
        cells = {column: values[place] for column, place in columns.items() if values[place] is not None}
        if nested := [column for column, value in cells.items() if isinstance(value, list | dict)]:
            raise fault(uri, number, f"{nested[0]!r} has several values. Give one string or number.")
        yield number, {column: str(value) for column, value in cells.items()}


def _labelled_set(uri: str, name: str, records: Iterable[Record]) -> LabelledSet:
    words: dict[str, list[Instance]] = {}
    spellings: dict[str, str] = {}
    guesses = []
    for number, record in records:
        for column in _REQUIRED:
            if not record.get(column, "").strip():
                raise fault(uri, number, f"the {column} is empty. Fill it in, or remove the row.")
        word, sense = _tidy(record["word"]), _tidy(record["sense"])
        text, at, guess = _locate(uri, number, word, record)
        if guess:
            guesses.append(f"{uri}, line {number}: took {guess!r} for a form of {word!r}.")
        item = key_field(word.lower())
        instances = words.setdefault(item, [])
        target = occurrence(spellings.setdefault(item, word), text, at)
        instances.append(Instance(f"{item}.{len(instances) + 1}", target, {sense: 1.0}))
    if not words:
        raise InputError(f"{uri} has no rows. Add a row of word, sentence and sense for each occurrence.")
    notes = [f"{first} Rows with such a guess: {len(guesses):,}. A 'form' column settles it." for first in guesses[:1]]
    return LabelledSet(name, words, notes=tuple(notes))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _locate(uri: str, number: int, word: str, record: dict[str, str]) -> tuple[str, int, str]:
    """The sentence, the offset of the target in it, and the target's form if that is a guess."""
    sentence = record["sentence"]
    if at := record.get("at", "").strip().removesuffix(".0"):
        if not at.isdecimal() or not re.compile(r"(?<!\w)\w").match(sentence, min(int(at), len(sentence))):
            raise fault(uri, number, f"no word starts at {at!r}. Give 'at' in characters, counting from 0.")
        return sentence, int(at), ""
    sentence, form = unicodedata.normalize("NFC", sentence), _tidy(record.get("form", "")) or word
    if match := find_form(form, sentence):
        return sentence, match.start(), ""
    if match := find_stem(form, sentence):
        return sentence, match.start(), match[0]
    raise fault(uri, number, f"{form!r} is not in the sentence. Correct it, or give its spelling in a 'form' column.")
