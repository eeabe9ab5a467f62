import math
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from wsd_spark.errors import InputError
from wsd_spark.pipeline.runtime import workers as module
from wsd_spark.pipeline.runtime.buckets import read_buckets, write_buckets
from wsd_spark.pipeline.runtime.executors import container_bytes, tasks_on
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.runtime.workers import Gather, Workers


def test_each_task_gets_its_buckets_whole_and_in_the_order_of_their_senders(workers):
    def scatter(sender):
        time.sleep(0.2 * (sender == 0))
        for n_rows in 0, 3, 200_000:  # the last takes several blocks
            yield {"rows": np.arange(2 * n_rows).reshape(-1, 2) + sender, "sender": np.array([sender])}

    def gather(task, arrays):
        return task, arrays["sender"].tolist(), arrays["rows"]

    results = workers.regroup([partial(scatter, sender) for sender in range(3)], Gather(3, gather))
    assert [result[:2] for result in results] == [(task, [0, 1, 2]) for task in range(3)]
    for (*_, rows), n_rows in zip(results, (0, 3, 200_000), strict=True):
        assert np.array_equal(rows, np.concatenate([np.arange(2 * n_rows).reshape(-1, 2) + one for one in range(3)]))


def test_a_failure_before_the_shuffle_keeps_its_kind_and_its_message(workers):
    def scatter():
        yield {"rows": np.zeros(1)}
        raise InputError("Bad é.")

    with pytest.raises(InputError, match=r"^Bad é\.$"):
        workers.regroup([scatter], Gather(2, lambda *_: None))


def test_an_interrupt_cancels_the_job_and_no_other(workers):
    def interrupt(_):
        raise KeyboardInterrupt

    results = []
    other = threading.Thread(target=lambda: results.append(workers.map(time.sleep, [3])))
    other.start()
    with pytest.raises(KeyboardInterrupt):
        workers.map(time.sleep, [600], interrupt)
    other.join()
    assert results == [[None]]
    assert workers.map(abs, [-1, -2]) == [1, 2]
    assert workers._context.statusTracker().getActiveJobsIds() == []


def test_jobs_that_overlap_leave_the_context_as_it_was(workers):
    def is_ours(seconds):
        time.sleep(seconds)
        return "WSD_SPARK_WORKER" in os.environ

    context = workers._context
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(workers.map, is_ours, [2])
        while not context.statusTracker().getActiveStageIds() and not first.done():
            time.sleep(0.05)
        users_own = context.parallelize([0], 1).map(is_ours).collect()
        second = pool.submit(workers.map, is_ours, [2])
    assert (first.result(), second.result(), users_own) == ([True], [True], [False])
    assert "WSD_SPARK_WORKER" not in context.environment


def test_a_job_that_gets_no_executor_says_so(workers, monkeypatch):
    monkeypatch.setattr(module, "PATIENCE_SECONDS", 1)
    progress, notes = Progress(), []
    progress.note = notes.append
    busy = threading.Thread(target=workers.map, args=(time.sleep, [3, 3]))
    busy.start()
    while not workers._context.statusTracker().getActiveStageIds():
        time.sleep(0.05)
    with Workers(None, progress) as waiting:
        waiting.map(time.sleep, [0])
    busy.join()
    assert ["waiting for executors" in note for note in notes] == [True]


def test_neighbouring_buckets_are_read_together(tmp_path):
    write_buckets(str(tmp_path / "file"), [{"values": np.arange(size, dtype=np.uint8)} for size in range(5)])
    found = read_buckets(str(tmp_path / "file"), range(1, 4))
    assert [bucket["values"].tolist() for bucket in found] == [[0], [0, 1], [0, 1, 2]]


@pytest.mark.parametrize(("gpus_per_task", "expected"), [("0", 4), ("0.125", 4), ("1", 2)])
def test_fewer_tasks_run_at_once_if_gpus_run_out(gpus_per_task, expected):
    properties = {"spark.task.cpus": "2", "spark.executor.resource.gpu.amount": "2"}
    assert tasks_on(8, properties | {"spark.task.resource.gpu.amount": gpus_per_task}) == expected


@pytest.mark.parametrize(
    ("master", "executor", "mebibytes"),
    [
        ("spark://master:7077", {}, math.inf),
        ("yarn", {}, 384),
        ("yarn", {"memory": "2G", "memoryOverhead": "4096"}, 5120),
        ("k8s://https://api", {"memory": "10gb", "pyspark.memory": "512m"}, 9216 + 4096 + 512),
    ],
)
def test_python_gets_what_the_jvm_leaves_of_its_container(master, executor, mebibytes):
    properties = {"spark.master": master} | {f"spark.executor.{key}": value for key, value in executor.items()}
    assert container_bytes(properties) == mebibytes * 2**20
