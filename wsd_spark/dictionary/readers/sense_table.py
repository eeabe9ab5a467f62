"""A user's own ontology: a table with a row for each sense."""

from typing import Any

from wsd_spark.corpus.tables import Columns, finite_number, read_table
from wsd_spark.dictionary.lexicon import Lexicon, SenseEntry, part_of_speech
from wsd_spark.errors import line_error

_COLUMNS = Columns(
    ("sense", "word"),
    ("pos", "gloss", "related", "forms", "count"),
    "A lexicon needs the columns sense and word, and may have pos, gloss, related, forms and count.",
)


def read_sense_table(uri: str) -> Lexicon:
    lexicon = Lexicon(uri)
    lines: dict[str, int] = {}
    for line, (sense, word, pos, gloss, related, forms, count) in read_table(uri, _COLUMNS):
        key = _text(sense)
        lemma = _text(word)
        part = part_of_speech(_text(pos))
        if not key or not lemma:
            raise line_error(uri, line, f"the {'word' if key else 'sense'} is empty. Fill it in.")
        if lines.setdefault(key, line) != line:
            raise line_error(uri, line, f"{key} is also on line {lines[key]}. Give each sense its own key.")
        if (frequency := finite_number(_text(count) or "0")) is None or frequency < 0:
            problem = f"the count {count!r} is not a number of 0 or more."
            raise line_error(uri, line, f"{problem} Correct it, or leave it empty.")
        lexicon.entries.append(SenseEntry(key, lemma, part, key, frequency))
        lexicon.glosses[key] = _text(gloss)
        lexicon.edges += [(key, other) for other in _items(related)]
        lexicon.forms += [(form, lemma, part) for form in _items(forms)]
    return lexicon


def _text(cell: Any) -> str:
    return "" if cell is None else " ".join(str(cell).split())


def _items(cell: Any) -> list[str]:
    return list(filter(None, map(_text, cell if isinstance(cell, list) else _text(cell).split(";"))))
