"""Ctrl-C always ends a command."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_DELAY = 0.05  # seconds, for the finalizer to be left


@contextmanager
def interrupts_never_lost() -> Iterator[None]:
    """Python drops a KeyboardInterrupt that falls in a finalizer, and py4j runs many. Such a one is sent again."""
    usual_hook = sys.unraisablehook

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            threading.Timer(_DELAY, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
        else:
            usual_hook(dropped)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
