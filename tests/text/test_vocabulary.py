import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.text.vocabulary import PackedVocabulary, Vocabulary, pack_words


@given(st.lists(st.text("aé ", min_size=1, max_size=3), unique=True), st.text("aé \n", max_size=3))
def test_packed_words_answer_as_a_list_does(words, query):
    packed = PackedVocabulary(pack_words(words), np.ones(len(words)))
    assert packed.find(query) == Vocabulary(words).find(query)
    assert list(map(packed.word, range(len(packed)))) == packed.words == words
