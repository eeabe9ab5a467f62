"""Defaults that depend on the method, the size of the corpus or the cluster."""

from typing import Any, TypeVar

from wsd_spark.config.section import Section
from wsd_spark.config.settings import Settings

S = TypeVar("S", bound=Section)

CENTROID_TEMPERATURE = 0.05
_TUNED_AT = 62e6


def derive(settings: Settings, n_tokens: int, replicas: int, given_size: int | None = None) -> Settings:
    """Fill in every derived setting that the user left out. `given_size` is that of the user's own vectors."""
    is_ice, size = settings.method == "ice", max(n_tokens, 1) / _TUNED_AT
    training = _fill(
        settings.training,
        replicas=replicas,
        epochs=_clip((4 if is_ice else 2) * size**-0.4, 1, 25),
        window=10 if is_ice else 5,
        shrink_window=is_ice,
        sample=float(f"{min(max(600 / max(n_tokens, 1), 1e-4), 1e-3):.1g}"),
    )
    if given_size:
        training = training.model_copy(update={"vector_size": given_size})
    rounds = _clip(15 * (size * training.epochs) ** 0.5, 12, 400)
    ice_temperature = CENTROID_TEMPERATURE if settings.ice.rule == "centroid" else 1.0
    sections = {
        "vocabulary": _fill(settings.vocabulary, min_count=_clip(20 * size**0.25, 5, 100)),
        "training": _fill(training, rounds=rounds),
        "senses": _fill(
            settings.senses,
            window=20 if is_ice else 10,
            temperature=ice_temperature if is_ice else 2.0,
            max_occurrences=2000 if is_ice else 500,
        ),
        "ice": _fill(settings.ice, k=3 if settings.ice.clustering == "fixed" else 6),
    }
    return settings.model_copy(update=sections)


def _fill(section: S, **values: Any) -> S:
    return section.model_copy(update={k: v for k, v in values.items() if k not in section.model_fields_set})


def _clip(value: float, least: int, most: int) -> int:
    return min(max(round(value), least), most)
