"""What the benchmarks share: the data, timing a command, and the rows that they report."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.inputs import plan_input, read_part
from wsd_spark.corpus.tally import Tally
from wsd_spark.text.indexer import growing_indexer
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("WSD_SPARK_DATA", ROOT.parent / "shared" / "data"))
ENWIKI = DATA / "enwiki"
COMMAND = Path(sys.executable).with_name("wsd-spark")
MAIN = "-c", "from wsd_spark.cli.app import main; main()"  # for Python, which then prefers the working directory's code
SENTENCE = "Reeds line the bank of the river."


def row(what, ours, unit, peer=None, peer_name=""):
    return {"what": what, "ours": ours, "peer": peer, "peer_name": peer_name, "unit": unit}


def texts(*locations):
    settings = InputSettings()
    for part in plan_input(list(map(str, locations)), settings).parts:
        for batch in read_part(part, settings, Tally()):
            yield batch["text"].to_pylist()


@cache
def encoded(*locations, min_count=20):
    """A corpus as one stream of word ids, with its vocabulary."""
    indexer, ids = growing_indexer(Tokeniser())
    tokens = np.concatenate([indexer.index(batch).tokens for batch in texts(*locations)])
    counts, words = np.bincount(tokens[tokens >= 0]), list(ids)
    order = np.argsort(-counts, kind="stable")[: (counts >= min_count).sum()]
    ranks = np.full(len(counts) + 1, -2, np.int32)
    ranks[order], ranks[-1] = np.arange(len(order)), -1
    return ranks[tokens][ranks[tokens] >= -1], Vocabulary([words[word] for word in order], counts[order])


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of the command and all that it started, the JVM included."""
    task_bytes: int
    """The peak resident memory of any one Python worker."""
    driver_bytes: int
    output: str


def peak_bytes(pid):
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])


def run(*command, **environment):
    import psutil

    start, cpu, peak, own_peak = time.perf_counter(), {}, 0, 0
    job = subprocess.Popen(list(map(str, command)), stdout=-1, stderr=-1, text=True, env=os.environ | environment)
    while True:
        with suppress(subprocess.TimeoutExpired):
            output, errors = job.communicate(timeout=0.2)
            break
        with suppress(psutil.Error):
            for process in [psutil.Process(job.pid), *psutil.Process(job.pid).children(recursive=True)]:
                with suppress(psutil.Error, OSError, IndexError):  # it has ended, which must not hide the others
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    if "pyspark.daemon" in process.cmdline():
                        peak = max(peak, peak_bytes(process.pid))
                    elif process.pid == job.pid:
                        own_peak = peak_bytes(job.pid)
    if job.returncode:
        raise RuntimeError(errors or output)
    return Cost(time.perf_counter() - start, sum(cpu.values()), peak, own_peak, output)


def wsd(*arguments, **environment):
    return run(COMMAND, *arguments, **environment)


def sets(*overrides):
    return [f"--set={override}" for override in overrides]
