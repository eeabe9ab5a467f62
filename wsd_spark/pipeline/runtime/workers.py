"""Running functions as Spark tasks. Stages are written against `Workers`, and see nothing else of Spark."""

import gc
import json
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from wsd_spark.encoding.devices import assign_gpu
from wsd_spark.errors import InputError, WsdError

if TYPE_CHECKING:
    from pyspark import SparkContext

T = TypeVar("T")
R = TypeVar("R")

# It concerns pandas on Spark, which is not used here.
warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")

_MARK = "expected failure: "
_FORWARDED = "AWS_ENDPOINT_URL", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_EC2_METADATA_DISABLED"  # never keys
_PROPERTIES = {
    "spark.app.name": "wsd-spark",
    "spark.ui.showConsoleProgress": "false",
    "spark.python.worker.faulthandler.enabled": "true",
}
_LOCAL_PROPERTIES = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    # The JVM only schedules: data goes from Python to Python through the work directory.
    "spark.driver.memory": "1g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


class Executor(NamedTuple):
    """What a task may use of the executor that runs it."""

    folder: str  # a local folder that the executor's tasks share, and that is deleted with it
    threads: int


def this_executor() -> Executor:
    from pyspark import SparkFiles, TaskContext

    task = TaskContext.get()
    return Executor(SparkFiles.getRootDirectory(), max(1, int(task.cpus())) if task else 1)


def take_task_gpu() -> None:
    """Outside a task, it does nothing."""
    from pyspark import TaskContext

    if task := TaskContext.get():
        gpus = task.resources().get("gpu")
        assign_gpu(gpus.addresses[0] if gpus and gpus.addresses else None)


def cores_per_task(properties: Mapping[str, str]) -> float:
    """With the cores that stay idle if GPUs run out first."""

    def number(key: str, default: int = 1) -> float:
        return float(properties.get(f"spark.{key}", default))

    share_of_gpus = number("task.resource.gpu.amount", 0) / max(number("executor.resource.gpu.amount"), 1)
    return max(number("task.cpus"), share_of_gpus * number("executor.cores"))


class Workers:
    """Spark, started when the first task needs it. A running context, such as spark-submit's, is used as it is."""

    def __init__(self, master: str | None = None) -> None:
        self._master = master
        self._owns_context = False

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        if self._owns_context:
            # The JVM may be what failed, or Ctrl-C may have ended it first.
            with suppress(WsdError), _explained(), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                self._context.stop()

    @property
    def slots(self) -> int:
        """How many tasks can run at once."""
        with _explained():
            return self._tasks_on(self._context.defaultParallelism)

    @property
    def slots_per_executor(self) -> int:
        if str(self._context.master).startswith("local"):
            return self.slots
        return self._tasks_on(int(self._context.getConf().get("spark.executor.cores", "1")))

    def _tasks_on(self, cores: int) -> int:
        return max(1, int(cores / cores_per_task(dict(self._context.getConf().getAll()))))

    def map(
        self, function: Callable[[T], R], items: Sequence[T], on_done: Callable[[int], None] | None = None
    ) -> list[R]:
        """One task for each item. All the results come to the driver, so they must be small."""
        if not items:
            return []
        with _explained():
            tasks = self._context.parallelize(items, len(items)).mapPartitions(partial(_run, function))
            return self._watch(tasks.collect, on_done) if on_done else tasks.collect()

    def _watch(self, collect: Callable[[], list[R]], on_done: Callable[[int], None]) -> list[R]:
        tracker = self._context.statusTracker()
        pool = ThreadPoolExecutor(1)
        results = pool.submit(collect)
        pool.shutdown(wait=False)
        while not wait([results], timeout=1).done:
            for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
                on_done(stage.numCompletedTasks)
        on_done(len(results.result()))
        return results.result()

    @cached_property
    def _context(self) -> "SparkContext":
        from pyspark import SparkContext

        if SparkContext._active_spark_context:
            return SparkContext._active_spark_context
        context = start_spark(self._master)
        self._owns_context = True
        return context


def start_spark(master: str | None) -> "SparkContext":
    from py4j.protocol import Py4JError
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkException
    from pyspark.java_gateway import launch_gateway

    submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    if os.path.isdir(own_java := os.path.join(sys.prefix, "java", "lib", "jvm")):  # from scripts/setup.sh
        os.environ["JAVA_HOME"] = own_java
    if not submitted and not os.environ.get("JAVA_HOME") and not shutil.which("java"):
        raise WsdError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    if not submitted:
        master = re.sub(r"^local(?:\[(\d+|\*)\])?$", lambda match: f"local[{match[1] or 1},4]", master or "local[*]")
    is_local = bool(master and master.startswith("local"))
    if is_local:
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.update({"PYSPARK_PYTHON": sys.executable} if is_local else {})
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    properties = _PROPERTIES | (_LOCAL_PROPERTIES if is_local else {}) | ({"spark.master": master} if master else {})
    properties |= {f"spark.executorEnv.{name}": os.environ[name] for name in _FORWARDED if name in os.environ}
    conf = SparkConf().setAll(list(properties.items()))
    with tempfile.TemporaryFile() as log:
        quiet = {} if os.environ.get("WSD_SPARK_LOG") else {"stdout": subprocess.DEVNULL, "stderr": log}
        try:
            with _own_interrupts():
                return SparkContext(conf=conf, gateway=SparkContext._gateway or launch_gateway(conf, quiet))
        except (Py4JError, PySparkException) as error:
            log.seek(0)
            cause = _cause(f"{error}\n{log.read().decode(errors='replace')}")
            raise WsdError(f"Spark did not start: {cause}\nIt needs Java 17 or later and a reachable master.") from None


@contextmanager
def _own_interrupts() -> Iterator[None]:
    """PySpark's handler of Ctrl-C calls the JVM in the middle of another call, and py4j logs a trace for each."""
    logging.getLogger("py4j").setLevel(logging.CRITICAL)
    logging.getLogger().addFilter(lambda record: f"{os.sep}py4j{os.sep}" not in record.pathname)  # it uses both
    handler = signal.getsignal(signal.SIGINT)
    yield
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, handler)


def _run(function: Callable[[T], R], items: Any) -> list[R]:
    take_task_gpu()
    try:
        return [function(item) for item in items]  # drains the iterator, which lets Spark reuse the Python worker
    except (WsdError, OSError, MemoryError) as error:
        failure = json.dumps([isinstance(error, InputError), str(error) or "A task ran out of memory."])
        raise RuntimeError(_MARK + failure) from None
    finally:  # Spark collects garbage after each task, which takes 0.1 s if that has to go through Numba's objects
        gc.collect()
        gc.freeze()


@contextmanager
def _explained() -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:  # a SparkSession turns the first into the second
        raise _explain(error) from None


def _explain(error: Exception) -> WsdError:
    """The cause of a failed job, out of the Java and Python traces around it."""
    try:
        trace = str(error)
    except Exception:  # the text is fetched from the JVM, which may be what died
        trace = ""
    if found := re.search(f"{_MARK}(\\[.*\\])", trace):
        is_input, message = json.loads(found[1])
        return (InputError if is_input else WsdError)(message)
    if os.environ.get("WSD_SPARK_LOG"):
        return WsdError(trace)
    return WsdError(
        f"A Spark job failed: {_cause(trace)}\nRun the command again to resume; WSD_SPARK_LOG=1 shows more."
    )


def _cause(trace: str) -> str:
    found = re.findall(r"^(?:Caused by: |: )?([\w.]+(?:Error|Exception): .+)", trace, re.MULTILINE)
    return found[-1][:300] if found else "the JVM stopped."
