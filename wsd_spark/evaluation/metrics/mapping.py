"""Accuracy and calibration after a word's senses are mapped to its labels."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array

N_FOLDS = 5
_CONFIDENCE_BINS = 10


class Predictions(NamedTuple):
    """For each instance: whether its most probable label is right, and that label's probability."""

    correct: Array
    confidence: Array

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over instances binned by confidence."""
        bins = np.minimum(self.confidence * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
        return float(np.abs(np.bincount(bins, self.confidence - self.correct)).sum() / len(bins))


def predict_labels(gold: Array, posterior: Array) -> Predictions:
    """Label each fold by a mapping learnt from the others. Both arguments have a row of weights for each instance.

    A sense maps to the label that it is most often chosen for, or to the commonest label if it is never chosen.
    A label's probability is the sum over its senses.
    """
    labels, senses = gold.argmax(1), posterior.argmax(1)
    folds = np.random.default_rng(0).permutation(len(gold)) % N_FOLDS
    correct = np.zeros(len(gold), bool)
    confidence = np.ones(len(gold))
    for fold in range(N_FOLDS):
        held = folds == fold
        if held.all():  # a lone instance leaves nothing to learn from
            continue
        counts = np.zeros((posterior.shape[1], gold.shape[1]))
        np.add.at(counts, (senses[~held], labels[~held]), 1)
        label_of_sense = (counts + counts.sum(0) / len(gold)).argmax(1)  # the fraction only breaks ties
        probabilities = posterior[held] @ np.eye(gold.shape[1])[label_of_sense]
        correct[held] = gold[np.flatnonzero(held), probabilities.argmax(1)] > 0
        confidence[held] = probabilities.max(1) / probabilities.sum(1)
    return Predictions(correct, confidence)
