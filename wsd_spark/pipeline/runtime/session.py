"""Starting and stopping Spark, and what its Python workers need to be like the driver."""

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
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from wsd_spark import storage, stores
from wsd_spark.errors import WsdError
from wsd_spark.pipeline.runtime.failures import cause_in, explained

if TYPE_CHECKING:
    from pyspark import SparkConf, SparkContext

# It concerns pandas on Spark, which is not used here.
warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")

NO_CONNECT = (
    "A build or `tag` needs a classic Spark session, and this one is Spark Connect, which has no RDDs.\n"
    "Run it with submit.sh or on a dedicated cluster, with SPARK_REMOTE unset. SenseTagger works over Connect."
)
_PROPERTIES = {
    "spark.ui.showConsoleProgress": "false",
    "spark.python.worker.faulthandler.enabled": "true",
    "spark.shuffle.sort.bypassMergeThreshold": "0",  # below it, Spark writes every block twice
}
_LOCAL_PROPERTIES = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    # Shuffled blocks are read back at once, and cross no network.
    "spark.shuffle.compress": "false",
    "spark.shuffle.checksum.enabled": "false",
}
_LOCAL_JVM = {
    "spark.driver.memory": "1g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # it only schedules and copies
}
_CHANGING_CONTEXT = threading.Lock()


def is_local(master: str) -> bool:
    return master.startswith("local")


def refuse_connect(master: str | None = None) -> None:
    from pyspark.sql.utils import is_remote

    if is_remote() or "SPARK_REMOTE" in os.environ or (master or "").startswith("sc://"):
        raise WsdError(NO_CONNECT)


def is_in_cluster_mode() -> bool:
    """Whether spark-submit has put this driver on the cluster."""
    return _is_submitted() and _jvm_properties(None, {}).get("spark.submit.deployMode") == "cluster"


def is_provided() -> bool:
    """Whether spark-submit, a notebook or the environment has named a Spark to use."""
    is_running = "pyspark" in sys.modules and sys.modules["pyspark"].SparkContext._active_spark_context is not None
    return is_running or _is_submitted() or "SPARK_REMOTE" in os.environ


def _is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


@contextmanager
def running_spark(master: str | None, scratch: str | None) -> Iterator["SparkContext"]:
    """The user's own context, as it is, or else one that leaves nothing behind. A local one shuffles in `scratch`."""
    refuse_connect(master)

    from pyspark import SparkContext

    if SparkContext._active_spark_context:
        yield SparkContext._active_spark_context
        return
    with ExitStack() as cleanup:
        if scratch:
            storage.delete(scratch)  # what a killed JVM has left
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        cleanup.enter_context(_quiet_py4j())
        if not SparkContext._gateway and not _is_submitted():
            cleanup.callback(_end_jvm)
        context = _start(master if _is_submitted() else master or "local[*]", scratch)
        cleanup.callback(_stop, context)
        yield context


def _start(master: str | None, scratch: str | None) -> "SparkContext":
    from py4j.protocol import Py4JError
    from pyspark import SparkContext
    from pyspark.errors import PySparkException

    with tempfile.TemporaryFile() as log, _own_interrupts():
        quiet = {} if os.environ.get("WSD_SPARK_LOG") else {"stdout": subprocess.DEVNULL, "stderr": log}
        try:
            return SparkContext(conf=_with_defaults(_jvm_properties(master, quiet), scratch))
        except (Py4JError, PySparkException) as error:
            log.seek(0)
            cause = cause_in(f"{error}\n{log.read().decode(errors='replace')}")
            raise WsdError(f"Spark did not start: {cause}\nIt needs Java 17 or later and a reachable master.") from None


def _jvm_properties(master: str | None, output: dict[str, object]) -> "SparkConf":
    """Those of spark-submit's JVM, or of one that is launched now."""
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway

    if not SparkContext._gateway:
        options = {"spark.master": master} if master else {}
        variables = _java_variables()
        if master and is_local(master):
            options |= _LOCAL_JVM
            variables["SPARK_LOCAL_IP"] = os.environ.get("SPARK_LOCAL_IP", "127.0.0.1")
        with _environment(variables):
            SparkContext._ensure_initialized(gateway=launch_gateway(SparkConf().setAll([*options.items()]), output))
    return SparkConf().setMaster(master) if master else SparkConf()


def _java_variables() -> dict[str, str]:
    if os.path.isdir(own_java := os.path.join(sys.prefix, "java", "lib", "jvm")):  # from scripts/setup.sh
        return {"JAVA_HOME": own_java}
    if not _is_submitted() and not os.environ.get("JAVA_HOME") and not shutil.which("java"):
        raise WsdError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    return {}


def _with_defaults(conf: "SparkConf", scratch: str | None) -> "SparkConf":
    master = conf.get("spark.master") or "local[*]"
    defaults = dict(_PROPERTIES)
    if is_local(master):
        defaults |= _LOCAL_PROPERTIES
        defaults |= {"spark.local.dir": scratch} if scratch and "," not in scratch else {}  # it takes a list
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    with_retries = re.sub(r"^local(?:\[(\d+|\*)\])?$", lambda match: f"local[{match[1] or 1},4]", master)
    return conf.setMaster(with_retries).setAppName("wsd-spark")


def _stop(context: "SparkContext") -> None:
    # The JVM may be what failed, or Ctrl-C may have ended it first.
    with suppress(WsdError), explained(), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        context.stop()


def _end_jvm() -> None:
    """A session that the user starts later would otherwise get this JVM, with its master and its small heap."""
    from pyspark import SparkContext

    if gateway := SparkContext._gateway:
        SparkContext._gateway = SparkContext._jvm = None
        gateway.shutdown()
        gateway.proc.stdin.close()  # at which it exits


@contextmanager
def like_the_driver(context: "SparkContext") -> Iterator[None]:
    """Functions that go to Spark meanwhile reach the driver's stores and, on this machine, run in its Python.

    All threads share the context, so define a job within this, and run it afterwards.
    """
    of_stores = {name: os.environ[name] for name in stores.VARIABLES if name in os.environ}
    with _CHANGING_CONTEXT:
        python, variables = context.pythonExec, context.environment
        # Spark keeps workers apart by their variables, so a user's own tasks never meet what ours cache and freeze.
        context.environment = of_stores | variables | {"WSD_SPARK_WORKER": "1"}
        if is_local(str(context.master)):
            context.pythonExec = sys.executable
        try:
            yield
        finally:
            context.pythonExec, context.environment = python, variables


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    earlier = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(earlier)


@contextmanager
def _own_interrupts() -> Iterator[None]:
    """PySpark's handler of Ctrl-C calls the JVM in the middle of another call."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, handler)


@contextmanager
def _quiet_py4j() -> Iterator[None]:
    """It logs a trace for each call that is interrupted, to its own logger and to the root."""
    own, root = logging.getLogger("py4j"), logging.getLogger()
    level = own.level
    own.setLevel(logging.CRITICAL)
    root.addFilter(_is_not_from_py4j)
    try:
        yield
    finally:
        own.setLevel(level)
        root.removeFilter(_is_not_from_py4j)


def _is_not_from_py4j(record: logging.LogRecord) -> bool:
    return f"{os.sep}py4j{os.sep}" not in record.pathname
