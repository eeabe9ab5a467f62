"""Values inside others, named as `outer.inner`. In a list of objects, that is the list of their values."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

_DEEPEST = 8


def flat_record(record: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """With the nested keys after its own, which win."""
    flat = dict(record)
    for key, value in record.items() if depth < _DEEPEST else ():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            value = {inner: [item.get(inner) for item in value] for inner in value[0]}
        if isinstance(value, dict):
            for inner, found in flat_record(value, depth + 1).items():
                flat.setdefault(f"{key}.{inner}", found)
    return flat


def flat_columns(name: str, column: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    """A column, and all that are nested in it."""
    yield name, column
    if pa.types.is_struct(column.type):
        for field, inner in zip(column.type, column.flatten(), strict=True):
            yield from flat_columns(f"{name}.{field.name}", inner)
    elif is_list(column.type) and pa.types.is_struct(column.type.value_type):
        for path, inner in list(flat_columns(name, column.values))[1:]:
            yield path, type(column).from_arrays(column.offsets, inner)


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def joined(items: list[Any]) -> str | None:
    """A list of paragraphs, or of tokens, as one text. None if it holds something else."""
    texts = [item for item in items if item is not None]
    if not all(isinstance(text, str) for text in texts):
        return None
    return ("\n" if any(" " in text.strip() for text in texts) else " ").join(texts)
