"""Ending a process on time and with its own status, even if Fast DDS deadlocks.

It can when another process's publisher ends just as it is being acknowledged: the thread that
removes the publisher waits for the timer thread, which waits for a lock that the first one holds
(Fast DDS issue 6502). The victim notices when it next destroys anything. No order of teardown rules
that out, as ROS itself publishes on every step of one, and the other process need not be ours.
"""

import ctypes
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

PATIENCE = 5
"""Seconds that leaving may take."""
LINGER = 0.05
"""Seconds of quiet before it, in which the other processes finish acknowledging."""


class _SigEvent(ctypes.Structure):
    """Linux's `struct sigevent`, for a function that is called on a new thread."""

    _fields_ = (
        ("argument", ctypes.c_long),
        ("signal", ctypes.c_int),
        ("kind", ctypes.c_int),
        ("function", ctypes.c_void_p),
        ("padding", ctypes.c_byte * 64),
    )


@contextmanager
def leaving_dds(*, status: int) -> Iterator[None]:
    """Exit with `status` unless the block ends in time.

    A stuck call holds Python's lock, so no Python code could do this. A POSIX timer calls `_exit`.
    """
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # The terminal may be gone.
            stream.flush()
    time.sleep(LINGER)
    library, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    sigev_thread, leave = 2, ctypes.cast(ctypes.CDLL(None)._exit, ctypes.c_void_p)
    event = _SigEvent(argument=status, kind=sigev_thread, function=leave)
    if library.timer_create(time.CLOCK_MONOTONIC, ctypes.byref(event), ctypes.byref(timer)):
        raise OSError("no timer could be made")
    library.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, PATIENCE, 0), None)
    try:
        yield
    finally:
        library.timer_delete(timer)
