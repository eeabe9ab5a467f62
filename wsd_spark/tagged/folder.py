"""The folder of a tagged corpus. Spark, pandas and pyarrow pass over names that start with `_`, and see the tags."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wsd_spark import storage
from wsd_spark.errors import InputError

FORMAT = 1
TEXT, INDEX = "_text", "_index"
SENSES = f"{INDEX}/senses.parquet"
_MARKER, _UNFINISHED, _SUCCESS = "_wsd-spark-tags.json", "_UNFINISHED", "_SUCCESS"
_OURS = re.compile(rf"part-\d+-\d+\.(parquet|jsonl|txt)|{TEXT}|{INDEX}|\.\w+\.partial")


def check_destination(out: str) -> None:
    storage.check_folder(out, _MARKER, "a tagged corpus", "--out")


@contextmanager
def claimed(out: str) -> Iterator[None]:
    storage.claim_folder(out, _MARKER, "a tagged corpus", "--out")
    with storage.locked(storage.join(out, _MARKER), f"Another run is writing to {out}. Wait for it to end."):
        yield


def begin(out: str) -> None:
    """Mark the folder as unfinished, and remove what earlier runs wrote."""
    storage.write_bytes(storage.join(out, _UNFINISHED), b"`wsd-spark tag` is still running here, or it failed.\n")
    storage.delete(storage.join(out, _SUCCESS))
    for entry in storage.entries(out):
        if _OURS.fullmatch(storage.name(entry.uri)):
            storage.delete(entry.uri)


def finish(out: str, summary: dict[str, Any]) -> None:
    storage.write_json(storage.join(out, _SUCCESS), {"layout": FORMAT, **summary})
    storage.delete(storage.join(out, _UNFINISHED))


def read_summary(folder: str) -> dict[str, Any]:
    if not storage.exists(storage.join(folder, _MARKER)):
        problem = "is not a tagged corpus" if storage.exists(folder) else "does not exist"
        raise InputError(f"{folder} {problem}. Give a folder that `wsd-spark tag` wrote.")
    if not storage.exists(storage.join(folder, _SUCCESS)):
        raise InputError(f"The tagging of {folder} is unfinished. Wait for it, or run `wsd-spark tag` again.")
    summary = storage.read_json(storage.join(folder, _SUCCESS))
    if summary["layout"] > FORMAT:
        raise InputError(f"{folder} was written by a newer wsd_spark. Upgrade, or tag the corpus again.")
    return summary
