import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wsd_spark
from tests.planted import AMBIGUOUS, sentence, topic_words
from tests.samples import HOSTILE, TEXTS, publish_words
from wsd_spark import InputError
from wsd_spark.arrays import unit
from wsd_spark.model.results import Occurrence
from wsd_spark.senses.neighbours import nearest

PIECES = [
    "bank",
    "Rock",
    "taaa",
    "tbaa",
    "tcaa",
    "é",
    "e\u0301",
    "😀",
    "\ufe0f",
    "𝒳",
    " ",
    " ",
    "\r\n",
    "\n",
    "'",
    "\ud800",
]


def test_tags_agree_with_disambiguate_on_every_token(model):
    tagged = [(text, one) for text, tags in zip(TEXTS, model.tag(TEXTS), strict=True) for one in tags]
    together = model.posteriors_by_key([Occurrence(one.word, text, one.start) for text, one in tagged])
    assert len(tagged) > 100
    for (text, one), in_bulk in zip(tagged, together, strict=True):
        alone = model.disambiguate(one.word, text, one.start)
        assert alone.sense == max(in_bulk, key=in_bulk.get) == one.sense
        assert alone.posterior == pytest.approx(in_bulk, abs=1e-4)
        assert alone.posterior[one.sense] == pytest.approx(one.probability, abs=1e-4)


def test_context_stops_at_the_paragraph_and_skips_unknown_words(window_model):
    model = window_model
    text = "taaa taab.\ntaac zzz the banks taad.\r\ntaae taaf."
    alone = model.disambiguate("bank", "taac qqq the bank taad")
    assert model.disambiguate("bank", text, text.index("anks")) == alone
    assert model.posteriors_by_key([Occurrence("bank", text, text.index("anks"))]) == [
        pytest.approx(alone.posterior, abs=1e-4)
    ]
    with pytest.raises(InputError, match="does not hold 'bank'"):
        model.disambiguate("bank", text)


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=4))
def test_every_known_token_is_tagged_at_its_offsets(model, texts):
    for text, tags in zip(texts, model.tag(texts), strict=True):
        known = [token for token in model.tokeniser.tokens(text) if token[0] in model]
        assert [(one.word, one.start, one.stop) for one in tags] == known
        assert all(text[one.start : one.stop].lower().replace("\ufe0f", "") == one.word for one in tags)


def test_empty_null_and_unknown_texts_have_no_tags_and_a_zero_vector(model):
    texts = ["", None, pd.NA, float("nan"), "nothing known", "\n", "bank"]
    assert list(map(len, model.tag(pd.Series(texts)))) == [0, 0, 0, 0, 0, 0, 1]
    assert np.linalg.norm(model.embed(texts), axis=1) == pytest.approx([0, 0, 0, 0, 0, 0, 1])
    assert model.tag([]) == []
    assert model.embed([]).shape == (0, 24)
    for bad in "one string", [3]:
        with pytest.raises(InputError):
            model.tag(bad)


def test_threads_can_share_a_model(model):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.tag, [TEXTS * 20] * 8)) == [model.tag(TEXTS * 20)] * 8


def test_case_does_not_matter_to_a_folded_model(model):
    assert "Bank" in model
    assert model.senses("Bank") == model.senses("bank")
    assert model.most_similar("BANK#2") == model.most_similar("bank#2")
    upper, lower = model.disambiguate("Bank", sentence("BANK", 1)), model.disambiguate("bank", sentence("bank", 1))
    assert upper.posterior == pytest.approx(lower.posterior)


def test_unknown_context_words_are_skipped(window_model):
    model = window_model
    far, near = (model.disambiguate("bank", f"tbaa {'qqq ' * n}bank zzz tbab") for n in (50, 1))
    assert far == near
    assert far.n_context_words == 2
    result = model.disambiguate("bank", "qqq bank zzz")
    assert not result.has_evidence
    assert result.posterior == pytest.approx({sense.key: sense.prior for sense in model.senses("bank")})


