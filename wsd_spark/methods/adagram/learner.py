"""Training AdaGram on one replica."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from wsd_spark.arrays import Array, owners, places_in_runs
from wsd_spark.config.settings import AdaGramSettings, TrainingSettings
from wsd_spark.kernels import adagram
from wsd_spark.kernels.sampling import fill_uniform
from wsd_spark.kernels.simd import rows
from wsd_spark.kernels.tree import Paths
from wsd_spark.methods.adagram.huffman import huffman_paths
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.senses.rules import WindowRule
from wsd_spark.training.learner import Chunk, ParameterTable, check_tokens
from wsd_spark.training.sampling import derive_seed

Guide: TypeAlias = tuple[WindowRule, Mixtures]
"""Senses from elsewhere, which stand in for the posterior at the start of training."""


class AdaGram:
    name = "AdaGram"

    def __init__(
        self,
        counts: Array,
        training: TrainingSettings,
        settings: AdaGramSettings,
        make_guide: Callable[[], Guide] | None = None,
    ) -> None:
        self._counts = counts
        self._training = training
        self._settings = settings
        self._make_guide = make_guide

    @cached_property
    def _guide(self) -> Guide | None:
        return self._make_guide() if self._make_guide else None

    @cached_property
    def paths(self) -> Paths:
        return huffman_paths(self._counts)

    @property
    def tables(self) -> list[ParameterTable]:
        n_words = len(self._counts)
        max_senses = self._settings.max_senses
        size = self._training.vector_size
        return [
            ParameterTable("senses", n_words * max_senses, size),
            ParameterTable("nodes", n_words - 1, size),
            ParameterTable("counts", n_words, max_senses + 1, is_average=True),
        ]

    def initialise(self, matrices: Sequence[Array], seed: int) -> None:
        senses, nodes, counts = matrices
        size = self._training.vector_size
        # Only a word's first sense needs a random start, and one of zeros is quicker to score.
        fill_uniform(senses[:: self._settings.max_senses], size, 0.5 / size, derive_seed(seed, "senses"))
        fill_uniform(nodes, size, 0.5 / size, derive_seed(seed, "nodes"))
        counts[:, 0] = self._counts
        if self._guide:
            _, mixtures = self._guide
            words = owners(mixtures.sense_offsets)
            senses = places_in_runs(mixtures.sense_offsets)
            fits = senses < self._settings.max_senses
            counts[words[fits], senses[fits]] = (mixtures.priors * self._counts[words])[fits]

    def train(self, matrices: Sequence[Array], chunk: Chunk, rates: tuple[float, float], seed: int) -> None:
        tokens = chunk.tokens
        model = self._parameters(matrices, tokens)
        adagram.train(tokens, self._given_senses(chunk, tokens, rates), model, adagram.scratch_for(model), *rates, seed)

    def _given_senses(self, chunk: Chunk, tokens: Array, rates: tuple[float, float]) -> Array:
        """The guide's sense for each token while the learning rate is still in the guided share, and else -1."""
        senses = np.full(len(tokens), -1, np.int8)
        last_rate = self._training.learning_rate * (1 - self._settings.guided_share)
        if rates[0] > last_rate and self._guide:
            n_guided = int(len(tokens) * min(1, (rates[0] - last_rate) / max(rates[0] - rates[1], 1e-20)))
            guided = np.flatnonzero(tokens[:n_guided] >= 0)
            rule, mixtures = self._guide
            words = tokens.take(guided)
            best = rule.infer(mixtures, chunk.stream, chunk.kept.take(guided), words).best
            given = best - mixtures.sense_offsets.take(words)
            senses[guided] = np.where(given < self._settings.max_senses, given, -1)
        return senses

    def log_likelihood(self, matrices: Sequence[Array], tokens: Array) -> float:
        model = self._parameters(matrices, tokens)
        return adagram.mean_log_likelihood(tokens, model, adagram.scratch_for(model))

    def _parameters(self, matrices: Sequence[Array], tokens: Array) -> adagram.AdaGramParameters:
        check_tokens(tokens, len(self._counts))
        senses, nodes, counts = matrices
        return adagram.AdaGramParameters(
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
