"""Reading an edits file, and naming the line of a mistake in it."""

import io
import re
import tomllib
from bisect import bisect_left
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool, StrictInt, TypeAdapter, ValidationError

from wsd_spark import locations, storage
from wsd_spark.errors import InputError

_MOST_BYTES = 20 << 20
_STATEMENT = re.compile(r"""^[ \t]*(?:\[|(?:"[^"\n]*"|'[^'\n]*'|[\w. \t-])+=)""", re.MULTILINE)  # how one may start
_LONGEST_NAME, _LONGEST_SENTENCE = 200, 2000


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not name or name.isdecimal():
        raise ValueError("a name cannot be empty, or a number")
    return name


_Name = Annotated[str, Field(max_length=_LONGEST_NAME), AfterValidator(_checked_name)]
_Sentence = Annotated[str, Field(max_length=_LONGEST_SENTENCE), AfterValidator(lambda text: " ".join(text.split()))]


class WordTable(BaseModel):
    model_config = ConfigDict(extra="forbid")

    names: dict[int, _Name] = {}
    merge: list[Annotated[list[StrictInt], Field(min_length=2)]] = []
    drop: list[StrictInt] = []
    examples: dict[_Name, Annotated[list[_Sentence], Field(min_length=1)]] = {}
    reset: StrictBool = False


_SHAPES = {
    "names": 'Write it as names = { 1 = "company" }.',
    "merge": "Write it as merge = [[2, 3]].",
    "drop": "Write it as drop = [4].",
    "examples": 'Under [WORD.examples], write a line such as company = ["A sentence."].',
    "reset": "Write it as reset = true.",
}


class EditsFile:
    def __init__(self, location: str) -> None:
        self._location = location
        self._text = _read(location)
        try:
            self.tables = TypeAdapter(dict[str, WordTable]).validate_python(tomllib.loads(self._text))
        except tomllib.TOMLDecodeError as error:
            hint = 'A word with a space or punctuation needs quotes, as in ["at&t"].'
            if re.search("^```", self._text, re.MULTILINE):
                hint = "Remove the lines of ``` that were copied with it."
            raise InputError(f"{location} is not TOML: {error}.\n{hint}") from None
        except ValidationError as error:
            first = error.errors()[0]
            raise self.mistake(_cause(first["loc"], first["msg"]), *map(str, first["loc"][:3])) from None
        if not self.tables:
            raise InputError(f"{location} holds no edits. Start with a table for a word, such as [apple].")

    def mistake(self, cause: str, *path: str) -> InputError:
        """`path` is the keys that lead to it."""
        path = path[: _depth(tomllib.loads(self._text), path)]
        starts = [found.start() for found in _STATEMENT.finditer(self._text)]
        ends = [*starts[1:], len(self._text)]
        statement = bisect_left(range(len(ends)), len(path), key=lambda last: _depth(self._up_to(ends[last:]), path))
        line = self._text.count("\n", 0, starts[statement])
        return InputError(f"{self._location}, line {line + 1}: {cause}\nThe model is unchanged.")

    def _up_to(self, ends: list[int]) -> dict[str, Any]:
        """The file up to the first of some places that ends a statement. The parser itself keeps no line numbers."""
        for end in ends[:-1]:
            with suppress(tomllib.TOMLDecodeError):
                return tomllib.loads(self._text[:end])
        return tomllib.loads(self._text)


def _read(location: str) -> str:
    entry = storage.stat(locations.absolute(location))
    if entry is None or entry.is_folder:
        raise InputError(f"There is no file {location}.")
    if entry.size > _MOST_BYTES:
        raise InputError(f"{location} is over {_MOST_BYTES >> 20} MB, which is too large for an edits file.")
    try:
        return io.TextIOWrapper(io.BytesIO(storage.read_bytes(location)), "utf-8-sig").read()  # any line ends
    except UnicodeDecodeError:
        raise InputError(f"{location} is not UTF-8. Save it as that.") from None


def _cause(path: tuple[int | str, ...], message: str) -> str:
    if len(path) == 1:
        return f"{path[0]} stands outside the table of a word. Put a line such as [apple] above it."
    if path[1] not in _SHAPES:
        return f'{path[1]!r} is not one of {", ".join(_SHAPES)}. A word with a full stop needs quotes, as in ["u.s."].'
    return f"{path[1]} of {path[0]!r}: {message.removeprefix('Value error, ')}. {_SHAPES[str(path[1])]}"


def _depth(tables: Any, path: tuple[str, ...]) -> int:
    """How many of the keys can be followed."""
    if not path or not isinstance(tables, dict) or path[0] not in tables:
        return 0
    return 1 + _depth(tables[path[0]], path[1:])
