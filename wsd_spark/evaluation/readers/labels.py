"""A user's labelled occurrences, as CSV, TSV or JSON Lines."""

import io
import re
import unicodedata
from typing import Any

from wsd_spark.config.input import Format
from wsd_spark.corpus.tables import Columns, TableReader, possible_headers
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError, line_error
from wsd_spark.evaluation.readers.word_forms import find_form, find_stem
from wsd_spark.evaluation.sets import Instance, LabelledSet, key_field, occurrence

_COLUMNS = Columns(
    required=("word", "sentence", "sense"),
    optional=("form", "at"),
    remedy="A labelled file needs columns named word, sentence and sense.",
    aliases={
        "word": ("lemma", "target", "target_word"),
        "sentence": ("context", "text"),
        "sense": ("label", "sense_id", "gold", "gold_sense_id"),
    },
    are_trimmed=True,
)


def has_header(uri: str, text: str) -> bool:
    """Whether one of the first lines names all the required columns but one, or all."""
    headers = possible_headers(io.StringIO(text, newline=""), "csv")
    return any(len(_COLUMNS.absent(header, uri)) <= 1 for _, _, header in headers)


def _record(uri: str, number: int, cells: list[Any]) -> dict[str, str]:
    """By column. A value that is absent is empty."""
    record = {}
    for column, cell in zip([*_COLUMNS.required, *_COLUMNS.optional], cells, strict=True):
        if isinstance(cell, list | dict):
            raise line_error(uri, number, f"{column!r} has several values. Give one string or number.")
        record[column] = "" if cell is None else str(cell)
        if column in _COLUMNS.required and not record[column].strip():
            raise line_error(uri, number, f"the {column} is empty. Fill it in, or remove the row.")
    return record


def read_labels(uri: str, name: str, text: str, kind: Format) -> LabelledSet:
    words: dict[str, list[Instance]] = {}
    spellings: dict[str, str] = {}
    guesses = []
    for number, cells in TableReader(uri, _COLUMNS, Tally()).rows(io.StringIO(text, newline=""), kind):
        record = _record(uri, number, cells)
        word, sense = _tidy(record["word"]), _tidy(record["sense"])
        sentence, at, guess = _locate(uri, number, word, record)
        if guess:
            guesses.append(f"{uri}, line {number}: took {guess!r} for a form of {word!r}.")
        item = key_field(word.lower())
        instances = words.setdefault(item, [])
        target = occurrence(spellings.setdefault(item, word), sentence, at)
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
    if at := record["at"].strip().removesuffix(".0"):
        if not at.isdecimal() or not re.compile(r"(?<!\w)\w").match(sentence, min(int(at), len(sentence))):
            raise line_error(uri, number, f"no word starts at {at!r}. Give 'at' in characters, counting from 0.")
        return sentence, int(at), ""
    sentence = unicodedata.normalize("NFC", sentence)
    form = _tidy(record["form"]) or word
    if match := find_form(form, sentence):
        return sentence, match.start(), ""
    if match := find_stem(form, sentence):
        return sentence, match.start(), match[0]
    raise line_error(
        uri, number, f"{form!r} is not in the sentence. Correct it, or give its spelling in a 'form' column."
    )
