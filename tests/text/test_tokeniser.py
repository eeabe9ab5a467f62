import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.text.sentences import sentence_at
from wsd_spark.text.tokeniser import Tokeniser


def words(text, **options):
    return [word for word, _, _ in Tokeniser(**options).tokens(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("l'avocat l’avocat lʼavocat", "l avocat l avocat l avocat"),
        ("Zürich Zu\u0308rich ZÜRICH", "zürich zürich zürich"),
        ("Москва Москва\u0301 йод", "москва москва йод"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("كَتَبَ، كتـــب", "كتب كتب"),
        ("Smörgåsbord på ön", "smörgåsbord på ön"),
        ("HTML5 3d a internationalisation", "html5 3d a internationalisation"),
        ("the bank's", "the bank s"),
        ("ﬁne inter\u00adnational Ｆｕｌｌ", "fine international full"),
        ("\ufeffone\ttwo\u00a0 three\r\nfour", "one two three four"),
        ("I ❤\ufe0fyou 👩\u200d🔬", "i you"),
        ("Maße Masse İzmir", "maße masse izmir"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_tokenised_text_is_taken_as_it_is():
    assert words("bank_NOUN 银行 , C#", split="whitespace", fold_case=False) == ["bank_NOUN", "银行", ",", "C#"]


@given(st.text(), st.sampled_from(["words", "whitespace"]))
def test_offsets_delimit_the_tokens_and_miss_no_letter(text, split):
    tokeniser, rest, last = Tokeniser(split), [], 0
    for word, start, stop in tokeniser.tokens(text):
        assert last <= start < stop
        assert tokeniser.tokens(text[start:stop]) == [(word, 0, stop - start)]
        assert word
        assert "\n" not in word
        rest, last = [*rest, text[last:start]], stop
    assert not any(unicodedata.category(c) in ("Ll", "Lu", "Nd") for c in "".join([*rest, text[last:]]))


def test_an_example_is_the_sentence_around_the_word():
    text = "First one. Mr. Smith sat on the bank of the river. Last one."
    sentence, start = sentence_at(text, text.index("bank"), text.index("bank") + 4)
    assert sentence == "Mr. Smith sat on the bank of the river."
    assert sentence[start:][:4] == "bank"
