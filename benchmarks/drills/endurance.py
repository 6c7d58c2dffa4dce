"""A long run of normal reaching over a bad link: no false stop, no missed tick, flat memory."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64

from benchmarks.drills.outcome import Outcome
from benchmarks.drills.rig import Rig, open_rig, out_of_bounds
from sctrnn_ros.nodes.controlling.status import SURPRISING
from sctrnn_ros.nodes.runtime.base import to_seconds

LOSS, JITTER = 0.2, 0.15
FLAT = 2.0  # MB


def drills(folder: Path, *, minutes: float = 10.0, seed: int = 0) -> Iterator[Outcome]:
    """Lose a fifth of the joint states, images and commands, and delay the rest unevenly."""
    link = {"joint_rate": 20.0, "image_rate": 5.0, "loss": LOSS, "jitter": JITTER}
    with open_rig(folder, seed=seed, **link) as rig:
        ticks: list[float] = []
        scores: list[float] = []
        touches: list[bool] = []
        listen = rig.host.node.create_subscription
        listen(
            JointState, "/controller/mean", lambda m: ticks.append(to_seconds(m.header.stamp)), 9
        )
        listen(Float64, "/controller/surprise", lambda score: scores.append(score.data), 10)
        listen(Bool, "/sim/touch", lambda touch: touches.append(touch.data), 10)
        rig.spawn("tracker")
        rig.spawn("controller", robot="sim", seed=seed)
        rig.run(60, until="running")

        first, began = len(rig.sent) - 1, rig.time
        rig.run(6 * minutes, until="holding")
        memory = _megabytes(rig)
        rig.run(54 * minutes, until="holding")
        growth = _megabytes(rig) - memory

        name = f"{minutes:g} min, {LOSS:.0%} lost, up to {JITTER:g} s late"
        faulty = out_of_bounds(rig.sent[first:])
        missed = int(np.sum(np.diff(ticks) > 0.6)) + int(rig.status["missed_ticks"])
        yield Outcome(
            name,
            f"{rig.status['cause'] or 'no stop'} in {(rig.time - began) / 60:.1f} min; "
            f"{len(ticks)} ticks, {missed} missed; {faulty} bad commands; {sum(touches)} touches",
            rig.status["state"] == "running" and not missed and not faulty,
        )
        yield Outcome(
            "memory after its first tenth",
            f"tracker {growth[0]:+.2f} MB, controller {growth[1]:+.2f} MB",
            bool(growth.max() < FLAT),
        )

        ordinary, count = np.mean(np.array(scores) > SURPRISING), len(scores)
        rig.set(position=4)
        rig.run(2)
        peak = max(scores[count:], default=0.0)
        yield Outcome(
            "then the sphere jumps 7 cm",
            f"surprise {peak:.1f}; before, median {np.median(scores[:count]):.1f} "
            f"and {ordinary:.1%} over {SURPRISING:g}",
            bool(peak > SURPRISING and ordinary < 0.05),
        )


def _megabytes(rig: Rig) -> np.ndarray:
    """Return the resident memory of each node's process."""
    files = [Path(f"/proc/{process.pid}/statm") for process in rig.processes.values()]
    return (
        np.array([int(f.read_text().split()[1]) for f in files]) * os.sysconf("SC_PAGESIZE") / 1e6
    )
