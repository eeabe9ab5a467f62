"""This code and another release in turn, each with its own model: `python -m benchmarks.releases CHECKOUT`.

CHECKOUT holds the other release's source, as `git worktree add CHECKOUT 866e741` gives that of 0.1.0.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.common import ENWIKI, MAIN, ROOT, SENTENCE, run

TIMED_CALL = """
import sys, time, pandas, wsd_spark
model = wsd_spark.load(sys.argv[1])
start = time.process_time()
{}
print(time.process_time() - start)
"""
TURNS = 3


def python(checkout, *arguments):
    with chdir(checkout):  # Spark's workers import from the working directory first
        return run(sys.executable, *arguments, PYTHONPATH=str(checkout))


def command(checkout, *arguments):
    return python(checkout, *MAIN, *arguments).seconds


def uses(checkout, model, scratch):
    """The seconds that each takes."""

    def call(code):
        return float(python(checkout, "-c", TIMED_CALL.format(code), model).output)

    (scratch / "one.txt").write_text(SENTENCE)
    return {
        "`tag`, one sentence": command(checkout, "tag", model, scratch / "one.txt", "--out", scratch / "tagged"),
        "`export` as Parquet": command(checkout, "export", model, "--format=parquet", "--out", scratch / "a.parquet"),
        "`model.inventory`": call("model.inventory()"),
        "2,000 calls of `model.disambiguate`": call(f"for _ in range(2000): model.disambiguate('bank', {SENTENCE!r})"),
    }


def show(what, ours, theirs):
    print(f"| {what} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |", flush=True)


def main(folder, other):
    models = {ROOT: folder / "ours", other: folder / "theirs"}
    for checkout, model in models.items():  # so that no timed build has to compile kernels
        command(checkout, "build", ENWIKI / "tail-05.txt.bz2", "--out", f"{model}-small")
    print("| What | This code | The other release | Ratio |\n|---|--:|--:|--:|")
    builds = [command(checkout, "build", ENWIKI, "--out", model) for checkout, model in models.items()]
    show("The default build", *builds)
    turns = [
        [uses(checkout, model, Path(tempfile.mkdtemp(dir=folder))) for checkout, model in models.items()]
        for _ in range(TURNS)
    ]
    for what in turns[0][0]:
        show(what, *(min(turn[what] for turn in own) for own in zip(*turns, strict=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), Path(sys.argv[1]).resolve())
