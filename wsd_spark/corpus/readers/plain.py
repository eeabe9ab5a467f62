"""Plain text: each line is a document."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.readers.batches import SCHEMA, has_text, numbered
from wsd_spark.corpus.spans import Span, text_blocks
from wsd_spark.corpus.tally import Tally


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    first = span.first_line()
    for block in text_blocks(span, settings.encoding):
        lines = _lines(block)
        kept = np.flatnonzero(has_text(lines))
        tally.skip("blank line", len(lines) - len(kept))
        ids = numbered(span.prefix(), kept + first)
        texts = lines if len(kept) == len(lines) else lines.take(kept)
        first += len(lines)
        yield pa.record_batch([ids, pa.repeat("", len(kept)), texts], schema=SCHEMA)


def _lines(block: bytes) -> pa.Array:
    offsets = np.array([0, len(block) - block.endswith(b"\n")], np.int32)
    whole = pa.StringArray.from_buffers(1, pa.py_buffer(offsets), pa.py_buffer(block))
    return pc.split_pattern(whole, "\n").values
