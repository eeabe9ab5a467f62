"""Results on standard output."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from wsd_spark.terminal import CONTROLS, note, printable

# As UTF-8. Each starts with one certain byte, which is found fastest.
_CONTROLS_THAT_JSON_ALLOWS = rb"\x7f", rb"\xc2[\x80-\x9f]", rb"\xe2(?:\x80[\xa8-\xae]|\x81[\xa6-\xa9])"


def width(text: str) -> int:
    """Terminal cells that `text` takes."""
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def titled(key: str, name: str | None) -> str:
    return f"{key} ({name})" if name else key


def say(line: str = "") -> None:
    """What the terminal's encoding lacks is spelt out, as on standard error."""
    encoding = sys.stdout.encoding
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding))


def say_json(value: Any) -> None:
    """One line of JSON."""
    line = json.dumps(value, ensure_ascii=False, allow_nan=False)
    print(line if line.isprintable() else re.sub(f"[{CONTROLS}]", lambda match: _escaped(match[0]), line))


def say_json_lines(values: Iterable[Any]) -> None:
    """In UTF-8, whatever the locale. For much text, this is several times as fast as `say_json`."""
    from pydantic_core import to_json

    lines = b"".join([to_json(value) + b"\n" for value in values])
    for pattern in _CONTROLS_THAT_JSON_ALLOWS:
        lines = re.sub(pattern, lambda match: _escaped(match[0].decode()).encode(), lines)
    sys.stdout.buffer.write(lines)
    sys.stdout.buffer.flush()


def _escaped(character: str) -> str:
    return f"\\u{ord(character):04x}"


def say_table(rows: Iterable[Sequence[str]], align: str = "") -> None:
    """Aligned columns. `align` has an `r` for each column that is aligned right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (size - width(cell)) for cell, size in zip(row, widths, strict=True)]
        sides = zip(row, gaps, align.ljust(len(row)), strict=True)
        print("  ".join(gap + cell if side == "r" else cell + gap for cell, gap, side in sides).rstrip())


def say_written(message: str, out: str) -> None:
    """Standard output may be where the file itself went."""
    from wsd_spark import storage

    (note if storage.is_stream(out) else say)(message)
