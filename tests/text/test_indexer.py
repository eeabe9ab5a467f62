from collections import defaultdict
from itertools import count
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.text.indexer import Indexer, growing_indexer
from wsd_spark.text.tokeniser import Tokeniser


@given(st.lists(st.text(st.sampled_from("aAé\u0301 .\n\r😀я"), max_size=30), max_size=5))
def test_indexing_in_bulk_agrees_with_tokenising_each_text(texts):
    ids = defaultdict(count().__next__)
    _, tokens, offsets, starts, stops, _ = Indexer(Tokeniser(), ids.__getitem__).index(texts)
    for number, text in enumerate(texts):
        found = [(tokens[i], starts[i], stops[i]) for i in range(*offsets[number : number + 2]) if tokens[i] >= 0]
        assert found == [(ids[word], start, stop) for word, start, stop in Tokeniser().tokens(text)]


def test_paragraphs_end_with_a_boundary_and_unknown_words_leave_no_gap():
    batch = Indexer(Tokeniser(), lambda word: "ab".find(word)).index(["a x b\n\nx\nb", "", "a"])
    assert batch.tokens.tolist() == [0, 1, -1, 1, -1, 0, -1]
    assert batch.offsets.tolist() == [0, 5, 5, 7]


def test_ids_survive_the_growth_of_the_table():
    indexer, numbers = Indexer(Tokeniser(), int), list(range(300_000))
    for _ in range(2):
        assert indexer.index([" ".join(map(str, numbers))]).tokens[:-1].tolist() == numbers


@given(st.lists(st.lists(st.sampled_from(["a ", "ab, ", "b.\n", "c"]), max_size=60).map("".join), max_size=3))
def test_long_texts_are_indexed_in_slices_as_they_would_be_whole(texts):
    whole = growing_indexer(Tokeniser())[0].index(texts)
    with patch.multiple("wsd_spark.text.indexer", _SLICE=7, LONG_TEXT=0, _MARGIN=30):
        sliced = growing_indexer(Tokeniser())[0].index(texts)
    assert [list(column) for column in sliced] == [list(column) for column in whole]
