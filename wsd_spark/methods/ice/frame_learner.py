"""Training the vectors of frames, and of words as their fillers, on one replica."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.config.settings import TrainingSettings
from wsd_spark.kernels import frames as kernels
from wsd_spark.kernels.sampling import fill_uniform
from wsd_spark.kernels.simd import rows
from wsd_spark.kernels.views import Frames
from wsd_spark.senses.frames import CASE_SLOT, FRAME_SIZE, frames_at, n_frame_rows
from wsd_spark.text.marks import Case
from wsd_spark.training.learner import Chunk, Learner, ParameterTable, check_tokens
from wsd_spark.training.sampling import alias_table, choose, derive_seed, keep_chances

_RATE = 0.1  # the first learning rate
_SAMPLE = 0.3  # of `training.sample`
_LEAST_SHARE = 0.25  # of each epoch: frames need fewer passes than skip-gram


class FrameLearner:
    """Its tables follow those of another learner, if there is one, so that both share their rounds."""

    def __init__(self, counts: Array, training: TrainingSettings, beside: Learner | None) -> None:
        self._counts = counts
        self._training = training
        self._beside = beside
        self.name = beside.name if beside else "frames"

    @property
    def tables(self) -> list[ParameterTable]:
        return [
            *(self._beside.tables if self._beside else []),
            ParameterTable("fillers", len(self._counts), FRAME_SIZE),
            ParameterTable("frames", n_frame_rows(len(self._counts)), FRAME_SIZE),
        ]

    def initialise(self, matrices: Sequence[Array], seed: int) -> None:
        *others, fillers, _ = matrices
        if self._beside:
            self._beside.initialise(others, seed)
        fill_uniform(fillers, FRAME_SIZE, 0.5 / FRAME_SIZE**0.5, derive_seed(seed, "fillers"))

    def train(self, matrices: Sequence[Array], chunk: Chunk, rates: tuple[float, float], seed: int) -> None:
        *others, fillers, vectors = matrices
        if self._beside:
            self._beside.train(others, chunk, rates, seed)
        check_tokens(chunk.stream.tokens, len(self._counts))
        positions = choose(chunk.stream.tokens, self._chances, derive_seed(seed, "frames"))
        ids = frames_at(chunk.stream, positions, len(self._counts))
        ids[::2, CASE_SLOT] = Case.none  # so that the other slots can do without it, as in a lower-cased query
        first, last = (_RATE * rate / self._training.learning_rate for rate in rates)
        model = Frames(ids, rows(vectors)), kernels.Fillers(rows(fillers), *self._noise)
        kernels.train(chunk.stream.tokens.take(positions), *model, kernels.no_scratch(), first, last, seed)

    def log_likelihood(self, matrices: Sequence[Array], tokens: Array) -> float:
        """The other learner's. Held-out tokens are subsampled, and so have no frames."""
        return self._beside.log_likelihood(matrices[:-2], tokens) if self._beside else 0.0

    @cached_property
    def _chances(self) -> Array:
        share = np.float32(max(_LEAST_SHARE, 1 / self._training.epochs))
        return share * keep_chances(self._counts, _SAMPLE * self._training.sample)

    @cached_property
    def _noise(self) -> tuple[Array, Array]:
        seen = self._counts * self._chances.astype(float)
        return alias_table(seen / seen.sum())
