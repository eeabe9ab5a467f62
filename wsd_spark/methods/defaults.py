"""The defaults that all methods derive from the size of the corpus and of the cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wsd_spark.config.settings import Settings, TrainingSettings

_TUNED_AT = 62e6
"""Tokens in the corpus that the defaults were chosen on. Each scales by a power of `relative_size`."""
_MOST_EPOCHS = 25
_FOR_FEW_DRAWS, _LARGEST_STEP = 10e6, 0.125
_UNSAMPLED_COUNT = 600  # in a small corpus, subsampling spares the words that occur less often than this


def fill(settings: Settings, values: dict[str, Any]) -> Settings:
    """Set those of some dotted keys that are not set yet."""
    for key, value in values.items():
        name, _, field = key.partition(".")
        section = getattr(settings, name)
        if field not in section.model_fields_set:
            settings = settings.model_copy(update={name: section.model_copy(update={field: value})})
    return settings


def relative_size(n_tokens: int) -> float:
    return max(n_tokens, 1) / _TUNED_AT


def shared_defaults(n_tokens: int, slots: int) -> dict[str, Any]:
    sample = min(max(_UNSAMPLED_COUNT / max(n_tokens, 1), 1e-4), 1e-3)
    return {
        "vocabulary.min_count": _rounded(20 * relative_size(n_tokens) ** 0.25, least=5, most=100),
        "training.replicas": slots,
        "training.sample": float(f"{sample:.1g}"),
    }


def skip_gram_defaults(settings: Settings, n_tokens: int) -> dict[str, Any]:
    """Few draws make larger steps, whose noise takes much text to even out, and costs the finer senses of lemmas."""
    most = 5 if n_tokens >= _FOR_FEW_DRAWS and not settings.vocabulary.lemmas else 1
    per_draw = _rounded(_LARGEST_STEP / settings.training.learning_rate, least=1, most=most)
    return {"training.window": 10, "training.shrink_window": True, "training.negatives_per_draw": per_draw}


def whole_epochs(epochs: float) -> int:
    return _rounded(epochs, least=1, most=_MOST_EPOCHS)


def default_rounds(training: TrainingSettings, n_tokens: int) -> int:
    """Replicas drift apart with the tokens that they see, and the more so as they are many."""
    by_tokens = (relative_size(n_tokens) * training.epochs) ** 0.5
    by_replicas = max(training.replicas / 4, 1) ** 0.25
    return _rounded(10 * by_tokens * by_replicas, least=max(8, training.epochs), most=400)


def _rounded(value: float, least: int, most: int) -> int:
    return min(max(round(value), least), most)
