"""The target vector that skip-gram would learn from some of a word's occurrences alone."""

import numpy as np

from wsd_spark.arrays import LANES, Array, frozen, offsets_of, zero_rows
from wsd_spark.config.settings import TrainingSettings
from wsd_spark.kernels.bags import fill_gradients
from wsd_spark.kernels.simd import rows
from wsd_spark.methods.ice.space import Space
from wsd_spark.senses.bags import BagMaker
from wsd_spark.training.sampling import keep_chances, noise_distribution

_NOISE_WORDS = 1024  # quantiles of the noise distribution, which stand for all negative samples
_STEPS = 5
_RIDGE = 30.0  # how many context words' worth of evidence holds a sense's vector to its word's


class SenseFitter:
    """Maximises skip-gram's objective with the context vectors frozen, and a ridge towards the word's own vector."""

    def __init__(self, space: Space, counts: Array, training: TrainingSettings) -> None:
        self._space = space
        self._bags = BagMaker(counts)
        self._kept = keep_chances(counts, training.sample)
        quantiles = (np.arange(_NOISE_WORDS) + 0.5) / _NOISE_WORDS
        self._noise = np.searchsorted(np.cumsum(noise_distribution(counts)), quantiles).astype(np.uint32)
        self._noise_weights = np.full(_NOISE_WORDS, -training.negatives / _NOISE_WORDS, np.float32)
        noise = space.contexts[self._noise]
        # About the objective's curvature for any word, which makes a few gradient steps nearly Newton's.
        self._curvatures, self._axes = np.linalg.eigh(noise.T @ noise / _NOISE_WORDS)

    def fit(self, word: int, windows: Array, labels: Array) -> Array:
        """A vector for each group of occurrences."""
        n_groups = labels.max() + 1
        bags = [(ids, masses * self._kept[ids]) for ids, masses in self._bags.bags(windows, labels, n_groups)]
        masses = np.array([max(bag.sum(), 1e-9) for _, bag in bags], np.float32)[:, None]
        terms = self._terms(bags)
        ridge = _RIDGE / masses
        own = self._space.targets[word]
        vectors = np.tile(own, (n_groups, 1))
        gradients = self._gradients(vectors, *terms)
        # The word's vector is by definition the best for all its occurrences. What the gradient still shows there is
        # the error of this sample of negatives, and is taken out.
        error = (masses * gradients).sum(axis=0) / masses.sum()
        gradients = gradients - error
        lengths = np.ones_like(masses)
        for step in range(_STEPS):
            direction = (gradients @ self._axes / (np.maximum(self._curvatures, 0) + ridge)) @ self._axes.T
            vectors = vectors + lengths * direction
            if step < _STEPS - 1:  # the next length is the one that would have been best for this step
                slope = (direction * gradients).sum(axis=1, keepdims=True)
                gradients = self._gradients(vectors, *terms) - error - ridge * (vectors - own)
                drop = slope - (direction * gradients).sum(axis=1, keepdims=True)
                lengths = np.clip(lengths * slope / np.maximum(drop, 1e-20), 0.1, 3)
        return vectors

    def _terms(self, bags: list[tuple[Array, Array]]) -> tuple[Array, Array, Array]:
        words, weights = [], []
        for ids, masses in bags:
            padding = -len(ids) % LANES
            words += [np.concatenate([self._noise, ids, np.zeros(padding, np.uint32)])]
            weights += [self._noise_weights, masses / max(masses.sum(), 1e-9), np.zeros(padding, np.float32)]
        return offsets_of([len(run) for run in words]), np.concatenate(words), np.concatenate(weights, dtype=np.float32)

    def _gradients(self, vectors: Array, offsets: Array, words: Array, weights: Array) -> Array:
        gradients = zero_rows(*vectors.shape)
        contexts = rows(frozen(self._space.contexts))
        fill_gradients(rows(vectors), contexts, offsets, words, weights, np.zeros(LANES, np.float32), rows(gradients))
        return gradients
