"""The recorder, as a real process in wall time: killed at random moments, and out of disk."""

import math
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sensor_msgs.msg import JointState

from benchmarks.drills.outcome import Outcome
from benchmarks.drills.rig import command_line
from sctrnn_ros.data.formats.bag_storage import stored_messages
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.runtime.base import to_stamp
from sctrnn_ros.robot.nao.joints import NAMES

KILLS = 20
LONGEST = 8.0
"""A kill comes up to this many seconds into a demonstration."""
ALLOWED_LOSS = 1.0


class Driver:
    """Publishes a swinging arm at 50 Hz, and notes when it sent each joint state."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.sent: list[float] = []
        self._states = host.node.create_publisher(JointState, "/joint_states", 10)
        self._timer = host.node.every(0.02, self._publish)
        self._timer.cancel()

    def demonstrate(self, seconds: float) -> Path:
        """Start a recording, move for some seconds, and return the bag, still open."""
        self.host.run_until(self._states.get_subscription_count, timeout=60)
        bag = Path(self.host.call("/recorder/start").message)
        self.sent.clear()
        self._timer.reset()
        self.host.run_for(seconds)
        self._timer.cancel()
        return bag

    def _publish(self) -> None:
        now = self.host.node.now()
        angles = [0.5 + 0.3 * math.sin(2 * now + joint) for joint in range(len(NAMES))]
        state = JointState(name=NAMES, position=angles)
        state.header.stamp = to_stamp(now)
        self._states.publish(state)
        self.sent.append(time.monotonic())


def drills(folder: Path) -> Iterator[Outcome]:
    """Run the recorder's drills in an empty folder."""
    yield _kills(folder / "killed")
    yield _full_disk(folder / "full")


def _kills(out: Path) -> Outcome:
    losses = []
    for moment in np.random.default_rng(0).uniform(0, LONGEST, KILLS):
        with _session(out) as (driver, _):
            bag = driver.demonstrate(moment)
            killed_at = time.monotonic()
        missing = driver.sent[_count(bag) :]
        losses.append(killed_at - missing[0] if missing else 0.0)
    trains = _trains(out)
    return Outcome(
        f"kill -9 on the recorder, {KILLS} times",
        f"at most {max(losses):.2f} s lost; {_verdict(trains)}",
        max(losses) <= ALLOWED_LOSS and trains,
    )


def _full_disk(out: Path) -> Outcome:
    """A real full disk needs root to make. A limit on file size fails the same writes."""
    with _session(out) as (driver, process):
        earlier = driver.demonstrate(LONGEST)
        driver.host.call("/recorder/stop")
        before = {path: path.read_bytes() for path in earlier.iterdir()}
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
        cut = driver.demonstrate(LONGEST)
        replies = [driver.host.call("/recorder/stop")]
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))
        replies.append(driver.host.call("/recorder/start"))
    clear = all(not reply.success and "Free some space" in reply.message for reply in replies)
    whole = before == {path: path.read_bytes() for path in earlier.iterdir()}
    trains = _trains(out)
    return Outcome(
        "the disk fills up",
        f"{'a clear error' if clear else 'no clear error'}; {_count(cut)} joint states saved; "
        f"the earlier bag is {'unchanged' if whole else 'harmed'}; {_verdict(trains)}",
        clear and whole and trains,
    )


@contextmanager
def _session(out: Path) -> Iterator[tuple[Driver, subprocess.Popen]]:
    """Run a recorder until the block ends, and then kill -9 it.

    Each gets a new host, which has not met the dead ones: DDS takes 20 s to forget them.
    """
    words = command_line("recorder", out=out, robot="sim")
    with Host() as host, subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        try:
            yield Driver(host), process
        finally:
            process.kill()


def _count(bag: Path) -> int:
    (storage,) = bag.glob("*.db3")
    return sum(1 for _ in stored_messages(storage, ["sensor_msgs/msg/JointState"]))


def _verdict(trains: bool) -> str:
    return "the folder trains" if trains else "the folder does not train"


def _trains(out: Path) -> bool:
    words = ["train", str(out), "-o", str(out.with_suffix(".safetensors")), "--epochs", "20"]
    result = subprocess.run([sys.executable, "-m", "sctrnn_ros", *words], capture_output=True)
    return result.returncode == 0
