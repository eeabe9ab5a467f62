"""The ways in which ICE scores a component against a context."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, frozen, unit, zero_rows
from wsd_spark.senses.frames import FRAME_SIZE, frame_at, frames_at, n_frame_rows
from wsd_spark.senses.occurrences import Occurrences, as_stream
from wsd_spark.senses.rules import Context, WindowRule, likeliest_vector, log_sigmoid
from wsd_spark.text.marks import Stream

NEAR_WORDS = 3
_NOISE_WORDS, _NEGATIVES = 2000, 5
_RIDGE = 4.0  # holds a sense's vector from a few sentences near its word's


@dataclass(frozen=True)
class CentroidRule(WindowRule):
    """The cosine between the context's centroid and the component."""

    name = "centroid"
    targets: Array
    contexts: Array
    features: Array
    keeps_repeats: bool = False
    beyond_repeats: float = 1.0  # the weight of words past another occurrence of the target, which they tell more about

    def is_context(self, word: int, target: int) -> bool:
        return self.keeps_repeats or word != target

    @property
    def shape(self) -> tuple[int, int]:
        if not self.targets.shape == self.contexts.shape == self.features.shape:
            raise ValueError("its word vectors differ in shape")
        return len(self.targets), self.targets.shape[1]

    def scores(self, vectors: Array, context: Context) -> Array:
        return vectors @ self._point(context)

    def component_for(self, contexts: Sequence[Context], induced: Array) -> Array:
        """Without the frame if theirs have none, or that alone would win it most occurrences."""
        return unit(np.sum(list(map(self._point, contexts)), axis=0) * induced.any(axis=0))

    def sole_component(self, vector: Array, centroid: Array | None, contexts: Iterable[Context]) -> Array:
        return super().sole_component(vector if centroid is None else centroid, None, contexts)

    def _point(self, context: Context) -> Array:
        return self._centroid(context)

    def _centroid(self, context: Context) -> Array:
        relevance = np.exp(log_sigmoid(self.contexts[context.words] @ self.targets[context.target]))
        weights = context.weights * relevance * np.where(context.are_beyond_repeat, self.beyond_repeats, 1)
        return unit(weights @ self.features[context.words])

    def kernel_rule(self, stream: Stream, positions: Array) -> Any:
        from wsd_spark.kernels import centroids, scoring, simd

        targets, contexts, features = (simd.rows(frozen(x)) for x in (self.targets, self.contexts, self.features))
        repeats = centroids.Repeats(not self.keeps_repeats, np.float32(self.beyond_repeats))
        space = centroids.SpaceRows(targets, contexts, features, self.window, repeats, centroids.no_memo(0, 0))
        return scoring.ByCentroid(space, centroids.no_context(self.window))

    def points(self, windows: Stream) -> Array:
        """What components are compared with, for each occurrence. One with no context has zeros for its centroid."""
        from wsd_spark.kernels import centroids, scoring, simd

        stream, positions = as_stream(windows)
        points = zero_rows(len(positions), self.shape[1])
        rule = self.kernel_rule(stream, positions)
        rule = rule._replace(space=rule.space._replace(memo=centroids.no_memo(len(self.targets), self.window)))
        scoring.fill_points(frozen(stream.tokens), positions, rule, simd.rows(points))
        return points

    def points_of(self, words: Sequence[Occurrences]) -> list[Array]:
        """Each word's."""
        windows = Stream(*map(np.concatenate, zip(*(own.windows for own in words), strict=True)))
        return np.split(self.points(windows), np.cumsum([len(own.passages) for own in words[:-1]]))


@dataclass(frozen=True, kw_only=True)
class ViewsRule(CentroidRule):
    """The cosine between the component and two views side by side: the context's topic, and the occurrence's frame."""

    name = "views"
    frames: Array  # see `senses.frames`. They are centred
    beyond_repeats: float = 0.5
    near_weight: float = 0.3  # of the three nearest words on each side, within the topic
    frame_weight: float = 0.62

    @property
    def shape(self) -> tuple[int, int]:
        n_words, width = super().shape
        if self.frames.shape != (n_frame_rows(n_words), FRAME_SIZE):
            raise ValueError("its frame vectors are for another vocabulary")
        return n_words, width + FRAME_SIZE

    def _point(self, context: Context) -> Array:
        is_near = context.distances <= NEAR_WORDS
        near = unit(1 / context.distances[is_near] @ self.features[context.words[is_near]])
        topic = unit(self._centroid(context) + self.near_weight * near)
        rows = frame_at(context.stream, context.position, len(self.targets))
        return unit(np.append(topic, self.frame_weight * unit(self.frames[rows].sum(axis=0))))

    def kernel_rule(self, stream: Stream, positions: Array) -> Any:
        from wsd_spark.kernels import scoring, simd, views

        space, context = super().kernel_rule(stream, positions)
        frames = views.Frames(frames_at(stream, positions, len(self.targets)), simd.rows(frozen(self.frames)))
        weights = views.Weights(NEAR_WORDS, np.float32(self.near_weight), np.float32(self.frame_weight))
        return scoring.ByViews(space, context, frames, weights, views.no_point(self.targets.shape[1], FRAME_SIZE))


@dataclass(frozen=True)
class VectorRule(WindowRule):
    """Skip-gram's own: Σ log σ(component · context vector), with the triangular weights."""

    name = "vectors"
    contexts: Array

    def is_context(self, word: int, target: int) -> bool:
        return word != target

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.contexts), self.contexts.shape[1]

    def scores(self, vectors: Array, context: Context) -> Array:
        return log_sigmoid(vectors @ self.contexts[context.words].T) @ context.weights

    def component_for(self, contexts: Sequence[Context], induced: Array) -> Array:
        """The common words stand for the negative samples."""
        words = np.concatenate([context.words for context in contexts])
        weights = np.concatenate([context.weights for context in contexts])
        noise = self.contexts[:_NOISE_WORDS]
        weights = np.append(weights, np.full(len(noise), _NEGATIVES * weights.sum() / len(noise)))
        return likeliest_vector(np.concatenate([self.contexts[words], -noise]), weights, induced.mean(axis=0), _RIDGE)

    def kernel_rule(self, stream: Stream, positions: Array) -> Any:
        from wsd_spark.kernels import centroids, scoring, simd

        return scoring.ByVectors(simd.rows(frozen(self.contexts)), self.window, centroids.no_context(self.window))


RULES: dict[str, type[WindowRule]] = {rule.name: rule for rule in (CentroidRule, ViewsRule, VectorRule)}
TEMPERATURES = {CentroidRule.name: 0.1, ViewsRule.name: 0.05, VectorRule.name: 3.0}
"""Calibrated, so that a posterior is about as often right as it says."""
