"""Setting a delay in the embedded simulator, and letting discovery measure it."""

from pathlib import Path

import numpy as np

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.data.recording import COMMAND_SUFFIX
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.babbling.experiment import record_babbling
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.tapping.delay import Delay, delay_of
from sctrnn_ros.tapping.discovery import Discovery, discover

JOINT = "RElbowRoll"
SECONDS = 30.0
LONGEST_DELAY = 0.4
MAX_LAG = 25


def measure_delay(out: Path, *, delay: float, seed: int) -> tuple[Path, Discovery, Delay | None]:
    """Record a babbling arm into `out`. Return the bag, its scan and the delay that shows."""
    if not 0 <= delay <= LONGEST_DELAY:
        raise SctrnnError(f"--set is {delay:g}. Give 0 to {LONGEST_DELAY:g} seconds.")
    rng = np.random.default_rng(seed)
    with Host(lockstep=True) as host:
        bag = record_babbling(host, out, delay=delay, seconds=SECONDS, rng=rng)
    data = read_demonstrations(bag, channels=[JOINT, JOINT + COMMAND_SUFFIX])
    scan = discover(data, target=JOINT, max_lag=MAX_LAG, rng=rng)
    return bag, scan, delay_of(scan, rate=data[0].rate)
