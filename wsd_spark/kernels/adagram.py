"""AdaGram's stochastic variational inference (Bartunov et al. 2016)."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import digamma, exp
from wsd_spark.kernels.simd import Rows, load, prefetch_row, row, splat, store, total
from wsd_spark.kernels.steps import ascend, training_window
from wsd_spark.kernels.tree import Paths, Visits, log_likelihood, no_visits, score_nodes, slide

UNUSED = 0.02
"""Senses whose counts add up to less are unused. The first is scored, so that it can be born; the others are not."""
MIN_POSTERIOR = 1e-3  # a sense with a smaller posterior gets its count updated, but not its vector
_CACHED_DEPTH = 8  # nodes nearer to the root are in the cache anyway


class AdaGramParameters(NamedTuple):
    senses: Rows  # `max_senses` rows for each word
    nodes: Rows
    counts: Array
    """Each word's expected sense counts, and then how far this replica has moved that average, from 0 to 1."""
    frequencies: Array
    paths: Paths
    max_senses: int
    concentration: float
    window: int
    shrink: bool


class AdaGramScratch(NamedTuple):
    visits: Visits
    slopes: Array
    digammas: Array
    posterior: Array


def scratch_for(model: AdaGramParameters) -> AdaGramScratch:
    visits = no_visits(model.paths, model.window, int(np.diff(model.paths.offsets).max()))
    slopes = np.zeros((model.max_senses, len(visits.nodes)), np.float32)
    digammas = np.ones(padded(3 * model.max_senses), np.float32)
    return AdaGramScratch(visits, slopes, digammas, np.zeros(padded(model.max_senses), np.float32))


@inline
def _prefetch(tokens: Array, position: int, model: AdaGramParameters) -> None:
    """Start loading the nodes of the word that enters the window next, and the senses of the next centre."""
    if position + model.window + 1 < len(tokens):
        word = tokens[position + model.window + 1]
        if word >= 0:
            for index in range(model.paths.offsets[word] + _CACHED_DEPTH, model.paths.offsets[word + 1]):
                prefetch_row(model.nodes, model.paths.steps[index] >> 1)
        word = tokens[position + 1]
        if word >= 0:
            for sense in range(min(2, model.max_senses)):
                prefetch_row(model.senses, word * model.max_senses + sense)


@inline
def _expected_log_prior(word: int, model: AdaGramParameters, scratch: AdaGramScratch) -> int:
    """Put E log π under stick breaking into `posterior`. Returns the number of senses worth scoring."""
    psi = scratch.digammas
    n_senses = model.max_senses
    later = np.float32(0)
    for sense in range(model.max_senses - 1, -1, -1):
        count = max(model.counts[word, sense], np.float32(0))  # rounding in a merge can leave less
        a, b = np.float32(1) + count, np.float32(model.concentration) + later
        psi[3 * sense], psi[3 * sense + 1], psi[3 * sense + 2] = a, b, a + b
        later += count
        if later < UNUSED:
            n_senses = sense + 1
    for start in range(0, 3 * n_senses, LANES):
        store(psi, start, digamma(load(psi, start)))
    rest = np.float32(0)
    for sense in range(n_senses):
        taken = psi[3 * sense] - psi[3 * sense + 2] if sense < model.max_senses - 1 else np.float32(0)
        scratch.posterior[sense] = rest + taken
        rest += psi[3 * sense + 1] - psi[3 * sense + 2]
    return n_senses


@inline
def _score_senses(word: int, n_senses: int, model: AdaGramParameters, scratch: AdaGramScratch) -> None:
    """The last is mostly one that was never born, and whose vector is still zero."""
    first = word * model.max_senses
    last = row(model.senses, first + n_senses - 1)
    if total(last * last) == 0:
        n_senses -= 1
        for start in range(0, scratch.visits.state[0], LANES):
            store(scratch.slopes[n_senses], start, splat(0))
    score_nodes(model.senses, first, n_senses, model.nodes, scratch.visits, scratch.slopes)


