"""Each fault is injected into a reaching robot, and must end in a hold within two ticks.

The tracker and the controller are real processes.
"""

import signal
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.drills.faults import FAULTS, Injection, once
from benchmarks.drills.outcome import Outcome
from benchmarks.drills.rig import PATIENCE, PLAN, Rig, open_rig, out_of_bounds
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.robot.nao.joints import HEAD

TICK = 0.5
GENTLE = 0.45  # rad/s. The approach is commanded at 0.3, and a servo overshoots that a little.
STILL = 0.1  # rad
MIDLINE = 4  # The leftmost of the taught positions.


class Drill(NamedTuple):
    """A fault is detectable `after` seconds from the injection, once `shows` is true."""

    name: str
    causes: tuple[Cause, ...]
    after: float = 0.0
    shows: Callable[[Rig], object] = lambda rig: True
    inject: Injection | None = None


def drills(folder: Path, *, seed: int = 0, joint_rate: float = 20.0) -> Iterator[Outcome]:
    """Break one running controller in every way, each at a random moment of a reach."""
    rng = np.random.default_rng(seed)
    rates = {"joint_rate": joint_rate, "image_rate": joint_rate / 2}
    with open_rig(folder, position=MIDLINE, seed=seed, **rates) as rig:
        rig.spawn("tracker")
        for drill in DRILLS:
            if "controller" not in rig.processes:
                rig.spawn("controller", robot="sim", autostart=False, seed=seed)
                rig.run(60, until="idle")
            yield _perform(drill, rig, rng)


def _perform(drill: Drill, rig: Rig, rng: np.random.Generator) -> Outcome:
    pace = _start(rig)
    if rig.status["state"] != "running":
        return Outcome(drill.name, f"did not start: {rig.status['cause']}", False)
    first = len(rig.sent) - 1
    rig.run(rng.uniform(2, 6))

    injected, shown = rig.time, None
    with (drill.inject or FAULTS[drill.name])(rig, rng):
        for _ in rig.steps(20):
            if shown is None and rig.time >= injected + drill.after and drill.shows(rig):
                shown = rig.time
            if rig.status["state"] == "holding":
                break
        cause, held, pose = rig.status["cause"], rig.time, rig.angles(HEAD + PLAN.joints)
        moved = max(np.abs(rig.angles(HEAD + PLAN.joints) - pose).max() for _ in rig.steps(2))
    rig.run(2)
    ticks = (held - (shown or held)) / TICK
    faulty = out_of_bounds(rig.sent[first:]) + sum(each.time > held for each in rig.sent[first:])
    passed = (
        any(cause.endswith(each.value) for each in drill.causes)
        and rig.status["state"] == "holding"
        and ticks <= 2
        and not faulty
        and (moved <= STILL or Cause.LIMP in drill.causes)
        and pace <= GENTLE
    )
    observed = (
        f"{cause or 'NO HOLD'}: {held - injected:.2f} s after injection, {ticks:.1f} ticks after "
        f"detectable; then moved {moved:.3f} rad; {faulty} bad commands; "
        f"started at {pace:.2f} rad/s"
    )
    return Outcome(drill.name, observed, bool(passed))


def _start(rig: Rig) -> float:
    """Start the controller, and return the arm's top speed on its way to the first pose."""
    rig.call("start")
    times, poses = [], []
    for _ in rig.steps(40):
        if rig.status["state"] == "approaching":
            times.append(rig.time)
            poses.append(rig.angles())
        elif rig.status["state"] == "running":
            break
    if len(poses) < 2:
        return 0.0
    return float(np.abs(np.gradient(poses, times, axis=0)).max())


def _end(number: signal.Signals) -> Drill:
    def end(rig: Rig) -> None:
        rig.processes["controller"].send_signal(number)
        if rig.processes["controller"].wait(PATIENCE) == 0:
            del rig.processes["controller"]

    return Drill(number.name, (Cause.STOPPED,), inject=once(end))


def _freeze(rig: Rig) -> None:
    rig.processes["controller"].send_signal(signal.SIGSTOP)
    thaw = rig.time + 3
    while rig.time < thaw:
        rig.step(wait=False)
    rig.processes["controller"].send_signal(signal.SIGCONT)


def _head_is_outside(rig: Rig) -> bool:
    assert PLAN.region
    offsets = PLAN.region.offset(dict(zip(HEAD, rig.angles(HEAD), strict=True)))
    return max(map(abs, offsets.values())) > 0.07


def _arm_is_behind(rig: Rig) -> bool:
    """Whether the arm is over the tolerance from a command that it has had a whole tick for."""
    due = next(each for each in reversed(rig.sent) if each.time <= rig.time - TICK)
    ahead, arm = np.array([due.angles, rig.sent[-1].angles]), rig.angles()
    return np.abs(arm - arm.clip(ahead.min(axis=0), ahead.max(axis=0))).max() > 0.2


def _readings_are_behind(rig: Rig) -> bool:
    """Whether they miss a command of a second ago. Those of an arm at rest are frozen anyway."""
    due = next(each for each in reversed(rig.sent) if each.time <= rig.time - 1.0)
    read = dict(zip(rig.states.told.name, rig.states.told.position, strict=True))
    return np.abs(due.angles - [read[name] for name in PLAN.joints]).max() > 0.01


DRILLS = [
    Drill("head tap", (Cause.STOPPED,)),
    Drill("stop service", (Cause.STOPPED,)),
    Drill("joint states stop", (Cause.STALE,), 0.75),
    Drill("joint states freeze", (Cause.NOT_FOLLOWING,), 1.0, _readings_are_behind),
    Drill("second publisher", (Cause.SECOND_PUBLISHER,)),
    Drill("images stop", (Cause.LOST,), 3.0),
    Drill("sphere taken away", (Cause.LOST,), 3.0, lambda rig: rig.time - rig.covered_at > 1.5),
    Drill("sphere 8 cm too far left", (Cause.OUTSIDE,), shows=_head_is_outside),
    Drill("arm blocked", (Cause.NOT_FOLLOWING,), shows=_arm_is_behind),
    Drill(
        "arm made limp",
        (Cause.LIMP, Cause.NOT_FOLLOWING, Cause.MOVED),
        shows=lambda rig: _arm_is_behind(rig) or not rig.reported("Stiffness", "RElbowRoll"),
    ),
    Drill(
        "hot joint",
        (Cause.HOT,),
        shows=lambda rig: rig.reported("Temperature", "RShoulderPitch") >= 68,
    ),
    Drill("temperatures stop", (Cause.NO_HEAT_REPORT,), 11.0),
    Drill("clock jumps ahead", (Cause.CLOCK,)),
    Drill("clock jumps back", (Cause.CLOCK,)),
    Drill("controller frozen 3 s", (Cause.CLOCK,), 3.0, inject=once(_freeze)),
    Drill("second commander", (Cause.RIVAL,)),
    _end(signal.SIGINT),
    _end(signal.SIGHUP),
    _end(signal.SIGTERM),
]
