"""Training AdaGram on one replica."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wsd_spark.adagram.huffman import huffman_paths
from wsd_spark.arrays import Array
from wsd_spark.config.settings import AdaGramSettings, TrainingSettings
from wsd_spark.kernels import adagram
from wsd_spark.kernels.sampling import fill_uniform
from wsd_spark.kernels.simd import rows
from wsd_spark.kernels.tree import Paths
from wsd_spark.training.learner import Table, check_tokens
from wsd_spark.training.sampling import derive_seed


class AdaGram:
    def __init__(self, counts: Array, training: TrainingSettings, settings: AdaGramSettings) -> None:
        self._counts, self._training, self._settings = counts, training, settings

    @cached_property
    def paths(self) -> Paths:
        return huffman_paths(self._counts)

    @property
    def tables(self) -> list[Table]:
        n_words, max_senses, size = len(self._counts), self._settings.max_senses, self._training.vector_size
        return [
            Table("senses", n_words * max_senses, size),
            Table("nodes", n_words - 1, size),
            Table("counts", n_words, max_senses + 1, is_average=True),
        ]

    def initialise(self, matrices: Sequence[Array], seed: int) -> None:
        senses, nodes, counts = matrices
        size = self._training.vector_size
        fill_uniform(senses, size, 0.5 / size, derive_seed(seed, "senses"))
        fill_uniform(nodes, size, 0.5 / size, derive_seed(seed, "nodes"))
        counts[:, 0] = self._counts

    def train(self, matrices: Sequence[Array], tokens: Array, rates: tuple[float, float], seed: int) -> None:
        model = self._parameters(matrices, tokens)
        adagram.train(tokens, model, adagram.scratch_for(model), *rates, seed)

    def log_likelihood(self, matrices: Sequence[Array], tokens: Array) -> float:
        model = self._parameters(matrices, tokens)
        return adagram.mean_log_likelihood(tokens, model, adagram.scratch_for(model))

    def _parameters(self, matrices: Sequence[Array], tokens: Array) -> adagram.Parameters:
        check_tokens(tokens, len(self._counts))
        senses, nodes, counts = matrices
        return adagram.Parameters(
            rows(senses),
            rows(nodes),
            counts,
            self._counts.astype(np.float32),
            self.paths,
            self._settings.max_senses,
            self._settings.concentration,
            self._training.window,
            self._training.shrink_window,
        )
