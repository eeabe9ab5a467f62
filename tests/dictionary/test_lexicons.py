import gzip
from pathlib import Path

import pytest

from wsd_spark.dictionary.lexicon import SenseEntry
from wsd_spark.dictionary.readers.any_format import read_lexicon
from wsd_spark.errors import InputError

WORDNET = {
    "data.noun": '  1 A licence\n00000010 05 n 01 goose 0 001 @ 00000020 n 0000 | a large bird; "the goose hissed"\n'
    "00000020 05 n 02 water_bird 0 goose 1 000 | a bird that swims\n",
    "index.sense": "goose%1:05:01:: 00000020 2 0\ngoose%1:05:00:: 00000010 1 3\nwater_bird%1:05:00:: 00000020 1 0\n",
    "noun.exc": "geese goose\n",
}
WN_LMF = """<LexicalResource><Lexicon language="en-GB">
<LexicalEntry id="e1"><Lemma writtenForm="goose" partOfSpeech="n"/><Form writtenForm="geese"/>
<Sense id="s1" synset="c1"><SenseRelation relType="also" target="s2"/><Count>4</Count></Sense></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="silly" partOfSpeech="s"/><Sense id="s2" synset="c2"/></LexicalEntry>
<Synset id="c1"><Definition>a bird</Definition><SynsetRelation relType="hypernym" target="c3"/></Synset>
</Lexicon></LexicalResource>"""
SALDO = """<LexicalResource><Lexicon><feat att="language" val="swe"/>
<LexicalEntry><Lemma/><Sense id="PRIM..1"/></LexicalEntry>
<LexicalEntry><Lemma><FormRepresentation><feat att="writtenForm" val="ska"/><feat att="partOfSpeech" val="vb"/>
</FormRepresentation><FormRepresentation><feat att="writtenForm" val="skola"/><feat att="partOfSpeech" val="vb"/>
</FormRepresentation></Lemma><Sense id="skola..2"><SenseRelation targets="PRIM..1"/><SenseRelation targets="då..1"/>
</Sense></LexicalEntry></Lexicon></LexicalResource>"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return str(folder)


def test_wordnet_gives_senses_in_its_own_order(tmp_path):
    lexicon = read_lexicon(write(tmp_path, WORDNET))
    assert [entry.key for entry in lexicon.entries if entry.lemma == "goose"] == ["goose%1:05:00::", "goose%1:05:01::"]
    assert lexicon.entries[1] == SenseEntry("water_bird%1:05:00::", "water bird", "n", "n00000020", 0)
    assert lexicon.glosses["n00000010"] == "a large bird"
    assert lexicon.edges == [("n00000010", "n00000020")]
    assert "hissed" in lexicon.examples["n00000010"]
    assert lexicon.forms == [("geese", "goose", "n")]


def test_wn_lmf_joins_senses_through_their_synsets(tmp_path):
    lexicon = read_lexicon(write(tmp_path, {"wn.xml": WN_LMF}) + "/wn.xml")
    assert lexicon.entries == [SenseEntry("s1", "goose", "n", "c1", 4), SenseEntry("s2", "silly", "a", "c2", 0)]
    assert lexicon.language == "en"
    assert lexicon.glosses == {"c1": "a bird"}
    assert lexicon.edges == [("c1", "c2"), ("c1", "c3")]


def test_saldo_puts_a_senses_own_spelling_first_and_drops_the_root(tmp_path):
    (tmp_path / "saldo.xml.gz").write_bytes(gzip.compress(SALDO.encode()))
    lexicon = read_lexicon(str(tmp_path / "saldo.xml.gz"))
    assert [entry[:3] for entry in lexicon.entries] == [("skola..2", "skola", "v"), ("skola..2", "ska", "v")]
    assert lexicon.language == "sv"
    assert lexicon.edges == [("skola..2", "då..1")]


@pytest.mark.parametrize(
    ("files", "name", "message"),
    [
        ({"data.noun": ""}, "", "no index.sense"),
        (WORDNET | {"data.noun": "nonsense\n"}, "", "data.noun, line 1"),
        (WORDNET | {"data.noun": ""}, "", "synset of goose"),
        ({"a.xml": "<a><b></a>"}, "a.xml", "line 1: bad XML"),
        ({"a.xml": "<a/>"}, "a.xml", "holds no senses"),
        ({"a.csv": "sense,word\na,b\na,c\n"}, "a.csv", "line 3: a is also on line 2"),
        ({"a.csv": "sense,word,count\na,b,-1\n"}, "a.csv", "line 2: the count"),
        ({"a.csv": "id,word\na,b\n"}, "a.csv", "no column 'sense'"),
        ({}, "absent.xml", "no file or folder"),
    ],
)
def test_a_bad_lexicon_names_the_cause(tmp_path, files, name, message):
    write(tmp_path, files)
    with pytest.raises(InputError, match=message):
        read_lexicon(str(tmp_path / name))


def test_all_of_wordnet_loads():
    if not Path("/usr/share/wordnet/index.sense").exists():
        pytest.skip("WordNet is absent; install wordnet-base and wordnet-sense-index")
    lexicon = read_lexicon("/usr/share/wordnet")
    assert len(lexicon.entries) == 206_941
    assert len(lexicon.glosses) == 117_659


def test_all_of_saldo_loads(data):
    lexicon = read_lexicon(str(data / "lexicons" / "saldo_150526.xml.gz"))
    assert len({entry.key for entry in lexicon.entries} | {"PRIM..1"}) == 131_020
