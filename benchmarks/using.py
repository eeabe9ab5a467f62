"""Each way of using a model, on a small input and a large one."""

import shutil
import sys
import time

import numpy as np

import wsd_spark
from benchmarks import kernels, neighbours
from benchmarks.common import COMMAND, DATA, ENWIKI, ROOT, SENTENCE, cpu_seconds, encoded, row, texts, wsd
from benchmarks.common import run as run_command
from wsd_spark.arrays import offsets_of
from wsd_spark.config.settings import AdaGramSettings, TrainingSettings
from wsd_spark.methods.adagram.learner import AdaGram
from wsd_spark.outputs.destination import Destination
from wsd_spark.text.vocabulary import pack_words
from wsd_spark.versions.publishing import publish

EDITS = """
bank.merge = [[1, 2]]
apple.examples.label = ["The Beatles released the single on Apple."]
"""
TRANSFORMER = """
import sys
from pyspark.sql import SparkSession
from wsd_spark.pipeline.transformer import SenseTagger
local = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
spark = SparkSession.builder.master("local[2]").config(map=local).getOrCreate()
tagged = SenseTagger(model=sys.argv[1], inputCol="value", outputCol="tags").transform(spark.read.text(sys.argv[2]))
print(tagged.selectExpr("sum(size(tags))").first()[0])
"""


def quickest(*command):
    return min(run_command(*command).seconds for _ in range(7))


def tagging(folder, model_path):
    tokens, vocabulary = encoded(*kernels.FILES)
    learner = AdaGram(vocabulary.counts, TrainingSettings(), AdaGramSettings(concentration=0.1))
    trained = (tokens >= 0).sum() / kernels.train(learner, tokens)[1]
    model, cost = wsd_spark.load(model_path), wsd("tag", model_path, ENWIKI, "--out", folder / "tagged")
    n_tokens = model.manifest.build.corpus.tokens
    yield row("`tag`, 62M tokens from bz2", n_tokens / cost.cpu_seconds, kernels.RATE, trained, "the AdaGram kernel")
    small = wsd("tag", model_path, ENWIKI / "core-0[01].txt.bz2", "--out", folder / "eighth")
    yield row("its largest task", cost.task_bytes / 1e6, "MB", small.task_bytes / 1e6, "an eighth of the text")
    (folder / "one.txt").write_text(SENTENCE)
    yield row("`tag`, one sentence", wsd("tag", model_path, folder / "one.txt", "--out", folder / "one").seconds, "s")
    job = run_command(ROOT / "submit.sh", "tag", model_path, folder / "one.txt", "--out", folder / "one")
    yield row("the same through submit.sh", job.seconds, "s")

    documents = [text for batch in texts(ENWIKI / "tail-00.txt.bz2") for text in batch]
    n_tags = sum(map(len, model.tag(documents)))
    for name, call in ("model.tag", model.tag), ("model.tag_frame", model.tag_frame), ("model.embed", model.embed):
        yield row(f"`{name}`, 4M tokens", n_tags / cpu_seconds(lambda call=call: call(documents)), kernels.RATE)
        yield row(
            f"`{name}`, one sentence",
            1000 / cpu_seconds(lambda call=call: [call([SENTENCE]) for _ in range(1000)]),
            "calls per CPU-second",
        )
    (folder / "documents.txt").write_text("\n".join(documents))
    cost = run_command(
        sys.executable,
        "-c",
        TRANSFORMER,
        model_path,
        folder / "documents.txt",
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    yield row("`SenseTagger`, 4M tokens, with Spark's start", cost.seconds, "s")


def enlarged(model_path, out, times=7):
    """A model of Wikipedia's size: the same words and senses several times over, under new spellings."""
    model = wsd_spark.load(model_path)
    arrays = {name: np.concatenate([array] * times) for name, array in model.contents.arrays.items()}
    for name in (name for name in arrays if name.endswith("_offsets")):
        arrays[name] = offsets_of(np.tile(np.diff(model.contents.arrays[name]), times))
    arrays["words"] = pack_words([f"{word}{copy or ''}{'x' * bool(copy)}" for copy in range(times) for word in model])
    return publish(model.contents._replace(arrays=arrays), Destination(str(out)))


def single_queries(folder, model_path):
    floor = quickest(sys.executable, "-c", "import numpy, pyarrow.parquet")
    for size, path in ("71k", model_path), ("497k", enlarged(model_path, folder / "large")):
        for name, *arguments in ["senses", "bank"], ["disambiguate", "bank", SENTENCE]:
            seconds = quickest(COMMAND, name, path, *arguments)
            yield row(f"`{name}`, {size} words", seconds, "s", floor, "importing numpy and pyarrow.parquet")


def queries(folder, model_path):
    yield from single_queries(folder, model_path)
    model = wsd_spark.load(model_path)
    seconds = cpu_seconds(lambda: [model.disambiguate("bank", SENTENCE) for _ in range(2000)])
    yield row("`model.disambiguate`", 2000 / seconds, "calls per CPU-second")
    yield row("`model.inventory`", cpu_seconds(model.inventory), "s")
    yield from neighbours.run(str(model_path))
    commands = {
        "`concordance`, 62M tags": ["concordance", folder / "tagged", "bank"],
        "`info`": ["info", model_path],
        "`report`": ["report", model_path, "--out", folder / "report.html"],
        "`export` as word2vec text": ["export", model_path, "--format", "word2vec", "--out", folder / "senses.txt"],
        "`export` as Parquet": ["export", model_path, "--format", "parquet", "--out", folder / "senses.parquet"],
        "`import`": ["import", DATA / "adagram_jl/model.adagram", "--out", folder / "imported"],
        "`diff`": ["diff", model_path, model_path],
        "`evaluate`, all four sets of senses": ["evaluate", model_path, DATA / "wsi"],
        "`text`, one dump of 206 pages": ["text", *DATA.glob("dumps/enwiki-latest*")],
    }
    for name, arguments in commands.items():
        yield row(name, wsd(*arguments).seconds, "s")


def editing(folder, model_path):
    copy = shutil.copytree(model_path, folder / "edited")
    (folder / "edits.toml").write_text(EDITS)
    yield row("`edit`, with a merge and examples", wsd("edit", copy, folder / "edits.toml").seconds, "s")


def run(folder, model_path):
    yield from tagging(folder, model_path)
    yield from queries(folder, model_path)
    yield from editing(folder, model_path)
    for name in "with no compiled kernels", "again":
        cost = wsd("demo", "--out", folder / f"demo-{time.time_ns()}", NUMBA_CACHE_DIR=str(folder / "cache"))
        yield row(f"`demo`, {name}", cost.seconds, "s")
