"""Building from Python, in the user's own session."""

import gc
import os
import signal
from pathlib import Path

import pandas as pd
import pytest
from pyspark.ml import Pipeline
from pyspark.sql import SparkSession

import wsd_spark
from tests.conftest import SMALL
from tests.pipeline.test_senses import assert_planted_senses_are_found
from wsd_spark import InputError, WsdError
from wsd_spark.config.input import InputSettings
from wsd_spark.pipeline.stages import frames
from wsd_spark.pipeline.transformer import SenseInducer, SenseTagger

SETTINGS = dict(setting.split("=") for setting in SMALL)
QUICK = SETTINGS | {"training.rounds": 2, "input": {"text_column": "body", "part_bytes": 200_000}}


@pytest.fixture(scope="module")
def spark(workers):
    return SparkSession.builder.getOrCreate()


@pytest.fixture(scope="module")
def table(corpus):
    texts = [*corpus.read_text().splitlines(), None, ""]
    return pd.DataFrame({"id": range(len(texts)), "body": pd.Series(texts, dtype=object)})


@pytest.fixture(scope="module")
def frame(spark, table):
    return spark.createDataFrame(list(table.itertuples(index=False, name=None)), "id long, body string")


def state_of(spark):
    context = spark.sparkContext
    local = [context.getLocalProperty(f"spark.{key}") for key in ("jobGroup.id", "job.description")]
    python = context.pythonExec, dict(context.environment), dict(os.environ), signal.getsignal(signal.SIGINT)
    return sorted(spark.sql("set").collect()), local, python, context._jsc.sc().isStopped()


def test_paths_give_the_model_that_the_command_does(workers, corpus, ice_path, tmp_path):
    model = wsd_spark.build([corpus], tmp_path / "model", SETTINGS)
    assert model.manifest.arrays == wsd_spark.load(ice_path).manifest.arrays


def test_a_frame_gives_one_model_however_it_is_partitioned_and_the_session_stays_as_it_was(
    spark, frame, table, tmp_path
):
    spark.sparkContext.setJobDescription("mine")
    scratch = Path(spark.sparkContext.parallelize([0], 1).map(lambda _: os.environ["SPARK_LOCAL_DIRS"]).first())
    of_other_builds = set(scratch.rglob("targets"))
    before = state_of(spark)
    model = wsd_spark.build(frame.repartition(5), tmp_path / "model", QUICK)
    assert state_of(spark) == before
    assert model.manifest.build.corpus.documents == len(table) - 2
    assert model.manifest.build.corpus.tokens == 120_000
    for same in frame.coalesce(1), table:
        assert wsd_spark.build(same, tmp_path / "model", QUICK).manifest.version == model.manifest.version
    assert not list(tmp_path.glob("model.work/frames/*"))
    assert spark.sparkContext.parallelize([0], 1).map(lambda _: gc.get_freeze_count()).first() == 0
    assert set(scratch.rglob("targets")) == of_other_builds


def test_the_estimator_is_saved_and_fits_a_tagger(frame, tmp_path):
    inducer = SenseInducer(model=tmp_path / "model", inputCol="body", outputCol="senses", settings=SETTINGS)
    Pipeline(stages=[inducer]).save(str(tmp_path / "pipeline"))
    fitted = Pipeline.load(str(tmp_path / "pipeline")).fit(frame.drop("id"))
    assert isinstance(fitted.stages[0], SenseTagger)
    model = wsd_spark.load(tmp_path / "model")
    assert_planted_senses_are_found(model)
    row = fitted.transform(frame).first()
    assert [one.sense for one in row.senses] == [one.sense for one in model.tag([row.body])[0]]


def test_mistakes_are_named(spark, frame, table, tmp_path):
    for source, settings, message in [
        (frame, {}, "no column 'text'; it has 'id', 'body'"),
        (frame, {"input.text_column": "id"}, "needs strings"),
        (frame.limit(0), QUICK, "no rows"),
        (table.assign(body=[1, *table.body[1:]]), QUICK, "only text"),
        (table.head(0), QUICK, "no rows"),
        (table.body, QUICK, "not Series"),
        (frame.body, QUICK, "not Column"),
        (table.body.tolist()[:3], QUICK, "These are texts"),
        (spark.readStream.format("rate").load(), {}, "a stream"),
        (table, {"trianing.epochs": 1}, "Did you mean"),
    ]:
        with pytest.raises(InputError, match=message):
            wsd_spark.build(source, tmp_path / "model", settings)
    with pytest.raises(WsdError, match="boom"):
        wsd_spark.build(frame.selectExpr("concat(body, raise_error('boom')) as text"), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_spark_connect_is_named(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_REMOTE", "sc://127.0.0.1")
    with pytest.raises(WsdError, match="needs a classic Spark session"):
        wsd_spark.build(corpus, tmp_path / "model")


def test_a_frames_text_may_be_nested(workers):
    settings = InputSettings(text_column="post.body")
    assert frames.pandas_texts(pd.DataFrame({"post": [{"body": "a"}, None]}), settings).to_pylist() == ["a", None]
    frame = SparkSession.builder.getOrCreate().sql("SELECT named_struct('body', 'a') AS post")
    assert [row.text for row in frames.spark_texts(frame, settings).collect()] == ["a"]
