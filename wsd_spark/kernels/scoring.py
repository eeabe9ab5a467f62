"""The posterior of each sense of an occurrence. One kernel serves every rule for scoring a context."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from wsd_spark.arrays import LANES, Array, padded
from wsd_spark.kernels.centroids import SKIPPED, Context, SpaceRows, centroid, gather_context
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import exp, logistic
from wsd_spark.kernels.simd import Floats, Rows, dots, load, minimum, prefetch_row, row, set_row, splat, store, total
from wsd_spark.kernels.steps import window_bounds
from wsd_spark.kernels.tree import Paths, Visits, log_likelihood, score_nodes, slide
from wsd_spark.kernels.views import Frames, Point, Weights, frame_vector, side_by_side, topic_vector

_AHEAD = 4
_NO_CASE, _CAPITAL = 0, 2  # see `text.marks.Case`
_INLINED = {"forceinline": True, "_nrt": False, "error_model": "numpy"}


class MixtureRows(NamedTuple):
    """See `senses.mixtures.Mixtures`."""

    sense_offsets: Array
    priors: Array
    offsets: Array
    senses: Array
    biases: Array
    vectors: Rows
    capitals: Array


class PosteriorRows(NamedTuple):
    """See `senses.posteriors.Posteriors`."""

    offsets: Array
    chances: Array
    best: Array
    probabilities: Array


class ScoreScratch(NamedTuple):
    scores: Array
    ids: Array


class ByTree(NamedTuple):
    nodes: Rows
    paths: Paths
    window: int
    visits: Visits
    slopes: Array


class ByCentroid(NamedTuple):
    space: SpaceRows
    context: Context


class ByViews(NamedTuple):
    space: SpaceRows
    context: Context
    frames: Frames
    weights: Weights
    point: Point


class ByVectors(NamedTuple):
    contexts: Rows
    window: int
    context: Context


def scratch_for(most_components: int) -> ScoreScratch:
    size = padded(most_components + 4)
    return ScoreScratch(np.zeros(size, np.float32), np.zeros(size, np.uint32))


class Occurrence(NamedTuple):
    tokens: Array
    position: int
    number: int  # among those that are being scored


def _centroid_point(rule: Any, one: Occurrence) -> tuple[Floats, int]:
    n_words = gather_context(one.tokens, one.position, rule.space.window, rule.space.repeats, rule.context)
    return centroid(one.tokens[one.position], n_words, rule.space, rule.context), n_words


def _views_point(rule: Any, one: Occurrence) -> tuple[Floats, int]:
    n_words = gather_context(one.tokens, one.position, rule.space.window, rule.space.repeats, rule.context)
    topic = topic_vector(one.tokens, one.position, n_words, rule.space, rule.context, rule.weights)
    return side_by_side(topic, frame_vector(rule.frames, one.number), rule.weights, rule.point), n_words


def _point(rule: Any, one: Occurrence) -> tuple[Floats, int]:
    """What a rule that goes by cosines makes of an occurrence, and from how many context words."""
    raise TypeError("Only kernels can call this.")


@overload(_point, strict=False, jit_options=_INLINED)
def _choose_point(rule: Any, one: Occurrence) -> Any:
    return {ByCentroid: _centroid_point, ByViews: _views_point}[rule.instance_class]


@kernel
def fill_points(tokens: Array, positions: Array, rule: Any, points: Rows) -> None:
    for index in range(len(positions)):
        point, _ = _point(rule, Occurrence(tokens, positions[index], index))
        set_row(points, index, point)


# Each rule scores the components `first` to `first + n`, and returns whether there was any context to go by.


def _by_tree(rule: Any, one: Occurrence, vectors: Rows, first: int, n: int, scratch: ScoreScratch) -> bool:
    start, stop = window_bounds(one.tokens, one.position, rule.window)
    slide(one.tokens, start, one.position, stop, rule.paths, rule.visits)
    for index in range(n):
        score_nodes(vectors, first + index, 1, rule.nodes, rule.visits, rule.slopes)
        scratch.scores[index] = log_likelihood(rule.visits, rule.slopes[0])
    return stop - start > 1


def _by_cosines(rule: Any, one: Occurrence, vectors: Rows, first: int, n: int, scratch: ScoreScratch) -> bool:
    for index in range(n + 3):
        scratch.ids[index] = first + min(index, n - 1)
    point, n_words = _point(rule, one)
    for start in range(0, n, LANES):
        store(scratch.scores, start, dots(point, vectors, scratch.ids, start, n))
    return n_words > 0


def _by_vectors(rule: Any, one: Occurrence, vectors: Rows, first: int, n: int, scratch: ScoreScratch) -> bool:
    n_words = gather_context(one.tokens, one.position, rule.window, SKIPPED, rule.context)
    rule.context.weights[n_words:] = 0
    for index in range(n):
        vector, result = row(vectors, first + index), splat(0)
        for start in range(0, n_words, LANES):
            _, log_chance = logistic(dots(vector, rule.contexts, rule.context.words, start, n_words))
            result += log_chance * load(rule.context.weights, start)
        scratch.scores[index] = total(result)
    return n_words > 0


def _score(rule: Any, one: Occurrence, vectors: Rows, first: int, n: int, scratch: ScoreScratch) -> bool:
    raise TypeError("Only kernels can call this.")


@overload(_score, strict=False, jit_options=_INLINED)
def _choose_rule(rule: Any, one: Occurrence, vectors: Rows, first: int, n: int, scratch: ScoreScratch) -> Any:
    return {ByTree: _by_tree, ByCentroid: _by_cosines, ByViews: _by_cosines, ByVectors: _by_vectors}[
        rule.instance_class
    ]


def _fetch_for_centroid(rule: Any, tokens: Array, position: int) -> None:
    entering = max(tokens[min(position + rule.space.window, len(tokens) - 1)], 0)
    prefetch_row(rule.space.contexts, entering)
    prefetch_row(rule.space.features, entering)
    prefetch_row(rule.space.targets, tokens[position])


def _fetch(rule: Any, tokens: Array, position: int) -> None:
    """Start loading the rows that an occurrence needs and the one before it did not. Only centroids gain by it."""


@overload(_fetch, strict=False, jit_options=_INLINED)
def _choose_fetch(rule: Any, tokens: Array, position: int) -> Any:
    return _fetch_for_centroid if rule.instance_class in (ByCentroid, ByViews) else _fetch


@inline
def _to_weights(mixtures: MixtureRows, first: int, n: int, temperature: float, scores: Array) -> None:
    """The numerators of a softmax over the components."""
    best = np.float32(-np.inf)
    for index in range(n):
        scores[index] = mixtures.biases[first + index] + scores[index] / np.float32(temperature)
        best = max(best, scores[index])
    for start in range(0, n, LANES):
        store(scores, start, exp(minimum(load(scores, start) - best, 0.0)))


@inline
def _weigh_case(mixtures: MixtureRows, first: int, n: int, case: int, weights: Array) -> None:
    for index in range(n):
        capital = mixtures.capitals[first + index]
        weights[index] *= capital if case == _CAPITAL else np.float32(1) - capital


@inline
def _sum_by_sense(mixtures: MixtureRows, first: int, n: int, weights: Array, posterior: Array) -> None:
    mass = np.float32(0)
    for index in range(n):
        mass += weights[index]
    for index in range(n):
        posterior[mixtures.senses[first + index]] += weights[index] / mass


@kernel
def infer_senses(
    tokens: Array,
    positions: Array,
    words: Array,
    cases: Array,
    mixtures: MixtureRows,
    rule: Any,
    temperature: float,
    scratch: ScoreScratch,
    answers: PosteriorRows,
) -> None:
    """`answers.chances` must start as zeros. With nothing to go by, a posterior is the prior."""
    for index in range(len(positions)):
        _fetch(rule, tokens, positions[min(index + _AHEAD, len(positions) - 1)])
        word = words[index]
        posterior = answers.chances[answers.offsets[index] : answers.offsets[index + 1]]
        first = mixtures.offsets[word]
        n = mixtures.offsets[word + 1] - mixtures.offsets[word]
        one = Occurrence(tokens, positions[index], index)
        if len(posterior) > 1 and n and _score(rule, one, mixtures.vectors, first, n, scratch):
            _to_weights(mixtures, first, n, temperature, scratch.scores)
            if cases[index] != _NO_CASE:
                _weigh_case(mixtures, first, n, cases[index], scratch.scores)
            _sum_by_sense(mixtures, first, n, scratch.scores, posterior)
        else:
            for sense in range(len(posterior)):
                posterior[sense] = mixtures.priors[mixtures.sense_offsets[word] + sense]
        best = 0
        for sense in range(1, len(posterior)):
            best = sense if posterior[sense] > posterior[best] else best
        answers.best[index] = mixtures.sense_offsets[word] + best
        answers.probabilities[index] = min(posterior[best], np.float32(1))
