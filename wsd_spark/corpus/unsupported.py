"""Structured files that no reader takes. Read as prose, their fields and tags would become words."""

import re

from wsd_spark import storage
from wsd_spark.corpus import files
from wsd_spark.corpus.spans import Span
from wsd_spark.errors import InputError

_ARCHIVES = {"zip", "tgz", "7z", "rar"}
_EXTENSIONS = """pdf doc docx odt rtf epub mobi html htm xhtml xls xlsx ods pptx ipynb orc avro sqlite sqlite3 db sql
    pkl pickle npy npz h5 hdf5 tfrecord safetensors mbox eml vrt iob tmx xliff xlf tei sgml sgm rdf ttl nt nq srt vtt
    yaml yml tex po ass mrg lz4 snappy"""
_REFUSED_EXTENSIONS = set(_EXTENSIONS.split())
_BY_START = {
    "HTML": r"(?:<!--[^>]*+>\s*+)?(?:<!doctype html|<html\b|<head\b|<body\b|<p>.*</p>)",
    "XML or SGML": r"<\w[\w:.-]*+(?:\s[^<>]*+)?>(?:\n\s*+)?<\w(?s:.*)</\w|<\w++\s+\w+=\"[^<>]*+>\n",
    "a table": r"(?=.*[,;\t])(?:\"?\w*+\"?[,;\t])*\"?text\"?(?:[,;\t]\"?\w++\"?)*\n",
    "RTF": r"\{\\rtf",
    "PDF": r"%PDF-",
    "a JSON array": r"\[\s*+\{\s*+\"",
    "an SQL dump": r"-- (?:MySQL|MariaDB) dump|--\n-- PostgreSQL|(?-i:CREATE TABLE|INSERT INTO) ",
    "a mailbox": r"From \S++ +\w{3} \w{3} .*+\n[\w-]++: ",
    "subtitles": r"(?:WEBVTT.*+\n++)?(?:\d++\n)?[\d:.,]++ --> ",
    "RDF": r"@prefix \w*+:",
}
_BY_LINES = {
    "a table, or a token a line with its annotations": r"[^\t]++\t[^\t]*+\t.*\S.*",
    "a token a line with its annotations": r"\S++(?:[ \t]\S++){0,4}[ \t](?:O|[BI]-\S++)|\S++\t\S++",
    "RDF": r"<\w++://\S++ <.* \.",
}
_STARTS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _BY_START.items()}
_LINES = {kind: re.compile(pattern) for kind, pattern in _BY_LINES.items()}
_SAMPLE_CHARACTERS = 8000
_FEWEST_LINES, _MOST_LINES = 3, 50
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LFS_POINTER_BYTES = range(120, 200)


def check_extension(uri: str) -> None:
    extension = files.extension(uri)
    if extension in _ARCHIVES:
        raise files.archive_error(uri)
    if extension in _REFUSED_EXTENSIONS:
        raise InputError(f"{uri} is a .{extension} file, not text. Save it as plain text, CSV or JSON Lines.")


def check_prose(uri: str, start: str) -> None:
    """For a file that would be read as plain text."""
    start = start[:_SAMPLE_CHARACTERS].replace("\r\n", "\n").lstrip()
    lines = [line for line in start.split("\n", _MOST_LINES)[:_MOST_LINES] if line.strip() and line[0] != "#"]
    kinds = [kind for kind, pattern in _STARTS.items() if pattern.match(start)]
    for kind, pattern in _LINES.items() if len(lines) >= _FEWEST_LINES else ():
        if sum(map(bool, map(pattern.fullmatch, lines))) > 0.8 * len(lines):
            kinds.append(kind)
    if kinds:
        raise InputError(
            f"{uri} is {kinds[0]}, and not prose.\n"
            "Convert it to text, name a table .tsv or .jsonl, or set input.format=text to read it as it is."
        )


def check_fetched(span: Span) -> None:
    """A clone made without Git LFS has a few lines in place of each large file, under that file's name."""
    if span.file_bytes in _LFS_POINTER_BYTES:
        with files.reading(span.uri):
            if _LFS_POINTER in storage.read_start(span.uri, 2 * len(_LFS_POINTER)):
                raise InputError(f"{span.uri} is a Git LFS pointer, and not the data. Fetch that with git lfs pull.")
