"""The parameters between rounds: as files in the work directory, and as the copy that an executor keeps.

After a round, the parameters are the latest snapshot plus the merged changes of each round since. An executor brings
its copy up to date by fetching only the changes that it has not seen, once, however many tasks it runs.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from wsd_spark import locations, storage
from wsd_spark.arrays import Array, padded, zero_rows
from wsd_spark.errors import WsdError
from wsd_spark.locks import has_locks, locked
from wsd_spark.pipeline.runtime.buckets import Bucket, read_buckets
from wsd_spark.pipeline.runtime.work import Stage, digest
from wsd_spark.training.learner import Learner, ParameterTable
from wsd_spark.training.merging import Changes, apply, changes_between
from wsd_spark.training.packing import pack, unpack

SNAPSHOT_ROUNDS = 10
_RANGE_BYTES = 64 << 20  # of the model, for each task that merges


@dataclass(frozen=True)
class Checkpoints:
    stage: Stage
    tables: list[ParameterTable]
    replicas: int
    seed: int
    attempt: str  # keeps the executors' copies apart from those of any other run

    @property
    def n_ranges(self) -> int:
        """Merging is split by rows into this many tasks."""
        size = sum(table.n_bytes for table in self.tables)
        return max(-(-size // _RANGE_BYTES), min(self.replicas, -(-size // (_RANGE_BYTES // 4))))

    def pieces(self, part: int) -> Iterator[tuple[int, slice]]:
        """Each table's number, and its rows that belong to one of the ranges."""
        for number, table in enumerate(self.tables):
            yield number, slice(table.n_rows * part // self.n_ranges, table.n_rows * (part + 1) // self.n_ranges)

    def replica_file(self, round_number: int, replica: int) -> str:
        return self.stage.file(f"replicas/{round_number}/replica", replica)

    def merged_file(self, round_number: int, part: int) -> str:
        return self.stage.file(f"rounds/{round_number}/merged", part)

    def snapshot_file(self, round_number: int, table: ParameterTable) -> str:
        return self.stage.file(f"snapshots/{round_number}/{table.name}.npy")

    def save_snapshot(self, round_number: int, matrices: list[Array]) -> None:
        for table, matrix in zip(self.tables, matrices, strict=True):
            storage.write_array(self.snapshot_file(round_number, table), matrix)

    def forget_before(self, round_number: int) -> None:
        """Delete what is not needed to start this round or a later one."""
        oldest = latest_snapshot(round_number)
        kept_from = {"replicas": round_number, "rounds": oldest, "snapshots": oldest}
        listed = storage.concurrently(storage.entries, list(map(self.stage.file, kept_from)))
        for entries, first in zip(listed, kept_from.values(), strict=True):
            storage.concurrently(storage.delete, [one.uri for one in entries if int(locations.name(one.uri)) < first])

    def read_range(self, files: list[str], part: int = 0) -> Iterator[list[Changes]]:
        """From each file, the changes to each table's piece of a range. A merged file holds only its own range."""
        numbers = range(part * len(self.tables), (part + 1) * len(self.tables))
        for pieces in storage.in_batches(partial(read_buckets, numbers=numbers), files):
            yield list(map(unpack, pieces, self.tables))


def latest_snapshot(round_number: int) -> int:
    """The last snapshot that is whole when a round starts. Each is saved during its own round; 0 is the seed's."""
    return max(round_number - 1, 0) // SNAPSHOT_ROUNDS * SNAPSHOT_ROUNDS


def delete_copy(checkpoints: Checkpoints, folder: str) -> None:
    """And any that an interrupted attempt has left."""
    shutil.rmtree(_copies(checkpoints, folder), ignore_errors=True)  # the executor's other tasks do so too


def _copies(checkpoints: Checkpoints, folder: str) -> Path:
    return Path(folder, f"wsd-spark-{digest(checkpoints.stage.uri)}")


class LocalCopy:
    """The parameters at the start of a round, in files on the executor's own disk."""

    def __init__(self, checkpoints: Checkpoints, folder: str, round_number: int) -> None:
        self._checkpoints = checkpoints
        self._round = round_number
        self._folder = _copies(checkpoints, folder) / checkpoints.attempt
        self._folder.mkdir(parents=True, exist_ok=True)
        if not has_locks(self._folder):  # so the executor's tasks cannot share a copy
            self._folder /= str(os.getpid())
            self._folder.mkdir(exist_ok=True)
        self._stamp = self._folder / "round"

    def load(self, learner: Learner) -> list[Array]:
        matrices = [zero_rows(table.n_rows, table.size) for table in self._checkpoints.tables]
        with locked(str(self._folder / "lock")):
            if self._held_round() != self._round:
                self._catch_up(learner, matrices)
                return matrices
        self._read(matrices)
        self._check_current()
        return matrices

    def changes(self, matrices: list[Array]) -> Iterator[Bucket]:
        """How `matrices` differ from this copy, packed, for each piece of each range."""
        for part in range(self._checkpoints.n_ranges):
            for number, rows in self._checkpoints.pieces(part):
                changes = changes_between(self._map(number, rows), matrices[number][rows])
                yield pack(changes, self._checkpoints.tables[number])
        self._check_current()

    def _held_round(self) -> int:
        held = int(self._stamp.read_text() or -1) if self._stamp.exists() else -1
        if held > self._round:
            self._check_current()
        return held

    def _check_current(self) -> None:
        if self._stamp.read_text() != str(self._round):
            raise WsdError("This attempt at a task was overtaken by a later round.")

    def _catch_up(self, learner: Learner, matrices: list[Array]) -> None:
        checkpoints = self._checkpoints
        held = self._held_round()
        snapshot = latest_snapshot(self._round)
        if held >= snapshot:
            self._read(matrices)
        elif snapshot:
            for table, matrix in zip(checkpoints.tables, matrices, strict=True):
                step = _RANGE_BYTES // (matrix.itemsize * matrix.shape[1])
                for start in range(0, len(matrix), step):
                    uri = checkpoints.snapshot_file(snapshot, table)
                    matrix[start : start + step] = storage.read_array(uri, start, start + step)
        else:
            learner.initialise(matrices, checkpoints.seed)
        for round_number in range(max(held, snapshot), self._round):
            files = [checkpoints.merged_file(round_number, part) for part in range(checkpoints.n_ranges)]
            for part, changes in enumerate(checkpoints.read_range(files)):
                for number, rows in checkpoints.pieces(part):
                    apply(changes[number], matrices[number][rows])
        self._stamp.write_text("")  # until the files are whole again
        for number, matrix in enumerate(matrices):
            self._file(number).touch()
            with open(self._file(number), "r+b") as file:  # in place: its pages are already in memory
                file.write(matrix.data)
        self._stamp.write_text(str(self._round))

    def _file(self, number: int) -> Path:
        return self._folder / self._checkpoints.tables[number].name

    def _read(self, matrices: list[Array]) -> None:
        for number, matrix in enumerate(matrices):
            with open(self._file(number), "rb") as file:
                file.readinto(matrix.data)

    def _map(self, number: int, rows: slice) -> Array:
        shape = (rows.stop - rows.start, padded(self._checkpoints.tables[number].size))
        if not shape[0]:
            return np.zeros(shape, np.float32)
        return np.asarray(np.memmap(self._file(number), np.float32, "r", 4 * rows.start * shape[1], shape))
