"""Replacing a folder of results all at once. Tasks write elsewhere, and a last step switches.

On a file system the new folder is made beside the old one, and the two change places. Where that cannot be done, as on
an object store, it is made inside the old one under a name that readers pass over, and its files are then moved one by
one. Meanwhile a stop file makes readers fail rather than read a mixture, and the next run completes a broken switch.
"""

import ctypes
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from wsd_spark import locations, storage
from wsd_spark.locks import locked
from wsd_spark.outputs.destination import STAGING, STOP_FILE, Destination, FolderKind, is_unused

SUCCESS = "_SUCCESS"
# It is neither Parquet nor gzip, so every reader of Parquet, JSON or text stops at it.
_STOP_TEXT = b"wsd-spark is still writing this folder, or it failed. Run the same command again.\n"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # from Linux's renameat2(2)


class Staging:
    def __init__(self, destination: Destination, kind: FolderKind) -> None:
        destination.check_folder(kind)
        self._destination = destination
        self._kind = kind
        self._out = locations.real(destination.uri)
        self._is_beside = self._can_swap()
        parent, _, name = self._out.rpartition("/")
        self.root = f"{parent}/.{name}.unfinished" if self._is_beside else locations.join(self._out, STAGING)
        """For whatever else a run needs in order to resume. It is deleted after the switch."""
        self.folder = locations.join(self.root, "output")  # where the new files are written
        self._earlier = locations.join(self.root, "earlier")
        self._plan = locations.join(self.root, "switching.json")
        self.completed: str | None = None  # the name of a run whose broken switch has just been completed

    @contextmanager
    def claimed(self) -> Iterator["Staging"]:
        """Keeps other runs out. After a failure, what was written stays for the next run."""
        busy = f"Another run is writing to {self._destination.location}. Wait for it to end."
        with ExitStack() as locks:
            if self._kind.is_marked(self._out):
                locks.enter_context(locked(locations.join(self._out, self._kind.marker), busy))
            if locations.is_local(self.root):
                os.makedirs(self.root, exist_ok=True)
                storage.copy_permissions(self._out, self.root)
            locks.enter_context(locked(locations.join(self.root, "lock"), busy))
            self._recover()
            if not self._is_beside and is_unused(self._out):
                self._stop_readers()
            try:
                yield self
            finally:
                self._settle_earlier()
                with suppress(OSError):  # the next run tidies up too
                    storage.delete(self._earlier)
                    if not files_in(self.folder) and not storage.exists(self._plan):
                        storage.delete(self.root)

    def switch(self, files: Sequence[str], summary: object, run: str = "", staying: Sequence[str] = ()) -> None:
        """Make these files of `folder` the destination's, with `summary` as its mark of success.

        `staying` are files that the destination holds already, and keeps.
        """
        self._destination.check_folder(self._kind)  # hours may have passed
        for file in files_in(self.folder).keys() - set(files):
            storage.delete(locations.join(self.folder, file))
        self._kind.mark(self.folder)
        storage.write_json(locations.join(self.folder, SUCCESS), summary, durable=True)
        if staying or not (self._is_beside and self._swap()):
            storage.write_json(self._plan, {"run": run, "files": [*files, *staying]}, durable=True)
            self._move_files([*files, *staying])

    def _can_swap(self) -> bool:
        if not locations.is_local(self._out):
            return False
        if not os.path.exists(self._out):
            return True
        is_ours = self._kind.is_marked(self._out) or is_unused(self._out)
        is_pinned = os.path.ismount(self._out) or locations.is_inside(os.getcwd(), self._out)
        # The user's own folders in it must be moved back afterwards, which takes the right to write to them.
        folders = [os.path.dirname(self._out), *(entry.uri for entry in storage.entries(self._out) if entry.is_folder)]
        return is_ours and not is_pinned and all(os.access(folder, os.W_OK) for folder in folders)

    def _swap(self) -> bool:
        """False if the destination cannot be renamed, as when it is bound into a container."""
        if not os.path.exists(self._out):
            os.rename(self.folder, self._out)
            return True
        storage.copy_permissions(self._out, self.folder)
        os.rename(self.folder, self._earlier)  # so that the old files are never taken for finished new ones
        if not _exchange(self._earlier, self._out):
            os.rename(self._earlier, self.folder)
            try:
                os.rename(self._out, self._earlier)
            except OSError:
                return False
            os.rename(self.folder, self._out)
        return True

    def _move_files(self, files: Sequence[str]) -> None:
        """Safe to repeat from any point."""
        waiting = files_in(self.folder)
        if SUCCESS in waiting:
            self._kind.mark(self._out)
            self._stop_readers()
            storage.delete(locations.join(self._out, SUCCESS))
            storage.concurrently(self._move, sorted(waiting.keys() & set(files)))
            storage.concurrently(storage.delete, self._stale(files))
            self._move(SUCCESS)
        storage.delete(locations.join(self._out, STOP_FILE))
        storage.delete(self._plan)
        storage.delete(self.folder)

    def _move(self, file: str) -> None:
        storage.move(locations.join(self.folder, file), locations.join(self._out, file))

    def _stale(self, files: Sequence[str]) -> list[str]:
        """What an earlier run wrote and this one did not."""
        kept = {self._kind.marker, STOP_FILE, STAGING, *files, *(file.partition("/")[0] for file in files)}
        stale = []
        for entry in storage.entries(self._out):
            name = locations.name(entry.uri)
            if self._kind.owns(name) and name not in kept:
                stale.append(entry.uri)
            elif self._kind.owns(name) and entry.is_folder and name != STAGING:
                stale += [f"{entry.uri}/{file}" for file in files_in(entry.uri) if f"{name}/{file}" not in kept]
        return stale

    def _stop_readers(self) -> None:
        storage.write_bytes(locations.join(self._out, STOP_FILE), _STOP_TEXT)

    def _recover(self) -> None:
        self._settle_earlier()
        storage.delete(self._earlier)
        if storage.exists(self._plan):
            plan = storage.read_json(self._plan)
            self._move_files(plan["files"])
            self.completed = plan["run"]

    def _settle_earlier(self) -> None:
        """The folder that was swapped out goes back if none took its place. Otherwise only the user's files do."""
        if not storage.exists(self._earlier):
            return
        if not os.path.exists(self._out):
            os.rename(self._earlier, self._out)
            return
        for name in os.listdir(self._earlier):
            if not self._kind.owns(name):
                os.rename(locations.join(self._earlier, name), locations.join(self._out, name))


def files_in(folder: str) -> dict[str, int]:
    """The size of each file under a folder, by its path from that folder."""
    files = [entry for entry in storage.entries(folder, recursive=True) if not entry.is_folder]
    return {file.uri[len(folder) + 1 :]: file.size for file in files}


def _exchange(first: str, second: str) -> bool:
    """Swap two folders in one step. NFS, for one, cannot."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    if rename is None:
        return False
    return rename(_AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second), _RENAME_EXCHANGE) == 0
