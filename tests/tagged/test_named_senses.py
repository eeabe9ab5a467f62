"""Keys as a dictionary has them: any string, and one key under several words."""

import pandas as pd
import pytest

from tests.samples import publish_words
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.folder import read_model
from wsd_spark.model.groups import without
from wsd_spark.outputs.destination import Destination
from wsd_spark.tagged.concordance import concordance
from wsd_spark.versions.publishing import publish

KEYS = ["Colour%1:07", "colour%2", "Colour%1:07", "color%2", 'hue"1', "hue%2"]


@pytest.fixture
def named(tmp_path, monkeypatch):
    monkeypatch.setattr(Catalogue, "key", lambda _, sense: KEYS[sense])
    monkeypatch.setattr(Catalogue, "keys", KEYS)
    return publish_words(tmp_path / "model", ["colour", "color", "hue"])


def test_a_shared_key_is_counted_under_all_its_words(tag, named, tmp_path):
    (tmp_path / "a.txt").write_text("colour\ncolor\nhue\ncolor\n")
    tag(tmp_path / "a.txt", tmp_path / "tags", model=named)
    assert pd.read_parquet(tmp_path / "tags").sense.tolist() == [KEYS[0], KEYS[0], KEYS[4], KEYS[0]]
    for query, tokens in (KEYS[0], ["color", "color", "colour"]), ("color", ["color", "color"]):
        sense, occurrences, lines, _ = concordance(tmp_path / "tags", query)[0]
        assert sense == KEYS[0]
        assert occurrences == len(tokens)
        assert sorted(line.token for line in lines) == tokens


def test_word2vec_holds_a_shared_key_once(command, named, tmp_path):
    command("export", named, "--format", "word2vec", "--out", tmp_path / "a.txt")
    assert [line.split()[0] for line in (tmp_path / "a.txt").read_text().splitlines()] == ["5", *dict.fromkeys(KEYS)]


def test_a_model_with_no_vectors_has_a_report_and_an_inventory(command, named, tmp_path):
    contents = read_model(named)
    publish(contents._replace(arrays=without(contents.arrays, "vectors")), Destination(str(named)))
    assert command("report", named, "--out", tmp_path / "a.html")[1].endswith("with 3 words.\n")
    command("export", named, "--format", "parquet", "--out", tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet").key.tolist() == KEYS
    assert "no sense vectors" in command("export", named, "--format", "word2vec", "--out", tmp_path / "a")[2]
