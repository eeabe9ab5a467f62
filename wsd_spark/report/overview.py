"""What a report shows of the whole model. A part that the model has no record of is empty."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from wsd_spark import locations, storage
from wsd_spark.model.facts import corpus_facts, size_facts
from wsd_spark.model.manifest import BuildRecord, Kind
from wsd_spark.model.model import Model
from wsd_spark.model.stored import MANIFEST

_LAST_BAR = 8
_PATHS = "ice.vectors", "ice.write_centroids", "encoder.model"
_TRAINED = "a network that was trained on labelled sentences"
_METHODS = {
    "ice": "clustering the contexts of each word (ICE, for instance-context embeddings)",
    "adagram": "training several vectors for each word (AdaGram, for adaptive skip-gram)",
    "encoder": "clustering the vectors that a pretrained Transformer gives each occurrence of a word",
    "lexicon": "fitting word vectors to a dictionary",
}


def overview(model: Model) -> dict[str, Any]:
    manifest = model.manifest
    n_senses = np.diff(model.catalogue.offsets)
    return {
        "method": manifest.method,
        "version": manifest.version,
        "facts": {name.replace("_", " "): count for name, count in (corpus_facts(model) | size_facts(model)).items()},
        "histogram": _histogram(np.bincount(np.minimum(n_senses, _LAST_BAR))[1:].tolist()),
        "curve": _curve(manifest.build.curve if manifest.build else []),
        "evaluation": manifest.evaluation or [],
        "method_in_words": _TRAINED if manifest.kind == Kind.tagger else _METHODS.get(manifest.method, ""),
        "date": _date(model),
        "settings": _settings(manifest.build) if manifest.build else {},
    }


def _date(model: Model) -> str:
    """A model records none, so that the same input gives the same bytes."""
    entry = storage.stat(locations.join(model.contents.uri, MANIFEST)) if model.contents.uri else None
    return datetime.fromtimestamp(entry.modified_ns / 1e9, UTC).strftime("%Y-%m-%d") if entry else ""


def _settings(build: BuildRecord) -> dict[str, str]:
    """Those that shaped the senses. Paths and lists of words stay out of a page that may be passed on."""
    method = build.settings["method"]
    sections = "tokens", "vocabulary", "training", "senses", method
    shown = {f"{section}.{key}": value for section in sections for key, value in build.settings[section].items()}
    shown = {"seed": build.settings["seed"], **shown}
    return {key: _shown(value) for key, value in shown.items() if key not in _PATHS}


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"{len(value):,} listed"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _histogram(counts: list[int]) -> list[dict[str, Any]]:
    return [
        {"senses": f"{n}+" if n == _LAST_BAR else n, "words": count, "share": count / max(counts)}
        for n, count in enumerate(counts, 1)
    ]


def _curve(points: list[dict[str, float]]) -> dict[str, Any]:
    """The points as shares of the chart's width and height. An untrained model's would flatten the rest."""
    points = [point for point in points if point["tokens"]]
    if len(points) < 2:
        return {}
    tokens, values = np.array([[point["tokens"], point["log_likelihood"]] for point in points]).T
    xs, ys = tokens / tokens.max(), (values.max() - values) / max(np.ptp(values), 1e-9)
    line = " ".join(f"{100 * x:.2f},{100 * y:.2f}" for x, y in zip(xs, ys, strict=True))
    return {"line": line, "lowest": values.min(), "highest": values.max(), "tokens": int(tokens.max())}
