"""One fault at a time on an arm that picks, carries and puts down, for each kind of gripper."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.drills.arms import GRIPPERS
from benchmarks.drills.bench import STEP, Bench, open_bench
from benchmarks.drills.chore import PLACE
from benchmarks.drills.combinations import STILL, changed, misread, move_by_hand
from benchmarks.drills.outcome import Outcome
from sctrnn_ros.control.loop import State
from sctrnn_ros.robot.faults import Cause

Drill = Callable[[Bench], tuple[str, bool]]
ROS2_CONTROL = tuple(GRIPPERS)
ALL = ("naoqi", *ROS2_CONTROL)


def drills(folder: Path) -> Iterator[Outcome]:
    """Run every drill on every arm that it applies to."""
    for fault, (drill, kinds) in DRILLS.items():
        yield perform(fault, drill, kinds)


def perform(fault: str, drill: Drill, kinds: Iterable[str]) -> Outcome:
    """Run one drill on new arms. None may drop the object or pass its speed limit."""
    notes, drops, speed, failed = {}, 0, 0.0, []
    for kind in kinds:
        with open_bench(kind) as bench:
            bench.start()
            notes[kind], passed = drill(bench)
            share = bench.arm.top_speed / bench.arm.speed_limit
            drops, speed = drops + bench.drops, max(speed, share)
            if not passed or bench.drops or share > 1 + 1e-3:
                failed.append(kind)
    seen = "; ".join(f"{kind}: {notes[kind]}" for kind in failed) or next(iter(notes.values()))
    observed = f"{seen}; {drops} drops; {speed:.2f} of the speed limit"
    return Outcome(f"{fault} (x{len(notes)})", observed, not failed)


def _stays(bench: Bench, cause: Cause, *, seconds: float = 3.0) -> tuple[str, bool]:
    """Return whether it holds for this cause, and the arm stays where it is."""
    bench.travel = 0.0
    bench.run(seconds)
    fault = bench.loop.fault
    held = bench.loop.state is State.HOLDING and fault is not None and fault.cause is cause
    note = f"{fault.label if fault else 'NO HOLD'}, then {bench.travel:.3f} rad"
    return note, held and bench.travel <= STILL


def _finishes(bench: Bench) -> bool:
    return bench.run(40, until=lambda: bench.loop.is_finished) and bench.scripts[-1].phase > 0.9


def _then_resumes(bench: Bench, cause: Cause) -> tuple[str, bool]:
    note, held = _stays(bench, cause)
    bench.start()
    return note, held and _finishes(bench)


def _pause(bench: Bench) -> tuple[str, bool]:
    bench.reaches("carry", 0.6)
    with changed(bench.arm, pace=0.0):
        bench.run(20)
    return "goes on", _finishes(bench)


def _moved_in_a_pause(bench: Bench) -> tuple[str, bool]:
    bench.reaches("carry", 0.6)
    with changed(bench.arm, pace=0.0):
        bench.run(10)
        move_by_hand(bench, 0, 0.3)
        bench.run(10)
    return _then_resumes(bench, Cause.MOVED)


def _moved_unseen(bench: Bench) -> tuple[str, bool]:
    bench.reaches("carry", 0.6)
    with misread(bench, lambda _: None):
        with changed(bench.arm, pace=0.0):
            move_by_hand(bench, 0, 0.3)
            bench.run(2)
        return _stays(bench, Cause.STALE)


def _trajectory_dropped(bench: Bench) -> tuple[str, bool]:
    bench.reaches("carry", 0.4)
    with changed(bench.arm, blocked=True):
        move_by_hand(bench, 0, 0.4)
    bench.arm.drop_trajectory()
    return _then_resumes(bench, Cause.MOVED)


def _frozen(bench: Bench) -> tuple[str, bool]:
    bench.reaches("carry", 0.4)
    with changed(bench, is_frozen=True):
        bench.run(3)
    return _then_resumes(bench, Cause.CLOCK)


def _stops(bench: Bench) -> tuple[str, bool]:
    moments = [("pick", 0.8), ("carry", 0.3), ("carry", 0.8), ("place", 0.15)]
    gripping = 0
    for moment in moments:
        bench.reaches(*moment)
        bench.loop.stop("it was asked to stop.")
        bench.run(2)
        gripping += bench.arm.is_gripped
        bench.start()
    return f"{gripping} of {len(moments)} stops with the object", gripping >= 3 and _finishes(bench)


def _new_process(bench: Bench) -> tuple[str, bool]:
    bench.reaches("carry", 0.5)
    bench.restart()
    bench.run(1.2)
    bench.start()
    note, held = _stays(bench, Cause.GRIPPING, seconds=8)
    held &= bench.arm.is_gripped
    bench.take_object()
    bench.run(1)
    bench.start()
    return note, held and _finishes(bench)


def _aborted_goal(bench: Bench) -> tuple[str, bool]:
    with changed(bench.arm, aborts=True):
        bench.run(10, until=lambda: bench.loop.state is State.HOLDING)
        return _stays(bench, Cause.NOT_READY)


def _outliers(bench: Bench) -> tuple[str, bool]:
    bench.reaches("pick", 0.1)
    with changed(bench, marker=lambda: PLACE + 1):
        bench.run(0.5)
    finished, misled_by = _finishes(bench), bench.scripts[0].misled_by
    return f"misled by {misled_by:g} m", finished and not misled_by


def _mostly_outliers(bench: Bench) -> tuple[str, bool]:
    bench.reaches("pick", 0.1)
    with changed(bench, marker=lambda: PLACE + (round(bench.time / STEP) % 12 < 10)):
        bench.run(2)
        note, held = _stays(bench, Cause.IMPLAUSIBLE)
    return note, held and not bench.scripts[0].misled_by


def _false_last_sample(bench: Bench) -> tuple[str, bool]:
    """The false publisher's last messages come after it has left the graph."""
    with misread(bench, lambda pose: pose + 0.5 * (np.arange(len(pose)) == 0)):
        with changed(bench, publishers=2):
            bench.run(1)
        bench.run(0.4)
        believed = bench.loop.state is not State.WAITING
    return "was believed" if believed else "waits", not believed and _finishes(bench)


