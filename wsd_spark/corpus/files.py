"""Opening a file that may be compressed, and naming it when it cannot be read."""

import codecs
import gzip
import io
import lzma
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import IO, Any, TextIO
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ErrorString

import pyarrow as pa

from wsd_spark import locations, retries, storage
from wsd_spark.corpus import bzip2
from wsd_spark.errors import InputError, WsdError, line_error

CHUNK_BYTES = 1 << 20
_COMPRESSIONS = {"gz": "gz", "gzip": "gz", "bz2": "bz2", "xz": "xz", "zst": "zst", "zstd": "zst"}
ENCODING_REMEDY = "Save it as UTF-8, or name its encoding in input.encoding (such as cp1252, latin-1 or utf-16)."


@lru_cache(1)  # a file's reader asks many times
def _endings(uri: str) -> list[str]:
    return locations.name(uri).lower().split(".")[1:]


def compression(uri: str) -> str | None:
    """`gz`, `bz2`, `xz` or `zst`, from the name."""
    endings = _endings(uri)
    return _COMPRESSIONS.get(endings[-1]) if endings else None


def check_uncompressed(out: str) -> None:
    if ending := compression(out):
        raise InputError(f"{out} would not be compressed, whatever its name says. Leave out the .{ending}.")


def extension(uri: str) -> str:
    """The last extension before that of the compression: `csv` for `a.CSV.gz`."""
    endings = _endings(uri)[: -1 if compression(uri) else None]
    return endings[-1] if endings else ""


@contextmanager
def reading(uri: str) -> Iterator[None]:
    """Turn a failure to open, decompress or decode into an error that names the file."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{uri} {_not_text(error)}.\n{ENCODING_REMEDY}") from None
    except FileNotFoundError:
        raise InputError(f"{uri} does not exist. Check the path.") from None
    except PermissionError:
        raise InputError(f"{uri} may not be read. Check its permissions.") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error, tarfile.TarError, pa.ArrowException) as error:
        if "lseek" in str(error):
            raise InputError(f"{uri} is a pipe or a device. Save its text to a file, and give that.") from None
        if retries.is_io_failure(error):
            raise WsdError(f"Reading {uri} failed: {error}\nRun the command again.") from None
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        remedy = "If it is cut off or damaged, fetch it again; check too that its extension is right."
        raise InputError(f"{uri} cannot be read: {cause}.\n{remedy}") from None


def bad_xml(uri: str, error: ParseError) -> InputError:
    return line_error(uri, error.position[0], f"bad XML: {ErrorString(error.code)}. Repair the file.")


def _not_text(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return f"cannot be decoded: {error}"
    near = error.object[max(error.start - 20, 0) : error.end + 10]
    return f"is binary, or is not {error.encoding} text: {error.reason} in {repr(near)[1:]}"


class _Joined(io.RawIOBase):
    """A stream of chunks as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def as_file(chunks: Iterable[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Joined(iter(chunks)))


def _decompressed(file: pa.NativeFile, kind: str | None) -> Iterator[bytes]:
    if kind == "bz2":
        return (content for _, content in bzip2.blocks(file))
    openers: dict[str, Any] = {"gz": gzip.open, "xz": lzma.open, "zst": lambda f: pa.CompressedInputStream(f, "zstd")}
    stream = openers[kind](file) if kind else file
    return iter(lambda: stream.read(CHUNK_BYTES), b"")


def read_chunks(uri: str) -> Iterator[bytes]:
    """The content of a file, decompressed as its extension says."""
    with reading(uri), storage.open_read(uri) as file:
        chunks = _decompressed(file, compression(uri))
        yield from _archived_lines(as_file(chunks), uri) if extension(uri) == "tar" else chunks


def _archived_lines(file: IO[bytes], uri: str) -> Iterator[bytes]:
    """Wikimedia Enterprise publishes a dump as a tar of .ndjson files. No other archive is read."""
    try:
        archive = tarfile.open(fileobj=file, mode="r|")  # noqa: SIM115
    except tarfile.TarError:
        raise archive_error(uri) from None
    for member in filter(tarfile.TarInfo.isfile, archive):
        if not member.name.lower().endswith(".ndjson") or not (content := archive.extractfile(member)):
            raise archive_error(uri)
        chunk = b"\n"
        for chunk in iter(partial(content.read, CHUNK_BYTES), b""):
            yield chunk
        yield b"" if chunk.endswith(b"\n") else b"\n"
    file.read()  # the compression's checksum comes after the archive's end


def archive_error(uri: str) -> InputError:
    return InputError(f"{uri} is an archive of files. Unpack it, and give the folder.")


@contextmanager
def open_binary(uri: str) -> Iterator[IO[bytes]]:
    """A file's decompressed bytes. It cannot seek."""
    with as_file(read_chunks(uri)) as file:
        yield file


@contextmanager
def open_text(uri: str, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A file's decompressed text, with no byte-order mark and with every line ending in a line feed."""
    with io.TextIOWrapper(as_file(utf8_lines(read_chunks(uri), uri, encoding)), "utf-8", newline="\n") as file:
        yield file


def utf8_lines(chunks: Iterable[bytes], uri: str, encoding: str) -> Iterator[bytes]:
    """Chunks in any encoding as valid UTF-8, with line feeds for line ends and no byte-order mark."""
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    last = "\n"
    with reading(uri):
        for chunk in chunks:
            started, _ = decoder.getstate()  # the first bytes of a character that the chunks part
            text = decoder.decode(chunk)
            if "\0" in text:
                raise InputError(f"{uri} is binary, or is not {encoding} text: it holds zero bytes.\n{ENCODING_REMEDY}")
            mended = _with_line_feeds(text, last)
            if is_utf8 and mended is text:  # encoding it again would take longer than all the rest
                whole = started + chunk
                yield whole[: len(whole) - len(decoder.getstate()[0])]
            else:
                yield mended.encode()
            last = text[-1:] or last
        decoder.decode(b"", final=True)


def _with_line_feeds(text: str, last: str) -> str:
    """`last` is the character before it. Looking for one character is many times faster than replacing two."""
    text = text.removeprefix("\n") if last == "\r" else text
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    if "\ufeff" in text:  # files that were joined have a mark at the start of a later line
        text = text.removeprefix("\ufeff" * (last in "\r\n")).replace("\n\ufeff", "\n")
    return text
