import re
from pathlib import Path
from typing import get_args

import pytest

import wsd_spark
from tests.pipeline.test_senses import assert_planted_senses_are_found
from wsd_spark.config.loading import load_settings
from wsd_spark.config.settings import Settings
from wsd_spark.methods.table import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_defaults_follow_the_size_of_the_corpus_and_given_values_stay(method):
    small, large = (
        METHODS[method].derive(load_settings(None, [f"method={method}", "training.window=5"]), n, 4)
        for n in (10**6, 4 * 10**9)
    )
    assert small.training.epochs >= 8 > 2 >= large.training.epochs
    assert small.vocabulary.min_count < 10 < large.vocabulary.min_count
    assert small.training.epochs <= small.training.rounds < large.training.rounds <= 400
    assert small.training.window == 5
    assert small.training.replicas == 4


def test_the_settings_offer_every_method_with_its_sections():
    assert set(get_args(Settings.model_fields["method"].annotation)) == set(METHODS)
    assert {section for method in METHODS.values() for section in method.sections} <= set(Settings.model_fields)


def test_only_methods_and_settings_name_a_method():
    package = Path(wsd_spark.__file__).parent
    others = [file for file in package.rglob("*.py") if file.relative_to(package).parts[0] not in ("methods", "config")]
    branches = [file.name for file in others if re.search(r"method (==|!=|in [(\[{]|not in [(\[{])", file.read_text())]
    assert len(others) > 100
    assert branches == []


def test_the_published_adagram_finds_planted_senses_with_no_guide(build_model, corpus, tmp_path):
    summary = build_model(corpus, tmp_path / "model", "method=adagram", "adagram.guided_share=0", "training.epochs=12")
    assert not {"guide", "space"} & set(summary["seconds"])
    assert_planted_senses_are_found(wsd_spark.load(tmp_path / "model"))


def test_merging_by_sense_vectors_splits_ambiguous_words_and_no_others(build_model, corpus, tmp_path):
    build_model(corpus, tmp_path / "model", "ice.clustering=merge", "ice.merge_above=0.8")  # planted words are few
    assert_planted_senses_are_found(wsd_spark.load(tmp_path / "model"))
