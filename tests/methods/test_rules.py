import numpy as np
import pytest

from wsd_spark.arrays import pad_rows
from wsd_spark.methods.adagram.huffman import huffman_paths
from wsd_spark.methods.adagram.rule import TreeRule
from wsd_spark.methods.ice.rules import CentroidRule, VectorRule
from wsd_spark.senses.mixtures import Components, mixtures_of
from wsd_spark.senses.occurrences import windows_at

RNG, N_WORDS = np.random.default_rng(0), 30


def vectors(n):
    return pad_rows(RNG.normal(0, 0.4, (n, 24)))


def word_mixture(n_senses, n_components):
    senses, shares = np.arange(n_components) % n_senses, RNG.dirichlet(np.ones(n_components))
    return np.bincount(senses, shares), Components(senses, np.log(shares), vectors(n_components))


MIXTURES = mixtures_of(*zip(*(word_mixture(1 + word % 4, 4 + word) for word in range(N_WORDS)), strict=True))
RULES = [
    TreeRule(3, 2.0, vectors(N_WORDS - 1), *huffman_paths(np.arange(N_WORDS, 0, -1)), first_word=2),
    CentroidRule(20, 0.2, vectors(N_WORDS), vectors(N_WORDS), vectors(N_WORDS)),
    VectorRule(9, 1.5, vectors(N_WORDS)),
]


def by_numpy(rule, window):
    word = window[rule.window]
    sides = [side[side >= 0].tolist() for side in (window[: rule.window][::-1], window[rule.window + 1 :])]
    return rule.explain(MIXTURES, word, word, sides)[0]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: type(rule).__name__)
def test_the_kernel_agrees_with_numpy(rule):
    tokens = np.random.default_rng(1).integers(-1, N_WORDS, 300).astype(np.int32)
    tokens[100:103] = -1, 7, -1
    positions = np.flatnonzero(tokens >= 0)
    windows = windows_at(tokens, positions, rule.window)
    expected = [by_numpy(rule, window) for window in windows]
    answers = rule.infer(MIXTURES, tokens, positions, tokens[positions])
    np.testing.assert_allclose(answers.chances, np.concatenate(expected), atol=1e-4)
    np.testing.assert_allclose(answers.probabilities, [posterior.max() for posterior in expected], atol=1e-4)


def test_a_component_that_points_outside_its_word_is_caught():
    MIXTURES.check(32)
    with pytest.raises(ValueError, match="do not fit"):
        MIXTURES._replace(component_senses=MIXTURES.component_senses + 1).check(32)
