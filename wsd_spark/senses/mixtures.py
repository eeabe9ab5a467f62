"""Senses as mixtures of components.

A component is what a rule scores against a context: one of AdaGram's prototypes, or a fine cluster's centre. The
posterior of a sense is the sum of its components' posteriors. A word with one sense needs no components.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, frozen, join_offsets, offsets_of, owners, renumbered, softmax

PRIOR_POWER = 0.5
"""A context's scores are tempered, so that posteriors are not too sure. So is a sense's prior, in its biases."""
_TO_STAY = 0.5
"""The share of a new sense's evidence that an old one needs. Otherwise those near the limit would come and go."""
NO_CAPITALS = frozen(np.zeros(0, np.float32))


class Mixtures(NamedTuple):
    sense_offsets: Array  # where each word's senses start, most probable first
    priors: Array
    component_offsets: Array
    component_senses: Array  # each component's sense, counted within its word
    component_biases: Array  # log prior of each component
    component_vectors: Array
    component_capitals: Array = NO_CAPITALS  # each one's chance of a capital. Empty in a model that ignores case

    def check(self, width: int) -> None:
        """Raise a ValueError unless a kernel can follow every index."""
        n_senses, n_components = np.diff(self.sense_offsets), np.diff(self.component_offsets)
        senses = self.component_senses
        if not (
            len(n_senses) == len(n_components)
            and self.sense_offsets[0] == self.component_offsets[0] == 0
            and (n_senses >= 1).all()
            and (n_components >= 0).all()
            and self.sense_offsets[-1] == len(self.priors)
            and self.component_offsets[-1] == len(senses) == len(self.component_biases)
            and self.component_vectors.shape == (len(senses), width)
            and len(self.component_capitals) in (0, len(senses))
            and ((senses >= 0) & (senses < n_senses[owners(self.component_offsets)])).all()
        ):
            raise ValueError("its senses and components do not fit together")

    def components_of(self, word: int) -> "Components":
        own = slice(*self.component_offsets[word : word + 2])
        capitals = self.component_capitals[own] if len(self.component_capitals) else NO_CAPITALS
        return Components(self.component_senses[own], self.component_biases[own], self.component_vectors[own], capitals)


class Components(NamedTuple):
    """One word's components."""

    senses: Array
    biases: Array
    vectors: Array
    capitals: Array = NO_CAPITALS

    @classmethod
    def none(cls, width: int) -> "Components":
        return cls(np.zeros(0, np.int32), np.zeros(0), np.zeros((0, width), np.float32))

    def only(self, is_kept: Array) -> "Components":
        return Components(*(column[is_kept] if len(column) else column for column in self))

    def chances(self, scores: Array, cases: Array) -> Array:
        """Each one's posterior, from its tempered score and the target's case. For many, each has a row of scores."""
        scores = self.biases + scores
        if len(self.capitals):
            scores += case_log_chances(self.capitals)[cases]
        return softmax(scores)


class WordSenses(NamedTuple):
    """What a method finds for one word. Senses are in falling order of prior."""

    priors: Array
    vectors: Array
    components: Components
    posteriors: Array  # a row for each sampled occurrence
    centroids: Array | None = None  # each sense's mean context, from a method that clusters contexts
    points: Array | None = None  # each occurrence's own, if they are to be written out
    substitutes: Array | None = None  # a row of word ids for each sense
    typicality: Array | None = None  # how well each occurrence stands for its sense, as a cosine


def one_sense(n_occurrences: int, shares: Array, vectors: Array) -> WordSenses:
    """With the mean of some vectors."""
    mean = shares @ vectors / shares.sum()
    return WordSenses(np.ones(1), mean[None], Components.none(len(mean)), np.ones((n_occurrences, 1), np.float32))


def mixtures_of(priors: Sequence[Array], components: Sequence[Components]) -> Mixtures:
    """The mixtures of some words, in order."""
    senses, biases, vectors, capitals = zip(*components, strict=True)
    return Mixtures(
        offsets_of([len(word) for word in priors]),
        np.concatenate(priors, dtype=np.float64),
        offsets_of([len(word) for word in senses]),
        np.concatenate(senses, dtype=np.int32),
        np.concatenate(biases, dtype=np.float32),
        np.concatenate(vectors, dtype=np.float32),
        np.concatenate(capitals, dtype=np.float32),
    )


def join_mixtures(pieces: Sequence[Mixtures]) -> Mixtures:
    """The mixtures of several ranges of words, in order."""
    sense_offsets, priors, component_offsets, *components = zip(*pieces, strict=True)
    return Mixtures(
        join_offsets(sense_offsets),
        np.concatenate(priors),
        join_offsets(component_offsets),
        *map(np.concatenate, components),
    )


def mixtures_in(arrays: Mapping[str, Array]) -> Mixtures:
    *always, capitals = Mixtures._fields
    return Mixtures._make([*(arrays[name] for name in always), arrays.get(capitals, NO_CAPITALS)])


def case_log_chances(capitals: Array) -> Array:
    """A row for each `Case`, with what it adds to the score of each component."""
    return np.log([np.ones_like(capitals), 1 - capitals, capitals])


def by_falling_prior(posteriors: Array, groups: Array) -> tuple[Array, Array]:
    """Sum components' posteriors within their groups. Returns each component's sense, and the senses' posteriors."""
    senses = renumbered(groups)
    ranks = np.argsort(np.argsort(-np.bincount(senses, posteriors.sum(axis=0, dtype=np.float64)), kind="stable"))
    return ranks[senses], posteriors @ np.eye(len(ranks), dtype=np.float32)[ranks[senses]]


def priors_from(posteriors: Array) -> Array:
    mass = posteriors.sum(axis=0, dtype=np.float64)
    return mass / mass.sum()


def weakest_sense(posteriors: Array, least_share: float, earlier: Array | None = None) -> int | None:
    """The sense with the least evidence, if that is too little. Evidence is winning occurrences, not prior mass.

    `earlier` holds the posteriors of senses that a rebuild holds on to.
    """
    shares = np.bincount(posteriors.argmax(axis=1), minlength=posteriors.shape[1]) / len(posteriors)
    if earlier is not None:
        shares[np.unique((posteriors.T @ earlier).argmax(axis=0))] /= _TO_STAY
    weakest = int(shares.argmin())
    return weakest if len(shares) > 1 and shares[weakest] < least_share else None
