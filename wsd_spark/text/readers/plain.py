"""Plain text: each line is a document."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark.config.input import InputSettings
from wsd_spark.text.readers.batches import SCHEMA
from wsd_spark.text.spans import Span, text_blocks
from wsd_spark.text.tally import Tally

_NOTHING = pa.scalar("", pa.string())


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    prefix = pa.scalar(span.prefix(), pa.string())
    first = 2 if span.start else 1  # the line that a later span starts in belongs to the span before
    for block in text_blocks(span, settings.encoding):
        lines = _lines(block)
        kept = np.flatnonzero(has_text(lines))
        tally.skip("blank line", len(lines) - len(kept))
        ids = pc.binary_join_element_wise(prefix, pa.array(kept + first).cast(pa.string()), _NOTHING)
        texts = lines if len(kept) == len(lines) else lines.take(kept)
        first += len(lines)
        yield pa.record_batch([ids, pa.repeat(_NOTHING, len(kept)), texts], schema=SCHEMA)


def _lines(block: bytes) -> pa.Array:
    offsets = np.array([0, len(block) - block.endswith(b"\n")], np.int32)
    whole = pa.StringArray.from_buffers(1, pa.py_buffer(offsets), pa.py_buffer(block))
    return pc.split_pattern(whole, "\n").values


def has_text(texts: pa.Array) -> np.ndarray:
    """Which strings hold more than white space."""
    return (np.asarray(pc.binary_length(texts)) > 0) & ~np.asarray(pc.utf8_is_space(texts))
