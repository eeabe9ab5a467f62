from pathlib import Path

import numpy as np
import pytest

import wsd_spark
from tests.planted import sentence, topic_words


@pytest.fixture
def train(sh, tiny_encoder):
    def run(labels, more=""):
        rng = np.random.default_rng(1)
        rows = [f"{word},{sentence(word, topic, rng)},{label}" for word, topic, label in labels * 10]
        Path("labels.csv").write_text("\n".join(["word,sentence,sense", *rows]))
        sh(f"train-tagger labels.csv --encoder {tiny_encoder} --out m {more}")
        return wsd_spark.load("m")

    return run


def answers(model, word, *topics):
    return [model.disambiguate(word, sentence(word, topic)).sense for topic in topics]


def test_it_learns_from_labels_alone(train, sh):
    model = train([("crane", 6, "bird"), ("crane", 7, "machine"), ("loan", 0, "debt")])
    assert answers(model, "crane", 6, 7) == ["bird", "machine"]
    assert [tag.sense for tag in model.tag([sentence("loan crane", 7)])[0]] == ["debt", "machine"]
    assert sh.json("evaluate m labels.csv")["scores"]["f1"] == 1
    sh("report m --out page.html")
    assert "labelled sentences" in Path("page.html").read_text()


@pytest.mark.parametrize("source", ["--encoder {}", "--vectors vectors.txt --set tagger.epochs=1"])
def test_a_tagger_with_no_model_behind_it_folds_case_by_its_language(sh, tiny_encoder, source):
    Path("vectors.txt").write_text("Irmak 1 0\nsu 0 1\nköy 1 1\n")
    Path("labels.csv").write_text("word,sentence,sense\n" + "ırmak,su ırmak,river\nırmak,köy ırmak,name\n" * 5)
    sh(f"train-tagger labels.csv {source.format(tiny_encoder)} --out m --set language=tr")
    assert [tag.word for tag in wsd_spark.load("m").tag(["Irmak su, IRMAK köy"])[0]] == ["ırmak", "ırmak"]


def test_senses_with_no_labels_are_known_by_their_glosses(train, fitted_path):
    model = train([("bank", 0, "bank.money"), ("bank", 1, "bank.river")], f"--fallback {fitted_path}")
    assert answers(model, "bank", 0, 1) == ["bank.money", "bank.river"]
    assert "bank.deposit" in [sense.key for sense in model.senses("bank")]
    assert answers(model, "zorp", 6, 4) == ["zorp.bird", "zorp.fish"]


def test_senses_with_no_glosses_are_known_by_their_neighbours(train, sh, induced_path):
    rows = ["sense,word,related", "bank.1,bank,", "bank.2,bank,"]
    for name, topic in ("music", 2), ("stone", 3):
        rows += [f"{name},rock,", *(f"{word}.1,{word},{name}" for word in topic_words(topic)[:5])]
    Path("senses.csv").write_text("\n".join(rows))
    sh(f"fit-lexicon {induced_path} senses.csv --out fitted")
    model = train([("bank", 0, "bank.1"), ("bank", 1, "bank.2")], "--fallback fitted")
    assert answers(model, "rock", 2, 3) == ["music", "stone"]


@pytest.mark.parametrize("options", ["", "--vectors a --encoder b"])
def test_it_takes_vectors_or_an_encoder(sh, options):
    sh.fails(f"train-tagger labels.csv --out m {options}", "either --vectors")