def test_an_unknown_target_is_a_key_error_with_near_spellings(model):
    with pytest.raises(KeyError, match="Did you mean bank"):
        model.senses("bnak")
    with pytest.raises(KeyError, match="It has bank#1, bank#2"):
        model.vector("bank#9")


@pytest.fixture(scope="module", params=["ice", "adagram"])
def private(request, build_model, corpus, tmp_path_factory):
    """A model with no examples, of a corpus with one more word, which is rare."""
    rng, folder = np.random.default_rng(1), tmp_path_factory.mktemp("private")
    (folder / "a.txt").write_text(corpus.read_text() + "".join(sentence("rare", 2, rng) + "\n" for _ in range(25)))
    build_model(folder / "a.txt", folder / "m", f"method={request.param}", "training.rounds=2", "senses.examples=false")
    return wsd_spark.load(folder / "m")


def test_a_word_with_one_meaning_seen_25_times_has_one_sense(private):
    assert [(sense.key, sense.prior) for sense in private.senses("rare")] == [("rare#1", 1)]


def test_asking_for_more_neighbours_than_exist_gives_those_that_do(tmp_path):
    model = wsd_spark.load(publish_words(tmp_path / "m", [f"w{n}" for n in range(20)]))
    assert sorted(key for key, _ in model.most_similar("w3#2", 200)) == sorted(set(model.catalogue.keys) - {"w3#2"})
    assert model.most_similar("w3", 0) == []
    assert model.most_similar([]) == []


def test_a_count_above_two_to_the_31_is_exact(tmp_path):
    frame = wsd_spark.load(publish_words(tmp_path / "m", ["a", "b"], [2**33 + 4, 8])).inventory()
    assert frame["count"].tolist() == [3 * 2**31 + 3, 2**31 + 1, 6, 2]


@given(st.integers(0, 600), st.integers(1, 3000), st.integers(0, 40))
def test_nearest_is_an_exact_search(n_queries, n_candidates, n):
    vectors = np.random.default_rng(n).integers(-99, 20, (n_queries + n_candidates, 6)).astype(np.float32)
    queries, candidates = np.abs(vectors[:n_queries]), vectors[n_queries:]
    (ids, products), every = nearest(queries, candidates, n), queries @ candidates.T
    assert np.array_equal(products, -np.sort(-every)[:, :n])
    assert np.array_equal(products, np.take_along_axis(every, ids, axis=1))
    assert np.diff(np.sort(ids)).all()


def test_senses_are_described_by_their_own_topic(model):
    for word, topics in AMBIGUOUS.items():
        for topic in topics:
            key, own = model.disambiguate(word, sentence(word, topic)).sense, set(topic_words(topic))
            (sense,) = [sense for sense in model.senses(word) if sense.key == key]
            assert own & set(sense.label.split(", "))
            assert len(own & set(sense.context_words)) >= 5
            assert len(own & {other.partition("#")[0] for other in sense.neighbours}) >= 5
            assert sense.examples == tuple(example.text for example in model.examples(key)[:3])
            assert all(own & set(text.split()) for text in sense.examples)


def test_examples_are_real_text_with_the_word_at_its_offsets(model, corpus):
    text, examples = corpus.read_text(), model.examples("bank#1") + model.examples("loan")
    assert len(examples) >= 5
    for example in examples:
        assert example.text.strip("… ") in text
        assert example.text[example.start : example.stop] in ("bank", "loan")


def test_examples_can_be_left_out(private):
    assert private.examples("bank") == []
    assert private.senses("bank")[0].examples == ()
    assert not [name for name in private.contents.arrays if "example" in name]


def test_the_inventory_has_a_row_for_each_sense(model):
    frame = model.inventory()
    assert frame.key.tolist() == [sense.key for word in model for sense in model.senses(word)]
    assert frame.groupby("word").prior.sum().to_numpy() == pytest.approx(1)
    assert frame[frame.word == "bank"]["count"].sum() == pytest.approx(600, abs=1)


