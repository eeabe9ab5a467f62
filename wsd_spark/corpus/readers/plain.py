"""Plain text: each line is a document or, if the lines are wrapped, each paragraph."""

from collections.abc import Iterable, Iterator
from itertools import chain
from unicodedata import east_asian_width

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import files
from wsd_spark.corpus.readers.batches import Document, batched, blanks, documents_batch, has_text, numbered
from wsd_spark.corpus.spans import Span, text_blocks
from wsd_spark.corpus.tally import Tally
from wsd_spark.text.wrapping import SAMPLE_CHARACTERS, Wrapping, are_sentences, double_spaced_wrapping_of, wrapping_of

_MOST_LINES = 100_000  # of a paragraph, so that a file with no blank line takes little memory
_AS_LINES = "Text files read as a document a line (input.lines)"
_AS_WRAPPED = "Text files read as wrapped paragraphs (input.lines)"


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    """A wrapped file is never split."""
    blocks = text_blocks(span, settings.encoding)
    first = next(blocks, b"")
    wrapping = _wrapping(first, settings) if span.stop is None else None
    if span.start == 0 and first:
        tally.readings[_AS_WRAPPED if wrapping else _AS_LINES] += 1
    blocks = chain([first] if first else [], blocks)
    return batched(_paragraphs(blocks, wrapping, span)) if wrapping else _line_batches(blocks, span, tally)


def is_wrapped(span: Span, settings: InputSettings) -> bool:
    chunks = files.utf8_lines(files.read_chunks(span.uri), span.uri, settings.encoding)
    return _wrapping(next(chunks, b""), settings) is not None


def _wrapping(start: bytes, settings: InputSettings) -> Wrapping | None:
    if settings.lines == "auto":
        sample = start[:SAMPLE_CHARACTERS].decode(errors="ignore")  # the last character may be cut
        return wrapping_of(sample) or double_spaced_wrapping_of(sample)
    return Wrapping() if settings.lines == "wrapped" else None


def _line_batches(blocks: Iterable[bytes], span: Span, tally: Tally) -> Iterator[pa.RecordBatch]:
    first = span.first_line()
    for block in blocks:
        lines = _lines(block)
        kept = np.flatnonzero(has_text(lines))
        tally.skip("blank line", len(lines) - len(kept))
        ids = numbered(span.prefix(), kept + first)
        texts = lines if len(kept) == len(lines) else lines.take(kept)
        first += len(lines)
        yield documents_batch(ids, blanks(len(kept)), texts)


def _lines(block: bytes) -> pa.Array:
    offsets = np.array([0, len(block) - block.endswith(b"\n")], np.int32)
    whole = pa.StringArray.from_buffers(1, pa.py_buffer(offsets), pa.py_buffer(block))
    return pc.split_pattern(whole, "\n").values if block.find(b"\n", 0, -1) >= 0 else whole


def _paragraphs(blocks: Iterable[bytes], wrapping: Wrapping, span: Span) -> Iterator[Document]:
    """Each has the number of its first line."""
    is_declared = wrapping == Wrapping()
    lines = chain.from_iterable(block.decode().removesuffix("\n").split("\n") for block in blocks)
    held: list[str] = []
    numbers: list[int] = []
    last = ""
    for number, raw in enumerate(chain(lines, ["", ""]), 1):
        line = raw.strip()
        if wrapping.is_double_spaced and not line and numbers[-1:] == [number - 1]:
            continue
        if held and (len(held) == _MOST_LINES or wrapping.is_indented(last, raw) or not wrapping.joins(held[-1], line)):
            texts = held if not is_declared and are_sentences(held) else [_joined(held)]
            yield from (Document(f"{span.prefix()}{at}", "", text) for at, text in zip(numbers, texts, strict=False))
            held, numbers = [], []
        if line:
            held.append(line)
            numbers.append(number)
            last = raw


def _joined(lines: list[str]) -> str:
    return "".join([*(line + _space_after(line) for line in lines[:-1]), lines[-1]])


def _space_after(line: str) -> str:
    """Lines are also broken after a hyphen, and anywhere in Chinese and Japanese."""
    if line[-1] == "-":
        return "" if line[-2:-1].strip() else " "
    return "" if " " not in line and east_asian_width(line[-1]) in "WF" else " "
