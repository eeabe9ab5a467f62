"""Scoring a model, or a key file, on a data set. Each kind of set has its function in `_EVALUATORS`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.dictionary.named_catalogue import NamedCatalogue
from wsd_spark.errors import InputError
from wsd_spark.evaluation.metrics import fuzzy
from wsd_spark.evaluation.metrics.agreement import spearman
from wsd_spark.evaluation.metrics.clusters import score_response
from wsd_spark.evaluation.metrics.exact import score_named
from wsd_spark.evaluation.readers.keys import read_response
from wsd_spark.evaluation.result import ONE_CLUSTER, RANDOM, Result, Scores
from wsd_spark.evaluation.sets import Answers, Dataset, LabelledSet, Response, SimilaritySet, Weights, WordList
from wsd_spark.model.model import Model

_MOST_GRADED_SENSES = 3
_RANDOM_DRAWS = 50
_NO_SHARED_LABELS = "No label is a key of its word in the model, so the senses are scored as clusters."


def evaluate(model: Model, dataset: Dataset) -> Result:
    return _EVALUATORS[type(dataset)](model, dataset)


def score_key(uri: str, dataset: Dataset) -> Result:
    """Score the answers in a SemEval key file."""
    if not isinstance(dataset, LabelledSet):
        raise InputError(f"{dataset.name} has no labelled sentences. Give the set that the key answers.")
    return score_response(dataset, read_response(uri, dataset))


def graded_answer(posterior: Weights) -> Weights:
    """The three most probable senses, less those that fuzzy NMI's first bin would not tell from absent ones."""
    best = sorted(posterior, key=posterior.__getitem__, reverse=True)[:_MOST_GRADED_SENSES]
    return {sense: posterior[sense] for sense in best if posterior[sense] * fuzzy.N_BINS > posterior[best[0]]}


def _evaluate_labelled(model: Model, dataset: LabelledSet) -> Result:
    posteriors = model.posteriors_by_key([instance.occurrence for instance in dataset.instances])
    if isinstance(model.catalogue, NamedCatalogue) and (named := score_named(model.catalogue, dataset, posteriors)):
        return named
    answers: Answers = {}
    missing = set()
    for instance, posterior in zip(dataset.instances, posteriors, strict=True):
        if posterior is None:
            missing.add(instance.occurrence.word)
            answers[instance.id] = {instance.occurrence.word: 1.0}
        else:
            answers[instance.id] = graded_answer(posterior) if dataset.graded else posterior
    result = score_response(dataset, Response(answers, sorted(missing), withdrawn={}))
    has_names = isinstance(model.catalogue, NamedCatalogue)
    return replace(result, notes=(*result.notes, _NO_SHARED_LABELS)) if has_names else result


def _evaluate_word_list(model: Model, dataset: WordList) -> Result:
    known = {word: len(model.senses(word)) for word in dataset.words if word in model}
    per_word = {word: _sense_count_scores(np.array([known.get(word, 1)])) for word in dataset.words}
    scores = _sense_count_scores(np.array([known.get(word, 1) for word in dataset.words]))
    baselines = {
        ONE_CLUSTER: _sense_count_scores(np.ones(1)),
        RANDOM: _sense_count_scores(np.arange(max(known.values(), default=1)) + 1),
    }
    missing = sorted(set(dataset.words) - known.keys())
    return Result(dataset.name, "single", scores, baselines, {"words": len(dataset.words)}, per_word, missing)


def _sense_count_scores(n_senses: Array) -> Scores:
    return {"single": float(np.mean(n_senses == 1)), "senses": float(n_senses.mean())}


def _evaluate_similarity(model: Model, dataset: SimilaritySet) -> Result:
    words = {word for pair in dataset.pairs for word in (pair.first, pair.second)}
    vectors = {word: _word_vector(model, word) for word in words if word in model}
    gold = np.array([pair.similarity for pair in dataset.pairs])
    known = np.array([pair.first in vectors and pair.second in vectors for pair in dataset.pairs])
    cosines = [vectors[a] @ vectors[b] for (a, b, _), both in zip(dataset.pairs, known, strict=True) if both]
    predicted = np.full(len(gold), np.median(cosines) if cosines else 0.0, float)
    predicted[known] = cosines

    def scores(guess: Array) -> Scores:
        return {"spearman": spearman(gold, guess), "spearman_known": spearman(gold[known], guess[known])}

    draws = [scores(guess) for guess in np.random.default_rng(1).random((_RANDOM_DRAWS, len(gold)))]
    chance = {metric: float(np.mean([draw[metric] for draw in draws])) for metric in draws[0]}
    baselines = {ONE_CLUSTER: scores(np.ones(len(gold))), RANDOM: chance}
    counts = {"pairs": len(gold), "missing_pairs": len(gold) - len(cosines)}
    return Result(dataset.name, "spearman", scores(predicted), baselines, counts, missing=sorted(words - set(vectors)))


def _word_vector(model: Model, word: str) -> Array:
    return unit(np.sum([sense.prior * model.vector(sense.key) for sense in model.senses(word)], axis=0))


_EVALUATORS: dict[type[Dataset], Callable[[Model, Any], Result]] = {
    LabelledSet: _evaluate_labelled,
    WordList: _evaluate_word_list,
    SimilaritySet: _evaluate_similarity,
}
