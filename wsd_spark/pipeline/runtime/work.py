"""The work directory: one folder for each stage, named by a fingerprint of all that the stage depends on."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from wsd_spark import __version__, locations, storage
from wsd_spark.arrays import Array
from wsd_spark.errors import InputError
from wsd_spark.locks import locked
from wsd_spark.outputs.destination import Destination, FolderKind
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.runtime.workers import Gather, Scatter, Workers

T = TypeVar("T")
R = TypeVar("R")

FORMAT = 10  # raise this when a stage's files or results change within a release, so that no older work is reused
WORK = FolderKind("a work directory", "wsd-spark-work.json", "stages")
_MANIFEST = "manifest.json"
_KEPT = "published.json"
_SCRATCH = "wsd-spark-shuffle"


class Stage(NamedTuple):
    uri: str
    result: Any = None  # what the stage returned when it ran, through JSON

    def file(self, *names: object) -> str:
        return locations.join(self.uri, "-".join(map(str, names)))

    def array(self, name: str) -> Array:
        return storage.read_array(self.file(f"{name}.npy"))

    def write_array(self, name: str, array: Array) -> None:
        storage.write_array(self.file(f"{name}.npy"), array)


def fingerprint(*inputs: object) -> str:
    """A digest that no other release shares."""
    return digest(__version__, FORMAT, *inputs)


def digest(*inputs: object) -> str:
    def plain(value: object) -> object:
        return value.model_dump() if isinstance(value, BaseModel) else vars(value)

    inputs = tuple(locations.name(value.uri) if isinstance(value, Stage) else value for value in inputs)
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=plain).encode()).hexdigest()[:16]


_latest: dict[str, Any] = {}


def new_attempt() -> str:
    return os.urandom(8).hex()


def once_per_worker(attempt: str, job: T) -> T:
    """The first copy of an attempt's job that this Python worker was sent, with whatever it has cached since."""
    if attempt not in _latest:
        _latest.clear()
        _latest[attempt] = job
    return _latest[attempt]


def work_folder(out: str, given: str | None) -> str:
    if given is None and locations.is_bucket(out):
        raise InputError(f"{out} is a whole bucket, with no place beside it for the corpus's text. Give --work-dir.")
    return given or f"{out}.work"


def scratch_folder(out: str, given: str | None) -> str | None:
    """Where Spark shuffles in local mode. Its own default, the temporary folder, is often small or in memory."""
    folder = locations.absolute(work_folder(locations.absolute(out), given))
    return locations.join(folder, _SCRATCH) if locations.is_local(folder) else None


