"""Keeping processes out of each other's way, where the file system has locks."""

import errno
import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wsd_spark.errors import WsdError
from wsd_spark.locations import absolute, is_local

_NO_LOCKS = {errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP}  # as from Lustre, or NFS with no lock manager


@contextmanager
def locked(uri: str, busy: str | None = None) -> Iterator[bool]:
    """Hold a file's lock, waiting for it unless there is a `busy` message to fail with. False if there are no locks."""
    if not is_local(uri):
        yield False
        return
    with open(absolute(uri), "a") as file:
        is_held = True
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if busy else 0))
        except BlockingIOError:
            raise WsdError(busy) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            is_held = False
        yield is_held


def has_locks(folder: Path) -> bool:
    with locked(str(folder / "has-locks")) as is_held:
        return is_held
