import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.dictionary.forms import with_symbols
from wsd_spark.text.batch import batch_of_one
from wsd_spark.text.indexer import Indexer
from wsd_spark.text.marks import Gap, gaps
from wsd_spark.text.tokeniser import Tokeniser

TERMS = "C++", "C#", "U.S.", "AT&T", ".NET", "New York", "new  york times", "York Minster", "L’Oréal", "Coca-Cola"
TOKENISER = Tokeniser().with_terms(TERMS)


def words(text, tokeniser=TOKENISER):
    return "|".join(word for word, _, _ in tokeniser.tokens(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She writes C++ and C# but not C.", "she|writes|c++|and|c#|but|not|c"),
        ("The U.S. told us about AT&T's (C++).", "the|u.s.|told|us|about|at&t|s|c++"),
        ("look at t-shirts, at & t, vitamin C", "look|at|t|shirts|at|t|vitamin|c"),
        ("The New York Times left New\u00a0 York", "the|new york times|left|new york"),
        ("new york minster; new, york minster", "new york|minster|new|york minster"),
        ("new\nyork", "new|york"),
        (".NET at example.net in the U.S.A.", ".net|at|example|net|in|the|u|s|a"),
        ("L'ORÉAL, L’Ore\u0301al, Coca\u2011Cola, coca cola", "l'oréal|l'oréal|coca-cola|coca|cola"),
        ("+&.", ""),
    ],
)
def test_terms_are_matched_longest_first_and_with_their_punctuation(text, expected):
    assert words(text) == expected


def test_a_term_keeps_its_offsets_and_its_punctuation_leaves_no_mark():
    text = "In the U.S. we use .NET, 😀 in New York"
    batch = batch_of_one(text, TOKENISER, len)
    spellings = [text[start:stop] for start, stop in zip(batch.starts, batch.stops, strict=True)]
    assert spellings[:-1] == ["In", "the", "U.S.", "we", "use", ".NET", "in", "New York"]
    assert gaps(batch.marks[1:7]).tolist() == [*[Gap.nothing] * 5, Gap.pause]


def test_only_what_is_not_one_token_is_a_term():
    assert Tokeniser().with_terms(["Bank", "+++", "", " AT&T ", "at&t"]).terms == ("at&t",)
    assert Tokeniser(fold_case=False).with_terms(["AT&T"]).tokens("at&t AT&T")[2:] == [("AT&T", 5, 9)]
    assert words("a_b c d c", Tokeniser("whitespace").with_terms(["a_b", "c d"])) == "a_b|c d|c"


@pytest.mark.parametrize("language", ["en", "tr", "fa"])
def test_an_ascii_term_keeps_its_spaces_in_every_language(language):
    tokeniser = Tokeniser().for_language(language).with_terms(["Van  Gogh", "at&t"])
    assert tokeniser.spelling("Van Gogh") == "van gogh"
    assert [word for word, _, _ in tokeniser.tokens("Van Gogh, AT&T")] == ["van gogh", "at&t"]


@given(st.lists(st.text("aB я'ו\" \n.\u0301\u200b", max_size=6), max_size=4))
def test_a_spelling_does_not_depend_on_the_rest_of_the_list(typed):
    tokeniser = Tokeniser().with_terms(["a b"])
    assert tokeniser.spellings(typed) == list(map(tokeniser.spelling, typed))


def test_a_dictionary_has_as_terms_only_the_spellings_that_punctuation_makes():
    lemmas = "C++", "U.S. Army", "AT&T", ".22", "Wash.", "X-ray", "o'clock", "bank, the", "rock (music)"
    assert with_symbols(TOKENISER, lemmas).terms == (".22", "at&t", "c++", "u.s.")


PHRASES = st.lists(st.sampled_from("abc"), min_size=2, max_size=4).map(" ".join)


@given(st.lists(PHRASES, min_size=1), st.lists(st.sampled_from("abc"), max_size=30).map(" ".join))
def test_matching_agrees_with_a_regular_expression(terms, text):
    pattern = "|".join([*sorted(terms, key=len, reverse=True), r"\w"])
    assert Tokeniser().with_terms(terms).tokens(text) == [(m[0], *m.span()) for m in re.finditer(pattern, text)]


@given(st.lists(st.sampled_from([*TERMS, "new", "c", " ", " ", "+", ".", "\n", "&", "é"])).map("".join))
def test_the_indexer_and_a_query_find_the_same_terms(text):
    one, many = batch_of_one(text, TOKENISER, len), Indexer(TOKENISER, len).index([text])
    for ours, theirs in zip(one[1:], many[1:], strict=True):
        np.testing.assert_array_equal(ours, theirs)
