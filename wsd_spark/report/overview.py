"""What a report shows of the whole model. A part that the model has no record of is empty."""

from typing import Any

import numpy as np

from wsd_spark.model.facts import corpus_facts, size_facts
from wsd_spark.model.model import Model

_LAST_BAR = 8


def overview(model: Model) -> dict[str, Any]:
    manifest = model.manifest
    n_senses = np.diff(model.catalogue.offsets)
    return {
        "method": manifest.method,
        "version": manifest.version,
        "facts": corpus_facts(model) | {name.replace("_", " "): count for name, count in size_facts(model).items()},
        "histogram": _histogram(np.bincount(np.minimum(n_senses, _LAST_BAR))[1:].tolist()),
        "curve": _curve(manifest.build.curve if manifest.build else []),
        "evaluation": manifest.evaluation or [],
    }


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
