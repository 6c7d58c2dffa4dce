import os
import signal
import subprocess
import sys

from sctrnn_ros.launching import outlive

DRIVER = """
import signal, sys
signal.signal(signal.SIGINT, lambda *_: sys.exit(print("interrupted")))
print("ready", flush=True)
for line in sys.stdin:
    print(line, end="", flush=True)
"""


def test_a_ctrl_c_spares_the_driver_until_the_launch_ends_it():
    words = [sys.executable, outlive.__file__, sys.executable, "-c", DRIVER]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, start_new_session=True, **pipes) as run:
        assert run.stdout.readline() == "ready\n"
        os.killpg(run.pid, signal.SIGINT)
        print("hold", file=run.stdin, flush=True)
        assert run.stdout.readline() == "hold\n"
        run.terminate()
        assert run.stdout.read() == "interrupted\n"
    assert run.returncode == 0


def test_a_driver_that_fails_fails_the_launch():
    assert subprocess.call([sys.executable, outlive.__file__, "false"]) == 1
