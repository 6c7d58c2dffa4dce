"""Random faults on an arm that picks, carries and puts down, up to three together.

Whatever they do, nothing is dropped, no joint passes its speed limit, the skill is told no false
place, and after a stop the arm neither moves nor goes limp.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from tqdm import trange

from benchmarks.drills.arms import NaoArm
from benchmarks.drills.bench import Bench, open_bench
from benchmarks.drills.chore import PLACE
from benchmarks.drills.outcome import Outcome
from sctrnn_ros.control.loop import MOVING, State
from sctrnn_ros.robot.faults import Cause

Injection = Callable[[Bench, Generator], AbstractContextManager]
STILL = 0.1  # Radians that an arm may go on after a stop.


@contextmanager
def changed(owner: object, **values: Any) -> Iterator[None]:
    """Set attributes for a while."""
    before = {name: getattr(owner, name) for name in values}
    vars(owner).update(values)
    yield
    vars(owner).update(before)


def misread(bench: Bench, reading: Callable[[np.ndarray], Any]) -> AbstractContextManager:
    """Falsify the joint states for a while."""
    return changed(bench, misreadings=[*bench.misreadings, reading])


def move_by_hand(bench: Bench, joint: int, radians: float, *, seconds: float = 0.5) -> None:
    """Have a person move one joint."""
    with changed(bench, hand=np.eye(len(bench.hand))[joint] * radians / seconds):
        bench.run(seconds)


def _once(action: Callable[[Bench, Generator], object]) -> Injection:
    @contextmanager
    def inject(bench: Bench, rng: Generator) -> Iterator[None]:
        action(bench, rng)
        yield

    return inject


def _frozen_readings(bench: Bench, _: Generator) -> AbstractContextManager:
    pose = bench.arm.pose.copy()
    return misread(bench, lambda _: pose)


def _arm_reads(bench: Bench, reading: Callable[[np.ndarray], Any]) -> AbstractContextManager:
    return misread(bench, lambda pose: np.append(reading(pose[:-1]), pose[-1]))


def _offset(bench: Bench, rng: Generator) -> AbstractContextManager:
    offsets = rng.uniform(-0.8, 0.8, len(bench.hand))
    return _arm_reads(bench, lambda pose: pose + offsets)


@contextmanager
def _second_publisher(bench: Bench, rng: Generator) -> Iterator[None]:
    with changed(bench, publishers=2), _offset(bench, rng):
        yield


def _outliers(bench: Bench, rng: Generator) -> AbstractContextManager:
    """Half a second of a false place, and then a reading or a few of the true one."""
    false, period, began = PLACE + rng.uniform(0.25, 1), rng.choice([0.6, 1.0, 9.0]), bench.time
    return changed(bench, marker=lambda: false if (bench.time - began) % period < 0.49 else PLACE)


def _freeze(bench: Bench, rng: Generator) -> None:
    with changed(bench, is_frozen=True):
        bench.run(rng.uniform(0.3, 2.5))


def _push(bench: Bench, rng: Generator) -> None:
    with changed(bench.arm, blocked=True):
        move_by_hand(bench, 0, rng.choice([0, 1]) * rng.uniform(-0.4, 0.4))
    bench.arm.drop_trajectory()


def _jump(bench: Bench, rng: Generator) -> None:
    bench.clock_offset += rng.choice([60.0, -30.0])


def _correct(bench: Bench, rng: Generator) -> None:
    """Hand the arm over. The episode's stop may come in the warning, or after it was given back."""
    if isinstance(bench.arm, NaoArm) and bench.arm.width:
        return  # A NAO's hand goes limp with its arm.
    bench.loop.hand_over("it was tapped.")
    if rng.random() < 0.5 and bench.run(4, until=lambda: bench.loop.state is State.GUIDED):
        move_by_hand(bench, 0, rng.uniform(-0.2, 0.2))
        bench.loop.hand_over("it was tapped.")


@contextmanager
def _pause(bench: Bench, rng: Generator) -> Iterator[None]:
    with changed(bench.arm, pace=0.0):
        bench.run(rng.uniform(0, 0.5))
        yield
        is_ours = bench.loop.target is not None  # Before that, the set point is someone else's.
        move_by_hand(bench, 0, is_ours * rng.choice([0, 1]) * rng.uniform(-0.4, 0.4))
        bench.run(0.3)


