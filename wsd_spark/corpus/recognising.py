"""Telling the format of a file from its name and its first bytes."""

import re

from wsd_spark.config.input import Format, InputSettings
from wsd_spark.corpus import files, tables, unsupported
from wsd_spark.corpus.readers import columnar, dump, wikiextractor

BY_EXTENSION: dict[str, Format] = {**tables.FORMATS, "parquet": "parquet", "pq": "parquet", "wet": "wet"}
BY_EXTENSION |= {"arrow": "arrow", "arrows": "arrow", "feather": "arrow", "tar": "jsonl"}
BY_EXTENSION |= {"conllu": "conllu", "cupt": "conllu"}
_BY_MAGIC: dict[bytes, Format] = {b"PAR1\x15": "parquet", columnar.ARROW_FILE: "arrow", b"\xff" * 4: "arrow"}
_TREEBANK = re.compile(r"\s*+(?:#.*+\n)*+1(?:-\d)?(?:\t[^\t\n]++){9}\r?\n")
_HEAD_BYTES = 1 << 16
_ROOT_BYTES = 2048
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')


def head(uri: str) -> bytes:
    with files.open_binary(uri) as file:
        return file.read(_HEAD_BYTES)


def recognise(uri: str, settings: InputSettings) -> Format:
    if settings.format != "auto":
        return settings.format
    unsupported.check_extension(uri)
    return BY_EXTENSION.get(files.extension(uri)) or _by_content(uri, head(uri), settings.encoding)


def language(uri: str, settings: InputSettings) -> str:
    """The one that a dump states. Other files have none."""
    may_be_dump = settings.format in ("auto", "dump") and files.extension(uri) not in BY_EXTENSION
    return dump.language(head(uri)[:_ROOT_BYTES]) if may_be_dump else ""


def _by_content(uri: str, start: bytes, encoding: str) -> Format:
    for magic, kind in _BY_MAGIC.items():
        if start.startswith(magic):
            return kind
    text = start.decode(encoding, "replace").removeprefix("\ufeff")  # the reader reports what does not decode
    if wikiextractor.OPENING.match(text.replace("\r", "\n").encode(errors="replace")):
        return "wikiextractor"
    if _JSON_OBJECT.match(text):
        return "jsonl"
    if text.startswith("WARC/"):
        return "wet"
    if _TREEBANK.match(text):
        return "conllu"
    if files.extension(uri) == "xml" or text.startswith("<?xml") or dump.root_name(start[:_ROOT_BYTES]) == "mediawiki":
        return "dump"
    unsupported.check_prose(uri, text)
    return "text"
