"""What every rule shares that scores a word's components against a context.

A rule has a few lines of NumPy for one occurrence, which spare a single query the second that Numba takes to load, and
a `WindowRule` its arguments for the kernel that does the same for many.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, ClassVar, NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, frozen, offsets_of
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.senses.occurrences import as_stream
from wsd_spark.senses.posteriors import Posteriors
from wsd_spark.text.marks import Stream, cases

_STEPS = 30


class Context(NamedTuple):
    """The words that count in one occurrence's window."""

    target: int
    words: Array
    distances: Array
    weights: Array  # triangular: 1 beside the target
    are_beyond_repeat: Array  # whether the target word stands again between each and the target
    stream: Stream
    position: int
    state: Array | None = None  # what an encoder makes of the occurrence

    @property
    def case(self) -> Array:
        return cases(self.stream.marks[self.position])


@dataclass(frozen=True)
class Rule(ABC):
    name: ClassVar[str]  # as a manifest records it
    window: int
    temperature: float

    @abstractmethod
    def is_context(self, word: int, target: int) -> bool:
        """Whether a word near the target counts."""

    @abstractmethod
    def scores(self, vectors: Array, context: Context) -> Array:
        """Each component's score."""

    @abstractmethod
    def component_for(self, contexts: Sequence[Context], induced: Array) -> Array:
        """The vector of a component that fits a few contexts of a word, given the vectors of those that it has."""

    @abstractmethod
    def sole_component(self, vector: Array, centroid: Array | None, contexts: Iterable[Context]) -> Array:
        """That of a word's only sense, from what describes it: its two vectors, and its examples' contexts."""

    def explain(self, mixtures: Mixtures, word: int, context: Context) -> Array:
        """The posterior of each of a word's senses."""
        priors = mixtures.priors[slice(*mixtures.sense_offsets[word : word + 2])]
        if len(priors) == 1 or not len(context.words) or not len((own := mixtures.components_of(word)).senses):
            return priors
        chances = own.chances(self.scores(own.vectors, context) / self.temperature, context.case)
        return np.bincount(own.senses, chances, len(priors))

    def context(self, stream: Stream, position: int) -> Context:
        target = int(stream.tokens[position])
        nearby = []
        for side in stream.tokens[:position][::-1], stream.tokens[position + 1 :]:
            others = list(takewhile(BOUNDARY.__ne__, side[: self.window].tolist()))
            for place, other in enumerate(others):
                if self.is_context(other, target):
                    nearby.append((other, place + 1, target in others[:place]))
        words, distances, are_beyond = np.array(nearby, np.int64).reshape(-1, 3).T
        return Context(target, words, distances, 1 - (distances - 1) / self.window, are_beyond, stream, position)


@dataclass(frozen=True)
class WindowRule(Rule):
    """A rule that needs nothing but the window, and so has a kernel."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """How many context words the rule knows, and a component's width. A ValueError if its arrays disagree."""

    @abstractmethod
    def kernel_rule(self, stream: Stream, positions: Array) -> Any:
        """What the kernel needs to score those occurrences."""

    def sole_component(self, vector: Array, centroid: Array | None, contexts: Iterable[Context]) -> Array:
        return np.pad(vector, (0, self.shape[1] - len(vector)))

    def infer(self, mixtures: Mixtures, stream: Stream, positions: Array, words: Array) -> Posteriors:
        """The senses of `words[i]` at `positions[i]`. The mixtures must have passed their check."""
        from wsd_spark.kernels import scoring
        from wsd_spark.kernels.simd import rows

        self._check(stream.tokens, positions)
        offsets = offsets_of(_run_lengths(mixtures.sense_offsets, words))
        most_components = _run_lengths(mixtures.component_offsets, words).max(initial=0)
        found = Posteriors(
            offsets,
            chances=np.zeros(offsets[-1], np.float32),
            best=np.empty(len(words), np.int32),
            probabilities=np.empty(len(words), np.float32),
        )
        *indices, vectors, capitals = map(frozen, mixtures)
        scoring.infer_senses(
            frozen(np.ascontiguousarray(stream.tokens, np.int32)),
            frozen(np.ascontiguousarray(positions, np.int64)),
            frozen(np.ascontiguousarray(words, np.int32)),
            cases(stream.marks.take(positions)) if len(capitals) else np.zeros(len(positions), np.uint8),
            scoring.MixtureRows._make([*indices, rows(vectors), capitals]),
            self.kernel_rule(stream, positions),
            float(self.temperature),
            scoring.scratch_for(most_components),
            scoring.PosteriorRows(*found),
        )
        return found

    def infer_windows(self, mixtures: Mixtures, windows: Stream, words: Array) -> Posteriors:
        return self.infer(mixtures, *as_stream(windows), words)

    def _check(self, tokens: Array, positions: Array) -> None:
        if not len(positions):
            return
        are_ids = BOUNDARY <= tokens.min() <= tokens.max() < self.shape[0]
        if not are_ids or positions.min() < 0 or tokens.take(positions).min() == BOUNDARY:
            raise ValueError("Occurrences must be known words.")


def _run_lengths(offsets: Array, runs: Array) -> Array:
    return offsets[1:].take(runs) - offsets.take(runs)


def log_sigmoid(x: Array) -> Array:
    return -np.logaddexp(0, -x.astype(float))


def likeliest_vector(inputs: Array, weights: Array, start: Array, ridge: float) -> Array:
    """The v with the highest Σ weight · log σ(v · input) - ridge · ‖v - start‖² / 2.

    Steps by a bound on the curvature never overshoot (Böhning and Lindsay 1988), as Newton's do.
    """
    step = np.linalg.inv((inputs.T * weights) @ inputs / 4 + ridge * np.eye(len(start)))
    vector = start.astype(float)
    for _ in range(_STEPS):
        misses = np.exp(log_sigmoid(-inputs @ vector))
        vector += step @ ((weights * misses) @ inputs - ridge * (vector - start))
    return vector
