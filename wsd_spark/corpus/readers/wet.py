"""Common Crawl's WET files: the text of each page is a document, and its URL is the id."""

from collections.abc import Iterator

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import files
from wsd_spark.corpus.cells import Cells
from wsd_spark.corpus.readers.batches import Document, batched
from wsd_spark.corpus.spans import MAX_RECORD_BYTES, Span, too_long
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    cells = Cells(span.uri, settings, tally)
    return batched(filter(None, (cells.prose(page, usual="none") for page in _documents(span.uri, tally))))


def _documents(uri: str, tally: Tally) -> Iterator[Document]:
    for kind, url, content in _records(uri):
        if kind == "warcinfo":
            continue
        if kind != "conversion":
            raise InputError(f"{uri} is a WARC or WAT file: it has {kind} records. Give the crawl's WET file.")
        try:
            text = content.decode().replace("\r\n", "\n").strip()
        except UnicodeDecodeError:
            tally.reject("not UTF-8", f"{uri}, {url}")
            continue
        tally.skip("no text", not text)
        if text:
            yield Document(url, "", text)


def _records(uri: str) -> Iterator[tuple[str, str, bytes]]:
    """The type, URL and content of each."""
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    damaged = InputError(
        f"{uri} is a WET file whose records do not have the lengths that they state. It is cut off, or was saved again "
        "with other line ends, another encoding or a byte-order mark.\nFetch it again."
    )
    with files.open_binary(uri) as file:
        archive = WARCIterator(file, no_record_parse=True)
        archive.INC_RECORD = ""  # a warning that it would print
        try:
            for record in archive:
                if (record.length or 0) > MAX_RECORD_BYTES:
                    raise too_long(uri)
                content = record.raw_stream.read()
                archive.read_to_end()
                if archive.err_count or len(content) != record.length:
                    raise damaged
                yield record.rec_type, record.rec_headers.get_header("WARC-Target-URI", ""), content
        except ArchiveLoadFailed:
            raise damaged from None
