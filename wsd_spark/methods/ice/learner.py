"""Training skip-gram on one replica."""

from collections.abc import Sequence
from functools import cached_property

from wsd_spark.arrays import Array
from wsd_spark.config.settings import TrainingSettings
from wsd_spark.kernels import skipgram
from wsd_spark.kernels.sampling import fill_uniform
from wsd_spark.kernels.simd import rows
from wsd_spark.training.learner import Chunk, ParameterTable, check_tokens
from wsd_spark.training.sampling import alias_table, derive_seed, noise_distribution


class SkipGram:
    name = "skip-gram"

    def __init__(self, counts: Array, training: TrainingSettings) -> None:
        self._counts = counts
        self._training = training

    @property
    def tables(self) -> list[ParameterTable]:
        return [ParameterTable(name, len(self._counts), self._training.vector_size) for name in ("targets", "contexts")]

    def initialise(self, matrices: Sequence[Array], seed: int) -> None:
        size = self._training.vector_size
        fill_uniform(matrices[0], size, 1 / size, derive_seed(seed, "targets"))

    def train(self, matrices: Sequence[Array], chunk: Chunk, rates: tuple[float, float], seed: int) -> None:
        tokens = chunk.tokens
        model = self._parameters(matrices, tokens)
        skipgram.train(tokens, model, skipgram.scratch_for(model), *rates, seed)

    def log_likelihood(self, matrices: Sequence[Array], tokens: Array) -> float:
        model = self._parameters(matrices, tokens)
        return skipgram.mean_log_likelihood(tokens, model, skipgram.scratch_for(model))

    @cached_property
    def _noise(self) -> tuple[Array, Array]:
        return alias_table(noise_distribution(self._counts))

    def _parameters(self, matrices: Sequence[Array], tokens: Array) -> skipgram.SkipGramParameters:
        check_tokens(tokens, len(self._counts))
        training = self._training
        draws = -(-training.negatives // training.negatives_per_draw)
        targets, contexts = map(rows, matrices)
        return skipgram.SkipGramParameters(
            targets, contexts, *self._noise, draws, training.negatives / draws, training.window, training.shrink_window
        )
