"""Single key presses from the terminal, without Enter and without blocking."""

import os
import termios
import tty
from contextlib import ExitStack, suppress
from select import select


class Keys:
    """The controlling terminal, which unlike standard input is there under `ros2 launch` too.

    With no terminal, or in a background job, no key is ever pressed. `close` restores the terminal.
    """

    def __init__(self) -> None:
        self._undo = ExitStack()
        self._terminal: int | None = None
        with suppress(OSError):
            terminal = os.open("/dev/tty", os.O_RDONLY)
            self._undo.callback(os.close, terminal)
            if os.tcgetpgrp(terminal) == os.getpgrp():
                self._undo.callback(_restore, terminal, termios.tcgetattr(terminal))
                tty.setcbreak(terminal)
                self._terminal = terminal

    def pressed(self) -> str:
        """Return the keys pressed since the last call, in lower case, with Enter as a newline.

        Arrow and function keys are left out: the left arrow's code, for one, ends in a D.
        """
        if self._terminal is None or not select([self._terminal], [], [], 0)[0]:
            return ""
        typed = os.read(self._terminal, 1024).decode(errors="ignore")
        return typed.partition("\x1b")[0].replace("\r", "\n").lower()

    def close(self) -> None:
        """Give the terminal back as it was."""
        self._undo.close()


def _restore(terminal: int, settings: list) -> None:
    with suppress(termios.error):  # The window may have been closed.
        termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)
