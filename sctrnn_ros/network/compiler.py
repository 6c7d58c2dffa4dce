"""How this package's functions are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable, **options: Any) -> Any:
    """Compile `function` to run without the GIL, and cache it on disk.

    Numba caches beside the source or, from a read-only install, in the user's cache folder.
    Where neither can be written, each process compiles afresh.
    """
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)


def kernel(function: Callable) -> Any:
    """Compile a function that cannot allocate, and so counts no references to its arrays."""
    return compiled(function, _nrt=False)


inlined = njit(forceinline=True, error_model="numpy", _nrt=False, no_cpython_wrapper=True)
"""Compile a small function into each of its callers."""
