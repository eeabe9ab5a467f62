import numpy as np
import pytest
from scipy.special import expit

from wsd_spark.arrays import pad_rows, zero_rows
from wsd_spark.config.settings import TrainingSettings
from wsd_spark.methods.ice.learner import SkipGram
from wsd_spark.training.learner import Chunk

COUNTS = np.array([900, 400, 200, 50, 20, 10])


@pytest.mark.parametrize(("size", "window", "negatives", "per_draw"), [(24, 2, 5, 1), (17, 12, 5, 1), (24, 3, 10, 4)])
def test_mean_update_is_the_gradient_of_the_objective(size, window, negatives, per_draw):
    rng, rate = np.random.default_rng(0), 1e-4
    targets, contexts = rng.normal(0, 0.3, (2, len(COUNTS), size)).astype(np.float32)
    paragraph, noise = rng.integers(len(COUNTS), size=26).tolist(), COUNTS**0.75 / (COUNTS**0.75).sum()
    gains, chances = np.zeros((len(COUNTS),) * 2), expit(targets @ contexts.T)
    for at, centre in enumerate(paragraph):
        for word in paragraph[max(at - window, 0) : at] + paragraph[at + 1 : at + 1 + window]:
            gains[word] -= negatives * noise * chances[word] * (np.arange(len(COUNTS)) != centre)
            gains[word, centre] += 1 - chances[word, centre]
    training = TrainingSettings(vector_size=size, window=window, negatives=negatives, negatives_per_draw=per_draw)
    learner, ends = SkipGram(COUNTS, training), []
    for seed in range(2000):
        ends.append([pad_rows(targets), pad_rows(contexts)])
        learner.train(ends[-1], Chunk.whole(np.array(paragraph, np.int32)), (rate, rate), seed)
    changes = (np.mean(ends, axis=0, dtype=float)[:, :, :size] - [targets, contexts]) / rate
    for change, gradient in zip(changes, (gains @ contexts, gains.T @ targets), strict=True):
        np.testing.assert_allclose(change, gradient, atol=0.03 * np.abs(gradient).max())


def test_runs_of_one_word_do_not_make_heavy_draws_diverge():
    tokens = np.random.default_rng(0).integers(len(COUNTS), size=2000, dtype=np.int32).repeat(30)
    learner = SkipGram(COUNTS, TrainingSettings(vector_size=24, window=10, negatives_per_draw=5))
    matrices = [zero_rows(len(COUNTS), 24) for _ in learner.tables]
    learner.initialise(matrices, 0)
    untrained = learner.log_likelihood(matrices, tokens)
    learner.train(matrices, Chunk.whole(tokens), (0.025, 0.0), 0)
    assert learner.log_likelihood(matrices, tokens) > untrained