def _stop_in_the_warning(bench: Bench) -> tuple[str, bool]:
    bench.reaches("pick", 0.1)
    bench.loop.hand_over("it was tapped.")
    bench.run(0.6)
    was_releasing = bench.loop.state is State.RELEASING
    bench.loop.stop("it was asked to stop.")
    went_limp = bench.run(8, until=lambda: bench.arm.is_limp)
    bench.loop.hand_over("it was tapped.")
    went_limp |= bench.run(8, until=lambda: bench.arm.is_limp)
    return "went limp" if went_limp else "stays stiff", was_releasing and not went_limp


def _switching(bench: Bench) -> tuple[str, bool]:
    bench.reaches("carry", 0.4)
    began = bench.time
    bench.loop.hand_over("it was tapped.")
    bench.run(8, until=lambda: bench.arm.is_limp)
    notice = bench.time - began
    bench.run(0.5)
    move_by_hand(bench, 0, -0.03)
    bench.loop.hand_over("it was tapped.")
    return f"yields after {notice:.1f} s", 2.5 < notice < 5 and _finishes(bench)


DRILLS: dict[str, tuple[Drill, tuple[str, ...]]] = {
    "paused for 20 s": (_pause, ROS2_CONTROL),
    "paused, and moved 0.3 rad": (_moved_in_a_pause, ROS2_CONTROL),
    "the same, with no joint states": (_moved_unseen, ROS2_CONTROL),
    "pushed, and its trajectory dropped": (_trajectory_dropped, ALL),
    "controller frozen for 3 s": (_frozen, ALL),
    "stops and starts with an object": (_stops, ALL),
    "Ctrl-C and a new start with an object": (_new_process, ALL),
    "gripper aborts its goal": (_aborted_goal, ("action",)),
    "marker 1 m off for 0.5 s": (_outliers, ("naoqi", "forward")),
    "marker 1 m off five sixths of the time": (_mostly_outliers, ("naoqi", "forward")),
    "a second publisher has just gone": (_false_last_sample, ("naoqi", "forward")),
    "stop before the arm yields": (_stop_in_the_warning, ALL),
    "handed over, guided and given back": (_switching, ROS2_CONTROL),
}
