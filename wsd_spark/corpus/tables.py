"""Reading CSV, TSV and JSON Lines by column names."""

import csv
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from wsd_spark.config.input import Format
from wsd_spark.corpus import files
from wsd_spark.corpus.nested import flat_record
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError, line_error

FORMATS: dict[str, Format] = {"csv": "csv", "tsv": "tsv", "tab": "tsv"}
FORMATS |= {"jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl"}
MAX_LINES_ABOVE_HEADER = 20
_MAX_FIELD_CHARACTERS = 1 << 29
_JSON = json.JSONDecoder(strict=False)
_UNBALANCED = "unbalanced quotes"
_TOO_MANY = "more fields than the header"
_REMEDIES = {
    _UNBALANCED: "Close every quoted field, and double the quotes inside it.",
    _TOO_MANY: "Put quotes around a field that holds the delimiter.",
}

Row: TypeAlias = tuple[int, list[Any]]
"""A line number, and the values of the required and then the optional columns. One that is absent is None."""
Object: TypeAlias = tuple[int, dict[str, Any]]  # a line number, and that line's JSON


class Columns(NamedTuple):
    """Names, which match whatever their case, the spaces around them, and what joins their words."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    remedy: str = "Rename the column."
    aliases: Mapping[str, Sequence[str]] = MappingProxyType({})  # other names for some columns, the most telling first
    are_trimmed: bool = False
    """Whether a space after a delimiter is always padding. Otherwise it is only if the header has one too."""

    @property
    def may_be_nested(self) -> bool:
        return any("." in name for name in (*self.required, *self.optional))

    def locate(self, header: Sequence[str], uri: str) -> list[int | None] | None:
        """Where each column is, or None if a required one is missing."""
        places = [self._place(name, header, uri) for name in (*self.required, *self.optional)]
        return None if None in places[: len(self.required)] else places

    def absent(self, header: Sequence[str], uri: str) -> list[str]:
        return [name for name in self.required if self._place(name, header, uri) is None]

    def missing(self, header: Sequence[str], uri: str) -> InputError:
        present = ", ".join(repr(name[:30]) for name in header[:12]) or "none"
        return InputError(f"{uri} has no column {_either(self.absent(header, uri))}; it has {present}.\n{self.remedy}")

    def _place(self, column: str, header: Sequence[str], uri: str) -> int | None:
        for name in column, *self.aliases.get(column, ()):
            places = [at for at, cell in enumerate(header) if cell == name]
            places = places or [at for at, cell in enumerate(header) if _plain(cell) == _plain(name)]
            if len(places) > 1:
                raise InputError(f"{uri} has {len(places)} columns named {name!r}. Rename all but one.")
            if places:
                return places[0]
        return None


def _plain(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _either(names: Iterable[str]) -> str:
    return " or ".join(map(repr, names))


def read_table(uri: str, columns: Columns) -> Iterator[Row]:
    """The rows of a possibly compressed file, whose extension gives its format. Any bad row is an error."""
    if (kind := FORMATS.get(files.extension(uri))) is None:
        raise InputError(f"{uri} is not named as a table. Give a .csv, .tsv or .jsonl file.")
    with files.open_text(uri) as lines:
        yield from TableReader(uri, columns, Tally()).rows(lines, kind)


def possible_headers(top: Iterable[str], kind: Format) -> Iterator[tuple[int, str, list[str]]]:
    """Each early line's index, with each delimiter and the names that it gives, the likeliest first."""
    csv.field_size_limit(_MAX_FIELD_CHARACTERS)
    for at, line in enumerate(islice(top, MAX_LINES_ABOVE_HEADER + 1)):
        for delimiter in "\t,;|" if kind == "tsv" else ",;\t|":
            yield at, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


