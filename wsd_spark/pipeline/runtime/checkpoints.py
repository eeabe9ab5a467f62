"""The parameters between rounds: as files in the work directory, and as the copy that an executor keeps.

After a round, the parameters are the latest snapshot plus the merged changes of each round since. An executor brings
its copy up to date by fetching only the changes that it has not seen, once, however many tasks it runs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array, padded, zero_rows
from wsd_spark.errors import WsdError
from wsd_spark.pipeline.runtime.exchange import read_bucket
from wsd_spark.pipeline.runtime.work import Stage
from wsd_spark.training.learner import Learner, ParameterTable
from wsd_spark.training.merging import Changes, apply, changes_between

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
        for folder, first in ("replicas", round_number), ("rounds", oldest), ("snapshots", oldest):
            for entry in storage.entries(self.stage.file(folder)):
                if int(storage.name(entry.uri)) < first:
                    storage.delete(entry.uri)


def latest_snapshot(round_number: int) -> int:
    """The last snapshot that is whole when a round starts. Each is saved during its own round; 0 is the seed's."""
    return max(round_number - 1, 0) // SNAPSHOT_ROUNDS * SNAPSHOT_ROUNDS


class LocalCopy:
    """The parameters at the start of a round, in files on the executor's own disk."""

    def __init__(self, checkpoints: Checkpoints, folder: str, round_number: int) -> None:
        self._checkpoints = checkpoints
        self._round = round_number
        self._folder = Path(folder, checkpoints.attempt)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._stamp = self._folder / "round"

    def load(self, learner: Learner) -> list[Array]:
        matrices = [zero_rows(table.n_rows, table.size) for table in self._checkpoints.tables]
        with storage.locked(str(self._folder / "lock")):
            if self._held_round() != self._round:
                self._catch_up(learner, matrices)
                return matrices
        self._read(matrices)
        self._check_current()
        return matrices

    def changes(self, matrices: list[Array]) -> Iterator[Changes]:
        """How `matrices` differ from this copy, for each piece of each range."""
        for part in range(self._checkpoints.n_ranges):
            for number, rows in self._checkpoints.pieces(part):
                yield changes_between(self._map(number, rows), matrices[number][rows])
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
            for part in range(checkpoints.n_ranges):
                for number, rows in checkpoints.pieces(part):
                    uri = checkpoints.snapshot_file(snapshot, checkpoints.tables[number])
                    matrices[number][rows] = storage.read_array(uri, rows.start, rows.stop)
        else:
            learner.initialise(matrices, checkpoints.seed)
        for round_number in range(max(held, snapshot), self._round):
            for part in range(checkpoints.n_ranges):
                for number, rows in checkpoints.pieces(part):
                    changes = read_bucket(checkpoints.merged_file(round_number, part), number)
                    apply(Changes(**changes), matrices[number][rows])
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
