"""The rules that score a word's components against a context.

Each has a few lines of NumPy for one occurrence, which spare a single query the second that Numba takes to load, and
its arguments for the kernel that does the same for many.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of, runs, softmax, unit
from wsd_spark.senses.mixtures import Mixtures


class Answers(NamedTuple):
    offsets: Array
    posteriors: Array
    """For each occurrence in turn, the posterior of each of its word's senses."""
    best: Array
    """The most probable sense, numbered among all words' senses."""
    probabilities: Array


@dataclass(frozen=True)
class Rule(ABC):
    window: int
    temperature: float

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """How many context words the rule knows, and the width of its rows. A ValueError if its arrays disagree."""

    @abstractmethod
    def scores(self, vectors: Array, word: int, context: Array, weights: Array) -> Array:
        """Each component's score, given the context words and their triangular weights."""

    @abstractmethod
    def kernel_rule(self) -> Any: ...

    @property
    def skips_repeats(self) -> bool:
        return True

    def context_of(self, window: Array) -> tuple[Array, Array]:
        """The words that count and their weights, from a window with the target in the middle and -1 as padding."""
        distances = np.abs(np.arange(len(window)) - len(window) // 2)
        counted = (window >= 0) & (distances > 0) & (distances <= self.window)
        if self.skips_repeats:
            counted &= window != window[len(window) // 2]
        return window[counted], 1 - (distances[counted] - 1) / self.window

    def posterior(self, mixtures: Mixtures, word: int, window: Array) -> Array:
        priors = mixtures.priors[slice(*mixtures.sense_offsets[word : word + 2])]
        own, (context, weights) = slice(*mixtures.component_offsets[word : word + 2]), self.context_of(window)
        if len(priors) == 1 or own.start == own.stop or not len(context):
            return priors
        scores = self.scores(mixtures.component_vectors[own], window[len(window) // 2], context, weights)
        chances = softmax(mixtures.component_biases[own] + scores / self.temperature)
        return np.bincount(mixtures.component_senses[own], chances, len(priors))

    def infer(self, mixtures: Mixtures, tokens: Array, positions: Array, words: Array) -> Answers:
        """The senses of `words[i]` at `tokens[positions[i]]`. The mixtures must have passed their check."""
        from wsd_spark.kernels import scoring
        from wsd_spark.kernels.simd import rows

        if len(positions) and not (
            -1 <= tokens.min() <= tokens.max() < self.shape[0] and tokens[positions].min() >= 0 <= positions.min()
        ):
            raise ValueError("Occurrences must be known words.")
        offsets = offsets_of(mixtures.sense_offsets[1:].take(words) - mixtures.sense_offsets.take(words))
        most = (mixtures.component_offsets[1:].take(words) - mixtures.component_offsets.take(words)).max(initial=0)
        n = len(positions)
        answers = Answers(offsets, np.zeros(offsets[-1], np.float32), np.empty(n, np.int32), np.empty(n, np.float32))
        *indices, vectors = map(frozen, mixtures)
        scoring.infer_senses(
            frozen(np.ascontiguousarray(tokens, np.int32)),
            frozen(np.ascontiguousarray(positions, np.int64)),
            frozen(np.ascontiguousarray(words, np.int32)),
            scoring.Mixtures._make([*indices, rows(vectors)]),
            self.kernel_rule(),
            float(self.temperature),
            scoring.scratch_for(most),
            scoring.Answers(*answers),
        )
        return answers

    def infer_windows(self, mixtures: Mixtures, windows: Array, words: Array) -> Answers:
        return self.infer(mixtures, *as_stream(windows), words)


def as_stream(windows: Array) -> tuple[Array, Array]:
    """Rows of windows as one stream, and the positions of their targets. No rule may reach beyond a row."""
    return windows.reshape(-1), np.arange(len(windows)) * windows.shape[1] + windows.shape[1] // 2


def frozen(array: Array) -> Array:
    """A read-only view. Numba compiles a kernel again for each mix of writable and read-only arguments."""
    view = array.view()
    view.flags.writeable = False
    return view


def _log_sigmoid(x: Array) -> Array:
    return -np.logaddexp(0, -x.astype(float))


@dataclass(frozen=True)
class TreeRule(Rule):
    """AdaGram's: Σ log p(context word | component) under the hierarchical softmax."""

    nodes: Array
    path_offsets: Array
    path_steps: Array
    first_word: int = 0
    """More frequent words than this are no context: subsampling kept most of them out of training."""

    @property
    def skips_repeats(self) -> bool:
        return False

    def context_of(self, window: Array) -> tuple[Array, Array]:
        words, weights = super().context_of(window)
        return words[words >= self.first_word], weights[words >= self.first_word]

    @cached_property
    def shape(self) -> tuple[int, int]:
        n_words, steps = len(self.path_offsets) - 1, self.path_steps
        in_order = self.path_offsets[0] == 0 and (np.diff(self.path_offsets) > 0).all()
        in_range = len(self.nodes) <= n_words and 0 <= steps.min() <= steps.max() < 2 * len(self.nodes)
        if not (in_order and in_range and self.path_offsets[-1] == len(steps)):
            raise ValueError("its tree is broken")
        return n_words, self.nodes.shape[1]

    def scores(self, vectors: Array, word: int, context: Array, weights: Array) -> Array:
        starts = self.path_offsets[context]
        steps = self.path_steps[runs(starts, self.path_offsets[context + 1] - starts)]
        return _log_sigmoid(vectors @ self.nodes[steps >> 1].T * (1 - 2 * (steps & 1))).sum(axis=1)

    def kernel_rule(self) -> Any:
        from wsd_spark.kernels import scoring, simd, tree

        paths = tree.Paths(frozen(self.path_offsets), frozen(self.path_steps))
        visits = tree.no_visits(paths, self.window, self._depth, self.first_word)
        return scoring.ByTree(simd.rows(frozen(self.nodes)), paths, self.window, visits, np.zeros_like(visits.times))

    @cached_property
    def _depth(self) -> int:
        return int(np.diff(self.path_offsets).max())


@dataclass(frozen=True)
class CentroidRule(Rule):
    """The cosine between the context's centroid and the component."""

    targets: Array
    contexts: Array
    features: Array
    keeps_repeats: bool = False

    @property
    def skips_repeats(self) -> bool:
        return not self.keeps_repeats

    @property
    def shape(self) -> tuple[int, int]:
        if not self.targets.shape == self.contexts.shape == self.features.shape:
            raise ValueError("its word vectors differ in shape")
        return len(self.targets), self.targets.shape[1]

    def scores(self, vectors: Array, word: int, context: Array, weights: Array) -> Array:
        relevance = np.exp(_log_sigmoid(self.contexts[context] @ self.targets[word]))
        return vectors @ unit((weights * relevance) @ self.features[context])

    def kernel_rule(self) -> Any:
        from wsd_spark.kernels import centroids, scoring, simd

        targets, contexts, features = (simd.rows(frozen(x)) for x in (self.targets, self.contexts, self.features))
        space = centroids.Space(targets, contexts, features, self.window, self.skips_repeats)
        return scoring.ByCentroid(space, centroids.no_context(self.window))


@dataclass(frozen=True)
class VectorRule(Rule):
    """Skip-gram's own: Σ log σ(component · context vector), with the triangular weights."""

    contexts: Array

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.contexts), self.contexts.shape[1]

    def scores(self, vectors: Array, word: int, context: Array, weights: Array) -> Array:
        return _log_sigmoid(vectors @ self.contexts[context].T) @ weights

    def kernel_rule(self) -> Any:
        from wsd_spark.kernels import centroids, scoring, simd

        return scoring.ByVectors(simd.rows(frozen(self.contexts)), self.window, centroids.no_context(self.window))


RULES: dict[str, type[Rule]] = {"tree": TreeRule, "centroid": CentroidRule, "vectors": VectorRule}
