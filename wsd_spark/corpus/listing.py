"""From the paths, folders and globs that a user gives to a list of files."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from wsd_spark import locations, storage
from wsd_spark.corpus import files
from wsd_spark.corpus.companions import BOOKKEEPING, companions
from wsd_spark.corpus.download import is_url
from wsd_spark.errors import InputError
from wsd_spark.storage import Entry

_WILDCARD = re.compile(r"[*?[]")
_DUMP_INDEX = re.compile(r"-multistream-index\d*\.txt")


class Listing(NamedTuple):
    files: list[Entry]  # each once, in the order given
    passed_over: list[str]  # as not being text, or as repeats
    base: str  # the folder from which ids name the files


def list_files(given: Sequence[str]) -> Listing:
    wanted: dict[str, Entry] = {}
    seen: dict[str, None] = {}
    for location in given:
        with files.reading(location):
            found = list(_expand(location))
        if not found:
            raise InputError(f"{location} holds no files. Check the path.")
        unwanted = companions(_fixed_folder(location), [entry.uri for entry, _ in found])
        for entry, is_text in found:
            seen[entry.uri] = None
            if is_text and entry.uri not in unwanted and not _DUMP_INDEX.search(locations.name(entry.uri)):
                real = locations.real(entry.uri)
                if real not in wanted or _n_links(entry.uri) < _n_links(wanted[real].uri):
                    wanted[real] = entry
    passed_over = sorted(seen.keys() - {entry.uri for entry in wanted.values()})
    if not wanted:
        only = f", only hidden, index or marker files such as {locations.name(passed_over[0])}" if passed_over else ""
        raise InputError(f"There is no file to read in {', '.join(given)}{only}. Give a dump or a text file.")
    chosen = {entry.uri: entry for entry in wanted.values()}
    return Listing([chosen[uri] for uri in seen if uri in chosen], passed_over, _base_folder(given))


def _n_links(uri: str) -> int:
    """Of several paths to a file, that with the fewest links names it: `latest` will lead elsewhere next year."""
    return sum(path.is_symlink() for path in (Path(uri), *Path(uri).parents)) if locations.is_local(uri) else 0


def _base_folder(given: Sequence[str]) -> str:
    """The deepest folder that holds all that these locations stand for, whatever files come and go."""
    steps = zip(*(_fixed_folder(location).split("/") for location in given), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, steps))


def _fixed_folder(location: str) -> str:
    uri = locations.absolute(location)
    if entry := storage.stat(uri):
        return uri.rstrip("/") if entry.is_folder else uri.rpartition("/")[0]
    return _WILDCARD.split(uri)[0].rpartition("/")[0]


def _expand(location: str) -> Iterator[tuple[Entry, bool]]:
    """Each file that a location stands for, and whether it is to be read. A real name wins over a pattern."""
    if not location:
        raise InputError("An input path is empty. Give a file, a folder or a glob.")
    if is_url(location):
        raise InputError(f"{location} is a URL. Download it, and give the file.")
    uri = locations.absolute(location)
    if entry := storage.stat(uri):
        yield from _contents(entry, named=True)
        return
    matches = _glob(uri) if _WILDCARD.search(uri) else []
    if not matches:
        problem = "matches no file" if _WILDCARD.search(location) else "does not exist, or is not a regular file"
        raise InputError(f"{location} {problem}. Check the path.")
    for match in matches:
        yield from _contents(match, named=False)


def _contents(entry: Entry, named: bool) -> Iterator[tuple[Entry, bool]]:
    wanted = named or _is_ordinary(entry)
    if not entry.is_folder or not wanted:
        yield entry, wanted
        return
    for link in storage.broken_links(entry.uri):
        if not BOOKKEEPING.fullmatch(locations.name(link)):
            raise InputError(f"{link} is a link to a file that does not exist. Repair or remove it.")
    for child in _children(entry.uri):
        yield from _contents(child, named=False)


def _children(folder: str) -> list[Entry]:
    try:
        return storage.entries(folder)
    except UnicodeError:
        raise InputError(f"{folder} holds a file whose name is not UTF-8. Rename it.") from None


def _is_ordinary(entry: Entry) -> bool:
    """Neither bookkeeping, nor a link to a folder above it, which would be read again and again."""
    if BOOKKEEPING.fullmatch(locations.name(entry.uri)):
        return False
    if not entry.is_folder or not locations.is_local(entry.uri):
        return True
    path = Path(entry.uri)
    return not path.is_symlink() or not any(above.resolve().is_relative_to(path.resolve()) for above in path.parents)


def _glob(pattern: str) -> list[Entry]:
    """What matches a pattern. `**` stands for any number of folders."""
    steps = pattern.split("/")
    first = next(index for index, step in enumerate(steps) if _WILDCARD.search(step))
    return sorted(set(_matches("/".join(steps[:first]) or "/", steps[first:])))


def _matches(folder: str, steps: list[str]) -> Iterator[Entry]:
    step, *rest = steps
    if step == "**" and rest:
        yield from _matches(folder, rest)
    for entry in _children(folder):
        name = locations.name(entry.uri)
        if step == "**" and rest:
            if entry.is_folder and _is_ordinary(entry):
                yield from _matches(entry.uri, steps)
        elif name == step or fnmatchcase(name, step):
            if not rest:
                yield entry
            elif entry.is_folder:
                yield from _matches(entry.uri, rest)
