"""Defaults that depend on the method, the size of the corpus or the cluster."""

from typing import Any, TypeVar

from wsd_spark.config.section import Section
from wsd_spark.config.settings import SenseSettings, Settings, TrainingSettings

S = TypeVar("S", bound=Section)

TEMPERATURES = {"centroid": 0.1, "vectors": 3.0, "tree": 5.0}
_TUNED_AT = 62e6


def derive(settings: Settings, n_tokens: int, slots: int, given_size: int | None = None) -> Settings:
    """Fill in every derived setting that the user left out. `given_size` is that of the user's own vectors."""
    is_ice, size = settings.method == "ice", max(n_tokens, 1) / _TUNED_AT
    is_guided = settings.adagram.guided_share > 0
    training = _fill(
        settings.training,
        replicas=slots,
        epochs=_clip(4 * size**-0.4 if is_ice else size**-0.5, 1, 25),
        window=10 if is_ice else 5,
        shrink_window=is_ice,
        sample=float(f"{min(max(600 / max(n_tokens, 1), 1e-4), 1e-3):.1g}"),
    )
    if given_size:
        training = training.model_copy(update={"vector_size": given_size})
    rounds = _clip(
        10 * (size * training.epochs) ** 0.5 * max(training.replicas / 4, 1) ** 0.25, max(8, training.epochs), 400
    )
    # The published centroids all point much the same way, so linking would find them all alike.
    ice = _fill(settings.ice, clustering="elbow" if settings.ice.weighting == "published" else "link")
    sections = {
        "vocabulary": _fill(settings.vocabulary, min_count=_clip(20 * size**0.25, 5, 100)),
        "training": _fill(training, rounds=rounds),
        "senses": _fill(
            settings.senses,
            temperature=TEMPERATURES[settings.ice.rule if is_ice else "tree"],
            max_occurrences=2000 if is_ice else 500,
        ),
        "adagram": _fill(
            settings.adagram,
            concentration=0.05 if is_guided else 0.15,
            ambiguous_below=0.5 if is_guided else 0.25,
        ),
        "ice": _fill(ice, k=3 if ice.clustering == "fixed" else 6, ambiguous_below=-0.055 if is_ice else 0.01),
    }
    return settings.model_copy(update=sections)


def for_guide(settings: Settings, n_tokens: int) -> Settings:
    """The settings of the quick clustering that starts AdaGram's senses, from the derived settings of its build."""
    shared = settings.training.model_dump(include={"replicas", "vector_size", "merge"})
    senses = settings.senses.model_dump(exclude={"temperature"})
    ice = _fill(settings.ice, restarts=1).model_copy(update={"rule": "centroid"})
    # Many replicas get less far in an epoch than one does, and they have the cores for more.
    epochs = _clip((n_tokens / _TUNED_AT) ** -0.6 * max(settings.training.replicas / 2, 1) ** (1 / 8), 1, 25)
    training = TrainingSettings(**shared, epochs=epochs, learning_rate=0.05)
    quick = {"method": "ice", "training": training, "senses": SenseSettings(**senses), "ice": ice}
    return derive(settings.model_copy(update=quick), n_tokens, training.replicas)


def _fill(section: S, **values: Any) -> S:
    return section.model_copy(update={k: v for k, v in values.items() if k not in section.model_fields_set})


def _clip(value: float, least: int, most: int) -> int:
    return min(max(round(value), least), most)
