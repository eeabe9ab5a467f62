import json

import pytest

import wsd_spark
from tests.evaluation.fake_model import CueModel, labelled_csv
from wsd_spark.cli.app import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(wsd_spark, "load", lambda _: CueModel(), raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text(labelled_csv(["bank", "bass"]))
    (tmp_path / "nouns.txt").write_text("coin\nbank\n")

    def run(command, status=0):
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        assert stop.value.code == status
        return capsys.readouterr()

    return run


def test_every_table_has_the_baselines_beside_the_model(run):
    labelled, nouns = (table.splitlines() for table in run("evaluate m mine.csv nouns.txt").out.split("\n\n"))
    assert labelled[0] == "mine: 2 words, 40 instances"
    assert labelled[1].split()[0] == "ARI"
    assert labelled[2].split()[1] == "0.500"
    assert labelled[-1] == "Words that the model lacks (1): bass"
    for table in (labelled, nouns):
        assert [line[:11].strip() for line in table[2:5]] == ["model", "one cluster", "random"]


def test_per_word_rows(run):
    rows = [line.split()[:2] for line in run("evaluate m mine.csv --per-word").out.splitlines()]
    assert rows[6:8] == [["bank", "1.000"], ["bass", "0.000"]]


def test_written_keys_can_be_scored(run):
    labelled, nouns = map(json.loads, run("evaluate m . --json --keys keys").out.splitlines())
    assert labelled["name"] == "mine"
    assert nouns["headline"] == 0.5
    assert json.loads(run("score keys/mine.key mine.csv --json").out)["scores"] == labelled["scores"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate m mine.csv absent.csv", "no file or folder absent.csv"),
        ("evaluate m mine.csv mine.csv --keys keys", "would both write mine.key"),
        ("evaluate m mine.csv --keys nouns.txt", "Give --keys a folder"),
        ("score absent.key mine.csv", "no file absent.key"),
        ("score absent.key nouns.txt", "nouns has no labelled sentences"),
    ],
)
def test_bad_input_prints_only_a_message(run, command, message):
    printed = run(command, status=2)
    assert message in printed.err
    assert not printed.out
