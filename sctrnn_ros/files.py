"""Writing files without losing any: a crash leaves the old version or the new, whole."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_held: ContextVar[Path | None] = ContextVar("held", default=None)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep every other writer of `path` waiting, and make its folder if need be.

    The lock is on the folder, so it leaves no file behind, and it ends with its process.
    """
    folder = path.parent.resolve()
    if _held.get() == folder:
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    descriptor, token = os.open(folder, os.O_RDONLY), _held.set(folder)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        _held.reset(token)
        os.close(descriptor)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content` in one step. The draft of a killed write is used up."""
    draft = path.with_name(f".{path.name}.part")
    with locked(path):
        try:
            draft.unlink(missing_ok=True)
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        finally:
            draft.unlink(missing_ok=True)
