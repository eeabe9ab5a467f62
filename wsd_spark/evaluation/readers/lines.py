"""The text of a data file, and errors that point into it."""

from xml.etree import ElementTree

from wsd_spark import storage
from wsd_spark.corpus.files import bad_xml, read_chunks
from wsd_spark.errors import InputError, line_error


def read_text(uri: str) -> str:
    entry = storage.stat(uri)
    if entry is None or entry.is_folder:
        raise InputError(f"There is no file {uri}. Check the path.")
    try:
        return b"".join(read_chunks(uri)).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise line_error(uri, line, "the text is not UTF-8. Save the file as UTF-8.") from None


def read_xml(uri: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(read_text(uri))
    except ElementTree.ParseError as error:
        raise bad_xml(uri, error) from None


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, without the space around them."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [(number, stripped) for number, line in enumerate(lines, 1) if (stripped := line.strip())]
