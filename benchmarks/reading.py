"""From files to counted tokens."""

import json
import sys

from benchmarks import dump_to_text
from benchmarks.common import DATA, ENWIKI, row, sets, texts, wsd
from benchmarks.common import run as run_command

SPARK_SQL = r"""
import sys
from pyspark.sql import SparkSession, functions as F
local = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "2"}
spark = SparkSession.builder.master("local[2]").config(map=local).getOrCreate()
words = F.explode(F.regexp_extract_all(F.lower("value"), F.lit(r"[\p{L}\p{M}\p{N}]+"), 0)).alias("word")
print(len(spark.read.text(sys.argv[1]).select(words).groupBy("word").count().where("count >= 20").collect()))
"""


def count(source, out):
    return wsd("build", source, "--out", out, "--until=vocabulary", "--json", *sets("vocabulary.min_count=20"))


def run(folder, _model_path):
    yield from dump_to_text.run()
    whole, tiny = folder / "whole.txt", folder / "tiny.txt"
    whole.write_text("".join(f"{text}\n" for batch in texts(ENWIKI) for text in batch))
    tiny.write_text("two words\n" * 20)
    ours = [count(source, folder / source.stem) for source in (tiny, whole)]
    peer = [
        run_command(sys.executable, "-c", SPARK_SQL, source, SPARK_LOCAL_IP="127.0.0.1") for source in (tiny, whole)
    ]
    size, unit = whole.stat().st_size / 1e6, "MB per CPU-second"
    yield row(
        f"tokenise and count one {size:.0f} MB file",
        size / ours[1].cpu_seconds,
        unit,
        size / peer[1].cpu_seconds,
        "Spark SQL",
    )
    ours_rate, peer_rate = (size / (large.cpu_seconds - small.cpu_seconds) for small, large in (ours, peer))
    yield row("the same, less each one's start-up", ours_rate, unit, peer_rate, "Spark SQL")
    yield row("start-up: counting a 200-byte file", ours[0].seconds, "s", peer[0].seconds, "Spark SQL")

    with whole.open() as file:
        text = file.read(100_000_000)
    (folder / "files").mkdir()
    for number in range(10_000):
        (folder / "files" / f"{number}.txt").write_text(text[number * 1000 : (number + 1) * 1000])
    words = text[:30_000_000].split()
    (folder / "lines.txt").write_text("\n".join(" ".join(words[at : at + 3]) for at in range(0, len(words), 3)))
    (folder / "line.txt").write_text(text.replace("\n", " "))
    cases = {
        "10,000 files": folder / "files",
        "three-word lines": folder / "lines.txt",
        "one 100 MB line": folder / "line.txt",
    }
    for number, (name, source) in enumerate({**cases, "French and Swedish": DATA / "languages"}.items()):
        cost = count(source, folder / f"out-{number}")
        tokens = json.loads(cost.output)["corpus"]["tokens"]
        yield row(
            f"counting {name}, {tokens / 1e6:.1f}M tokens, largest task {cost.task_bytes / 1e6:.0f} MB",
            cost.seconds,
            "s",
        )
