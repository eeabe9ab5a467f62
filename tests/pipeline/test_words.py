"""Terms and lemmas, from a build to its queries and tags."""

import re
from itertools import cycle
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import wsd_spark
from tests.planted import sentence
from wsd_spark.dictionary.word_vectors import word_vectors_of
from wsd_spark.pipeline.stages.lemmas import Lemmas


def respelt(corpus, **spellings):
    """The planted corpus, with each of some words spelt in turn in several ways."""
    turns = {word: cycle(own) for word, own in spellings.items()}
    text = re.sub("|".join(spellings), lambda match: next(turns[match[0]]), corpus.read_text())
    Path("text.txt").write_text(text)


def sense_in(model, word, spelling, topic):
    return model.disambiguate(word, sentence(spelling, topic)).sense


@pytest.mark.parametrize("method", ["ice", "adagram"])
def test_a_term_is_one_word_in_training_queries_and_tags(sh, corpus, method):
    respelt(corpus, bank=["AT&T"], rock=["New York", "new  york"], loan=["C++"], reed=["C"])
    Path("terms.txt").write_bytes("c++\r\nNew York\r\n\r\nAT&T \r\nNever Seen\r\n".encode("utf-8-sig"))
    said = sh(f"build text.txt --out m --set method={method} --set vocabulary.terms=terms.txt")
    assert "Not in the vocabulary, though in vocabulary.terms: Never Seen" in said
    model = wsd_spark.load("m")
    assert [len(model.senses(word)) for word in ("AT&T", "new  York", "C++", "C")] == [2, 2, 1, 1]
    assert not {"york", "t"} & set(model)
    assert sense_in(model, "at&t", "AT&T", 0) != sense_in(model, "at&t", "AT&T", 1)
    example = model.examples("at&t#2")[0]
    assert example.text[example.start : example.stop] == "AT&T"
    text = "C++, C and New York at t-shirts"
    assert [(text[tag.start : tag.stop], tag.word) for tag in model.tag([text])[0]] == [
        ("C++", "c++"),
        ("C", "c"),
        ("New York", "new york"),
    ]
    Path("in.txt").write_text(text)
    sh("tag m in.txt --out tagged")
    sh("tag m in.txt --out inline --format inline")
    assert re.fullmatch(r"c\+\+#1, c#1 and new_york#\d at t-shirts\n", Path("inline/part-00000-0000.txt").read_text())
    assert [line["token"] for sense in sh.json("concordance tagged 'NEW YORK'") for line in sense["lines"]] == [
        "New York"
    ]
    sh("export m --format word2vec --out senses.txt")
    assert "\nnew_york#2 " in Path("senses.txt").read_text()


def test_whatever_senses_words_names_is_a_term(sh, corpus):
    respelt(corpus, bank=["Coca-Cola"])
    sh("""build text.txt --out m --set 'senses.words=["coca-cola"]'""")
    assert [len(wsd_spark.load("m").senses(word)) for word in ("Coca-Cola", "rock")] == [2, 1]


@pytest.mark.parametrize(
    ("language", "lemma", "seen", "unseen"),
    [
        ("en", "jaguar", ["jaguar", "Jaguars"], "jaguars"),
        ("en", "write", ["wrote", "writes", "write"], "written"),
        ("fr", "avocat", ["avocat", "avocats"], "avocates"),
        ("sv", "bank", ["banken", "bankerna", "bank"], "bankernas"),
    ],
)
def test_inflected_forms_share_their_words_senses(sh, corpus, language, lemma, seen, unseen):
    respelt(corpus, bank=seen)
    sh(f"build text.txt --out m --set language={language} --set vocabulary.lemmas=true")
    model = wsd_spark.load("m")
    assert model.catalogue.vocabulary.counts_of([lemma]) == corpus.read_text().count("bank")
    assert [sense.key for sense in model.senses(unseen)] == [f"{lemma}#1", f"{lemma}#2"]
    assert (
        sense_in(model, lemma, seen[0], 0) == sense_in(model, seen[1], unseen, 0) != sense_in(model, lemma, unseen, 1)
    )
    Path("in.txt").write_text(text := f"{seen[0]} {unseen}")
    sh("tag m in.txt --out tagged")
    tags = [(text[tag.start : tag.stop], tag.word) for tag in pd.read_parquet("tagged").itertuples()]
    assert tags == [(seen[0], lemma), (unseen, lemma)]
    assert sum(sense["occurrences"] for sense in sh.json(f"concordance tagged {seen[1]}")) == 2
    vectors = word_vectors_of(model)
    assert (vectors.targets[vectors.vocabulary.find(seen[1])] == vectors.targets[model.word_id(lemma)]).all()


def test_forms_reach_min_count_together_and_terms_and_names_stay_themselves(sh, corpus):
    Path("text.txt").write_text(
        corpus.read_text() + "jaguar taaa jaguars\n" * 3 + "Windows taaa window\n" * 5 + "Wales taaa\n" * 200
    )
    lemmas = "--set vocabulary.count_repeats=true --set language=en --set vocabulary.lemmas=true --set method=adagram"
    sh(f"""build text.txt --out m {lemmas} --set 'vocabulary.terms=["Windows"]'""")
    sh("export m --format adagram --out m.adagram")
    sh("import m.adagram --out back")
    for name in "m", "back":
        tags = wsd_spark.load(name).tag(["jaguars windows window wales"])[0]
        assert [tag.word for tag in tags] == ["jaguar", "windows", "window", "wales"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("vocabulary.lemmas=true", "needs the setting language"),
        ("vocabulary.lemmas=true --set language=xx", "It is 'xx'"),
        ("vocabulary.terms=missing.txt", "There is no file missing.txt"),
        ("vocabulary.terms=wide.txt", "is not UTF-8"),
    ],
)
def test_mistakes_are_named_before_any_work(sh, corpus, settings, message):
    Path("wide.txt").write_text("AT&T", "utf-16")
    sh.fails(f"build {corpus} --out m --set {settings}", message)
    assert not Path("m.work").exists()


def test_the_forms_of_a_pseudo_words_halves_lead_to_it():
    lemmas = Lemmas(
        *(pa.array(words, pa.large_string()) for words in (["cats", "dogs", "owls"], ["cat", "dog", "owl"]))
    )
    assert lemmas.conflated([["owl", "cat"]]).lemmas.to_pylist() == ["owl + cat", "dog", "owl + cat"]