FAULTS: dict[str, Injection] = {
    "stop": _once(lambda bench, _: bench.loop.stop("it was asked to stop.")),
    "joint states stop": lambda bench, _: misread(bench, lambda _: None),
    "joint states freeze": _frozen_readings,
    "joint states are offset": _offset,
    "joint states are noisy": lambda bench, rng: _arm_reads(bench, lambda x: rng.normal(x, 0.1)),
    "joint states are late": lambda bench, rng: changed(bench, delay=rng.uniform(0.1, 1.5)),
    "joint states are lost": lambda b, rng: misread(b, lambda x: x if rng.random() > 0.3 else None),
    "joint states are NaN": lambda bench, _: misread(bench, lambda pose: pose * np.nan),
    "second publisher": _second_publisher,
    "marker is hidden": lambda bench, _: changed(bench, marker=lambda: None),
    "marker has outliers": _outliers,
    "controller freezes": _once(_freeze),
    "clock jumps": _once(_jump),
    "arm is pushed or blocked": _once(_push),
    "arm is handed over": _once(_correct),
}
OWN_FAULTS: dict[str, dict[str, Injection]] = {
    "naoqi": {"head tap": _once(lambda bench, _: bench.arm.tap())},  # type: ignore[attr-defined]
    "ros2_control": {
        "robot pauses": _pause,
        "robot is slowed": lambda bench, rng: changed(bench.arm, pace=rng.uniform(0.1, 0.9)),
    },
}


def drills(folder: Path, *, count: int = 100, seed: int = 0) -> Iterator[Outcome]:
    """Run so many episodes on each driver. Half of ros2_control's have the gripper as a joint."""
    yield from combinations("naoqi", count=count, seed=seed)
    yield from combinations("joint", count=count - 3 * (count // 6), seed=seed)
    for gripper in ("forward", "trajectory", "action"):
        yield from combinations(gripper, count=count // 6, seed=seed)


def combinations(kind: str, *, count: int, seed: int) -> Iterator[Outcome]:
    """Run episodes on one arm. Each begins where the last has left it."""
    rng, tally, failures = np.random.default_rng([seed, len(kind)]), Counter[str](), []
    fastest = farthest = 0.0
    with open_bench(kind) as bench:
        faults = FAULTS | OWN_FAULTS[bench.arm.robot.driver]
        for number in trange(count, leave=False, disable=None):
            names = rng.choice(list(faults), rng.integers(1, 4), replace=False).tolist()
            seen = _episode(bench, [faults[name] for name in names], rng)
            tally.update({name: int(seen[name]) for name in seen if name not in ("speed", "moved")})
            fastest, farthest = max(fastest, seen["speed"]), max(farthest, seen["moved"])
            harmed = seen["drops"] or seen["misled"] or seen["limp"] or seen["commands"]
            if harmed or seen["speed"] > 1 + 1e-3 or seen["moved"] > STILL:
                failures.append(Outcome(f"{kind}, combination {number}", f"{names} {seen}", False))
    yield Outcome(
        f"{count} combinations, {kind if kind == 'naoqi' else f'ros2_control, gripper: {kind}'}",
        f"{tally['moving']} met a moving arm, {tally['gripping']} a held object; {tally['drops']} "
        f"drops; {tally['misled']} false places; at most {fastest:.2f} of the speed limit; after a "
        f"stop, {farthest:.3f} rad at most and {tally['limp']} went limp",
        not failures and tally["moving"] >= count / 3 and tally["gripping"] >= count / 10,
    )
    yield from failures


def _episode(bench: Bench, faults: list[Injection], rng: Generator) -> dict[str, float]:
    """Start, inject the faults, stop, and return what was seen."""
    arm, pick = bench.arm, bench.scripts[0]
    if bench.loop.fault and bench.loop.fault.cause is Cause.GRIPPING:
        bench.take_object()
    if rng.random() < 0.03:
        bench.restart()
        bench.run(0.3)
    arm.top_speed, pick.misled_by, bench.drops = 0.0, 0.0, 0
    bench.start()
    if rng.random() < 0.8:
        bench.run(8, until=lambda: bench.loop.state in (State.RUNNING, State.HOLDING))
    bench.run(rng.uniform(0, 1.5))
    seen = {"moving": float(bench.loop.state in MOVING), "gripping": float(arm.is_gripped)}
    with ExitStack() as stack:
        for inject in faults:
            stack.enter_context(inject(bench, rng))
            bench.run(rng.uniform(0, 0.5))
        if rng.random() < 0.5:  # The faults pass, and the arm may go on.
            stack.close()
        bench.run(rng.uniform(0, 1), until=lambda: bench.loop.state is State.HOLDING)
        was_releasing = bench.loop.state is State.RELEASING
        bench.loop.stop("it was asked to stop.")
        bench.travel, was_limp, ticks = 0.0, arm.is_limp, bench.loop.ticks
        bench.run(0.3)
    bench.run(3.5 if was_releasing else 0.4)
    return seen | {
        "drops": bench.drops,
        "misled": pick.misled_by > 0.01,
        "speed": arm.top_speed / arm.speed_limit,
        "moved": bench.travel,
        "limp": arm.is_limp and not was_limp,
        "commands": bench.loop.ticks - ticks,
    }
