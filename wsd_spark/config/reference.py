"""The settings reference, written from the settings' own descriptions. `make docs` saves it."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import get_args

from pydantic.fields import FieldInfo

from wsd_spark.config.dictionary import FitSettings, TrainSettings
from wsd_spark.config.loading import fields
from wsd_spark.config.section import Section
from wsd_spark.config.settings import Settings

_HEAD = """# Settings

Give settings in a TOML file (`--config conf/local.toml`), or one at a time (`--set training.epochs=3`), which wins.
A default in italics is derived; `wsd-spark build --dry-run` shows the values for your corpus, and a model records them.
`make docs` writes this page from `wsd_spark/config/`."""


def reference() -> str:
    commands: dict[str, type[Section]] = {"build": Settings, "fit-lexicon": FitSettings, "train-tagger": TrainSettings}
    return "\n".join([_HEAD, *(line for name, kind in commands.items() for line in _tables(kind, name))]) + "\n"


def _tables(kind: type[Section], command: str) -> Iterator[str]:
    yield f"\n## `{command}`"
    for section, members in groupby(fields(kind), key=lambda item: item[0].rpartition(".")[0]):
        heading = f"\n### [{section}]\n" if section else ""
        yield f"{heading}\n| Setting | Default | Meaning |\n|---|---|---|"
        for key, field in members:
            choices = [f"`{choice}`" for choice in get_args(field.annotation) if isinstance(choice, str)]
            meaning = f"{field.description} One of {', '.join(choices)}." if choices else field.description
            yield f"| `{key}` | {_default(field)} | {meaning} |"


def _default(field: FieldInfo) -> str:
    if isinstance(field.json_schema_extra, dict):
        return f"*{field.json_schema_extra['derived']}*"
    return "none" if field.default in (None, "", [], {}, ()) else f"`{json.dumps(field.default)}`"


if __name__ == "__main__":
    print(reference(), end="")
