from collections import defaultdict
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.text.indexer import Indexer
from wsd_spark.text.tokeniser import Tokeniser

# Spellings on both sides of the longest that fits a key, and letters that differ only in their high bits.
PIECES = ["a", "b", "aaaaaaaa", "aaaaaaaaaaa", "á", "š", "\u0301", "😀", " ", " ", "\n"]


@given(st.lists(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=4), max_size=3))
def test_the_indexer_tells_all_spellings_apart(calls):
    ids, tokeniser = defaultdict(count().__next__, b=-1), Tokeniser()
    indexer = Indexer(tokeniser, ids.__getitem__)
    for texts in calls:
        _, tokens, offsets, starts, stops, _ = indexer.index(texts)
        for text, first, last in zip(texts, offsets[:-1], offsets[1:], strict=True):
            expected, origin = [], 0
            for line in text.split("\n"):
                own = [(ids[word], origin + a, origin + b) for word, a, b in tokeniser.tokens(line) if word != "b"]
                expected += [*own, (-1, *own[-1][1:])] if own else []
                origin += len(line) + 1
            assert list(zip(tokens[first:last], starts[first:last], stops[first:last], strict=True)) == expected
