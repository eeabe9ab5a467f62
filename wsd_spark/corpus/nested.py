"""Values inside others, named as `outer.inner`. In a list of objects, that is the list of their values."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

_DEEPEST = 8
_LONGEST_TOKEN = 20


def flat_record(record: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """With the nested keys after its own, which win."""
    flat = dict(record)
    for key, value in record.items() if depth < _DEEPEST else ():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            value = {inner: [item.get(inner) for item in value] for inner in dict.fromkeys(chain(*value))}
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


def joined(items: list[Any], depth: int = 0) -> str | None:
    """A list of paragraphs or of tokens, or a list of those, as one text. None if it holds something else."""
    present = [item for item in items if item is not None]
    texts = [joined(item, depth + 1) if isinstance(item, list) and depth < _DEEPEST else item for item in present]
    if not all(isinstance(text, str) for text in texts):
        return None
    n_tokens = sum(" " not in text.strip() and len(text) <= _LONGEST_TOKEN for text in map(str, texts))
    return (" " if 2 * n_tokens > len(texts) else "\n\n").join(map(str, texts))
