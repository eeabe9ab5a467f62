"""Reading CSV, TSV and JSON Lines by column names."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

from wsd_spark.config.input import Format
from wsd_spark.errors import InputError
from wsd_spark.text import files
from wsd_spark.text.tally import Tally

FORMATS: dict[str, Format] = {"csv": "csv", "tsv": "tsv", "tab": "tsv"}
FORMATS |= {"jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl"}
MAX_LINES_ABOVE_HEADER = 20
_MAX_FIELD_CHARACTERS = 1 << 29
_JSON = json.JSONDecoder(strict=False)

Row: TypeAlias = tuple[int, list[Any]]
"""A line number, and the values of the required and then the optional columns. One that is absent is None."""


class Columns(NamedTuple):
    """Names, which match whatever their case and the spaces around them."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    remedy: str = "Rename the column."

    def locate(self, header: Sequence[str], uri: str) -> list[int | None] | None:
        """Where each column is, or None if a required one is missing."""
        places = [_place(name, header, uri) for name in (*self.required, *self.optional)]
        return None if None in places[: len(self.required)] else places

    def missing(self, header: Sequence[str], uri: str) -> InputError:
        absent = " or ".join(repr(name) for name in self.required if _place(name, header, uri) is None)
        present = ", ".join(repr(name[:30]) for name in header[:12])
        return InputError(f"{uri} has no column {absent}; it has {present or 'none'}.\n{self.remedy}")


def _place(name: str, header: Sequence[str], uri: str) -> int | None:
    places = [at for at, cell in enumerate(header) if cell == name]
    places = places or [at for at, cell in enumerate(header) if cell.strip().casefold() == name.casefold()]
    if len(places) > 1:
        raise InputError(f"{uri} has {len(places)} columns named {name!r}. Rename all but one.")
    return places[0] if places else None


def read_table(uri: str, columns: Columns, encoding: str = "utf-8") -> Iterator[Row]:
    """The rows of a possibly compressed file, whose extension gives its format. Any bad row is an error."""
    if (kind := FORMATS.get(files.extension(uri))) is None:
        raise InputError(f"{uri} is not named as a table. Give a .csv, .tsv or .jsonl file.")
    tally = Tally()
    with files.open_text(uri, encoding) as lines:
        for row in Table(uri, columns, tally, lambda line: f"{uri}, line {line}").rows(lines, kind):
            if tally.bad:
                break
            yield row
    if tally.bad:
        raise InputError(f"{tally.examples[0]}. Repair or remove that line.")


class _Layout(NamedTuple):
    delimiter: str
    padded: bool
    """Whether a space follows each delimiter."""
    header: list[str]
    places: list[int | None]

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True)


class Table(NamedTuple):
    """Turns lines into rows, and counts those that are not rows."""

    uri: str
    columns: Columns
    tally: Tally
    where: Callable[[int], str]

    def rows(self, lines: Iterable[str], kind: Format, first_line: int = 1) -> Iterator[Row]:
        return self._objects(lines, first_line) if kind == "jsonl" else self._delimited(iter(lines), kind)

    def _objects(self, lines: Iterable[str], first_line: int) -> Iterator[Row]:
        keys: list[str] = []
        places, n_rows = None, 0
        for number, line in enumerate(lines, first_line):
            if (record := self._object(line, number)) is None:
                continue
            if list(record) != keys:
                keys = list(record)
                places = self.columns.locate(keys, self.uri)
            if places is None:
                self.tally.reject(f"no key {' or '.join(map(repr, self.columns.required))}", self.where(number))
            else:
                n_rows += 1
                yield number, [None if at is None else record[keys[at]] for at in places]
        if keys and not n_rows and first_line == 1:
            raise self.columns.missing(keys, self.uri)

    def _object(self, line: str, number: int) -> dict[str, Any] | None:
        if line.isspace():
            self.tally.skip("blank line")
            return None
        try:
            record = _JSON.decode(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            return record
        if number == 1 and (line.lstrip().startswith("[") or line.strip() == "{"):
            raise InputError(f"{self.uri} is JSON, but not JSON Lines. Write one object a line, as jq -c does.")
        self.tally.reject("not a JSON object", self.where(number))
        return None

    def _delimited(self, lines: Iterator[str], kind: Format) -> Iterator[Row]:
        csv.field_size_limit(_MAX_FIELD_CHARACTERS)
        top = list(islice(lines, MAX_LINES_ABOVE_HEADER + 1))
        if not "".join(top).strip():
            self.tally.skip("blank line", len(top))
            if next(filter(str.strip, lines), None):
                raise self.columns.missing([], self.uri)
            return
        at, layout = self._find_header(top, "\t,;|" if kind == "tsv" else ",;\t|")
        self.tally.skip("line above the header", at)
        for number, cells in _records(chain(top[at + 1 :], lines), layout, at + 2):
            if (values := self._values(cells, layout, number)) is not None:
                yield number, values

    def _find_header(self, top: list[str], delimiters: str) -> tuple[int, _Layout]:
        """The first line, and the delimiter, that give the required columns."""
        seen = []
        for at, line in enumerate(top):
            for delimiter in delimiters:
                header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if places := self.columns.locate(header, self.uri):
                    return at, _Layout(delimiter, f"{delimiter} " in line, header, places)
                seen.append(header)
        raise self.columns.missing(max(seen, key=len), self.uri)

    def _values(self, cells: list[str] | None, layout: _Layout, number: int) -> list[Any] | None:
        width = len(layout.header)
        if cells is None:
            self.tally.reject("unbalanced quotes", self.where(number))
        elif not any(map(str.strip, cells)):
            self.tally.skip("blank line")
        elif width == 1:
            return [None if at is None else layout.delimiter.join(cells) for at in layout.places]
        elif cells == layout.header:
            self.tally.skip("repeated header")
        elif any(map(str.strip, cells[width:])):
            self.tally.reject("more fields than the header", self.where(number))
        else:
            values = [None if at is None or at >= len(cells) else cells[at] for at in layout.places]
            if None not in values[: len(self.columns.required)]:
                return values
            self.tally.reject("fewer fields than the header", self.where(number))
        return None


def _records(lines: Iterator[str], layout: _Layout, number: int) -> Iterator[tuple[int, list[str] | None]]:
    """The line number and cells of each record. A stray quote spoils only its own line, which has no cells."""
    used: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            used.append(line)
            yield line

    reader = layout.reader(recorded())
    while True:
        cells = _next_cells(reader)
        if not used:
            return
        if cells is None or (len(used) > 1 and _are_rows(used, layout)):
            yield from ((number + offset, _line_cells(line, layout)) for offset, line in enumerate(used))
        else:
            yield number, cells
        number += len(used)
        used.clear()


def _next_cells(reader: Iterator[list[str]]) -> list[str] | None:
    try:
        return next(reader, None)
    except csv.Error:
        return None


def _are_rows(lines: list[str], layout: _Layout) -> bool:
    """Whether the lines that a pair of quotes joined are each a whole row of tab-separated values."""
    return layout.delimiter == "\t" and all(0 < line.count("\t") == len(layout.header) - 1 for line in lines)


def _line_cells(line: str, layout: _Layout) -> list[str] | None:
    """Tab-separated files are often written with no quoting at all, so there a stray quote is text."""
    cells = _next_cells(layout.reader([line]))
    return line.removesuffix("\n").split("\t") if cells is None and layout.delimiter == "\t" else cells