class _Layout(NamedTuple):
    delimiter: str
    padded: bool  # whether a space follows each delimiter
    header: list[str]
    places: list[int | None]
    quote: str | None = '"'

    def can_read(self, lines: Iterable[str]) -> bool:
        try:
            list(self.reader(lines))
        except csv.Error:
            return False
        return True

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=self.padded, strict=True
        )


class TableReader(NamedTuple):
    """Turns lines into rows, and counts those that are not rows."""

    uri: str
    columns: Columns
    tally: Tally
    where: Callable[[int], str] | None = None
    """Describes a line for the tally. Without it, the file is judged whole, and any bad row is an error."""
    adapt: Callable[[Iterable[Object]], Iterable[Object]] = iter

    def rows(self, lines: Iterable[str], kind: Format, first_line: int = 1) -> Iterator[Row]:
        return self._objects(lines, first_line) if kind == "jsonl" else self._delimited(iter(lines), kind)

    def _reject(self, problem: str, number: int) -> None:
        if self.where is None:
            raise line_error(self.uri, number, f"{problem}. {_REMEDIES.get(problem, 'Repair or remove that line.')}")
        self.tally.reject(problem, self.where(number))

    def _objects(self, lines: Iterable[str], first_line: int) -> Iterator[Row]:
        keys: list[str] = []
        places, n_rows = None, 0
        may_be_nested = self.columns.may_be_nested
        numbered = enumerate(lines, first_line)
        objects = ((number, found) for number, line in numbered if (found := self._object(line, number)) is not None)
        for number, record in self.adapt(objects):
            record = flat_record(record) if may_be_nested else record
            if list(record) != keys:
                keys = list(record)
                places = self.columns.locate(keys, self.uri)
            if places is None:
                self._reject(f"no key {_either(self.columns.absent(keys, self.uri))}", number)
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
        self._reject("not a JSON object", number)
        return None

    def _delimited(self, lines: Iterator[str], kind: Format) -> Iterator[Row]:
        top = list(islice(lines, MAX_LINES_ABOVE_HEADER + 1))
        if not "".join(top).strip():
            self.tally.skip("blank line", len(top))
            if next(filter(str.strip, lines), None):
                raise self.columns.missing([], self.uri)
            return
        at, layout = self._find_header(top, kind)
        self.tally.skip("line above the header", at)
        body: Iterable[str] = chain(top[at + 1 :], lines)
        if self.where is None and layout.delimiter == "\t":  # spreadsheets quote TSV, and most programs do not
            body = list(body)
            layout = layout._replace(quote=layout.quote if layout.can_read(body) else None)
        for number, cells in _records(iter(body), layout, at + 2):
            if (values := self._values(cells, layout, number)) is not None:
                yield number, values

    def _find_header(self, top: list[str], kind: Format) -> tuple[int, _Layout]:
        """The first line, and the delimiter, that give the required columns."""
        seen = []
        for at, delimiter, header in possible_headers(top, kind):
            if places := self.columns.locate(header, self.uri):
                is_padded = self.columns.are_trimmed or f"{delimiter} " in top[at]
                return at, _Layout(delimiter, is_padded, header, places)
            seen.append(header)
        likeliest = max(seen, key=lambda header: (-len(self.columns.absent(header, self.uri)), len(header)))
        raise self.columns.missing(likeliest, self.uri)

    def _values(self, cells: list[str] | None, layout: _Layout, number: int) -> list[Any] | None:
        width = len(layout.header)
        if cells is None:
            self._reject(_UNBALANCED, number)
        elif not any(map(str.strip, cells)):
            self.tally.skip("blank line")
        elif width == 1:
            return [None if at is None else layout.delimiter.join(cells) for at in layout.places]
        elif cells == layout.header:
            self.tally.skip("repeated header")
        elif any(map(str.strip, cells[width:])):
            self._reject(_TOO_MANY, number)
        else:
            values = [None if at is None or at >= len(cells) else cells[at] for at in layout.places]
            if None not in values[: len(self.columns.required)]:
                return values
            self._reject("fewer fields than the header", number)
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


def finite_number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