class Work:
    def __init__(self, uri: str, workers: Workers, progress: Progress) -> None:
        self.uri = locations.absolute(uri)
        self.workers = workers
        self.progress = progress
        self.seconds: dict[str, float] = {}
        self._used: set[str] = set()
        self._is_shared = False

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keep other runs out, where the file system has locks. Elsewhere they may make each other fail."""
        Destination(self.uri, force=None, option="--work-dir").check_folder(WORK)
        WORK.mark(self.uri)
        with locked(locations.join(self.uri, WORK.marker), f"Another run is using {self.uri}. Wait for it to end."):
            yield

    def record(self, summary: dict[str, Any], started: float) -> None:
        name = f"{datetime.fromtimestamp(started, UTC):%Y%m%dT%H%M%S.%fZ}.json"
        with suppress(OSError):  # a full disk must not hide the error that it caused
            storage.write_json(locations.join(self.uri, "runs", name), summary)

    def stage(self, name: str, inputs: Sequence[object], run: Callable[[Stage], Any]) -> Stage:
        """Run a stage, unless it has already finished on the same inputs."""
        stage = Stage(locations.join(self.uri, "stages", f"{name}-{fingerprint(*inputs)}"))
        self._used.add(stage.uri)
        if not self._is_finished(stage):
            self._check_sharing()
            start = time.perf_counter()
            storage.write_json(stage.file(_MANIFEST), {"result": run(stage), "sizes": _sizes(stage)})
            self.add_seconds(name, time.perf_counter() - start)
        return Stage(stage.uri, storage.read_json(stage.file(_MANIFEST))["result"])

    def _is_finished(self, stage: Stage) -> bool:
        """A stage that has lost files or their ends, as to a cleaner of old files or a power cut, is done again."""
        if not storage.exists(stage.file(_MANIFEST)):
            return False
        with suppress(ValueError):
            if storage.read_json(stage.file(_MANIFEST))["sizes"] == _sizes(stage):
                return True
        self.progress.note(f"{stage.uri} is damaged, and is made again.")
        self.discard(stage)
        return False

    def add_seconds(self, name: str, seconds: float) -> None:
        self.seconds[name] = round(self.seconds.get(name, 0) + seconds, 2)

    def map(self, title: str, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        self.progress.begin(title, len(items), "tasks")
        results = self.workers.map(function, items, self.progress.update)
        self.progress.update(len(items))
        return results

    def regroup(self, title: str, scatters: Sequence[Scatter], *gathers: Gather) -> list[Any]:
        n_tasks = len(scatters) + sum(gather.n_tasks for gather in gathers)
        self.progress.begin(title, n_tasks, "tasks")
        results = self.workers.regroup(scatters, *gathers, on_done=self.progress.update)
        self.progress.update(n_tasks)
        return results

    def remember(self, name: str, choose: Callable[[], Any]) -> Any:
        """A choice that is made once for this work directory."""
        uri = locations.join(self.uri, f"{name}.json")
        if not storage.exists(uri):
            storage.write_json(uri, choose())
        return storage.read_json(uri)

    def discard(self, stage: Stage) -> None:
        storage.delete(stage.file(_MANIFEST))  # first, so that half a stage never passes for a whole one
        storage.delete(stage.uri)

    def discard_unused(self) -> None:
        for entry in storage.entries(locations.join(self.uri, "stages")):
            if entry.uri not in self._used:
                self.discard(Stage(entry.uri))
        storage.write_json(locations.join(self.uri, _KEPT), sorted(map(locations.name, self._used)))

    def discard_others(self, stage: Stage) -> None:
        """Delete the results of the same stage on other inputs."""
        for entry in storage.entries(locations.join(self.uri, "stages")):
            if entry.uri != stage.uri and entry.uri.rpartition("-")[0] == stage.uri.rpartition("-")[0]:
                self.discard(Stage(entry.uri))

    def bytes_done(self) -> int:
        """What this build has written so far, in this run or in ones that failed."""
        kept = storage.read_json(uri) if storage.exists(uri := locations.join(self.uri, _KEPT)) else []
        stages = [entry.uri for entry in storage.entries(locations.join(self.uri, "stages"))]
        own = [stage for stage in stages if stage in self._used or locations.name(stage) not in kept]
        return sum(entry.size for stage in own for entry in storage.entries(stage, recursive=True))

    def _check_sharing(self) -> None:
        if not self._is_shared:
            check_shared(self.uri, self.workers)
            self._is_shared = True


def _sizes(stage: Stage) -> dict[str, int]:
    """Of the files that later stages read. Folders hold only what a stage needs while it runs."""
    files = [entry for entry in storage.entries(stage.uri) if not entry.is_folder and not storage.is_partial(entry.uri)]
    return {locations.name(file.uri): file.size for file in files if file.uri != stage.file(_MANIFEST)}


def check_shared(folder: str, workers: Workers) -> None:
    """Fail now, and not after hours, if executors do not see the driver's folder."""
    probe = locations.join(folder, f".probe-{new_attempt()}")
    storage.write_bytes(probe, b"")
    try:
        workers.map(partial(_look_for, folder), [probe] * workers.slots)
    finally:
        storage.delete(probe)


def _look_for(folder: str, probe: str) -> None:
    if not storage.exists(probe):
        raise InputError(f"Executors cannot see {folder}. Use a mounted folder, HDFS or an object store for it.")
