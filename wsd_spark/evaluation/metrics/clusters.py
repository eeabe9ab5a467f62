"""Scoring a system's answers on a labelled set, beside the baselines."""

import math
from collections.abc import Sequence

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.evaluation.metrics import agreement, fuzzy
from wsd_spark.evaluation.metrics.mapping import Predictions, predict_labels
from wsd_spark.evaluation.result import ONE_CLUSTER, RANDOM, SHUFFLED, Result, Scores
from wsd_spark.evaluation.sets import LabelledSet, Response, Weights

# SemEval-2010 weights its totals by instances. ARI in the literature, and SemEval-2013, weight all words equally.
_BY_INSTANCE = {"v_measure", "homogeneity", "completeness", "paired_f", "paired_precision", "paired_recall"}


def score_response(dataset: LabelledSet, response: Response) -> Result:
    answers, missing, withdrawn, notes = response
    gold, predicted = {}, {}
    for word, instances in dataset.words.items():
        gold[word] = _matrix([instance.gold for instance in instances])
        predicted[word] = _matrix([answers.get(instance.id, {}) for instance in instances] + withdrawn.get(word, []))
    scores, per_word = _score_words(gold, predicted, dataset.graded)
    guesses = _baselines(gold, predicted)
    baselines = {name: _score_words(gold, guess, dataset.graded)[0] for name, guess in guesses.items()}
    counts = {"words": len(gold), "instances": sum(map(len, gold.values()))}
    headline = "fuzzy_mean" if dataset.graded else "ari"
    return Result(dataset.name, headline, scores, baselines, counts, per_word, missing, dataset.notes + notes, answers)


def _matrix(rows: Sequence[Weights]) -> Array:
    """A row for each instance and a column for each sense."""
    senses = [sense for row in rows for sense in row]
    columns = {sense: column for column, sense in enumerate(dict.fromkeys(senses))}
    matrix = np.zeros((len(rows), len(columns)))
    places = np.repeat(np.arange(len(rows)), list(map(len, rows))), [columns[sense] for sense in senses]
    matrix[places] = [weight for row in rows for weight in row.values()]
    return matrix


def _baselines(gold: dict[str, Array], predicted: dict[str, Array]) -> dict[str, dict[str, Array]]:
    """One cluster, a uniform draw from as many clusters as a word has labels, and the system's answers shuffled.

    V-measure and fuzzy NMI reward many senses and varied weights even by chance. Shuffling shows by how much.
    """
    random, shuffler = np.random.default_rng(1).spawn(2)
    shapes = {word: labels.shape for word, labels in gold.items()}
    return {
        ONE_CLUSTER: {word: np.ones((n, 1)) for word, (n, _) in shapes.items()},
        RANDOM: {word: np.eye(k)[random.integers(k, size=n)] for word, (n, k) in shapes.items()},
        SHUFFLED: {word: shuffler.permutation(answers) for word, answers in predicted.items()},
    }


def _score_words(gold: dict[str, Array], predicted: dict[str, Array], graded: bool) -> tuple[Scores, dict[str, Scores]]:
    """The totals, and each word's scores. Rows of `predicted` past those of `gold` are withdrawn instances."""
    per_word, predictions = {}, []
    for word, labels in gold.items():
        # SemEval-2010's scorer puts the instances that have no answer in one more cluster.
        complete = np.column_stack([predicted[word], ~predicted[word].any(1)])[: len(labels)]
        predictions.append(predict_labels(labels, complete))
        per_word[word] = _cluster_scores(labels.argmax(1), complete.argmax(1)) | _mapped_scores(predictions[-1])
        if graded:
            padded = np.pad(labels, [(0, len(predicted[word]) - len(labels)), (0, 0)])
            bcubed = fuzzy.fuzzy_bcubed(padded, predicted[word])
            nmi = fuzzy.fuzzy_nmi(padded, predicted[word])
            per_word[word] |= _fuzzy_scores(bcubed, nmi)
    totals = _means(list(per_word.values()), [len(labels) for labels in gold.values()])
    totals |= _mapped_scores(Predictions(*map(np.concatenate, zip(*predictions, strict=True))))
    if graded:
        totals |= _fuzzy_scores(
            agreement.Balance(totals["fuzzy_precision"], totals["fuzzy_recall"]), totals["fuzzy_nmi"]
        )
    return totals, per_word


def _means(scores: list[Scores], sizes: list[int]) -> Scores:
    return {
        metric: float(np.average([word[metric] for word in scores], weights=sizes if metric in _BY_INSTANCE else None))
        for metric in scores[0]
    }


def _cluster_scores(labels: Array, senses: Array) -> Scores:
    information = agreement.v_measure(labels, senses)
    pairs = agreement.paired_f(labels, senses)
    return {
        "ari": agreement.adjusted_rand(labels, senses),
        "v_measure": information.harmonic_mean,
        "homogeneity": information.first,
        "completeness": information.second,
        "paired_f": pairs.harmonic_mean,
        "paired_precision": pairs.first,
        "paired_recall": pairs.second,
        "senses": float(len(np.unique(senses))),
    }


def _mapped_scores(predictions: Predictions) -> Scores:
    return {
        "accuracy": float(predictions.correct.mean()),
        "confidence": float(predictions.confidence.mean()),
        "calibration_error": predictions.calibration_error,
    }


def _fuzzy_scores(bcubed: agreement.Balance, nmi: float) -> Scores:
    return {
        "fuzzy_mean": math.sqrt(bcubed.harmonic_mean * nmi),
        "fuzzy_bcubed": bcubed.harmonic_mean,
        "fuzzy_precision": bcubed.first,
        "fuzzy_recall": bcubed.second,
        "fuzzy_nmi": nmi,
    }
