"""A vector and a bias for each sense, whose softmax on an occurrence's point gives the senses' posteriors.

A map that all words share turns a gloss into a vector, and so also serves the senses that have no labels. Each word's
own labels then correct its vectors, by logistic regression.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from wsd_spark.arrays import Array, offsets_of, owners, places_in_runs, runs, softmax

_SIMILARITY = 15.0  # the map starts as this times the identity
_EPOCHS, _BATCH, _RATE = 2, 512, 0.015
_PRIOR_POWER = 0.7
_RIDGE = 0.02
_STEPS = 30


class Lesson(NamedTuple):
    points: Array  # a row for each labelled occurrence
    words: Array
    right: Array  # which of its word's senses are right for each
    offsets: Array  # where each word's senses start


class Glosses(NamedTuple):
    points: Array
    of_senses: Array  # -1 for a sense that has none


def learn_directions(lesson: Lesson, glosses: Glosses, log_priors: Array, seed: int) -> tuple[Array, Array]:
    biases = (_PRIOR_POWER * log_priors).astype(np.float32)
    points = np.pad(glosses.points, [(0, 1), (0, 0)])
    glosses = glosses._replace(points=points)
    vectors = (points @ _shared_map(lesson, glosses, biases, seed).T)[glosses.of_senses]
    order = np.argsort(lesson.words, kind="stable")
    for word, (start, stop) in enumerate(pairwise(offsets_of(np.bincount(lesson.words)))):
        if start < stop:
            own = slice(*lesson.offsets[word : word + 2])
            points = lesson.points[order[start:stop]]
            right = lesson.right[order[start:stop], : own.stop - own.start]
            vectors[own] += _corrections(points, biases[own] + points @ vectors[own].T, right)
    return vectors, biases


def _shared_map(lesson: Lesson, glosses: Glosses, biases: Array, seed: int) -> Array:
    mapping = (_SIMILARITY * torch.eye(lesson.points.shape[1])).requires_grad_()
    if glosses.of_senses.max() < 0:
        return mapping.detach().numpy()
    rng = np.random.default_rng(seed)
    n_examples = len(lesson.words)
    batches = [
        batch for _ in range(_EPOCHS) for batch in np.array_split(rng.permutation(n_examples), -(-n_examples // _BATCH))
    ]
    optimiser = torch.optim.Adam([mapping], _RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(batches))
    for batch in batches:
        optimiser.zero_grad()
        _loss(mapping, lesson, glosses, biases, batch).backward()
        optimiser.step()
        schedule.step()
    return mapping.detach().numpy()


def _loss(mapping: torch.Tensor, lesson: Lesson, glosses: Glosses, biases: Array, batch: Array) -> torch.Tensor:
    starts = lesson.offsets[lesson.words[batch]]
    sizes = lesson.offsets[lesson.words[batch] + 1] - starts
    senses = runs(starts, sizes)
    rows = torch.from_numpy(owners(offsets_of(sizes)))
    columns = torch.from_numpy(places_in_runs(offsets_of(sizes)))
    mapped = (torch.from_numpy(lesson.points[batch]) @ mapping).index_select(0, rows)
    products = (mapped * torch.from_numpy(glosses.points[glosses.of_senses[senses]])).sum(1)
    scores = torch.full((len(batch), lesson.right.shape[1]), -torch.inf)
    scores[rows, columns] = products + torch.from_numpy(biases[senses])
    of_right = scores.masked_fill(~torch.from_numpy(lesson.right[batch]), -torch.inf)
    return (scores.logsumexp(1) - of_right.logsumexp(1)).mean()


def _corrections(points: Array, scores: Array, right: Array) -> Array:
    """Along the points' own axes, Böhning's (1992) bound on the curvature is diagonal. Its steps never overshoot."""
    left, lengths, axes = np.linalg.svd(points, full_matrices=False)
    inputs = left * lengths
    wanted = right / right.sum(axis=1, keepdims=True, dtype=np.float32)
    weights = np.zeros((right.shape[1], len(axes)), np.float32)
    for _ in range(_STEPS):
        misses = wanted - softmax(scores + inputs @ weights.T)
        weights += (misses.T @ inputs - _RIDGE * weights) / (lengths**2 / 2 + _RIDGE)
    return weights @ axes
