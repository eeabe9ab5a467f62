"""Tags as JSON Lines and as inline text, put together by Arrow with no Python object per tag."""

import base64
import json
import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark import locations, storage
from wsd_spark.arrays import offsets_of, owners
from wsd_spark.corpus.carried import kept_in
from wsd_spark.model.results import TagArrays
from wsd_spark.tagged.selection import Selector, fits_column

KEYS = "id", "title", "text", "file", "model", "tags"  # of every line
_LIKE_A_TAG = re.compile(rb"#(?<=\S#)(?=\d)")
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def write_jsonl(out: str, name: str, batches: Iterable[tuple[pa.RecordBatch, TagArrays]], selector: Selector) -> None:
    """A line for each document: its id, title, text and file, the model, the kept columns and its tags."""
    senses = pa.table({"word": selector.words, "sense": selector.keys, "name": selector.names}).to_pylist()
    middles = _large([f',{_to_json(sense)[1:-1]},"probability":' for sense in senses])
    opening, second, last, closing, nothing, comma = _large(['{"start":', ',"stop":', ',"fit":', "}", "", ","])
    with storage.open_write(locations.join(out, name), durable=True) as file:
        for documents, tags in batches:
            numbers = tags.starts, tags.stops, tags.probabilities, fits_column(tags)
            start, stop, chance, fit = (pa.array(column).cast(middles.type) for column in numbers)
            pieces = (
                opening,
                start,
                second,
                stop,
                middles.take(tags.senses),
                chance,
                last,
                fit.fill_null("null"),
                closing,
            )
            objects = pa.LargeListArray.from_arrays(tags.offsets, pc.binary_join_element_wise(*pieces, nothing))
            records = _records(documents, selector.model.manifest.version)
            for document, own in zip(records, pc.binary_join(objects, comma).to_pylist(), strict=True):
                file.write(f'{_to_json(document)[:-1]},"tags":[{own}]}}\n'.encode())


def _records(documents: pa.RecordBatch, model: str) -> list[dict[str, Any]]:
    """With no uid: a line holds its own tags, and needs no join."""
    records = documents.select(["id", "title", "text", "file"]).to_pylist()
    columns = {"model": pa.repeat(model, len(documents)), **kept_in(documents)}
    if documents["id"].type != pa.string():
        columns["id"] = documents["id"]
    for name, column in columns.items():
        for record, value in zip(records, column.to_pylist(), strict=True):
            record[name] = _as_json(value)
    return records


def _as_json(value: Any) -> Any:
    """JSON has no NaN, bytes, dates or exact decimals."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {key: _as_json(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_as_json, value))
        case bytes():
            return base64.b64encode(value).decode()
    return str(value)


def write_inline(out: str, name: str, batches: Iterable[tuple[pa.RecordBatch, TagArrays]], selector: Selector) -> None:
    """Each text and a line end, with its tagged tokens replaced by their keys."""
    keys = selector.inline_keys
    with storage.open_write(locations.join(out, name), durable=True) as file:
        for documents, tags in batches:
            pieces = _cut(documents["text"].to_pylist(), tags)
            order = np.arange(len(pieces))
            order[1::2] = len(pieces) + tags.senses
            replaced = pa.concat_arrays([pieces, keys]).take(order)
            file.write(replaced.buffers()[2][: pc.sum(pc.binary_length(replaced)).as_py()])


def _cut(texts: list[str], tags: TagArrays) -> pa.Array:
    """All the text in pieces, of which every second is a tagged token."""
    content = "\n".join([*texts, ""]).encode()
    characters = np.flatnonzero(np.frombuffer(content, np.uint8) & 0xC0 != 0x80)
    origins = offsets_of([len(text) + 1 for text in texts])[owners(tags.offsets)]
    edges = characters[np.stack([origins + tags.starts, origins + tags.stops], axis=1).reshape(-1)]
    if b"#" in content:  # so that no `rock#2` of the text's own passes for a tag
        marks = [found.start() for found in _LIKE_A_TAG.finditer(content)]
        edges = edges + np.searchsorted(marks, edges)
        content = _LIKE_A_TAG.sub(rb"\\#", content)
    offsets = np.concatenate([[0], edges, [len(content)]])
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(content))


def _large(strings: list[str]) -> pa.Array:
    return pa.array(strings, pa.large_string())
