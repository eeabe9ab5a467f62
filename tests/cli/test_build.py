import bz2
import json
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

import wsd_spark
from tests.planted import sentence

CONF = Path(__file__).parents[2] / "conf"
QUICK = ["--set=training.rounds=1", "--set=training.epochs=1", "--set=training.vector_size=24"]

pytestmark = pytest.mark.usefixtures("workers")


def assert_short_failure(result, message, code=2):
    assert result[0] == code
    failure = result[2].partition("Error: ")[2]
    assert message in failure
    assert len(failure.splitlines()) <= 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no words"),
        (b"... !!!\n", "holds no words"),
        (b"each word occurs once", "No word occurs 5 times"),
        (b"buffalo " * 20, "Only one word"),
        ("这是一个没有空格的很长的句子。".encode() * 20, "no spaces"),
        ("café crème ".encode("latin-1") * 20, "input.encoding"),
    ],
)
def test_an_unusable_corpus_gets_a_short_message(command, tmp_path, content, message):
    (tmp_path / "corpus.txt").write_bytes(content)
    assert_short_failure(command("build", tmp_path / "corpus.txt", "--out", tmp_path / "model"), message)
    assert not (tmp_path / "model").exists()


def test_a_cut_archive_stops_the_build(command, corpus, tmp_path):
    (tmp_path / "cut.txt.bz2").write_bytes(bz2.compress(corpus.read_bytes(), 1)[:-5000])
    assert_short_failure(command("build", tmp_path / "cut.txt.bz2", "--out", tmp_path / "model"), "cut.txt.bz2")
    assert not (tmp_path / "model").exists()


def test_mistakes_in_the_command_get_a_short_message(command, corpus, tmp_path):
    out = tmp_path / "model"
    assert_short_failure(command("build", tmp_path / "missing", "--out", out), "does not exist")
    assert_short_failure(command("build", corpus, "--out", out, "--set", "sed=1"), "Did you mean seed")
    assert_short_failure(command("build", corpus, "--out", corpus.parent), "left alone")
    assert_short_failure(command("build", corpus, "--out", out, "--work-dir", corpus.parent), "left alone")
    assert_short_failure(command("build", corpus, "--out", out, "--previous", tmp_path), "no published model")
    assert list(tmp_path.iterdir()) == []


def test_a_build_that_cannot_fit_is_refused_before_training(command, tmp_path):
    (tmp_path / "corpus.txt").write_text(" ".join(map(str, range(1_000_000))))
    huge = ["method=adagram", "adagram.max_senses=64", "training.vector_size=1024", "vocabulary.min_count=1"]
    result = command("build", tmp_path / "corpus.txt", "--out", tmp_path / "model", *(f"--set={s}" for s in huge))
    assert_short_failure(result, "GB for each of 2 tasks")


def test_a_dry_run_forecasts_and_writes_nothing(command, corpus, tmp_path):
    forecast = json.loads(command("build", corpus, "--out", tmp_path / "model", "--dry-run", "--json", *QUICK)[1])
    assert forecast["tokens"] == 120_000
    assert forecast["words"] == 333
    assert forecast["replicas"] == 2
    assert list(tmp_path.iterdir()) == []


def test_a_url_is_downloaded_once(command, corpus, tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=corpus.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        arguments = "build", f"http://127.0.0.1:{server.server_port}/{corpus.name}", "--out", tmp_path / "m", *QUICK
        first, second = command(*arguments), command(*arguments)
        server.shutdown()
    assert "Documents read: 1,200" in first[2]
    assert "held-out log-likelihood" in first[2]
    assert "up to date" in second[1]


@pytest.mark.parametrize("config", sorted(CONF.glob("*.toml")), ids=lambda path: path.name)
def test_each_settings_file_builds(command, corpus, tmp_path, config):
    assert command("build", corpus, "--out", tmp_path / "model", "--config", config, *QUICK)[0] == 0
    assert "bank" in wsd_spark.load(tmp_path / "model")


def test_queries_show_senses_and_their_posteriors(command, model_path):
    shown = command("senses", model_path, "Bank")[1]
    assert all(part in shown for part in ("bank#1", "bank#2", "near", "context", "example"))
    result = json.loads(command("disambiguate", model_path, "bank", sentence("bank", 1), "--json")[1])
    assert result["posterior"][result["sense"]] > 0.9 > result["prior"][result["sense"]]
    assert "no evidence" in command("disambiguate", model_path, "bank", "bank")[2]
    assert json.loads(command("info", model_path, "--json")[1])["build"]["corpus"]["tokens"] == 120_000
    assert_short_failure(command("senses", model_path, "bnak"), "Did you mean bank")


def test_a_truncated_model_gets_a_short_message(command, ice_path, tmp_path):
    (vectors,) = Path(shutil.copytree(ice_path, tmp_path / "model")).glob("versions/*/vectors.npy")
    vectors.write_bytes(vectors.read_bytes()[:1000])
    assert_short_failure(command("senses", tmp_path / "model", "bank"), "vectors.npy is missing, cut short")


def test_a_query_loads_neither_spark_nor_numba(window_model_path):
    model_path = window_model_path
    arguments = "-X", "importtime", "-c", "from wsd_spark.cli.app import main; main()"
    run = subprocess.run(
        [sys.executable, *arguments, "disambiguate", model_path, "bank", "bank taaa"], capture_output=True, text=True
    )
    assert "bank#1" in run.stdout
    assert not {"pyspark", "numba", "pandas"} & set(run.stderr.split())
