"""How this package's functions are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

EDITION = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
"""Part of each cache file's name. Numba would not notice a change to an inlined function's file."""


def compiled(function: Callable, **options: Any) -> Any:
    """Compile `function` to run without the GIL, and cache it on disk.

    Numba caches beside the source or, from a read-only install, in the user's cache folder.
    Where neither can be written, each process compiles afresh.
    """
    function.__qualname__ += f"_{EDITION:x}"
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)


def kernel(function: Callable) -> Any:
    """Compile a function that cannot allocate, and so counts no references to its arrays."""
    return compiled(function, _nrt=False)


inlined = njit(inline="always")
"""Compile a small function into each of its callers."""
