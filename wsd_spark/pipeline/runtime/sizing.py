"""What a build will need, and whether it fits."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wsd_spark import locations
from wsd_spark.arrays import Array
from wsd_spark.config.settings import Settings
from wsd_spark.encoding.pretrained import EncoderArrays, Pretrained
from wsd_spark.errors import InputError
from wsd_spark.methods.method import TrainingPass
from wsd_spark.methods.table import METHODS
from wsd_spark.pipeline.runtime.checkpoints import SNAPSHOT_ROUNDS
from wsd_spark.pipeline.runtime.work import Work
from wsd_spark.training.learner import ParameterTable

_TASK_BYTES = 500e6  # what a task takes beside its copy of the model
_BYTES_PER_TOKEN = 26  # in the work directory: the text, its tokens with their offsets, and the shards
_BYTES_IN_WINDOW = 4  # a word id with its mark
_BYTES_PER_PLACE = 25  # what a sampled occurrence takes beside its window
_BYTES_PER_SENTENCE = 200
_PACKED_SHARE = 0.3  # of a row's bytes, when its change is exchanged
_COPIES_OF_WEIGHTS = 4  # of an encoder's, in half precision, while it is loaded
STATES_AT_ONCE = 100_000  # the most that a task makes, and about as many as one reads


class Needs(NamedTuple):
    task_bytes: int
    disk_bytes: int
    occurrences: int
    at_once: float  # the most tasks that take so much memory together
    advice: str = "Lower vocabulary.max_size, training.vector_size or training.replicas"


def model_bytes(training: TrainingPass, counts: Array) -> int:
    return sum(table.n_bytes for table in training.make_learner(counts).tables)


def needs_of(counts: Array, settings: Settings) -> Needs:
    passes = METHODS[settings.method].passes(settings, int(counts.sum()))
    trained = max((model_bytes(training, counts) for training in passes), default=0)
    given = (
        2 * ParameterTable("given", len(counts), settings.training.vector_size).n_bytes if settings.ice.vectors else 0
    )
    model = trained + given
    occurrences = int(np.minimum(counts, settings.senses.max_occurrences).sum())
    # Up to ten rounds of merged changes, and the replicas' changes, which thin out as they are many.
    n_changes = 0.5 * (SNAPSHOT_ROUNDS + settings.training.replicas**0.7)
    n_copies = 3 + _PACKED_SHARE * n_changes  # with two snapshots and an executor's copy
    while_training = trained * n_copies
    window_bytes = 2 * settings.senses.window * _BYTES_IN_WINDOW
    while_inducing = occurrences * (window_bytes + _BYTES_PER_PLACE) + 3 * model
    disk = counts.sum() * _BYTES_PER_TOKEN + max(while_training, while_inducing)
    return Needs(int(model + _TASK_BYTES), int(disk), occurrences, settings.training.replicas)


def with_encoder(needs: Needs, pretrained: Pretrained | None, n_states: float) -> Needs:
    if pretrained is None:
        return needs
    weights = EncoderArrays(pretrained.arrays).weights.nbytes
    state = 2 * pretrained.record.size
    encoding = _TASK_BYTES + _COPIES_OF_WEIGHTS * weights + 2 * state * min(n_states, STATES_AT_ONCE)
    disk = needs.disk_bytes + weights + n_states * (state + _BYTES_PER_SENTENCE)
    if encoding > needs.task_bytes:
        needs = needs._replace(task_bytes=int(encoding), at_once=np.inf, advice="Choose a smaller encoder.model")
    return needs._replace(disk_bytes=int(disk))


def check_fit(needs: Needs, work: Work) -> None:
    memory = min(work.workers.container_bytes, *work.workers.map(_memory_limit, [None]))
    at_once = min(work.workers.slots_per_executor, needs.at_once)
    if (needs.task_bytes - _TASK_BYTES / 2) * at_once > memory:  # a small model leaves half of that unused
        raise InputError(
            f"A build needs {_gb(needs.task_bytes)} for each of {at_once} tasks at once, and there is {_gb(memory)}.\n"
            f"{needs.advice}, or raise spark.task.cpus. On YARN or Kubernetes, raise spark.executor.memoryOverhead."
        )
    if locations.is_local(work.uri):
        held = work.bytes_done()
        free = shutil.disk_usage(next(path for path in (Path(work.uri), *Path(work.uri).parents) if path.exists())).free
        if needs.disk_bytes > free + held:
            raise InputError(
                f"The build needs about {_gb(needs.disk_bytes)} in {work.uri}, which has room for {_gb(free + held)}.\n"
                "Give --work-dir a larger disk, or lower senses.max_occurrences."
            )


def _memory_limit(_: None) -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes":
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _gb(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB"
