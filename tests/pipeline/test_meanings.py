"""Senses are meanings: not topics, not boilerplate, and not an effect of how the text is cut."""

import json
from pathlib import Path

import numpy as np
import pytest

import wsd_spark
from tests.pipeline.test_senses import assert_planted_senses_are_found
from tests.planted import AMBIGUOUS, topic_words
from tests.planted_grammar import KINDS, RUN, document, documents

DOCUMENTS = documents()
LONG = "training.epochs=20", "training.rounds=8"
FOOTER = (
    "This taaa message is for the named tcaa reader only. Please delete it. The views in it are not our tdaa views."
)


@pytest.fixture(scope="module", params=["ice", "adagram"])
def grammar(request, build_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammar")
    (folder / "text.txt").write_text("\n".join(DOCUMENTS))
    return wsd_spark.load(build_model(folder / "text.txt", folder / "model", f"method={request.param}", *LONG)["out"])


def ambiguous(model):
    return {word for word in model if len(model.senses(word)) > 1}


def kind_of(sense):
    return next(kind for kind, words in KINDS.items() if sense.substitutes[0] in map(str.lower, words))


def test_words_that_go_with_every_topic_keep_one_sense(grammar):
    assert not ambiguous(grammar) & {"the", "in", "1995", "june", "must", *KINDS["link"]}


@pytest.mark.parametrize("grammar", ["ice"], indirect=True)
def test_meanings_with_the_same_topics_are_told_apart_by_their_frames(grammar):
    kinds = {sense.key: kind_of(sense) for sense in grammar.senses("may")}
    assert sorted(kinds.values()) == ["modal", "month"]
    text = "they may go to tcaa in may 1995"
    assert [kinds[tag.sense] for tag in grammar.tag([text])[0] if tag.word == "may"] == ["modal", "month"]


def test_substitutes_and_labels_say_what_a_sense_means(grammar):
    senses = {kind_of(sense): sense for sense in grammar.senses("apple")}
    assert senses.keys() == {"firm", "fruit"}
    for kind, sense in senses.items():
        assert {*sense.substitutes[:4], "apple"} == set(map(str.lower, KINDS[kind]))
        assert sense.label.split(", ")[:2] == list(sense.substitutes[:2])


@pytest.mark.parametrize("grammar", ["ice"], indirect=True)
def test_capitals_are_evidence_only_where_the_text_has_them(grammar):
    (firm,) = (sense.key for sense in grammar.senses("apple") if kind_of(sense) == "firm")

    def chance(text):
        return grammar.disambiguate("apple", text).posterior[firm]

    assert chance("We bought Apple from you.") > 0.9
    assert chance("We bought apple from you.") < 0.1
    assert (
        chance("we bought apple from you") == chance("WE BOUGHT APPLE FROM YOU") == chance("We Bought Apple From You")
    )
    assert chance("taaa we bought apple from taac taad") > 0.95


def test_the_few_lower_case_uses_of_a_name_get_their_own_sense(sh):
    def seldom_modal(number, text):
        return text if number % 25 == 0 else text.replace(" may ", " can ")

    Path("text.txt").write_text("\n".join(seldom_modal(*numbered) for numbered in enumerate(DOCUMENTS)))
    sh(f"build text.txt --out model --set {' --set '.join(LONG)}")
    model = wsd_spark.load("model")
    month, modal = model.senses("may")
    assert (kind_of(month), kind_of(modal)) == ("month", "modal")
    assert modal.prior < 0.06
    assert all(" may " in example.text for example in model.examples(modal.key))


def test_the_first_example_is_a_whole_sentence_of_its_sense(sh):
    lines = [
        f"{text} {' '.join(topic_words(number // RUN % 8)[number % 30 :][:8])} bought apple"
        for number, text in enumerate(DOCUMENTS)
    ]
    Path("text.txt").write_text(
        "\n".join(text if number // RUN % 8 != 1 else lines[number] for number, text in enumerate(DOCUMENTS))
    )
    sh("build text.txt --out model")
    model = wsd_spark.load("model")
    for sense in model.senses("apple"):
        first = model.examples(sense.key)[0]
        assert first.text.endswith(".")
        assert model.disambiguate("apple", first.text, first.start).sense == sense.key
        assert f"example  {first.text}" in sh("senses model apple")


@pytest.mark.parametrize("n_records", [1, 4])
def test_senses_do_not_depend_on_how_the_text_is_cut(corpus, sh, n_records):
    books = np.array_split(np.array(corpus.read_text().splitlines(), object), n_records)
    Path("books.jsonl").write_text("\n".join(json.dumps({"text": " ".join(lines)}) for lines in books))
    sh("build books.jsonl --out model")
    assert_planted_senses_are_found(wsd_spark.load("model"))
    assert ambiguous(wsd_spark.load("model")) == AMBIGUOUS.keys()


def test_the_word_that_a_corpus_is_about_gets_its_senses(sh):
    rng = np.random.default_rng(0)
    lines = (document(number % 2, rng, n_sentences=4) for number in range(5000))
    Path("apple.txt").write_text("\n".join(line for line in lines if "apple" in line.lower()))
    sh("build apple.txt --out model --set training.epochs=20")
    assert len(wsd_spark.load("model").senses("apple")) == 2


@pytest.mark.parametrize("joint", ["\n", " "], ids=["as a paragraph", "within one"])
def test_a_repeated_footer_counts_once_and_is_reported(sh, joint):
    Path("mail.txt").write_text("\n".join(text + joint + FOOTER for text in DOCUMENTS))
    n_words = len(FOOTER.split()) - 3 * (joint == " ")  # a short sentence may recur by chance
    assert f"Repeated text, which counts once: {n_words * (len(DOCUMENTS) - 1):,} tokens" in sh(
        "build mail.txt --out model"
    )
    model = wsd_spark.load("model")
    assert not ambiguous(model) & {"taaa", "tcaa", "tdaa"}
    assert model.catalogue.vocabulary.counts_of(["message"]).tolist() == [1]
    assert [tag.word for tag in model.tag(["A message."])[0]] == ["message"]


def test_copies_in_other_parts_change_nothing_unless_they_are_to_count(sh):
    for name in "a.txt", "b.txt", "c.txt":
        Path(name).write_text("\n".join(DOCUMENTS[:400]))
    small = "--set input.part_bytes=100000 --set vocabulary.min_count=1"
    sh(f"build a.txt --out once {small}")
    sh(f"build a.txt b.txt c.txt --out thrice {small}")
    sh(f"build a.txt b.txt c.txt --out counted {small} --set vocabulary.count_repeats=true")
    once, thrice, counted = (wsd_spark.load(name).catalogue for name in ("once", "thrice", "counted"))
    assert once.vocabulary.counts.tolist() == thrice.vocabulary.counts.tolist()
    assert counted.vocabulary.counts.sum() >= 3 * once.vocabulary.counts.sum()
