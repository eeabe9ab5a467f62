"""The scores that a model keeps, and the gate that stops a worse model from replacing a better one."""

from collections.abc import Sequence
from typing import Any

from wsd_spark.errors import WsdError
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.evaluation.result import Result
from wsd_spark.evaluation.sets import Dataset
from wsd_spark.model.model import Model

_KEPT = ("name", "headline", "headline_metric", "scores", "baselines", "counts")


def stored_scores(model: Model, datasets: Sequence[Dataset], more: Sequence[Result] = ()) -> list[dict[str, Any]]:
    results = [*(evaluate(model, dataset) for dataset in datasets), *more]
    return [{key: result.to_json()[key] for key in _KEPT} for result in results]


def check_scores(
    scores: Sequence[dict[str, Any]], previous: Model | None, datasets: Sequence[Dataset], max_drop: float
) -> None:
    """The previous model is scored afresh, since the sets may have changed since it was built."""
    if previous is None:
        return
    stored = [old for old in previous.contents.manifest.get("evaluation", []) if old["name"] == scores[-1]["name"]]
    for new, old in zip(scores, [*stored_scores(previous, datasets), *stored], strict=False):
        if new["headline"] < old["headline"] - max_drop:
            raise WsdError(
                f"Not published: {new['headline_metric']} on {new['name']} fell from {old['headline']:.3f} to "
                f"{new['headline']:.3f}.\nThe previous model is untouched. To accept this, raise publishing.max_drop."
            )
