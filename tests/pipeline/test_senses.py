import pytest

import wsd_spark
from tests.planted import AMBIGUOUS, PLAIN, sentence


def assert_planted_senses_are_found(model):
    for word, topics in AMBIGUOUS.items():
        assert [sense.prior for sense in model.senses(word)] == pytest.approx([0.5, 0.5], abs=0.08), word
        assert len({model.disambiguate(word, sentence(word, topic)).sense for topic in topics}) == 2, word
    assert {word: len(model.senses(word)) for word in PLAIN} == dict.fromkeys(PLAIN, 1)


def test_planted_senses_are_found(model):
    assert_planted_senses_are_found(model)


@pytest.mark.parametrize(("method", "replicas"), [("adagram", 1), ("adagram", 8), ("ice", 8)])
def test_planted_senses_are_found_by_any_number_of_replicas(build_model, corpus, tmp_path, method, replicas):
    build_model(corpus, tmp_path / "model", f"method={method}", f"training.replicas={replicas}")
    assert_planted_senses_are_found(wsd_spark.load(tmp_path / "model"))


@pytest.mark.usefixtures("no_spark")
@pytest.mark.parametrize("method", ["ice", "adagram"])
def test_a_window_of_one_word_samples_each_words_own_occurrences(build_model, corpus, tmp_path, method):
    model = wsd_spark.load(build_model(corpus, tmp_path / "model", f"method={method}", "senses.window=1")["out"])
    for word in AMBIGUOUS:
        examples = [example for sense in model.senses(word) for example in model.examples(sense.key)]
        assert {example.text[example.start : example.stop].lower() for example in examples} == {word}
