import numpy as np
import pytest
from scipy.special import digamma, expit, log_expit, softmax

from wsd_spark.arrays import zero_rows
from wsd_spark.config.settings import AdaGramSettings, TrainingSettings
from wsd_spark.methods.adagram.huffman import huffman_paths
from wsd_spark.methods.adagram.learner import AdaGram
from wsd_spark.training.learner import Chunk

COUNTS = np.sort(np.random.default_rng(0).integers(5, 500, 40))[::-1]


def random_model(size, window, max_senses):
    learner = AdaGram(
        COUNTS,
        TrainingSettings(vector_size=size, window=window),
        AdaGramSettings(max_senses=max_senses, concentration=0.3),
    )
    rng, matrices = np.random.default_rng(1), [zero_rows(table.n_rows, table.size) for table in learner.tables]
    for matrix in matrices[:2]:
        matrix[:, :size] = rng.normal(0, 0.6 / size**0.25, (len(matrix), size))
    if max_senses > 1:
        matrices[0][max_senses - 1 :: 3 * max_senses] = 0  # senses that were never born
    matrices[2][:, :max_senses] = rng.dirichlet(np.ones(max_senses), len(COUNTS)) * COUNTS[:, None]
    return learner, matrices


def plain_step(word, context, senses, nodes, counts, rate):
    """One step of Bartunov et al. 2016, in place."""
    offsets, all_steps = huffman_paths(COUNTS)
    steps = np.concatenate([all_steps[offsets[y] : offsets[y + 1]] for y in context])
    ids, signs = steps >> 1, 1 - 2 * (steps & 1)
    a, b = 1 + counts[word], 0.3 + counts[word].sum() - np.cumsum(counts[word])
    log_prior = np.append(0, np.cumsum(digamma(b) - digamma(a + b))[:-1])
    log_prior[:-1] += (digamma(a) - digamma(a + b))[:-1]
    products = senses[word] @ nodes[ids].T * signs
    posterior = softmax(log_prior + log_expit(products).sum(axis=1))
    gains = rate * posterior[:, None] * signs * expit(-products)
    moved = gains @ nodes[ids]
    np.add.at(nodes, ids, gains.T @ senses[word])
    senses[word] += moved
    counts[word] += rate * (COUNTS[word] * posterior - counts[word])


@pytest.mark.parametrize(("size", "window", "max_senses"), [(24, 2, 3), (17, 1, 1), (32, 30, 20), (100, 5, 5)])
def test_training_agrees_with_plain_numpy(size, window, max_senses):
    learner, matrices = random_model(size, window, max_senses)
    paragraphs, rate = [[3, 17, 3, 39, 0, 8, 21, 0, 5], [7], [30, 1]], 0.001
    before = [matrix[:, : table.size].astype(float) for matrix, table in zip(matrices, learner.tables, strict=True)]
    before[2] = before[2][:, :-1]
    senses, nodes, counts = (matrix.copy() for matrix in before)
    for paragraph in paragraphs:
        for at, word in enumerate(paragraph):
            if context := paragraph[max(at - window, 0) : at] + paragraph[at + 1 : at + 1 + window]:
                plain_step(word, context, senses.reshape(len(COUNTS), max_senses, size), nodes, counts, rate)
    learner.train(matrices, Chunk.whole(np.array([t for p in paragraphs for t in (*p, -1)], np.int32)), (rate, rate), 0)
    for matrix, expected, start in zip(matrices[: 2 + (max_senses > 1)], (senses, nodes, counts), before, strict=False):
        change = expected - start
        assert np.abs(change).max() > 1e-4
        np.testing.assert_allclose(matrix[:, : start.shape[1]] - start, change, atol=0.005 * np.abs(change).max())
    assert not matrices[0][:, size:].any()


def test_tokens_outside_the_vocabulary_never_reach_the_kernel():
    learner, matrices = random_model(24, 2, 3)
    with pytest.raises(ValueError, match="40 words"):
        learner.train(matrices, Chunk.whole(np.array([1, 40], np.int32)), (0.01, 0.01), 0)


def test_huffman_codes_are_complete_and_short_even_for_huge_counts():
    counts = np.array([2**40, 2**33, 2**31 + 1, 900, 900, 7, 1])
    offsets, steps = huffman_paths(counts)
    assert np.diff(offsets).tolist() in ([1, 2, 3, 4, 5, 6, 6], [1, 2, 3, 5, 4, 6, 6])
    assert (steps[offsets[:-1]] >> 1 == 0).all()
    assert len(set(steps.tolist())) == 2 * (len(counts) - 1)
