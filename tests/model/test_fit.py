import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wsd_spark
from tests.planted import sentence, write_corpus
from tests.samples import publish_words


def test_fit_is_low_for_a_meaning_that_the_model_lacks(model):
    for word in "bank", "loan":
        assert model.disambiguate(word, sentence(word, 5)).fit < 0.01 < model.disambiguate(word, sentence(word, 0)).fit
    assert model.disambiguate("bank", "bank").fit < 0.01


def test_a_query_and_a_batch_agree_on_fit(model):
    text = f"{sentence('bank', 0)} unheard bank {sentence('loan', 3)}\n{sentence('rock', 2)}"
    for tag in model.tag([text])[0]:
        assert tag.fit == pytest.approx(model.disambiguate(tag.word, text, tag.start).fit, abs=0.0011)


def test_few_usual_contexts_have_a_low_fit(model, tmp_path):
    texts = write_corpus(tmp_path / "new.txt", seed=5, n_documents=160).read_text().splitlines()
    fits = np.array([tag.fit for tags in model.tag(texts, ["bank", "loan", "rock"]) for tag in tags])
    assert (fits < 0.05).mean() < 0.05
    assert np.median(fits) == pytest.approx(0.5, abs=0.2)


def test_a_tag_still_has_five_fields(model):
    (tag,) = model.tag([sentence("bank", 0)], words=["Bank"])[0]
    start, stop, word, sense, probability = tag
    assert tag == (start, stop, word, sense, probability)
    assert pickle.loads(pickle.dumps(tag)).fit == tag.fit > 0


def test_every_output_has_fit_and_tag_filters_by_it(sh, ice_path):
    texts = sentence("bank", 0), sentence("bank", 5)
    Path("in.txt").write_text("\n".join(texts))
    fits = [tags[0].fit for tags in wsd_spark.load(ice_path).tag(texts, ["bank"])]
    sh(f"tag {ice_path} in.txt --word bank --out all")
    sh(f"tag {ice_path} in.txt --word bank --out usual --min-fit 0.05 --format jsonl")
    assert pd.read_parquet("all").fit.tolist() == pytest.approx(fits)
    lines = map(json.loads, Path("usual/part-00000-0000.jsonl").read_text().splitlines())
    assert [[tag["fit"] for tag in line["tags"]] for line in lines] == [fits[:1], []]
    assert sh.json(f"disambiguate {ice_path} bank '{texts[0]}'")["fit"] == pytest.approx(fits[0], abs=0.0011)


def test_a_model_with_no_record_of_contexts_has_no_fit(sh):
    path = publish_words(Path("m"), ["one", "two"])
    Path("in.txt").write_text("one two")
    assert [tag.fit for tag in wsd_spark.load(path).tag(["one two"])[0]] == [None, None]
    sh("tag m in.txt --out tagged")
    assert pd.read_parquet("tagged").fit.isna().all()
    sh.fails("tag m in.txt --out tagged --min-fit 0.1", "have no fit")
