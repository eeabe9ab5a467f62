"""Scoring named senses against the labels themselves, as Senseval's fine-grained scorer does."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.dictionary.named_catalogue import NamedCatalogue
from wsd_spark.evaluation.result import MOST_FREQUENT, RANDOM, Result, Scores
from wsd_spark.evaluation.sets import Answers, LabelledSet, Weights


def score_named(catalogue: NamedCatalogue, dataset: LabelledSet, posteriors: list[Weights | None]) -> Result | None:
    """None if the model knows none of the labels, so that its senses can only be compared as clusters."""
    instances = dataset.instances
    credits = np.full((3, len(instances)), np.nan)
    answers: Answers = {}
    missing = set()
    for index, (instance, posterior) in enumerate(zip(instances, posteriors, strict=True)):
        if posterior is None:
            missing.add(instance.occurrence.word)
            continue
        gold = set(map(catalogue.sense_key, instance.gold))
        answer = catalogue.label_of(max(posterior, key=posterior.__getitem__))
        labels = map(catalogue.label_of, posterior)  # in falling order of prior
        are_right = [catalogue.sense_key(label) in gold for label in labels]
        credits[:, index] = catalogue.sense_key(answer) in gold, are_right[0], sum(are_right) / len(are_right)
        answers[instance.id] = {catalogue.sense_key(answer) if gold == instance.gold.keys() else answer: 1.0}
    if answers and not np.nansum(credits):
        return None
    by_model, by_prior, by_chance = credits
    baselines = {MOST_FREQUENT: _scores(by_prior), RANDOM: _scores(by_chance)}
    by_word = np.split(by_model, np.cumsum([len(word) for word in dataset.words.values()]))
    per_word = dict(zip(dataset.words, map(_scores, by_word), strict=False))
    counts = {"words": len(dataset.words), "instances": len(instances), "answered": len(answers)}
    scores = _scores(by_model)
    return Result(dataset.name, "f1", scores, baselines, counts, per_word, sorted(missing), dataset.notes, answers)


def _scores(credits: Array) -> Scores:
    """From the credit for each instance, which is NaN where there is no answer."""
    right = float(np.nansum(credits))
    n_answered = int(np.isfinite(credits).sum())
    return {
        "f1": 2 * right / (n_answered + len(credits)),
        "precision": right / max(n_answered, 1),
        "recall": right / len(credits),
    }
