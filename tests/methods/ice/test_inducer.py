import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from wsd_spark.arrays import pad_rows, unit
from wsd_spark.config.loading import load_settings
from wsd_spark.methods.ice.inducer import CentroidInducer
from wsd_spark.methods.ice.learnt import Learnt
from wsd_spark.methods.ice.sense_vectors import SenseFitter
from wsd_spark.methods.ice.space import FrameSpace, make_space
from wsd_spark.methods.table import METHODS
from wsd_spark.senses.frames import FRAME_SIZE, n_frame_rows
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.text.marks import Stream
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.sampling import noise_distribution

COUNTS = np.arange(5000, 3000, -40)
TARGETS, CONTEXTS = np.random.default_rng(0).normal(0, 0.3, (2, len(COUNTS), 24)).astype(np.float32)
WAYS = ["link", "merge", "fixed", "elbow", "gap", "son"]


def inducer(*overrides, described=True):
    settings = METHODS["ice"].derive(load_settings(None, ["senses.window=3", *overrides]), 10**6, 1)
    vocabulary, space = Vocabulary(list(map(str, COUNTS)), COUNTS), make_space(TARGETS, CONTEXTS, COUNTS, settings.ice)
    frames = pad_rows(np.random.default_rng(1).normal(size=(n_frame_rows(len(COUNTS)), FRAME_SIZE)))
    learnt = Learnt(space, FrameSpace(unit(frames[: len(COUNTS)]), frames) if settings.ice.has_frames else None)
    return CentroidInducer(learnt, vocabulary, np.ones(len(COUNTS), bool), settings, described)


@pytest.mark.parametrize("weighting", ["published", "improved"])
def test_centroids_follow_their_formula(weighting):
    context, triangle = np.array([4, 9, 7, 2, 30]), np.array([2, 3, 3, 2, 1]) / 3
    weights, features = triangle * expit(CONTEXTS[context] @ TARGETS[7]), CONTEXTS
    if weighting == "improved":
        share = COUNTS / COUNTS.sum()
        rarity = 1e-4 / (1e-4 + share)
        features = rarity[:, None] * (TARGETS - np.average(TARGETS, axis=0, weights=share * rarity))
        weights *= [1, 1, 0, 0.5, 0.5]  # the word's repeat, and what lies beyond it
    expected = unit(weights @ features[context])
    if weighting == "improved":
        expected = unit(expected + 0.3 * unit(np.array([1 / 2, 1, 0, 1 / 2, 1 / 3]) @ features[context]))
    rule = inducer(f"ice.weighting={weighting}", "ice.whitening=0").rule
    found = rule.points(Stream.unmarked(np.array([[-1, 4, 9, 7, 7, 2, 30]], "i4")))
    np.testing.assert_allclose(unit(found[0, :24]), expected, atol=1e-5)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "windows",
    [
        [[1, 2, 3, 7, 4, 5, 6]] * 200,
        [[1, 2, 3, 7, 4, 5, 6], [9, 8, 9, 7, 8, 9, 8]],
        [[-1, -1, -1, 7, -1, -1, -1]] * 200,
        [],
    ],
    ids=["identical", "too few", "no context", "none"],
)
def test_degenerate_contexts_give_one_sense(way, windows):
    occurrences = Occurrences(7, Stream.unmarked(np.array(windows, np.int32).reshape(-1, 7)), np.arange(len(windows)))
    least = "senses.min_occurrences=1" if len(windows) != 2 else "seed=1"
    (found,) = inducer(f"ice.clustering={way}", least).induce([occurrences])
    assert found.priors.tolist() == [1]
    assert np.isfinite(found.vectors).all()
    assert np.isfinite(found.centroids).all()


def test_sense_vectors_maximise_skip_grams_objective():
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    windows = np.column_stack([rng.integers(8, 29, 400) + 21 * labels, np.full(400, 7), np.full(400, -1)]).astype("i4")
    settings = load_settings(None, ["training.sample=0"])
    fitted = SenseFitter(make_space(TARGETS, CONTEXTS, COUNTS, settings.ice), COUNTS, settings.training).fit(
        7, windows, labels
    )
    own, contexts, noise = TARGETS[7].astype(float), CONTEXTS.astype(float), 5 * noise_distribution(COUNTS)
    pooled = np.bincount(windows[:, 0], minlength=len(COUNTS)) / 400
    error = (pooled * expit(-contexts @ own) - noise * expit(contexts @ own)) @ contexts
    for label in range(2):
        seen = np.bincount(windows[labels == label, 0], minlength=len(COUNTS)) / 200

        def loss(u, seen=seen):
            fit = seen @ log_expit(contexts @ u) + noise @ log_expit(-contexts @ u)
            return error @ u + 0.5 * 30 / 200 * np.square(u - own).sum() - fit

        best = minimize(loss, own).x
        assert np.linalg.norm(fitted[label, :24] - best) < 0.05 * np.linalg.norm(best - own)


@pytest.mark.parametrize("is_rebuild", [False, True])
def test_a_words_senses_do_not_depend_on_the_words_beside_it(is_rebuild):
    rng, words = np.random.default_rng(0), []
    for word, n in enumerate([400, 0, 45, 900, 10, 130]):
        topics = np.arange(n) % (2 + word % 2)
        windows = rng.integers(10, 14, (n, 7), np.int32) + 12 * topics[:, None].astype(np.int32)
        windows[:, 3] = word
        earlier = np.eye(3)[topics] if is_rebuild and n > 200 else None
        words.append(Occurrences(word, Stream.unmarked(windows), np.arange(n), earlier))
    subject = inducer("ice.ambiguous_below=0.5", 'senses.words=["a"]')
    together = subject.induce(words)
    assert sum(len(senses.priors) > 1 for senses in together) >= 2
    np.testing.assert_equal(together, [subject.induce([word])[0] for word in words])


def test_a_guide_keeps_the_previous_models_senses_and_splits_no_other_word(monkeypatch):
    monkeypatch.setattr("wsd_spark.methods.ice.ambiguity._USUAL_LIKENESS", -5)  # no evidence is enough
    topics = np.arange(400, dtype=np.int32) % 2
    akin = np.argsort(-unit(TARGETS) @ TARGETS[0])[1:9].astype(np.int32).reshape(2, 4)  # so that it has topics
    windows = akin[topics[:, None], np.random.default_rng(0).integers(4, size=(400, 7))]
    windows[:, 3] = 0
    earlier = np.eye(2)[topics], np.ones((400, 1)), None
    words = [Occurrences(0, Stream.unmarked(windows), np.arange(400), posteriors) for posteriors in earlier]

    def n_senses(described):
        return [len(senses.priors) for senses in inducer(described=described).induce(words)]

    assert n_senses(described=True) == [1, 1, 1]
    assert n_senses(described=False) == [2, 1, 1]
