"""The one wrapper around Numba's compiler, and the disk cache of compiled kernels.

Numba's own cache goes stale when a callee in another file changes, fails for code in a zip or with nowhere to write,
and lets processes that compile together mix up their entries. This one does none of that.
"""

import hashlib
import inspect
import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching

from wsd_spark.locks import has_locks, locked

F = TypeVar("F", bound=Callable[..., Any])

# Without its runtime (`_nrt`) Numba counts no references, and cannot allocate: callers supply all scratch space.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "fastmath": {"contract", "nsz", "arcp"}}


def inline(function: F) -> F:
    """A step of a kernel, compiled into its callers. It cannot be called from Python."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


def kernel(function: F) -> F:
    """A function that Python calls. It is compiled once per machine for each combination of argument types."""
    dispatcher = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
    if (folder := _cache_folder()) is None:
        return dispatcher
    dispatcher._cache = _Cache(function)
    compile_or_load = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        with locked(f"{folder}/{function.__module__}.{function.__name__}.lock"):
            return compile_or_load(signature)

    dispatcher.compile = in_turn
    return dispatcher


@cache
def _cache_folder() -> Path | None:
    """The first place that has locks and is ours alone: cached code gets executed."""
    home = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for folder in Path(home, "wsd_spark"), Path(tempfile.gettempdir(), f"wsd_spark-{os.getuid()}"):
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.lstat()
            is_ours = status.st_uid == os.getuid() and not status.st_mode & 0o022
            if is_ours and os.access(folder, os.W_OK) and has_locks(folder):
                return folder
    return None


@cache
def _stamp(module: str) -> str:
    """A digest of a module's source and of every module of this package that it imports."""
    source = inspect.getsource(sys.modules[module])
    imported = re.findall(r"^from (wsd_spark\.\S+) import", source, re.MULTILINE)
    parts = [source, str(numba.config.BOUNDSCHECK), *map(_stamp, imported)]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._py_file = function.__code__.co_filename

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return f"{_cache_folder()}/{self._module}-{self.get_source_stamp()}"

    def get_source_stamp(self) -> str:
        return _stamp(self._module)

    def get_disambiguator(self) -> str:
        return "0"


class _CacheFiles(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):
    _impl_class = _CacheFiles

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile, which takes 0.4 s. Compiled code needs none of it."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # a full disk costs only another compilation
            super().save_overload(signature, result)
