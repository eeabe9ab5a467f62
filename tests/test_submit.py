"""submit.sh on one machine. tests/cluster runs it against a cluster."""

import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import wsd_spark
from tests.planted import sentence

ROOT = Path(__file__).parents[1]


def submit(*arguments, cwd, **environment):
    command = [ROOT / "submit.sh", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=300)


def test_a_submitted_job_tags_as_the_model_does(ice_path, tmp_path):
    text = sentence("bank", 1)
    (tmp_path / "my text.txt").write_text(text)
    run = submit("tag", ice_path, "my text.txt", "--out", "tagged", "--", "--master", "local[1]", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    (tags,) = wsd_spark.load(ice_path).tag([text])
    assert pd.read_parquet(tmp_path / "tagged").sense.tolist() == [tag.sense for tag in tags]


@pytest.fixture
def fake_spark(tmp_path):
    """A SPARK_HOME whose spark-submit prints its arguments and fails."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "spark-submit").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\nexit 7\n')
    (tmp_path / "bin" / "spark-submit").chmod(0o755)
    return str(tmp_path)


def test_options_reach_spark_or_the_job_and_its_exit_code_comes_back(fake_spark):
    arguments = "build", "a b; c", "--master=yarn", "--out", "m", "--", "--py-files", "mine.zip"
    run = submit(*arguments, cwd=fake_spark, SPARK_HOME=fake_spark)
    passed = run.stdout.splitlines()
    assert run.returncode == 7, run.stderr
    assert passed[-6:] == ["--master", "yarn", str(ROOT / "jobs" / "build.py"), "a b; c", "--out", "m"]
    assert passed[passed.index("--py-files") + 1].endswith("wsd_spark.zip,mine.zip")
    assert passed[passed.index("--properties-file") + 1].endswith("spark-cluster.properties")


def test_an_unknown_job_gets_the_list(tmp_path):
    run = submit("biuld", cwd=tmp_path)
    assert run.returncode == 2, run.stderr
    assert "JOB is one of: build " in run.stderr
