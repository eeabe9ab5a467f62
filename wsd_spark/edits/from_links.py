"""An edits file that names induced senses after the dictionary senses that they are linked to."""

import json
from collections.abc import Sequence
from itertools import groupby

from wsd_spark import storage
from wsd_spark.dictionary.link import Link
from wsd_spark.outputs.destination import Destination, FileKind

_NEVER_REPLACED = FileKind("empty", lambda _: False)  # an earlier one may hold its user's corrections
_GLOSS_SHOWN = 80


def write_names(links: Sequence[Link], out: Destination) -> None:
    out.check_file(_NEVER_REPLACED)
    lines = ["# Names from `wsd-spark link`. Read and correct them, then apply them with `wsd-spark edit`."]
    for word, own in groupby((link for link in dict.fromkeys(links) if link.target), key=lambda link: link.word):
        lines += ["", f"[{_quoted(word)}.names]"]
        for link in own:
            comment = _quoted(f"{link.label}: {link.gloss[:_GLOSS_SHOWN]}")
            name = f"{word} {link.target}" if str(link.target).isdecimal() else str(link.target)
            lines.append(f"{link.sense.rpartition('#')[2]} = {_quoted(name)}  # {comment}")
    storage.write_bytes(out.uri, "\n".join([*lines, ""]).encode(), durable=True)


def _quoted(text: str) -> str:
    """As TOML, which escapes one more control character than JSON does."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
