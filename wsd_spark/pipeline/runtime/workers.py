"""Running functions as Spark tasks. Stages are written against `Workers`, and see nothing else of Spark."""

import gc
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from wsd_spark.arrays import Array
from wsd_spark.pipeline.runtime import session
from wsd_spark.pipeline.runtime.blocks import blocks_of, bucket_of
from wsd_spark.pipeline.runtime.buckets import Bucket
from wsd_spark.pipeline.runtime.executors import container_bytes, take_task_gpu, tasks_on
from wsd_spark.pipeline.runtime.failures import explained, marked
from wsd_spark.pipeline.runtime.progress import Progress

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext

T = TypeVar("T")
R = TypeVar("R")
OnDone: TypeAlias = Callable[[int], None]  # told how many tasks have finished
Scatter: TypeAlias = Callable[[], Iterable[Bucket]]  # yields a bucket for each of the tasks that gather, in order

PATIENCE_SECONDS = 30
_SETTLING_SECONDS = 3  # since the last executor came, after which no more are expected
_WAITING = (
    "No task has started yet, and Spark is still waiting for executors. The cluster may be busy, or unable to give "
    "them the memory and cores that they ask for. WSD_SPARK_LOG=1 shows Spark's log."
)


class Gather(NamedTuple):
    n_tasks: int
    function: Callable[[int, dict[str, Array]], Any]
    """Takes its task's number and the buckets for it, joined. If another `Gather` follows, it yields buckets too."""


class Workers:
    """Spark, started when the first task needs it. A running context, such as a notebook's, is used as it is."""

    def __init__(self, master: str | None = None, progress: Progress | None = None, scratch: str | None = None) -> None:
        self._master = master
        self._progress = progress or Progress()
        self._scratch = scratch
        self._cleanup = ExitStack()
        self._is_here = False

    def __enter__(self) -> "Workers":
        if session.is_in_cluster_mode():  # YARN fails an application that has no context within 100 s, or ever
            _ = self._context
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def spare_spark(self) -> None:
        """Have `map` run its tasks in this process, unless the user has chosen or started a Spark."""
        self._is_here = self._master is None and not session.is_provided()

    @property
    def slots(self) -> int:
        """How many tasks can run at once."""
        return 1 if self._is_here else max(sum(self._slots_by_executor()), 1)

    @property
    def slots_per_executor(self) -> int:
        return max(*self._slots_by_executor(), 1)

    @property
    def container_bytes(self) -> float:
        return container_bytes(self._properties)

    def map(self, function: Callable[[T], R], items: Sequence[T], on_done: OnDone | None = None) -> list[R]:
        """One task for each item. All the results come to the driver, so they must be small."""
        if self._is_here or not items:
            return list(map(function, items))
        with explained():
            tasks = self._context.parallelize(items, len(items))
            return self._collect(_sent(tasks.mapPartitions(partial(_run, function))), on_done)

    def regroup(self, scatters: Sequence[Scatter], *gathers: Gather, on_done: OnDone | None = None) -> list[Any]:
        """One task for each scatter, and a shuffle before each `Gather`. Returns the results of the last."""
        with explained():
            tasks: RDD[Any] = self._context.parallelize(scatters, len(scatters))
            step: Callable[[int, Any], Any] = _call
            for gather in gathers:
                tasks = _shuffled(tasks.mapPartitionsWithIndex(partial(_send, step)), gather.n_tasks)
                step = partial(_receive, gather.function)
            results = self._collect(_sent(tasks.mapPartitionsWithIndex(partial(_finish, step))), on_done)
            tasks.cleanShuffleDependencies()
        return results

    @cached_property
    def _context(self) -> "SparkContext":
        return self._cleanup.enter_context(session.running_spark(self._master, self._scratch))

    @cached_property
    def _properties(self) -> dict[str, str]:
        with explained():
            return dict(self._context.getConf().getAll())

    def _slots_by_executor(self) -> list[int]:
        with explained():
            is_local = session.is_local(str(self._context.master))
            cores = [self._context.defaultParallelism] if is_local else self._settled_cores()
        return [tasks_on(own, self._properties) for own in cores]

    def _settled_cores(self) -> list[int]:
        """Of each executor. They register one by one, and a standalone one takes all of its worker's cores."""
        while True:
            listed = self._context._jsc.sc().statusStore().executorList(True)
            executors = [one for one in map(listed.apply, range(listed.size())) if one.id() != "driver"]
            if not executors:
                self.map(str, [0])  # which asks for one, and waits
            elif (quiet := time.time() - max(one.addTime().getTime() for one in executors) / 1000) < _SETTLING_SECONDS:
                time.sleep(_SETTLING_SECONDS - quiet)
            else:
                return [one.totalCores() for one in executors]

    def _collect(self, tasks: "RDD[R]", on_done: OnDone | None) -> list[R]:
        """From another thread, whose job group lets this one watch and cancel the job and no other."""
        from pyspark import InheritableThread

        group = f"wsd-spark-{os.urandom(8).hex()}"
        results: Future[list[R]] = Future()

        def collect() -> None:
            try:
                self._context.setJobGroup(group, "wsd-spark")
                results.set_result(tasks.collect())
            except BaseException as error:
                results.set_exception(error)

        InheritableThread(collect, daemon=True).start()
        try:
            self._watch(group, results, on_done)
        except KeyboardInterrupt:
            with suppress(Exception):  # Ctrl-C may have ended the JVM too
                self._context.cancelJobGroup(group)
            raise
        return results.result()

    def _watch(self, group: str, results: Future[list[R]], on_done: OnDone | None) -> None:
        tracker = self._context.statusTracker()
        seconds = 0
        while not wait([results], timeout=1).done:
            jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(group)))
            stages = [stage for job in jobs for stage in map(tracker.getStageInfo, job.stageIds) if stage]
            has_begun = any(stage.numActiveTasks or stage.numCompletedTasks for stage in stages)
            seconds += 1
            if seconds == PATIENCE_SECONDS and not has_begun:
                self._progress.note(_WAITING)
            if on_done:
                on_done(sum(min(stage.numCompletedTasks, stage.numTasks) for stage in stages))


