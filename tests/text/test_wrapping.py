import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.text.wrapping import unwrapped

PARAGRAPHS = [
    "The boatman rowed down the Thames past the reeds and the willows. He tied up at the muddy bank near Oxford, "
    "where Mr Smith had waited since 1990. Nobody came, and so he rowed back up the stream in the dark.",
    "the bank , which was founded in 1902 , lends money to farmers in the north ( and to some in the south ) .",
    "Лодочник плыл вниз по реке мимо камышей и ив, против ветра, и причалил к берегу, где его никто не ждал.",
    "جلس الصياد على ضفة النهر ينتظر الصباح ثم عاد إلى بيته في القرية القريبة من الجسر القديم بعد غروب الشمس.",
    "नाविक नदी के किनारे बैठा रहा और सुबह होने का इंतज़ार करता रहा फिर वह अपने गाँव लौट गया जहाँ सब सो रहे थे।",
]


@pytest.mark.parametrize("paragraph", PARAGRAPHS)
@pytest.mark.parametrize("width", [40, 55, 70, 79])
def test_a_wrapped_paragraph_is_restored(paragraph, width):
    assert unwrapped(textwrap.fill(paragraph, width)) == paragraph


@pytest.mark.parametrize(
    "text",
    [
        "He tied up at the muddy\nbank",
        "he sat on the bank\nof the river",
        "He sat on the bank of the\nThames.",
        "ישבתי על גדת\nהנהר ודגתי.",
        "the muddy\r\nbank of the river.",
        "After a long day of rowing he tied up on the bank of the\nThames at Oxford.",
    ],
)
def test_a_stray_break_in_a_sentence_becomes_spaces(text):
    assert unwrapped(text) == text.replace("\r", " ").replace("\n", " ")


@pytest.mark.parametrize(
    "text",
    [
        "The river flooded the town.\nThe bank lent it money.",
        "the river flooded the town .\nthe bank lent it money .",
        "Early life\nHe was born by the river.",
        "Bank raises its rates again\nRiver floods the lower town\nCrane falls on a parked car",
        "You need these things\n- a boat\n- two oars.",
        "money loan cash\nbank river",
        "[10:02] <bob> the bus was late. going tomorrow\n[10:03] <ann> no it was not late at all, was it?",
        "\n".join(f"word{number} is followed by the other words here" for number in range(10, 30)),
        "He tied up at the muddy\n\nbank.",
    ],
)
def test_sentences_headings_lists_and_records_keep_their_lines(text):
    assert unwrapped(text) == text


def test_the_reading_can_be_chosen():
    assert unwrapped("One.\nTwo.\n\nThree.", "wrapped") == "One. Two.\n\nThree."
    assert unwrapped("He tied up at the muddy\nbank.", "documents") == "He tied up at the muddy\nbank."


@given(st.text("aB .\r\n-", max_size=200), st.sampled_from(["auto", "wrapped"]))
def test_only_line_breaks_change(text, reading):
    changes = {(old, new) for old, new in zip(text, unwrapped(text, reading), strict=True) if old != new}
    assert changes <= {("\n", " "), ("\r", " ")}
