import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score, homogeneity_completeness_v_measure

from wsd_spark.evaluation.metrics import agreement as metrics
from wsd_spark.evaluation.metrics import fuzzy
from wsd_spark.evaluation.metrics.mapping import Predictions, predict_labels

labellings = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30)


@given(labellings)
def test_ari_and_v_measure_agree_with_scikit_learn(pairs):
    gold, predicted = zip(*pairs, strict=True)
    assert metrics.adjusted_rand(gold, predicted) == pytest.approx(adjusted_rand_score(gold, predicted))
    balance = metrics.v_measure(gold, predicted)
    expected = homogeneity_completeness_v_measure(gold, predicted)
    assert (*balance, balance.harmonic_mean) == pytest.approx(expected, abs=1e-9)


def test_ari_takes_any_labels_and_refuses_unequal_lengths():
    assert metrics.adjusted_rand(["a", "a", "b"], np.array([7, 7, 2])) == 1
    with pytest.raises(ValueError, match="2 and 1"):
        metrics.adjusted_rand([1, 2], [1])


def test_paired_f_pairs_a_lone_instance_with_itself():
    # Gold: three pairs and one lone instance. Predicted: one pair and two lone instances.
    assert metrics.paired_f(["a", "a", "a", "b"], [0, 0, 1, 2]) == (2 / 3, 2 / 4)


def test_spearman_agrees_with_scipy_on_ties():
    first, second = np.random.default_rng(0).integers(6, size=(2, 40))
    assert metrics.spearman(first, second) == pytest.approx(spearmanr(first, second).statistic)
    assert metrics.spearman(first, np.ones(40)) == 0


def test_fuzzy_measures_ignore_sense_order_and_row_scale():
    gold = np.array([[4, 0], [4, 2], [0, 5], [0, 3.0], [1, 0]])
    same = gold[:, ::-1] * np.arange(1, 6)[:, None]
    assert fuzzy.fuzzy_bcubed(gold, same) == pytest.approx((1, 1))
    assert fuzzy.fuzzy_nmi(gold, same) == pytest.approx(1)


def test_fuzzy_measures_of_one_cluster_and_of_no_answers():
    gold = np.eye(2)[[0, 0, 1, 1]]
    assert fuzzy.fuzzy_bcubed(gold, np.ones((4, 1))) == pytest.approx((1, 1 / 3))
    assert fuzzy.fuzzy_nmi(gold, np.ones((4, 1))) == 0
    assert fuzzy.fuzzy_bcubed(gold, np.zeros((4, 0))) == (0, 0)
    assert fuzzy.fuzzy_nmi(gold, np.zeros((4, 0))) == 0


def test_mapping_never_sees_the_label_that_it_predicts():
    assert not predict_labels(np.eye(10), np.eye(10)).correct.any()
    assert not predict_labels(np.eye(1), np.eye(1)).correct.any()


def test_a_label_has_the_summed_probability_of_its_senses():
    gold = np.eye(2)[[0, 0, 1] * 10]
    posterior = np.array([[0.5, 0.3, 0.2], [0.3, 0.5, 0.2], [0.1, 0.1, 0.8]] * 10)
    predictions = predict_labels(gold, posterior)
    assert predictions.correct.all()
    assert predictions.confidence == pytest.approx(0.8)


def test_calibration_errors_in_different_bins_do_not_cancel():
    predictions = Predictions(np.array([True, True, True, False]), np.array([0.55, 0.55, 0.95, 0.95]))
    assert predictions.calibration_error == pytest.approx(0.45)
