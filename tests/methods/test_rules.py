import numpy as np
import pytest

from wsd_spark.arrays import pad_rows
from wsd_spark.methods.adagram.huffman import huffman_paths
from wsd_spark.methods.adagram.rule import TreeRule
from wsd_spark.methods.ice.rules import CentroidRule, VectorRule, ViewsRule
from wsd_spark.senses.frames import FRAME_SIZE, n_frame_rows
from wsd_spark.senses.mixtures import NO_CAPITALS, Components, mixtures_of
from wsd_spark.senses.occurrences import windows_at
from wsd_spark.text.marks import EDGE, Stream

RNG, N_WORDS = np.random.default_rng(0), 30


def vectors(n, size=24):
    return pad_rows(RNG.normal(0, 0.4, (n, size)))


def word_mixture(n_senses, n_components, size):
    senses, shares = np.arange(n_components) % n_senses, RNG.dirichlet(np.ones(n_components))
    capitals = RNG.uniform(0.01, 0.99, n_components)
    return np.bincount(senses, shares), Components(senses, np.log(shares), vectors(n_components, size), capitals)


def mixtures_for(size):
    return mixtures_of(*zip(*(word_mixture(1 + word % 4, 4 + word, size) for word in range(N_WORDS)), strict=True))


MIXTURES = mixtures_for(24)
FRAMES = vectors(n_frame_rows(N_WORDS), FRAME_SIZE)
RULES = [
    TreeRule(3, 2.0, vectors(N_WORDS - 1), *huffman_paths(np.arange(N_WORDS, 0, -1)), first_word=2),
    CentroidRule(20, 0.2, vectors(N_WORDS), vectors(N_WORDS), vectors(N_WORDS)),
    ViewsRule(20, 0.2, vectors(N_WORDS), vectors(N_WORDS), vectors(N_WORDS), frames=FRAMES),
    ViewsRule(1, 0.2, vectors(N_WORDS), vectors(N_WORDS), vectors(N_WORDS), frames=FRAMES),
    VectorRule(9, 1.5, vectors(N_WORDS)),
]


@pytest.mark.parametrize("has_capitals", [True, False])
@pytest.mark.parametrize("rule", RULES, ids=lambda rule: type(rule).__name__)
def test_the_kernel_agrees_with_numpy(rule, has_capitals):
    tokens = np.random.default_rng(1).integers(-1, N_WORDS, 300).astype(np.int32)
    tokens[100:103] = -1, 7, -1
    tokens[-1] = -1
    positions = np.flatnonzero(tokens >= 0)
    marks = np.random.default_rng(2).choice(np.uint8([0, 1, 1, 2, 37, EDGE]), len(tokens))
    marks[(tokens < 0) | (np.roll(tokens, 1) < 0)] = marks[[0, -1]] = EDGE
    stream, mixtures = Stream(tokens, marks), mixtures_for(rule.shape[1])
    if not has_capitals:
        mixtures = mixtures._replace(component_capitals=NO_CAPITALS)
    expected = [rule.explain(mixtures, tokens[position], rule.context(stream, position)) for position in positions]
    answers = rule.infer(mixtures, stream, positions, tokens[positions])
    in_windows = rule.infer_windows(mixtures, windows_at(stream, positions, rule.window), tokens[positions])
    np.testing.assert_allclose(in_windows.chances, answers.chances, atol=1e-6)
    np.testing.assert_allclose(answers.chances, np.concatenate(expected), atol=1e-4)
    np.testing.assert_allclose(answers.probabilities, [posterior.max() for posterior in expected], atol=1e-4)


@pytest.mark.parametrize(
    "damage", [{"component_senses": MIXTURES.component_senses + 1}, {"component_capitals": np.float32([0.5])}]
)
def test_a_component_that_points_outside_its_arrays_is_caught(damage):
    MIXTURES.check(32)
    with pytest.raises(ValueError, match="do not fit"):
        MIXTURES._replace(**damage).check(32)
