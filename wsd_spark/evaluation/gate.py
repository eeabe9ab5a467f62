"""The scores that a model keeps, and the gate that stops a worse model from replacing a better one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from wsd_spark.config.settings import Settings
from wsd_spark.errors import WsdError
from wsd_spark.evaluation import pseudowords
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.evaluation.result import Result
from wsd_spark.evaluation.sets import Dataset, LabelledSet, SimilaritySet, WordList
from wsd_spark.model.manifest import ScoreRecord
from wsd_spark.model.model import Model


def stored_scores(results: Sequence[Result]) -> list[ScoreRecord]:
    return [ScoreRecord._make(getattr(result, field) for field in ScoreRecord._fields) for result in results]


class _Comparison(NamedTuple):
    name: str
    metric: str = ""
    old: float = 0.0
    new: float = 0.0
    obstacle: str = ""  # why the two cannot be compared


def check_scores(
    new: Model, baselines: list[Model], datasets: Sequence[Dataset], settings: Settings, force: bool
) -> list[str]:
    """Returns what could not be compared, which only `force` lets pass."""
    if not baselines:
        return ["The gate could not compare the model with another, as there is none yet."]
    passed_over = []
    for name, metric, old, now, obstacle in _comparisons(new, baselines, datasets, settings):
        if obstacle and not force:
            raise WsdError(
                f"Not published: the gate cannot compare the models on {name}, as {obstacle}.\n"
                "The previous model is untouched. To publish unchecked, add --force."
            )
        if obstacle:
            passed_over.append(f"The gate could not compare the models on {name}, as {obstacle}.")
        elif now < old - (settings.publishing.max_drop or 0):
            raise WsdError(
                f"Not published: {metric} on {name} fell from {old:.3f} to {now:.3f}.\n"
                "The previous model is untouched. To accept this, raise publishing.max_drop."
            )
    return passed_over


def _comparisons(
    new: Model, olds: list[Model], datasets: Sequence[Dataset], settings: Settings
) -> Iterator[_Comparison]:
    for previous in olds:
        yield from (_on_dataset(new, previous, dataset) for dataset in datasets)
        if settings.pseudowords.pairs:
            yield _on_pseudo_words(new, previous, settings)


def _on_dataset(new: Model, previous: Model, dataset: Dataset) -> _Comparison:
    """The previous model is scored afresh, since the set may have changed since it was built."""
    if isinstance(dataset, WordList):  # a missing word would pass for one with a single sense
        dataset = replace(dataset, words=[word for word in dataset.words if word in new and word in previous])
        if not dataset.words:
            return _Comparison(dataset.name, obstacle="none of its words is in both")
    elif not any(word in new for word in _words_of(dataset)):
        return _Comparison(dataset.name, obstacle="the new model has none of its words")
    old, now = evaluate(previous, dataset), evaluate(new, dataset)
    return _Comparison(dataset.name, now.headline_metric, old.headline, now.headline)


def _words_of(dataset: Dataset) -> set[str]:
    if isinstance(dataset, LabelledSet):
        return {instance.occurrence.word for instance in dataset.instances}
    assert isinstance(dataset, SimilaritySet)
    return {word for pair in dataset.pairs for word in (pair.first, pair.second)}


def _on_pseudo_words(new: Model, previous: Model, settings: Settings) -> _Comparison:
    made = previous.manifest.build
    is_alike = made is not None and made.settings["pseudowords"] == settings.pseudowords.model_dump()
    if not (is_alike and previous.manifest.evaluation and new.manifest.evaluation):
        return _Comparison(pseudowords.NAME, obstacle="the previous one has no score with these pseudowords settings")
    old, now = previous.manifest.evaluation[-1], new.manifest.evaluation[-1]
    return _Comparison(pseudowords.NAME, now.headline_metric, old.headline, now.headline)