def test_sentence_vectors_use_the_sense_in_context(model):
    """The texts hold the same words, and differ only in the paragraph that bank is in."""
    one, other = (" ".join(topic_words(topic)[:4]) for topic in (0, 1))
    texts = [f"{one} bank\n{other}", f"{one}\nbank {other}"]
    senses = [model.vector(model.disambiguate("bank", text).sense) for text in texts]
    vectors = model.embed(texts)
    assert unit(vectors[0] - vectors[1]) @ unit(senses[0] - senses[1]) > 0.9
    money, river, money_again = model.embed([sentence("bank", 0), sentence("bank", 1), sentence("loan", 0)])
    assert money @ money_again > 0.9 > 0.5 > money @ river


def test_the_summary_example_covers_the_main_topics(model):
    summarise = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "summarise.py"))["summarise"]
    rng, topics = np.random.default_rng(0), [0, 0, 0, 0, 0, 7, 3, 3, 3, 3]
    sentences = [sentence("the", topic, rng) + "." for topic in topics]
    summary = summarise(model, " ".join([*sentences, "Nothing known."]), 2)
    assert [topics[sentences.index(one)] for one in summary] == [0, 3]
    assert summarise(model, "") == []


def test_escapes_in_a_model_stay_text_on_the_terminal(command, tmp_path):
    word = HOSTILE.lower().replace(" ", "/")
    code, out, _ = command("senses", publish_words(tmp_path / "m", ["a", word]), word)
    assert code == 0
    assert "\\x1b[2j\\x9b#1" in out
    assert "\x1b" not in out


def test_a_query_from_python_imports_nothing_heavy(window_model_path):
    model_path = window_model_path
    script = (
        f"import sys, wsd_spark; wsd_spark.load({model_path!r}).disambiguate('bank', 'bank taaa'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "wsd_spark.model.model" in loaded
    assert not {"pydantic", "numba", "pandas", "scipy", "pyspark"} & set(loaded)


def test_most_similar_takes_a_vector_or_a_matrix(model):
    vector = model.vector("bank#2")
    assert [key for key, _ in model.most_similar(3 * vector, 4)] == ["bank#2", *dict(model.most_similar("bank#2", 3))]
    assert [found[0][0] for found in model.most_similar(np.stack([vector, model.vector("loan")]))] == [
        "bank#2",
        "loan#1",
    ]
    assert model.most_similar(vector.tolist(), 1)[0][0] == "bank#2"
    for wrong in vector[1:], 0 * vector, vector * np.nan, ["bank", vector]:
        with pytest.raises(wsd_spark.InputError, match="vector"):
            model.most_similar(wrong)


def test_tag_takes_a_list_of_words(model):
    text = "loan bank taaa rock"
    assert model.tag([text], words=["Rock", "bank"]) == [model.tag([text])[0][1::2]]
    assert model.tag([text], words=[]) == [[]]
    with pytest.raises(wsd_spark.InputError, match="list of words"):
        model.tag([text], words="bank")


def test_a_line_break_in_mid_sentence_changes_no_answer(window_model):
    whole = sentence("bank", 1).capitalize().partition(" bank")[0] + " bank."
    broken = whole.replace(" bank", "\nbank")
    assert window_model.disambiguate("bank", broken) == window_model.disambiguate("bank", whole)
    assert window_model.tag([broken]) == window_model.tag([whole])
    assert not window_model.disambiguate("bank", whole.replace(" bank", "\n\nbank")).has_evidence


def test_a_frame_has_the_tags_and_the_inventory_has_the_senses(model):
    texts = [sentence("bank", 0), None, sentence("rock", 2)]
    tags = [(at, *tag, tag.fit) for at, own in enumerate(model.tag(texts)) for tag in own]
    assert list(model.tag_frame(texts).drop(columns="name").itertuples(index=False)) == tags
    assert list(model.tag_frame([]).columns) == list(model.tag_frame(texts).columns)
    rows = model.inventory().drop(columns=["word", "count"]).itertuples(index=False)
    assert list(rows) == [sense for word in model for sense in model.senses(word)]
