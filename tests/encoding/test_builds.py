import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wsd_spark
from tests.pipeline.test_senses import assert_planted_senses_are_found
from tests.planted import AMBIGUOUS, PLAIN, sentence, write_corpus
from tests.tiny_encoder import write_encoder
from wsd_spark.encoding.network import Encoder
from wsd_spark.encoding.pretrained import Pretrained
from wsd_spark.encoding.source import read_pretrained
from wsd_spark.errors import DamagedModelError
from wsd_spark.opening import model_of

WORDS = [*AMBIGUOUS, *PLAIN]


@pytest.fixture
def build(sh, corpus, tiny_encoder):
    def run(more="", source=corpus, words=WORDS, encoder=tiny_encoder, how=sh):
        settings = f"--set method=encoder --set encoder.model={encoder} --set 'senses.words={json.dumps(words)}'"
        return how(f"build {source} --out m {settings} {more}")

    return run


@pytest.fixture
def encoded(monkeypatch):
    """The sentences that any encoder is given."""
    seen, states = [], Encoder.states

    def watched(encoder, sentences):
        seen.extend(sentences.texts)
        return states(encoder, sentences)

    monkeypatch.setattr(Encoder, "states", watched)
    return seen


def keys(word):
    return [wsd_spark.load("m").disambiguate(word, sentence(word, topic)).sense for topic in AMBIGUOUS[word]]


def test_a_model_answers_once_its_encoder_is_gone(build, sh, tiny_encoder):
    shutil.copytree(tiny_encoder, "mine")
    assert "occurrences takes about" in build(encoder="mine")
    shutil.rmtree("mine")
    shutil.rmtree("m.work")
    assert_planted_senses_are_found(wsd_spark.load("m"))
    assert sh.json("info m")["encoder"]["digest"] == read_pretrained(str(tiny_encoder)).record.digest


def test_reading_senses_needs_no_pytorch(encoder_path):
    script = f"import sys, wsd_spark; wsd_spark.load({encoder_path!r}).senses('bank'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "wsd_spark.encoding.scorer" in loaded
    assert not {"torch", "transformers", "numba"} & set(loaded)


def test_other_weights_are_refused(encoder_path, tmp_path):
    contents = wsd_spark.load(encoder_path).contents
    other = read_pretrained(str(write_encoder(tmp_path, seed=1)))
    swapped = Pretrained(contents.manifest.encoder, other.arrays)
    with pytest.raises(DamagedModelError, match=r"digest differs.\nCopy that folder again"):
        Encoder(Pretrained.of_model(model_of(swapped.added_to(contents)).contents), "cpu")


def test_an_interrupted_build_encodes_only_what_is_left(build, sh, monkeypatch):
    from wsd_spark.pipeline.stages import encode

    done, run = [], encode._encode

    def fail_once(job, name):
        done.append(name)
        if len(done) == 2:
            raise KeyboardInterrupt
        run(job, name)

    monkeypatch.setattr(encode, "_encode", fail_once)
    monkeypatch.setattr(encode, "STATES_AT_ONCE", 700)
    with pytest.raises(AssertionError):
        build()
    build()
    assert len(done) == len(set(done)) + 1 > 4
    assert_planted_senses_are_found(wsd_spark.load("m"))


def test_another_threshold_encodes_nothing_again(build, encoded):
    build()
    encoded.clear()
    build("--fresh --set encoder.ambiguous_below=-2")
    assert encoded == []
    assert len(wsd_spark.load("m").senses("bank")) == 1


def test_keys_are_kept_from_another_method_and_another_encoder(build, ice_path, tmp_path):
    shutil.copytree(ice_path, "m")
    before = list(map(keys, AMBIGUOUS))
    build()
    assert list(map(keys, AMBIGUOUS)) == before
    build(source=write_corpus(tmp_path / "new.txt", seed=3), encoder=write_encoder(tmp_path / "other", seed=1))
    assert list(map(keys, AMBIGUOUS)) == before


def test_keys_are_kept_on_going_back_to_ice_from_a_small_sample(build, sh, corpus, encoded):
    build()
    before = list(map(keys, AMBIGUOUS))
    encoded.clear()
    assert "--fresh saves that time" in sh(f"build {corpus} --out m")
    assert 0 < len(encoded) <= 150 * len(AMBIGUOUS)
    assert list(map(keys, AMBIGUOUS)) == before


def test_terms_and_lemmas_have_senses(build, corpus):
    text = corpus.read_text().replace("rock", "rock band").replace("bank taa", "banks taa")
    Path("forms.txt").write_text(text)
    more = """--set language=en --set vocabulary.lemmas=true --set 'vocabulary.terms=["rock band"]'"""
    build(more, "forms.txt", ["bank", "rock band"])
    texts = [sentence(word, topic) for word, topic in [("bank", 0), ("banks", 0), ("banks", 1)]]
    texts += [sentence("rock band", topic) for topic in (2, 3)]
    senses = [tag.sense for tags in wsd_spark.load("m").tag(texts, words=["bank", "rock band"]) for tag in tags]
    assert [senses.index(sense) for sense in senses] == [0, 0, 2, 3, 4]


def test_tagging_encodes_only_sentences_with_a_wanted_word_of_several_senses(encoder_path, encoded):
    wanted = sentence("bank", 0) + " bank."
    tags = wsd_spark.load(encoder_path).tag([sentence("loan", 0), sentence("rock", 2), wanted], words=["bank", "loan"])
    assert list(map(len, tags)) == [1, 0, 2]
    assert encoded == [wanted]


def test_a_dry_run_forecasts_the_encoding(build, sh, monkeypatch):
    forecast = build("--dry-run", how=sh.json)["encoding"]
    assert forecast["occurrences"] == pytest.approx(300 * len(WORDS), rel=0.05)
    assert forecast["seconds"] > 0
    assert not Path("m").exists()
    monkeypatch.setattr("wsd_spark.encoding.speed._LONG_SECONDS", 0)
    assert "senses.words" in build("--dry-run")
    assert "senses.words" in build()


def test_a_private_model_learns_a_new_sense_only_of_a_word_that_was_encoded(build, sh):
    build("--set senses.examples=false", words=["loan"])
    for word in "loan", "reed":
        examples = json.dumps([sentence(word, 4), sentence(word, 4)[5:], sentence(word, 4)[10:]])
        Path(f"{word}.toml").write_text(f"[{word}.examples]\nnovel = {examples}")
    sh("edit m loan.toml")
    names = [wsd_spark.load("m").disambiguate("loan", sentence("loan", topic)).name for topic in (0, 4)]
    assert names == [None, "novel"]
    assert "reed: its examples are not used" in sh("edit m reed.toml")
    assert "loan: its examples are not used" in build("--set senses.examples=false", words=["reed"])
    assert [len(wsd_spark.load("m").senses(word)) for word in ("loan", "reed")] == [1, 2]


def test_pseudo_words_are_told_apart(build, sh):
    (score,) = build("--set pseudowords.pairs=4", words=[], how=sh.json)["evaluation"]
    assert score["scores"][score["headline_metric"]] > 0.3  # some pairs share a topic
