"""Run a program that a Ctrl-C does not reach: `python outlive.py PROGRAM ARGUMENTS`.

naoqi_driver2 drops its subscriptions at SIGINT, so the controller's hold would come too late. The
launch sends SIGTERM here once the other nodes have ended, and only then is the driver interrupted.
"""

import signal
import subprocess
import sys
import time

GRACE = 1.0
"""Seconds in which the driver's queue gets to the last command."""
PATIENCE = 3.0
"""Seconds after which a driver that does not end is killed, before the launch would kill us."""


def main(command: list[str]) -> int:
    """Run the command until it ends or this process is terminated, and return its status."""
    ending: list[int] = []
    signal.signal(signal.SIGINT, lambda *_: None)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: ending.append(number))
    with subprocess.Popen(command, start_new_session=True) as program:
        while not ending and program.poll() is None:
            time.sleep(0.05)
        if program.poll() is None:
            time.sleep(GRACE)
            program.send_signal(signal.SIGINT)
        try:
            program.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            program.kill()
    return 0 if ending else program.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
