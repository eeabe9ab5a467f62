import numpy as np
import pytest

from wsd_spark.senses.frames import frames_at, n_frame_rows
from wsd_spark.text.batch import batch_of_one
from wsd_spark.text.marks import Case, Gap, Stream, cases, gaps
from wsd_spark.text.tokeniser import Tokeniser


def stream_of(text):
    """A word's id is its length, and words of over six letters are unknown."""
    batch = batch_of_one(text, Tokeniser(), len)
    return Stream(batch.tokens, batch.marks).only(batch.tokens <= 6)


@pytest.mark.parametrize(
    ("between", "gap"),
    [
        (" ", Gap.nothing),
        ("-", Gap.hyphen),
        ("'", Gap.apostrophe),
        ("’", Gap.apostrophe),
        (" « ", Gap.quote),
        (" (", Gap.opening),
        (" ) ", Gap.closing),
        ("), ", Gap.pause),
        (" , ", Gap.pause),
        ("؛ ", Gap.pause),
        ('." ', Gap.stop),
        ("। ", Gap.stop),
        (".", Gap.symbol),
        (" unknown ", Gap.rare_word),
        (" Unknown unknown ", Gap.rare_name),
        (", unknown ", Gap.pause),
    ],
)
def test_a_gap_is_its_strongest_punctuation_in_any_script(between, gap):
    assert gaps(stream_of(f"a{between}b").marks).tolist() == [Gap.stop, gap, Gap.stop]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I saw Ávila 3 times. Then not", "-lC-l-l-"),
        ("i saw it", "----"),
        ("I SAW IT", "----"),
        ("A Title Here", "----"),
        ('He said "Go on"', "-l-l-"),
        ("no cap\nA few Here", "----lC-"),
    ],
)
def test_case_counts_only_where_the_writer_chose_it(text, expected):
    letters = {Case.none: "-", Case.lower: "l", Case.capital: "C"}
    assert "".join(letters[case] for case in cases(stream_of(text).marks).tolist()) == expected


def frame(text, position):
    return frames_at(stream_of(text), np.array([position]), 7)[0].tolist()


def test_a_frame_is_two_things_on_each_side_within_the_sentence():
    assert frame("a bb ccc x, dddd a", 3) == frame("eeeee, bb ccc x , dddd", 3)
    assert frame("a bb ccc x, dddd a", 3) != frame("a ccc bb x, dddd a", 3)
    assert frame("a bb ccc x, dddd a", 3) != frame("a bb ccc x dddd a", 3)
    assert frame("a bb. x ccc. dddd", 2) == frame("x ccc", 0) == frame("a\nx ccc\nbb", 2)
    assert max(frame("ffffff ffffff x ffffff ffffff", 2)) == n_frame_rows(7) - 1
