"""Word vectors, and what is derived from them once for all words."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, pad_rows, rarity, unit
from wsd_spark.config.settings import IceSettings
from wsd_spark.senses.frames import frames_at
from wsd_spark.text.marks import Case, Stream

_LEAST_VARIANCE = 0.1  # of the mean, so that whitening does not blow up noise
_CASE_WEIGHT = 0.5  # in a frame. At full weight, clusters follow case and are of less use on text that has none


class Space(NamedTuple):
    """Padded rows, one for each word."""

    targets: Array
    contexts: Array
    features: Array  # what a context word adds to a centroid


def mean_vector(targets: Array, counts: Array) -> Array:
    """The mean of the vectors of a running text's content words."""
    weights = (counts * rarity(counts)).astype(np.float32)
    return weights @ targets / weights.sum()


def make_space(targets: Array, contexts: Array | None, counts: Array, settings: IceSettings) -> Space:
    """Without context vectors, the centred target vectors stand in, scaled so that u·v runs from about -3 to 3."""
    centred = targets - mean_vector(targets, counts)
    if contexts is None:
        contexts = unit(centred) * (3 / max(float(np.median(np.linalg.norm(targets, axis=1))), 1e-20))
    if settings.weighting == "published":
        return Space(pad_rows(targets), pad_rows(contexts), pad_rows(contexts))
    # A few directions hold much of the variance and tell little apart, so they are damped.
    weights = (counts * rarity(counts) / counts.sum()).astype(np.float32)
    directions = unit(centred)
    variances, axes = np.linalg.eigh((directions.T * weights) @ directions)
    damping = (
        axes * np.maximum(variances, _LEAST_VARIANCE * variances.mean() + 1e-20) ** (-settings.whitening / 2)
    ) @ axes.T
    lengths = np.linalg.norm(centred, axis=1)  # a word that keeps to one topic has a long vector
    strengths = rarity(counts) * lengths / max(float(np.median(lengths)), 1e-20)
    return Space(pad_rows(targets), pad_rows(contexts), pad_rows(unit(centred @ damping) * strengths[:, None]))


class FrameSpace(NamedTuple):
    fillers: Array  # a unit vector for each word. Words that are near each other here fit the same frames
    frames: Array  # see `senses.frames`


def make_frame_space(fillers: Array, frames: Array, counts: Array, excerpt: Stream) -> FrameSpace:
    """Frames are centred on those of the content words in an excerpt of the corpus."""
    positions = np.flatnonzero(excerpt.tokens != BOUNDARY)
    weights = rarity(counts)[excerpt.tokens[positions]]
    slots = frames_at(excerpt, positions, len(counts)).T
    uses = sum(np.bincount(rows, weights, len(frames)) for rows in slots)
    centred = pad_rows(frames)
    cases = centred[: len(Case)]  # every frame has one of them
    cases[~cases.any(axis=1)] = cases[Case.none]  # a corpus with no capitals says nothing about them
    cases *= _CASE_WEIGHT
    cases -= uses @ centred / max(weights.sum(), 1e-20)
    return FrameSpace(unit(fillers), centred)
