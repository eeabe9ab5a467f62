import numpy as np

from wsd_spark.versions.numbering import Past, inherit_numbers, inherit_sole_number


def senses(*sizes):
    """Posteriors that give each sense a run of occurrences."""
    return np.repeat(np.eye(len(sizes)), sizes, axis=0)


def past(*own):
    """From each sense's number, and which occurrences hold its one context word."""
    clues = [np.array([seen], bool) for _, seen in own]
    return Past(np.array([number for number, _ in own], int), np.array([clue.mean() for clue in clues]), clues)


NONE = past()


def test_matched_senses_keep_their_numbers_and_new_ones_get_unused_numbers():
    old, new = senses(6, 4), senses(4, 2, 4)[:, [2, 0, 1]]
    assert inherit_numbers(new, old, past((2, [0] * 10), (5, [0] * 10)), past((7, [0] * 10))).tolist() == [5, 2, 8]


def test_a_key_stays_with_its_meaning_when_a_more_frequent_one_arrives():
    new = senses(7, 3)
    assert inherit_numbers(new, senses(10), past((1, new[:, 1])), NONE).tolist() == [2, 1]


def test_a_retired_sense_comes_back_under_its_number_and_another_meaning_does_not_take_it():
    new = senses(50, 30, 20)
    retired = past((2, new[:, 2]), (3, np.arange(100) % 4 == 0))
    assert inherit_numbers(new, senses(100), past((1, new[:, 0])), retired).tolist() == [1, 4, 2]


def test_a_live_key_is_not_given_up_for_a_retired_twin():
    new = senses(70, 30)
    live = past((1, new[:, 0]), (2, new[:, 1]))
    assert inherit_numbers(new, new, live, past((3, new[:, 0]))).tolist() == [1, 2]


def test_a_word_that_returns_with_one_sense_gets_its_main_one():
    retired = past((1, [1] + [0] * 9), (4, [1] * 9 + [0]))
    assert inherit_sole_number(np.zeros((10, 0)), NONE, retired, trusts_live=True) == 4
