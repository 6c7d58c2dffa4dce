"""A long run of normal reaching over a bad link: no false stop, no missed tick, flat memory."""

import os
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from std_msgs.msg import Bool, Float64
from tqdm import trange

from benchmarks.drills.outcome import Outcome
from benchmarks.drills.rig import PLAN, open_rig, out_of_bounds

LOSS, JITTER = 0.2, 0.15
WAITING = 1e-4
"""The share of the time that the loop may wait for an arm whose commands were lost in a row."""
SURPRISING = 1.0
FLAT = 2.0  # MB
STRETCH = 30.0  # Seconds after which the commands are checked and forgotten.


def drills(folder: Path, *, minutes: float = 10.0, seed: int = 0) -> Iterator[Outcome]:
    """Lose a fifth of the joint states, images and commands, and delay the rest unevenly."""
    link = {"joint_rate": 20.0, "image_rate": 5.0, "loss": LOSS, "jitter": JITTER}
    with open_rig(folder, seed=seed, **link) as rig:
        tally, scores = Counter[str](), deque[float](maxlen=500)
        listen = rig.host.node.create_subscription
        listen(Float64, "/controller/surprise", lambda score: scores.append(score.data), 10)
        listen(Bool, "/sim/touch", lambda touch: tally.update(touches=touch.data), 10)
        rig.host_nodes(seed=seed)
        rig.call("start")
        rig.run(60, until="running")

        began, stretches, memory = rig.time, round(60 * minutes / STRETCH), _megabytes()
        for stretch in trange(stretches, leave=False, disable=None):
            del rig.sent[:-1]
            held = rig.run(STRETCH, until="holding")
            tally["bad"] += out_of_bounds(rig.sent)
            memory = _megabytes() if stretch == stretches // 10 else memory
            if held:
                break
        seconds, ticks, growth = rig.time - began, int(rig.status["ticks"]), _megabytes() - memory
        fewest = (seconds * (1 - WAITING) - 1) * PLAN.rate
        missed = max(int(rig.status["missed_ticks"]), int(fewest) - ticks)
        yield Outcome(
            f"{minutes:g} min, {LOSS:.0%} lost, up to {JITTER:g} s late",
            f"{rig.status['cause'] or 'no stop'} in {seconds / 60:.1f} min; {ticks} ticks, "
            f"{missed} missed; {tally['bad']} bad commands; {tally['touches']} touches",
            rig.status["state"] == "running" and not missed and not tally["bad"],
        )
        yield Outcome("memory after its first tenth", f"{growth:+.2f} MB", growth < FLAT)

        before = np.array(scores)
        scores.clear()
        rig.set(position=4)
        rig.run(2)
        peak, ordinary = max(scores, default=0.0), np.mean(before > SURPRISING)
        yield Outcome(
            "then the sphere jumps 7 cm",
            f"surprise {peak:.1f}; before, median {np.median(before):.1f} "
            f"and {ordinary:.1%} over {SURPRISING:g}",
            bool(peak > SURPRISING and np.sum(before > SURPRISING) <= np.ceil(0.01 * len(before))),
        )


def _megabytes() -> float:
    """Return the resident memory of this process, which holds all the nodes."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
