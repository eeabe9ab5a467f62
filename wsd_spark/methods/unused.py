"""The settings that were given, but that other settings leave without effect."""

from collections.abc import Iterable, Iterator

from wsd_spark.config.section import Section
from wsd_spark.config.settings import Settings
from wsd_spark.errors import SettingsError
from wsd_spark.methods.table import METHODS


def why_unused(key: str, settings: Settings) -> str | None:
    """Words that complete "It has no effect ...", or None for a setting that has one."""
    return next((why for unused, why in _reasons(settings) if unused in (key, key.partition(".")[0])), None)


def unused_settings(settings: Settings) -> dict[str, str]:
    """Each one's key, and why."""
    sections = [(name, section) for name, section in settings if isinstance(section, Section)]
    given = sorted(f"{name}.{field}" for name, section in sections for field in section.model_fields_set)
    return {key: why for key in given if (why := why_unused(key, settings))}


def check_overrides(keys: Iterable[str], settings: Settings) -> None:
    """A file may hold settings for every method. An override for one that does not run is a mistake."""
    other_methods = METHODS.keys() - {settings.method}
    for key in keys:
        if key.partition(".")[0] in other_methods and (why := why_unused(key, settings)):
            raise SettingsError(f"The setting {key} has no effect {why}. Remove it, or change the method.")


def _reasons(settings: Settings) -> Iterator[tuple[str, str]]:
    """Sections or keys, the most telling reason first."""
    method = METHODS[settings.method]
    for section in METHODS.keys() - set(method.sections):
        yield section, f'with method = "{method.name}"'
    yield from method.unused(settings)
    if not settings.pseudowords.pairs:
        for key in "pseudowords.seed", "pseudowords.spare":
            yield key, "without pseudowords.pairs"
