"""What earlier releases stored still opens, whole, and gives the answers that it gave them. See `freeze.py`."""

import json
import re
import tarfile
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import wsd_spark
from tests.planted import AMBIGUOUS, sentence
from tests.released.answers import MODELS, concordance_answers, model_answers, pipeline_answers

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.removesuffix(".tar.xz"))
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def assert_same(found, expected, where):
    """A record may have gained fields since, and numbers may differ by rounding."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_same(found[name], value, f"{where}.{name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for place, value in enumerate(expected):
            assert_same(found[place], value, f"{where}[{place}]")
    else:
        assert found == (pytest.approx(expected, abs=1e-4) if isinstance(expected, float) else expected), where


def assert_answers_are_kept(stored, name, found):
    assert_same(found, json.loads((stored / "answers.json").read_text())[name], name)


def test_the_first_format_is_stored():
    assert "format-1.tar.xz" in [path.name for path in ARCHIVES]


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_is_whole_and_answers_as_it_did(stored, name, command):
    code, _, error = command("info", stored / name)
    assert code == 0, error
    assert_answers_are_kept(stored, name, model_answers(stored, name))


def test_a_stored_tagged_corpus_reads_as_it_did(stored):
    assert_answers_are_kept(stored, "tagged", concordance_answers(stored))


def test_a_saved_pipeline_tags_as_it_did(stored, workers):
    assert_answers_are_kept(stored, "pipeline", pipeline_answers(stored, SparkSession.builder.getOrCreate()))


def test_stored_versions_can_be_compared_and_rolled_back(stored, command):
    changes = json.loads(command("diff", stored / "ice", "--json")[1])
    assert [change["key"][:5] for change in changes if change["change"] == "vanished"] == ["bank#"]
    assert command("rollback", stored / "ice")[0] == 0
    assert len(wsd_spark.load(stored / "ice").senses("bank")) == 3


@pytest.mark.parametrize("name", ["ice", "adagram", "imported"])
def test_a_rebuild_from_a_stored_model_keeps_its_keys(stored, name, build_model):
    def keys(model):
        asked = [(word, sentence(word, topic)) for word, topics in AMBIGUOUS.items() for topic in topics]
        return [model.disambiguate(word, text).sense for word, text in asked]

    before = keys(wsd_spark.load(stored / name))
    assert len(set(before)) == 8
    build_model(stored / "corpus.txt", stored / name, "seed=5", "training.epochs=12", previous=str(stored / name))
    assert keys(wsd_spark.load(stored / name)) == before


@pytest.mark.parametrize(
    "line",
    [
        "report ice --out report.html",
        "export lexicon --format word2vec --out senses.txt",
        "export lexicon --format parquet --out senses.parquet",
        "export adagram --format adagram --out senses.adagram",
        "evaluate ice labels.csv --keys keys",
        "tag ice texts.txt --out tagged",
        "import senses.adagram --out imported",
        "fit-lexicon ice lexicon.csv --out lexicon",
        "build corpus.txt --out ice",
    ],
)
def test_a_stored_output_is_known_as_the_commands_own(stored, sh, line):
    assert re.search("Wrote|Published", sh(line))


@pytest.mark.parametrize("name", ["ice", "adagram", "imported"])
def test_a_stored_model_can_be_edited(stored, sh, name):
    examples = json.dumps([sentence("loan", 5)])
    Path("edits.toml").write_text(f"[rock]\nmerge = [[1, 2]]\n[loan.examples]\nnovel = {examples}")
    sh(f"edit {name} edits.toml")
    model = wsd_spark.load(name)
    assert len(model.senses("rock")) == 1
    assert [model.disambiguate("loan", sentence("loan", topic)).name for topic in (0, 5)] == [None, "novel"]


def test_a_stored_tagged_corpus_can_be_compared(stored, sh):
    assert "Flagged 0 of 4 words" in sh("compare tagged tagged")
