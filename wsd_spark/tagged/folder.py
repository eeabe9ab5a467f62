"""The folder of a tagged corpus. Spark, pandas and pyarrow pass over names that start with `_`, and see the tags."""

from typing import Any

from wsd_spark import locations, storage
from wsd_spark.errors import InputError
from wsd_spark.outputs.destination import FolderKind
from wsd_spark.outputs.staging import SUCCESS

FORMAT = 2
TEXT, INDEX = "_text", "_index"
SENSES, INFLECTIONS = "senses.parquet", "inflections.parquet"
SOURCES = "_sources.json"
_PART = r"part-\d{5,}-\d{4,}\.(parquet|jsonl|txt)"
_OWNED = _PART, TEXT, INDEX, SOURCES, SUCCESS, "_UNFINISHED"
TAGS = FolderKind("a tagged corpus", "_wsd-spark-tags.json", "|".join(_OWNED))


def companion(subfolder: str, name: str, layout: int = FORMAT) -> str:
    """The path of a file in `TEXT` or `INDEX`. DuckDB would take any *.parquet under the folder for tags."""
    return f"{subfolder}/{name}" if layout == 1 else f"{subfolder}/{name.removesuffix('.parquet')}.pq"


def read_summary(folder: str) -> dict[str, Any]:
    if not TAGS.is_marked(folder):
        problem = "is not a tagged corpus" if storage.exists(folder) else "does not exist"
        raise InputError(f"{folder} {problem}. Give a folder that `wsd-spark tag` wrote.")
    if not storage.exists(locations.join(folder, SUCCESS)):
        raise InputError(f"The tagging of {folder} is unfinished. Wait for it, or run `wsd-spark tag` again.")
    summary = storage.read_json(locations.join(folder, SUCCESS))
    if summary["layout"] > FORMAT:
        raise InputError(f"{folder} was written by a newer wsd_spark. Upgrade, or tag the corpus again.")
    return summary
