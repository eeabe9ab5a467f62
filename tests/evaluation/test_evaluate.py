import json
from dataclasses import replace

import pytest

from tests.evaluation.fake_model import CueModel, labelled_csv
from wsd_spark.errors import InputError
from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.evaluation.evaluate import evaluate, graded_answer, score_key
from wsd_spark.evaluation.readers.keys import write_key
from wsd_spark.evaluation.sets import Pair, SimilaritySet, WordList


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "mine.csv").write_text(labelled_csv(["bank", "sea bass"]))
    return read_dataset(tmp_path / "mine.csv")


@pytest.fixture
def key(tmp_path):
    def write(text):
        (tmp_path / "system.key").write_text(text)
        return str(tmp_path / "system.key")

    return write


def test_a_missing_word_counts_as_one_cluster(labelled):
    result = evaluate(CueModel(), labelled)
    assert result.missing == ["sea bass"]
    assert {word: scores["ari"] for word, scores in result.per_word.items()} == {"bank": 1, "sea_bass": 0}
    assert result.headline == 0.5
    assert result.baselines["one cluster"]["ari"] == 0
    assert result.baselines["random"]["senses"] == 2
    assert abs(result.baselines["random"]["ari"]) < 0.2
    assert abs(result.baselines["shuffled"]["ari"]) < 0.2
    assert result.baselines["shuffled"]["senses"] == result.scores["senses"]
    assert json.loads(json.dumps(result.to_json(), allow_nan=False))["scores"] == result.scores


def test_an_underconfident_model_is_accurate_but_not_calibrated(labelled):
    scores = evaluate(CueModel(certainty=0.7), labelled).per_word["bank"]
    assert (scores["accuracy"], scores["confidence"], scores["calibration_error"]) == pytest.approx((1, 0.7, 0.3))


def test_a_graded_answer_has_at_most_three_senses_and_no_negligible_one():
    assert graded_answer({"a": 0.1, "b": 0.4, "c": 0.3, "d": 0.2}) == {"b": 0.4, "c": 0.3, "d": 0.2}
    assert graded_answer({"a": 0.85, "b": 0.09, "c": 0.06}) == {"a": 0.85, "b": 0.09}


def test_a_graded_set_is_headed_by_the_fuzzy_measures(labelled):
    result = evaluate(CueModel(certainty=0.95), replace(labelled, graded=True))
    assert result.per_word["bank"]["fuzzy_mean"] == pytest.approx(1)
    assert result.headline == pytest.approx((result.scores["fuzzy_bcubed"] * 0.5) ** 0.5)


@pytest.mark.parametrize("graded", [False, True])
def test_a_written_key_scores_what_the_model_did(labelled, key, graded):
    dataset, uri = replace(labelled, graded=graded), key("")
    result = evaluate(CueModel(certainty=0.7), dataset)
    write_key(uri, dataset, result.answers)
    assert score_key(uri, dataset).scores == result.scores


def test_a_partial_key_is_scored_and_its_gaps_are_reported(labelled, key):
    result = score_key(key("".join(f"bank bank.{n} a !! money\n" for n in range(1, 21, 2))), labelled)
    assert result.per_word["bank"]["ari"] == 1
    assert result.missing == ["sea_bass"]
    assert "30. The first is bank.2" in result.notes[0]


def test_a_withdrawn_instance_of_a_graded_set_is_reported_and_dilutes_recall(labelled, key):
    lines = "".join(f"bank bank.{n} {n % 2}\n" for n in range(1, 22))
    result = score_key(key(lines), replace(labelled, graded=True))
    assert "line 21: mine has no instance bank.21" in result.notes[0]
    assert result.per_word["bank"]["fuzzy_recall"] == pytest.approx((1 + 9 / 10) / 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bank bank.99 a", "mine has no instance bank.99"),
        ("sea_bass bank.2 a", "mine has no instance bank.2 of sea_bass"),
        ("bank bank.1 b", "bank.1 is also on line 1"),
        ("bank bank.2", "too few fields"),
        ("bank bank.2 a/-1", "cannot read 'a/-1'"),
        ("bank bank.2 a/0", "every weight is 0"),
    ],
)
def test_a_bad_key_is_named_with_the_line(labelled, key, line, message):
    with pytest.raises(InputError, match=f"system.key, line 2: {message}"):
        score_key(key(f"bank bank.1 a\n{line}\n"), labelled)


def test_word_list():
    result = evaluate(CueModel(), WordList("nouns", ["bank", "coin", "shore", "zebra"]))
    assert result.scores == {"single": 0.75, "senses": 1.25}
    assert result.missing == ["zebra"]
    assert [scores["single"] for scores in result.baselines.values()] == [1, 0.5]


def test_similarity_weights_senses_by_prior_and_keeps_missing_pairs():
    pairs = [Pair("bank", "coin", 9), Pair("bank", "shore", 5), Pair("bank", "cloud", 1), Pair("bank", "zebra", 0)]
    result = evaluate(CueModel(), SimilaritySet("pairs", pairs))
    assert result.scores["spearman_known"] == pytest.approx(1)
    assert result.headline == pytest.approx(3 / (5 * 4.5) ** 0.5)  # ranks 4 3 2 1 against 4 2.5 1 2.5
    assert result.missing == ["zebra"]
    assert result.counts["missing_pairs"] == 1


def test_similarity_with_no_known_pair_is_zero():
    result = evaluate(CueModel(), SimilaritySet("pairs", [Pair("a", "b", 1), Pair("c", "d", 2)]))
    assert result.scores == {"spearman": 0, "spearman_known": 0}
