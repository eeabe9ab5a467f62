import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.errors import InputError
from wsd_spark.text.batch import batch_of_one
from wsd_spark.text.indexer import Indexer
from wsd_spark.text.phrases import PhraseTrie
from wsd_spark.text.tokeniser import Tokeniser


@given(st.text(st.sampled_from("aAé\u0301 .\n\r😀я"), max_size=30), st.sampled_from(["words", "whitespace"]))
def test_a_query_is_read_as_the_indexer_reads_it(text, split):
    plain, compiled = batch_of_one(text, Tokeniser(split), len), Indexer(Tokeniser(split), len).index([text])
    assert [column.tolist() for column in plain[1:]] == [column.tolist() for column in compiled[1:]]


def test_each_character_of_a_token_leads_to_it():
    batch = Indexer(Tokeniser(), len).index(["a", "to be\nor"])
    assert [batch.token_at(1, character) for character in (0, 1, 3, 4, 6, 7)] == [2, 2, 3, 3, 5, 5]


@pytest.mark.parametrize("at", [-1, 3, 9, 99])
def test_an_offset_outside_every_token_is_an_error(at):
    with pytest.raises(InputError, match="offset"):
        Indexer(Tokeniser(), len).index(["the banks", "and another text"]).token_at(0, at)


def test_phrases_are_matched_longest_first_and_never_across_a_gap():
    trie = PhraseTrie([[0], [0, 1], [0, 1, 2], [1, 2]], 4)
    batch = batch_of_one("0 1 2 3 0-1 0, 1 2 0\n1", Tokeniser(), int)
    firsts, lengths, phrases = trie.find(batch)
    assert firsts.tolist() == [0, 4, 6, 7, 9]
    assert lengths.tolist() == [3, 2, 1, 2, 1]
    assert phrases.tolist() == [2, 1, 0, 3, 0]
