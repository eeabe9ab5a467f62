import pytest

from wsd_spark.model.labels import by_substitutes, label


@pytest.mark.parametrize(
    ("word", "candidates", "expected"),
    [
        ("bank", "banks banking loan loans credit money", "loan, credit, money"),
        ("rate", "in interest interests inflation", "in, interest, inflation"),
        ("in", "interest into", "interest, into"),
    ],
)
def test_a_label_repeats_no_form_of_a_word(word, candidates, expected):
    assert label(word, candidates.split()) == expected


def test_a_word_labels_only_the_sense_that_ranks_it_highest():
    shop = list(by_substitutes(["ebay", "google", "netflix"], ["rainforest", "com"]))
    river = list(by_substitutes(["rainforest", "orinoco"], ["basin", "google"]))
    assert label("amazon", shop, [river]) == "ebay, google, netflix"
    assert label("amazon", river, [shop]) == "rainforest, orinoco, basin"
