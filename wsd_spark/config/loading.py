"""Settings from a TOML file and `KEY=VALUE` overrides."""

import difflib
import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, overload

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from wsd_spark import locations, retries, storage
from wsd_spark.config.input import InputSettings
from wsd_spark.config.section import Section
from wsd_spark.config.settings import Settings
from wsd_spark.errors import SettingsError

S = TypeVar("S", bound=Section)
Overrides: TypeAlias = Sequence[str] | Mapping[str, Any] | None  # as `--set` gives them, or as Python does

_WORD_LISTS = "vocabulary.terms", "senses.words"
_TEMPLATES = "input.templates"  # a table with the user's own keys
_ALPHA = "gensim's alpha is training.learning_rate here, and AdaGram.jl's is adagram.concentration."


@overload
def load_settings(config_file: str | None, overrides: Overrides) -> Settings: ...
@overload
def load_settings(config_file: str | None, overrides: Overrides, kind: type[S]) -> S: ...
def load_settings(config_file: str | None, overrides: Overrides, kind: type[Section] = Settings) -> Section:
    values = dict(flatten(_read(config_file))) if config_file else {}
    values.update(_pairs(overrides))
    known = dict(fields(kind))
    nested: dict[str, Any] = {}
    for key, value in values.items():
        if key.startswith(f"{_TEMPLATES}.") and _TEMPLATES in known:
            nested.setdefault("input", {}).setdefault("templates", {})[key.removeprefix(f"{_TEMPLATES}.")] = value
            continue
        if key not in known:
            raise SettingsError(f"There is no setting {key}. {_suggestion(key, list(known))}")
        if key in _WORD_LISTS and isinstance(value, str):
            value = _read_word_list(key, value)
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    try:
        return kind.model_validate(nested)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if not key:
            raise SettingsError(f"{first['msg'].removeprefix('Value error, ')}.") from None
        raise SettingsError(f"The setting {key} cannot be {first['input']!r:.80}. {first['msg']}.") from None


def override_keys(overrides: Overrides) -> list[str]:
    return [key for key, _ in _pairs(overrides)]


def _pairs(overrides: Overrides) -> Iterator[tuple[str, Any]]:
    if not isinstance(overrides, Mapping):
        return map(_parse_override, overrides or ())
    return ((key, os.fspath(value) if isinstance(value, os.PathLike) else value) for key, value in flatten(overrides))


def load_input_settings(config_file: str | None, overrides: Sequence[str] | None) -> InputSettings:
    """For commands that only read text. They can share a build's file."""
    settings = load_settings(config_file, overrides)
    for key in override_keys(overrides):
        if not key.startswith("input."):
            raise SettingsError(f"The setting {key} has no effect here, where only input.* apply. Remove it.")
    return settings.input


def fields(kind: type[Section], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every setting, by its dotted key."""
    for name, field in kind.model_fields.items():
        if isinstance(field.default, Section):
            yield from fields(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name, field


def _read(config_file: str) -> dict[str, Any]:
    try:
        return tomllib.loads(storage.read_bytes(config_file).decode("utf-8-sig"))
    except FileNotFoundError:
        raise SettingsError(f"The settings file {config_file} does not exist.") from None
    except (OSError, ValueError) as error:
        if retries.is_io_failure(error) and not isinstance(error, PermissionError):
            raise
        raise SettingsError(f"The settings file {config_file} is not readable TOML: {error}") from None


def _read_word_list(key: str, location: str) -> list[str]:
    if not (entry := storage.stat(locations.absolute(location))) or entry.is_folder:
        raise SettingsError(
            f'The setting {key} takes a file, or a list such as ["a", "b"]. There is no file {location}.'
        )
    try:
        text = storage.read_bytes(location).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SettingsError(f"The file in {key}, {location}, is not UTF-8. Save it as that.") from None
    if not (words := [line.strip() for line in text.splitlines() if line.strip()]) or "\0" in text:
        raise SettingsError(f"The file in {key}, {location}, holds no lines of text. Save it as UTF-8, a word a line.")
    return words


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every value of some nested tables, by its dotted key."""
    for name, value in values.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _parse_override(override: str) -> tuple[str, Any]:
    key, equals, value = (part.strip(" ") for part in override.partition("="))
    if not equals:
        raise SettingsError(f"--set takes KEY=VALUE, such as training.epochs=3, not {override!r}.")
    if not value.startswith(("[", '"', "'")) and key != _TEMPLATES:
        return key, value  # the setting's own type converts it
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        raise SettingsError(f'The value of {key} is not TOML. Write a list as ["a", "b"].') from None


def _suggestion(key: str, known: list[str]) -> str:
    name = key.rpartition(".")[2]
    if name == "alpha":
        return _ALPHA
    near = [other for other in known if other.rpartition(".")[2] == name] or difflib.get_close_matches(key, known, 1)
    return f"Did you mean {' or '.join(near)}?" if near else "docs/settings.md lists them all."