def _sent(tasks: "RDD[R]") -> "RDD[R]":
    """PySpark would otherwise hand their function to the JVM only as they run."""
    with session.like_the_driver(tasks.context):
        _ = tasks._jrdd
    return tasks


def _shuffled(records: "RDD[bytes]", n_tasks: int) -> "RDD[bytes]":
    """`records` alternate between a task's number and a block for it.

    This is the JVM's half of `RDD.partitionBy`. Its Python half would hold a task's whole output, and pickle it again.
    """
    from pyspark import RDD
    from pyspark.serializers import NoOpSerializer

    jvm: Any = records.context._jvm
    records._bypass_serializer = True  # type: ignore[attr-defined]
    pairs = jvm.PairwiseRDD(_sent(records)._jrdd.rdd()).asJavaPairRDD().partitionBy(jvm.PythonPartitioner(n_tasks, 0))
    return RDD(jvm.PythonRDD.valueOfPair(pairs), records.context, NoOpSerializer())


# Each step drains its iterator, which lets Spark reuse the Python worker.


def _run(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with _task():
        return [function(item) for item in items]


def _call(_: int, scatters: Iterable[Scatter]) -> Iterable[Bucket]:
    (scatter,) = scatters
    return scatter()


def _receive(function: Callable[[int, dict[str, Array]], R], number: int, blocks: Iterable[bytes]) -> R:
    return function(number, bucket_of(blocks))


def _send(step: Callable[[int, Any], Iterable[Bucket]], number: int, received: Any) -> Iterator[bytes]:
    with _task():
        for receiver, block in blocks_of(number, step(number, received)):
            yield receiver.to_bytes(8)
            yield block


def _finish(step: Callable[[int, Any], R], number: int, received: Any) -> list[R]:
    with _task():
        return [step(number, received)]


@contextmanager
def _task() -> Iterator[None]:
    take_task_gpu()
    try:
        with marked():
            yield
    finally:  # Spark collects garbage after each task, which takes 0.1 s if that has to go through Numba's objects
        gc.collect()
        gc.freeze()
