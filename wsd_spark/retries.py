"""Which failures come from a disk or a store, and trying again after those that may pass."""

import errno
import re
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

RETRY_SECONDS = (0.1, 0.5, 2.0)  # the pauses before each new attempt, after a failure that may pass
_LASTING = {errno.ENOENT, errno.EACCES, errno.EPERM, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ELOOP}
_LASTING |= {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.ENAMETOOLONG, errno.EINVAL, errno.EPIPE}
# Arrow raises OSError for bad data too. Its errors from a store have no number, but they name their client.
_STORE_ERROR = re.compile(r"AWS Error|google::cloud|Azure Error|HDFS")


def is_io_failure(error: BaseException) -> bool:
    """Whether an error comes from the disk, the network or the store, and so says nothing about a file's content."""
    if not isinstance(error, OSError) or isinstance(error, FileNotFoundError):
        return False
    is_numbered = error.errno not in (None, errno.EINVAL)  # seeking to a negative place is the content's fault
    return is_numbered or isinstance(error, ConnectionError | TimeoutError) or bool(_STORE_ERROR.search(str(error)))


def retried(function: Callable[P, R]) -> Callable[P, R]:
    """Makes a function, which must be safe to repeat, outlast a reset connection or a store that is briefly busy."""

    @wraps(function)
    def attempt(*arguments: P.args, **options: P.kwargs) -> R:
        for pause in RETRY_SECONDS:
            try:
                return function(*arguments, **options)
            except OSError as error:
                if not is_io_failure(error) or error.errno in _LASTING:
                    raise
            time.sleep(pause)
        return function(*arguments, **options)

    return attempt
