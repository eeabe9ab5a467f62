"""The settings that were given, but that other settings leave without effect."""

from collections.abc import Iterator

from wsd_spark.config.derived import derive
from wsd_spark.config.section import Section
from wsd_spark.config.settings import Settings

_CLUSTERINGS = {
    "ice.k": ("fixed", "elbow", "gap"),
    "ice.fine_clusters": ("link", "merge"),
    "ice.ambiguous_below": ("link",),
    "ice.distinct_below": ("link",),
    "ice.merge_above": ("merge",),
}
_OF_TRAINING = ("replicas", "epochs", "vector_size", "window", "shrink_window", "learning_rate", "rounds", "merge")


def unused_settings(settings: Settings) -> dict[str, str]:
    """Each one's key, with words that complete "It has no effect ..."."""
    given = [
        f"{name}.{key}"
        for name, section in settings
        if isinstance(section, Section)
        for key in section.model_fields_set
    ]
    reasons = list(_reasons(settings))
    return {key: why for key in sorted(given) for start, why in reversed(reasons) if f"{key}.".startswith(f"{start}.")}


def _reasons(settings: Settings) -> Iterator[tuple[str, str]]:
    """Sections or keys, the most telling reason first."""
    if settings.method == "ice":
        yield "adagram", 'with method = "ice"'
    else:
        yield "ice.rule", 'with method = "adagram"'
        yield "training.negatives", 'with method = "adagram"'
        if not settings.adagram.guided_share:
            yield "ice", "with an AdaGram that has no guide"
    clustering = derive(settings, 0, 1).ice.clustering
    for key, ways in _CLUSTERINGS.items():
        if clustering not in ways:
            yield key, f'with ice.clustering = "{clustering}"'
    if settings.ice.weighting == "published":
        yield "ice.whitening", 'with ice.weighting = "published"'
    if settings.ice.vectors:
        yield from ((f"training.{key}", "with ice.vectors") for key in _OF_TRAINING)
    if not settings.pseudowords.pairs:
        yield from ((f"pseudowords.{key}", "without pseudowords.pairs") for key in ("seed", "spare"))
