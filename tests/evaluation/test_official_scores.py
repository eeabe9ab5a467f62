"""The keys of real systems score what the official SemEval scorers print for them."""

import re
from functools import cache

import pytest

from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.evaluation.evaluate import score_key

read_once = cache(read_dataset)

COLUMNS = {
    "fscore": ("paired_f", "paired_precision", "paired_recall"),
    "vmeasure": ("v_measure", "homogeneity", "completeness"),
    "fuzzy-bcubed": ("fuzzy_precision", "fuzzy_recall", "fuzzy_bcubed"),
    "fuzzy-nmi": ("fuzzy_nmi",),
}


def printed(folder, system, scorer):
    """The scorer's text, and its rows by their first field."""
    text = (folder / "official_scores" / f"{system}.{scorer}.txt").read_text()
    rows = [line.split() for line in text.splitlines() if re.match(r"(\w+\.[nvj]|all)\t", line)]
    return text, {name: dict(zip(COLUMNS[scorer], map(float, values), strict=True)) for name, *values in rows}


def assert_rows_match(rows, scores, tolerance):
    assert rows.keys() == scores.keys()
    for name, row in rows.items():
        assert {metric: scores[name][metric] for metric in row} == pytest.approx(row, abs=tolerance), name


@pytest.mark.parametrize(
    "system",
    [
        "1cl1inst.key",
        "302-108_senseval-gap",
        "380-408_duluth-wsi-testdata-pk2-new.txt",
        "402-186_task14_ksu",
        "mfs_all.key",
    ],
)
def test_semeval_2010(data, system):
    folder = data / "wsi" / "semeval2010"
    result = score_key(str(folder / "systems" / system), read_once(folder))
    for scorer, tolerance in [("fscore", 1e-9), ("vmeasure", 0.0005)]:
        text, rows = printed(folder, system, scorer)
        assert_rows_match(rows, result.per_word, 0.0005 + 1e-9)
        total = float(re.search(r"Total \S+:(\S+)", text)[1])
        assert result.scores[COLUMNS[scorer][0]] == pytest.approx(total, abs=tolerance)
        assert result.scores["senses"] == pytest.approx(float(re.search(r"Number:(\S+)", text)[1]))


@pytest.mark.parametrize("system", ["hdp-wsi-sample-50k", "one-sense", "random.3-senses.induced", "y-22-cluster-test"])
def test_semeval_2013(data, system):
    folder = data / "wsi" / "semeval2013"
    result = score_key(str(folder / "systems" / f"{system}.key"), read_once(folder))
    for scorer in ("fuzzy-bcubed", "fuzzy-nmi"):
        assert_rows_match(printed(folder, system, scorer)[1], result.per_word | {"all": result.scores}, 1e-9)


@pytest.mark.parametrize(
    ("name", "n_words", "n_instances"),
    [("coarsewsd20", 20, 23_370), ("semeval2010", 100, 8_915), ("semeval2013", 50, 4_664)],
)
def test_every_instance_is_read_and_points_at_its_word(data, name, n_words, n_instances):
    dataset = read_once(data / "wsi" / name)
    assert len(dataset.words) == n_words
    assert len(dataset.instances) == n_instances
    for _, (word, text, at, _), _ in dataset.instances:
        assert text[at].lower() == word[0]
        assert at == 0 or not text[at - 1].isalpha()


def test_coarsewsd_offsets_survive_double_spaces(data):
    occurrences = [instance.occurrence for instance in read_once(data / "wsi" / "coarsewsd20").instances]
    assert all(text.startswith(word, at) for word, text, at, _ in occurrences)
