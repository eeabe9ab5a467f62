"""Telling the format of a file from its name and its first bytes."""

import re

from wsd_spark.config.input import Format, InputSettings
from wsd_spark.corpus import files, tables
from wsd_spark.corpus.readers import dump, wikiextractor
from wsd_spark.errors import InputError

_BY_EXTENSION: dict[str, Format] = {**tables.FORMATS, "parquet": "parquet", "pq": "parquet"}
_ARCHIVES = {"zip", "tar", "tgz", "7z", "rar"}
_DOCUMENTS = {"pdf", "doc", "docx", "odt", "rtf", "epub", "html", "htm", "xls", "xlsx", "ods"}
_HEAD_BYTES = 1 << 16
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')


def head(uri: str) -> bytes:
    with files.open_binary(uri) as file:
        return file.read(_HEAD_BYTES)


def recognise(uri: str, settings: InputSettings) -> Format:
    if settings.format != "auto":
        return settings.format
    extension = files.extension(uri)
    if extension in _ARCHIVES:
        raise InputError(f"{uri} is an archive of files. Unpack it, and give the folder.")
    if extension in _DOCUMENTS:
        raise InputError(f"{uri} is a .{extension} file, not text. Save it as plain text or CSV.")
    return _BY_EXTENSION.get(extension) or _by_content(head(uri), extension == "xml", settings.encoding)


def _by_content(start: bytes, named_xml: bool, encoding: str) -> Format:
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    text = start.decode(encoding, "replace").removeprefix("\ufeff")  # the reader reports what does not decode
    if wikiextractor.OPENING.match(text.replace("\r", "\n")):
        return "wikiextractor"
    if _JSON_OBJECT.match(text):
        return "jsonl"
    is_xml = named_xml or text.startswith("<?xml") or dump.root_name(start[:2048]) == "mediawiki"
    return "dump" if is_xml else "text"
