import json
import math
import os
import shlex
from pathlib import Path

import pytest
from hypothesis import settings

import wsd_spark
from tests.planted import write_corpus
from wsd_spark.cli.app import main
from wsd_spark.config.loading import load_settings
from wsd_spark.pipeline.build import build
from wsd_spark.pipeline.request import BuildRequest
from wsd_spark.pipeline.runtime.blocks import blocks_of, bucket_of
from wsd_spark.pipeline.runtime.executors import Executor
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.runtime.workers import Workers

pytest_plugins = ["tests.planted_lexicon", "tests.tiny_encoder"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which are not part of the repository."""
    folder = Path(os.environ.get("WSD_SPARK_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set WSD_SPARK_DATA")
    return folder


@pytest.fixture(scope="session")
def cases():
    """The folder of small inputs, each of a kind that people really have."""
    return Path(__file__).parent / "cases"


SMALL = [
    "training.vector_size=24",
    "training.replicas=2",
    "training.epochs=4",
    "training.rounds=8",
    "training.sample=0.01",
]


@pytest.fixture(scope="session")
def workers():
    """One local Spark context for all tests. Commands that run in this process use it too."""
    with Workers("local[2]") as shared:
        assert shared.slots == 2
        yield shared


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "planted.txt")


@pytest.fixture(scope="session")
def build_model(workers):
    """Builds with small settings and `KEY=VALUE` overrides, and returns the run's summary."""

    def run(source, out, *overrides, progress=None, **request):
        request = BuildRequest([str(source)], str(out), load_settings(None, [*SMALL, *overrides]), **request)
        return build(request, workers, progress or Progress())

    return run


@pytest.fixture(scope="session")
def ice_path(build_model, corpus, tmp_path_factory):
    return build_model(corpus, tmp_path_factory.mktemp("ice") / "model", "method=ice")["out"]


@pytest.fixture(scope="session")
def adagram_path(build_model, corpus, tmp_path_factory):
    return build_model(corpus, tmp_path_factory.mktemp("adagram") / "model", "method=adagram")["out"]


@pytest.fixture(scope="session")
def encoder_path(build_model, corpus, tiny_encoder, tmp_path_factory):
    out = tmp_path_factory.mktemp("encoder") / "model"
    return build_model(corpus, out, "method=encoder", f"encoder.model={tiny_encoder}")["out"]


@pytest.fixture(scope="session", params=["ice", "adagram", "encoder"])
def model_path(request):
    """The folder of a model of the planted corpus, by each method."""
    return request.getfixturevalue(f"{request.param}_path")


@pytest.fixture(scope="session")
def model(model_path):
    return wsd_spark.load(model_path)


@pytest.fixture(scope="session", params=["ice", "adagram"])
def window_model_path(request):
    """By each method that sees a window of the words that it knows."""
    return request.getfixturevalue(f"{request.param}_path")


@pytest.fixture(scope="session")
def window_model(window_model_path):
    return wsd_spark.load(window_model_path)


@pytest.fixture
def command(capsys):
    """Runs wsd-spark in this process, and returns its exit code, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return ending.value.code, *capsys.readouterr()

    return run


def regroup_here(_, scatters, *gathers, on_done=None):
    results = [scatter() for scatter in scatters]
    for n_tasks, function in gathers:
        received = [[] for _ in range(n_tasks)]
        for sender, buckets in enumerate(results):
            for task, block in blocks_of(sender, buckets):
                received[task].append(block)
        results = [function(task, bucket_of(blocks[::-1])) for task, blocks in enumerate(received)]
    return results


@pytest.fixture
def no_spark(monkeypatch, tmp_path_factory):
    """Tasks run in this process, where they are quick and a test can interfere with them."""
    executor = Executor(str(tmp_path_factory.mktemp("executor")), 1)
    monkeypatch.setattr("wsd_spark.pipeline.stages.train.this_executor", lambda: executor)
    monkeypatch.setattr(Workers, "map", lambda _, function, items, on_done=None: list(map(function, items)))
    monkeypatch.setattr(Workers, "regroup", regroup_here)
    monkeypatch.setattr(Workers, "container_bytes", math.inf)
    monkeypatch.setattr(Workers, "slots", 2)
    monkeypatch.setattr(Workers, "slots_per_executor", 2)


class Shell:
    """Commands as a user types them, in a folder of their own. `build` gets the small settings."""

    def __init__(self, command):
        self._command = command

    def _run(self, line):
        name, *arguments = shlex.split(line)
        return self._command(name, *(f"--set={setting}" for setting in SMALL if name == "build"), *arguments)

    def __call__(self, line):
        """Returns all that a command prints, which must succeed."""
        code, out, error = self._run(line)
        assert code == 0, error
        return out + error

    def json(self, line):
        code, out, error = self._run(f"{line} --json")
        assert code == 0, error
        return json.loads(out)

    def fails(self, line, message, code=2):
        found, _, error = self._run(line)
        assert message in error.partition("Error: ")[2]
        assert found == code, error


@pytest.fixture
def sh(command, no_spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(command)
