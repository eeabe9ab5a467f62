"""Scoring named senses against the labels themselves, as Senseval's fine-grained scorer does."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.evaluation.result import MOST_FREQUENT, RANDOM, Result, Scores
from wsd_spark.evaluation.sets import Answers, LabelledSet
from wsd_spark.model.named import NamedModel


def score_named(model: NamedModel, dataset: LabelledSet) -> Result | None:
    """None if the model knows none of the labels, so that its senses can only be compared as clusters."""
    catalogue, instances = model.catalogue, dataset.instances
    results = model.disambiguate_many([instance.occurrence for instance in instances])
    credits, answers, missing = np.full((len(instances), 3), np.nan), Answers(), set()
    for row, instance, result in zip(credits, instances, results, strict=True):
        if result is None:
            missing.add(instance.occurrence.word)
            continue
        is_right = {key: catalogue.name(catalogue.ids[key]) in instance.gold for key in result.posterior}
        chances = list(is_right.values())  # in falling order of prior
        row[:] = is_right[result.sense], chances[0], np.mean(chances)
        answers[instance.id] = {catalogue.name(catalogue.ids[result.sense]): 1.0}
    if answers and not np.nansum(credits):
        return None
    baselines = {MOST_FREQUENT: _scores(credits[:, 1]), RANDOM: _scores(credits[:, 2])}
    by_word = np.split(credits[:, 0], np.cumsum([len(word) for word in dataset.words.values()]))
    per_word = dict(zip(dataset.words, map(_scores, by_word), strict=False))
    counts = {"words": len(dataset.words), "instances": len(instances), "answered": len(answers)}
    scores = _scores(credits[:, 0])
    return Result(dataset.name, "f1", scores, baselines, counts, per_word, sorted(missing), dataset.notes, answers)


def _scores(credits: Array) -> Scores:
    """From the credit for each instance, which is NaN where there is no answer."""
    right, n_answered = float(np.nansum(credits)), int(np.isfinite(credits).sum())
    return {
        "f1": 2 * right / (n_answered + len(credits)),
        "precision": right / max(n_answered, 1),
        "recall": right / len(credits),
    }
