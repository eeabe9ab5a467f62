"""Keeping sense numbers from one build to the next."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array

_MIN_OVERLAP = 0.4  # the share of one of two senses' occurrences that they must have in common to be the same sense
_UNTYPICAL = 0.05
"""The weight of an occurrence with none of an old sense's context words: an old model tags a new meaning too."""
_MIN_TYPICAL = 0.02
"""With fewer of an old sense's context words than this, what the old model tags as that sense is something else."""
_MIN_GATHERED = 0.2
"""The share of a retired sense's context words that a new sense must gather to be it, beyond what its size explains."""
_MOST_GROWTH = 4
"""A new sense with this many times a retired one's share is another meaning, which at most has swallowed it."""
_RETURN_WORTH = 0.5  # below 1, so that no live key is given up to bring a retired one back
_RIVAL_SHARE = 0.25  # a sense is out if its context words are seen less than this share as often as another's


class Past(NamedTuple):
    """Some of a word's earlier senses."""

    numbers: Array
    priors: Array
    clues: list[Array]
    """For each sense, a row for each of its typical context words, which says what occurrences that word is near."""


def inherit_numbers(posteriors: Array, earlier: Array, live: Past, retired: Past) -> Array:
    """A number for each new sense. `earlier` is how the previous model, with the `live` senses, tags the occurrences.

    Senses are paired so that most keys live on, and then by the most evidence. The rest get numbers never used before.
    """
    from scipy.optimize import linear_sum_assignment

    by_words = np.hstack([_returning(posteriors, live), _returning(posteriors, retired)])
    by_tags = np.pad(_continuing(posteriors, earlier, live), [(0, 0), (0, len(retired.numbers))])
    worth = by_tags + _RETURN_WORTH * by_words
    numbers = np.append(live.numbers, retired.numbers)
    priors = np.append(live.priors, retired.priors)
    inherited = np.zeros(posteriors.shape[1], np.int32)
    for new, old in zip(*linear_sum_assignment(worth, maximize=True), strict=True):
        if worth[new, old] > 0:
            inherited[new] = numbers[old]
    if not inherited.any() and priors.any():  # with nothing to go by, a word's main sense is still its main sense
        inherited[0] = live.numbers[0] if len(live.numbers) else numbers[priors.argmax()]
    is_new = inherited == 0
    inherited[is_new] = numbers.max(initial=0) + 1 + np.arange(is_new.sum())
    return inherited


def inherit_sole_number(earlier: Array, live: Past, retired: Past, trusts_live: bool) -> int:
    """For a word that now has one sense. Unless `trusts_live`, the live senses were a split of too little text."""
    numbers = np.append(live.numbers, retired.numbers)
    is_large = len(earlier) * _MIN_TYPICAL >= 1
    seen = np.array([clues.any(axis=0).sum() if len(clues) else np.nan for clues in [*live.clues, *retired.clues]])
    least = np.full(len(numbers), _MIN_TYPICAL * len(earlier))
    doubted = slice(len(live.numbers) if trusts_live else 0, None)
    least[doubted] = np.maximum(least[doubted], _RIVAL_SHARE * np.nanmax(seen, initial=0))
    candidates = np.flatnonzero(~(is_large & (seen < least)))
    if not len(candidates):
        return numbers.max() + 1
    of_live = 1 + _continuing(np.ones((len(earlier), 1)), earlier, live)[0]
    merits = np.append(of_live, retired.priors) if trusts_live else -numbers
    return numbers[candidates[merits[candidates].argmax()]]


def _continuing(posteriors: Array, earlier: Array, live: Past) -> Array:
    """For each new and each live sense: 0 if they differ, and else from 1 to 2 by how much they share."""
    overlap = posteriors.T @ earlier
    is_typical = np.array([clues.any(axis=0) for clues in live.clues]).reshape(earlier.T.shape).T
    typical = posteriors.T @ (earlier * is_typical)
    is_same = overlap > _MIN_OVERLAP * np.minimum.outer(posteriors.sum(axis=0), earlier.sum(axis=0))
    has_clues = np.array([len(clues) > 0 for clues in live.clues], bool)
    is_large = posteriors.sum(axis=0)[:, None] * _MIN_TYPICAL >= 1  # a small one may lack them by chance
    is_strange = has_clues & is_large & (typical < _MIN_TYPICAL * overlap)
    shared = typical + _UNTYPICAL * overlap
    return (is_same & ~is_strange) * (1 + shared / max(shared.sum(), 1e-9))


def _returning(posteriors: Array, retired: Past) -> Array:
    """For each new and each earlier sense, by context words alone: 0 if they differ, and else up to 1."""
    shares = posteriors.sum(axis=0) / max(len(posteriors), 1)
    gathered = np.zeros((len(shares), len(retired.clues)))
    for sense, clues in enumerate(retired.clues):
        if len(clues) and len(shares) > 1:
            seen = clues.sum(axis=1, keepdims=True)
            votes = (clues @ posteriors - seen * shares) / (seen + 1)  # one for each word, and less if it is rare
            gathered[:, sense] = votes.mean(axis=0) / np.maximum(1 - shares, 1e-9)
    return gathered * (gathered >= _MIN_GATHERED) * (shares[:, None] <= _MOST_GROWTH * retired.priors)