@inline
def _infer_posterior(word: int, n_senses: int, model: AdaGramParameters, scratch: AdaGramScratch) -> None:
    posterior, best = scratch.posterior, np.float32(-np.inf)
    _score_senses(word, n_senses, model, scratch)
    for sense in range(n_senses):
        posterior[sense] += log_likelihood(scratch.visits, scratch.slopes[sense])
        best = max(best, posterior[sense])
    for start in range(0, n_senses, LANES):
        store(posterior, start, exp(load(posterior, start) - best))
    mass = np.float32(0)
    for sense in range(n_senses):
        mass += posterior[sense]
    for sense in range(model.max_senses):
        posterior[sense] = posterior[sense] / mass if sense < n_senses else 0


@inline
def _log_likelihood_of(word: int, sense: int, model: AdaGramParameters, scratch: AdaGramScratch) -> float:
    score_nodes(model.senses, word * model.max_senses + sense, 1, model.nodes, scratch.visits, scratch.slopes[sense:])
    return log_likelihood(scratch.visits, scratch.slopes[sense])


@inline
def _assume_sense(word: int, sense: int, model: AdaGramParameters, scratch: AdaGramScratch) -> None:
    scratch.posterior[:] = 0
    scratch.posterior[sense] = 1
    _log_likelihood_of(word, sense, model, scratch)


@inline
def _update_vectors(word: int, model: AdaGramParameters, scratch: AdaGramScratch, rate: np.float32) -> None:
    n_nodes = scratch.visits.state[0]
    for sense in range(model.max_senses):
        if scratch.posterior[sense] >= MIN_POSTERIOR:
            gains = scratch.slopes[sense]
            index = word * model.max_senses + sense
            for start in range(0, n_nodes, LANES):
                store(gains, start, load(gains, start) * (rate * scratch.posterior[sense]))
            ascend(model.senses, index, model.nodes, scratch.visits.nodes, gains, n_nodes)


@inline
def _update_counts(word: int, model: AdaGramParameters, scratch: AdaGramScratch, rate: np.float32) -> None:
    for sense in range(model.max_senses):
        expected = scratch.posterior[sense] * model.frequencies[word]
        count = model.counts[word, sense] + rate * (expected - model.counts[word, sense])
        model.counts[word, sense] = count if count > 1e-20 else 0  # subnormal numbers are slow
    model.counts[word, model.max_senses] += rate * (1 - model.counts[word, model.max_senses])


@kernel
def train(
    tokens: Array,
    given: Array,
    model: AdaGramParameters,
    scratch: AdaGramScratch,
    first_rate: float,
    last_rate: float,
    seed: int,
) -> None:
    """One step for each token that has a context. Its sense is inferred, unless `given` has one that is not -1."""
    for position in range(len(tokens)):
        word = tokens[position]
        if word < 0:
            continue
        _prefetch(tokens, position, model)
        start, stop = training_window(tokens, position, model.window, model.shrink, seed)
        if slide(tokens, start, position, stop, model.paths, scratch.visits):
            rate = np.float32(first_rate + (last_rate - first_rate) * position / len(tokens))
            if given[position] < 0:
                _infer_posterior(word, _expected_log_prior(word, model, scratch), model, scratch)
            else:
                _assume_sense(word, given[position], model, scratch)
            _update_vectors(word, model, scratch, rate)
            _update_counts(word, model, scratch, rate)


@kernel
def mean_log_likelihood(tokens: Array, model: AdaGramParameters, scratch: AdaGramScratch) -> float:
    """log p(context | word) per context word, with the senses summed out."""
    result, n_pairs = 0.0, 0
    for position in range(len(tokens)):
        word = tokens[position]
        if word < 0:
            continue
        start, stop = training_window(tokens, position, model.window, False, 0)
        slide(tokens, start, position, stop, model.paths, scratch.visits)
        mixture, mass = -np.inf, 0.0
        for sense in range(model.max_senses):
            count = model.counts[word, sense]
            if count > UNUSED:
                score = _log_likelihood_of(word, sense, model, scratch)
                mixture = np.logaddexp(mixture, np.log(count) + score)
                mass = mass + count
        result += mixture - np.log(mass)
        n_pairs += stop - start - 1
    return result / max(n_pairs, 1)
