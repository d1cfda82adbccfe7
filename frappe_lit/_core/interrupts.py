"""Hear Ctrl-C only where it is safe."""

import contextlib
import signal
import threading
from collections.abc import Iterator

_HEARD: list[int] = []


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[None]:
    """Hold Ctrl-C until the block ends, or calls `listen`.

    Raised inside an import or one of LLVM's callbacks, it would be lost or become another error.
    Raised while a learner tidies up, it would leave planned pulls counted as real ones.
    """
    ours = _in_main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if ours:
        _HEARD.clear()
        signal.signal(signal.SIGINT, lambda number, _: _HEARD.append(number))
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if ours:
        listen()


def listen() -> None:
    """Raise the Ctrl-C that is being held, if there is one."""
    if _HEARD and _in_main_thread():
        _HEARD.clear()
        raise KeyboardInterrupt from None


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
