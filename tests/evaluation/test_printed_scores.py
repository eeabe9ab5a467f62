"""Figures that the official SemEval scorers print, with no need for the data sets.

Each case counts how often one system's clusters met the gold senses of one word, in task 14 of 2010 (Manandhar et al.)
or task 13 of 2013 (Jurgens and Klapaftis). The scores depend on nothing else.
"""

import pytest

from wsd_spark.evaluation.metrics.clusters import score_response
from wsd_spark.evaluation.sets import Instance, LabelledSet, Response, occurrence

OF_2010 = "paired_f", "paired_precision", "paired_recall", "v_measure", "homogeneity", "completeness"
OF_2013 = "fuzzy_precision", "fuzzy_recall", "fuzzy_bcubed", "fuzzy_nmi"


def scores(table, metrics):
    """A row of the table is gold senses with optional weights, and how often they fell in each cluster."""
    instances, answers = [], {}
    for senses, counts in table.items():
        gold = {sense[0]: float(sense[1:] or 1) for sense in senses.split()}
        for cluster, count in enumerate(counts):
            for _ in range(count):
                instances.append(Instance(str(len(instances)), occurrence("w", "w", 0), gold))
                answers[instances[-1].id] = {str(cluster): 1.0}
    result = score_response(LabelledSet("set", {"w": instances}, graded=metrics == OF_2013), Response(answers, [], {}))
    return [result.per_word["w"][metric] for metric in metrics]


@pytest.mark.parametrize(
    ("table", "printed"),
    [
        ({"A": [4, 1, 1], "B": [4], "C": [2]}, [0.377, 0.277, 0.591, 0.168, 0.131, 0.234]),
        ({"A": [10, 0, 0, 1], "B": [0, 1], "C": [0, 1, 3], "D": [0, 2]}, [0.831, 0.891, 0.778, 0.749, 0.778, 0.722]),
        (
            {
                "A": [1, 0, 0, 0, 0, 0, 1],
                "B": [0, 1, 3, 1, 0, 0, 0, 0, 1],
                "C": [0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 1],
                "D": [0, 0, 0, 0, 0, 0, 0, 0, 0, 1],
            },
            [0.163, 0.235, 0.125, 0.586, 0.873, 0.441],
        ),
    ],
    ids=["three senses", "a lone sense", "lone clusters"],
)
def test_semeval_2010(table, printed):
    assert scores(table, OF_2010) == pytest.approx(printed, abs=0.0005)


@pytest.mark.parametrize(
    ("table", "printed"),
    [
        (
            {"A": [33, 31, 30], "B": [1], "C4 D4": [0, 0, 1], "C": [0, 0, 1], "D": [1, 0, 1], "D4 A2": [0, 0, 1]},
            [0.3344869123345761, 0.8957397504456316, 0.48708621337274977, 0.01822742916418527],
        ),
        (
            {"A": [1, 2], "B": [9, 9, 9], "C": [2, 0, 1], "D": [0, 1], "A2 C4": [0, 0, 1], "A4 B3": [1], "C2 B4": [1]},
            [0.30272683397683403, 0.6125874125874127, 0.4052086999470325, 0.04332854834050905],
        ),
    ],
    ids=["one large sense", "graded senses"],
)
def test_semeval_2013(table, printed):
    assert scores(table, OF_2013) == pytest.approx(printed, abs=1e-9)
