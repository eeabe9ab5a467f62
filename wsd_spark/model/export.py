"""A model's senses in formats that other tools read."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wsd_spark import storage
from wsd_spark.errors import InputError
from wsd_spark.model.adagram_models import export_adagram
from wsd_spark.model.model import Model
from wsd_spark.model.word2vec import is_binary, write_word2vec
from wsd_spark.text import files

_LISTS = ("neighbours", "context_words", "examples")


def export_model(model: Model, kind: str, out: str) -> list[str]:
    """Write `word2vec`, `parquet` or `adagram`, and return the files written."""
    check_file_destination(out)
    if kind == "adagram":
        return export_adagram(model, out)
    model.contents.verify()
    {"word2vec": _export_word2vec, "parquet": _export_parquet}[kind](model, out)
    return [out]


def check_file_destination(out: str) -> None:
    if out.endswith("/") or ((entry := storage.stat(out)) and entry.is_folder):
        raise InputError(f"{out!r} is a folder. Give --out the name of a file.")
    if ending := files.compression(out):
        raise InputError(f"{out} would not be compressed, whatever its name says. Leave out the .{ending}.")


def _export_word2vec(model: Model, out: str) -> None:
    rows: dict[str, int] = {}
    for row, key in enumerate(model.catalogue.keys):  # a dictionary may list one key under several words
        rows.setdefault(key, row)
    write_word2vec(out, list(rows), model.vectors[list(rows.values())], is_binary(out))


def _export_parquet(model: Model, out: str) -> None:
    frame, strings = model.inventory(), pa.list_(pa.string())
    table = pa.table({name: pa.array(frame[name].tolist(), strings if name in _LISTS else None) for name in frame})
    with suppress(InputError):  # a model with no vectors still has an inventory
        vectors = np.ascontiguousarray(model.vectors)
        table = table.append_column("vector", pa.FixedSizeListArray.from_arrays(vectors.reshape(-1), vectors.shape[1]))
    with storage.open_write(out) as file:
        pq.write_table(table, file, row_group_size=1 << 16)
