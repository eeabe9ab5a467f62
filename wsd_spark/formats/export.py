"""A model's senses in formats that other tools read."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wsd_spark import retries, storage
from wsd_spark.corpus import files
from wsd_spark.formats.adagram_models import export_adagram
from wsd_spark.formats.word2vec import is_binary, write_word2vec
from wsd_spark.model.inventory import inventory_columns
from wsd_spark.model.model import Model
from wsd_spark.model.tags import without_collecting
from wsd_spark.outputs.destination import Destination, FileKind

_LISTS = ("neighbours", "context_words", "examples")
_REPEATING = [f"{name}.list.element" for name in ("neighbours", "context_words", "substitutes")]
_SEARCHED = ["word", "key", "prior", "count", "name"]
_WORD2VEC_START = re.compile(rb"\d+ \d+\n(\S+) ")
_START_BYTES = 4096


def export_model(model: Model, kind: str, out: Destination) -> list[str]:
    """Write `word2vec`, `parquet` or `adagram`, and return the files written."""
    files.check_uncompressed(out.location)
    if kind == "adagram":
        return export_adagram(model, out)
    if kind == "word2vec":
        out.check_file(FileKind("an export of senses as word2vec", partial(_holds_senses, model)))
        _export_word2vec(model, out.uri)
    else:
        out.check_file(FileKind("an export of senses as Parquet", _is_inventory))
        with without_collecting():
            _export_parquet(model, out.uri)
    return [out.location]


def _holds_senses(model: Model, uri: str) -> bool:
    """Whether a file of vectors is of senses, and not of words: its first key has a number, or is the model's."""
    found = _WORD2VEC_START.match(storage.read_start(uri, _START_BYTES))
    key = found[1].decode(errors="replace") if found else ""
    return bool(re.fullmatch(r".+#[1-9]\d*", key)) or (key in model.catalogue.keys and key not in model)


def _is_inventory(uri: str) -> bool:
    with storage.open_read(uri) as file:
        try:
            return {"word", "key", "prior", *_LISTS} <= set(pq.read_schema(file).names)
        except (pa.ArrowInvalid, OSError) as error:
            if retries.is_io_failure(error):
                raise
            return False


def _export_word2vec(model: Model, out: str) -> None:
    rows: dict[str, int] = {}
    for row, key in enumerate(model.catalogue.keys):  # a dictionary may list one key under several words
        rows.setdefault(key, row)
    write_word2vec(out, list(rows), model.required_vectors().matrix[list(rows.values())], is_binary(out))


def _export_parquet(model: Model, out: str) -> None:
    columns = inventory_columns(model.contents, model.catalogue)
    strings = pa.list_(pa.string())
    types = {**dict.fromkeys([*_LISTS, "substitutes"], strings), "name": pa.string()}
    table = pa.table({name: pa.array(values, types.get(name)) for name, values in columns.items()})
    if model.vectors:
        vectors = np.ascontiguousarray(model.vectors.matrix)
        table = table.append_column("vector", pa.FixedSizeListArray.from_arrays(vectors.reshape(-1), vectors.shape[1]))
    with storage.open_write(out, durable=True) as file:
        pq.write_table(table, file, row_group_size=1 << 16, use_dictionary=_REPEATING, write_statistics=_SEARCHED)
