"""Vectors, lexicons and labels as they are really published."""

import gzip

import pytest

import wsd_spark
from tests.planted import topic_words
from wsd_spark.dictionary.readers.any_format import read_lexicon
from wsd_spark.dictionary.sense_keys import sense_key_in
from wsd_spark.errors import InputError
from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.formats.word2vec import read_word2vec
from wsd_spark.text.tokeniser import Tokeniser

MONEY, RIVER = (" ".join(topic_words(topic)[:6]) for topic in (0, 1))
PLANTED = {"keeps money": MONEY, "Reeds line": RIVER, "sloping land": RIVER}


def planted(source, folder):
    """A case, in words that the planted model knows."""
    text = source.read_text()
    for old, new in PLANTED.items():
        text = text.replace(old, new)
    (folder / source.name).write_text(text)
    return folder / source.name


@pytest.mark.parametrize(("name", "good"), [("cut-utf8.bin", "the bank river"), ("blank-token.vec", "the bank")])
def test_a_bad_token_is_skipped_and_counted(cases, name, good):
    notes = []
    words, vectors = read_word2vec(str(cases / name), Tokeniser(), notes.append)
    assert (words, vectors.shape) == (good.split(), (len(words), 4))
    assert "not UTF-8 or not finite (1)" in notes[0]


def test_a_blank_token_may_come_first(tmp_path):
    (tmp_path / "a.txt").write_text(" 1 2\nbank 1 2\nriver nan 4\n")
    assert read_word2vec(str(tmp_path / "a.txt"), Tokeniser(), print)[0] == ["bank"]


@pytest.mark.parametrize("is_stated", [False, True])
def test_an_english_wordnets_ids_match_sense_keys(sh, induced_path, cases, tmp_path, is_stated):
    lexicon, labels = (planted(cases / name, tmp_path) for name in ("oewn-ids.xml", "bank-labels.csv"))
    if is_stated:
        text = lexicon.read_text().replace('oewn-bank__1.14.00.."', 'a" dc:identifier="bank%1:14:00::"')
        lexicon.write_text(text.replace('oewn-bank__1.17.01.."', 'b" dc:identifier="bank%1:17:01::"'))
    sh(f"fit-lexicon {induced_path} {lexicon} --out fitted")
    assert evaluate(wsd_spark.load("fitted"), read_dataset(labels)).scores["f1"] == 1
    assert wsd_spark.load("fitted").vector("bank%1:17:01::").any()
    sh(f"train-tagger {labels} --vectors {induced_path} --fallback fitted --out tagger --set tagger.epochs=1")
    assert set(wsd_spark.load("tagger").catalogue.keys) == set(wsd_spark.load("fitted").catalogue.keys)


def test_labels_that_are_no_keys_are_said_to_be_scored_as_clusters(sh, fitted_path, cases):
    assert "scored as clusters" in sh(f"evaluate {fitted_path} {cases}/bank-labels.csv")


def test_escapes_in_ids():
    assert sense_key_in("oewn-charles-ap-s_wain__1.17.00..") == "charles's_wain%1:17:00::"
    assert sense_key_in("oewn-all-out__5.00.00.well-sp-off.01") == "all-out%5:00:00:well_off:01"
    assert sense_key_in("bank..1") is None


def test_one_of_several_languages_is_chosen(cases):
    with pytest.raises(InputError, match=r"several languages: de, en.*lexicon\.language"):
        read_lexicon(str(cases / "two-languages.xml"))
    for language, key in ("en", "en-gift-1"), ("de", "de-Gift-1"):
        lexicon = read_lexicon(str(cases / "two-languages.xml"), language=language)
        assert [entry.key for entry in lexicon.entries] == [key]


def test_a_wordnet_takes_what_it_lacks_from_the_one_that_it_requires(sh, induced_path, cases, tmp_path):
    expand = cases / "expand-wordnet.xml"
    sh.fails(f"fit-lexicon {induced_path} {expand} --out fitted", "requires the wordnet omw-en 1.4")
    required = planted(cases / "oewn-ids.xml", tmp_path)
    required.write_text(required.read_text().replace('"oewn"', '"omw-en"'))
    sh(f"fit-lexicon {induced_path} {expand} {required} --out fitted")
    model = wsd_spark.load("fitted")
    assert [model.disambiguate("bank", f"bank {words}").sense for words in (MONEY, RIVER)] == ["x-bank-1", "x-bank-2"]
    assert len(model.senses("bank")) == 2


def test_another_languages_wordnet_lends_relations_and_no_context(cases, tmp_path):
    edge = '<SynsetRelation relType="also" target="oewn-s2"/><Definition>a firm'
    text = (cases / "oewn-ids.xml").read_text().replace('"oewn"', '"omw-en"').replace("<Definition>a firm", edge)
    (tmp_path / "en.xml").write_text(text)
    (tmp_path / "it.xml").write_text((cases / "expand-wordnet.xml").read_text().replace('"en"', '"it"'))
    lexicon = read_lexicon(str(tmp_path / "it.xml"), str(tmp_path / "en.xml"))
    assert (lexicon.language, lexicon.edges) == ("it", [("x-s1", "x-s2")])
    assert not any(lexicon.glosses.values())
    assert lexicon.translated_glosses["x-s2"] == "sloping land beside a river"


def test_missing_exception_lists_are_named(cases):
    assert "lacks noun.exc" in read_lexicon(str(cases / "wordnet-no-exc")).notes[0]


def test_labels_may_be_compressed_and_long(cases, tmp_path):
    rows = (cases / "bank-labels.csv").read_text() + f"bank,A bank {'and ' * 35_000}more.,x\n"
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(rows.encode()))
    assert len(read_dataset(tmp_path / "a.csv.gz").instances) == len(read_dataset(tmp_path).instances) == 3
