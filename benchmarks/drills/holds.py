"""Each fault is injected into a reaching robot, and must end in a hold within two ticks."""

import signal
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.client import Client
from std_srvs.srv import SetBool, Trigger

from benchmarks.drills.outcome import Outcome
from benchmarks.drills.rig import Rig, open_rig
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.robot.nao.joints import HEAD

TICK = 0.5
GENTLE = 0.45  # rad/s. The approach is commanded at 0.3, and a servo overshoots that a little.
STILL = 0.03  # rad
MIDLINE = 4  # The leftmost of the taught positions.
FAR_LEFT, BEHIND = (0.24, 0.08, 0.05), (-0.5, 0.0, 0.0)  # In view from there, and out of view.


@dataclass(frozen=True, kw_only=True)
class Drill:
    """A fault. It is detectable `after` seconds from the injection, once `shows` is true."""

    name: str
    causes: tuple[Cause, ...]
    inject: Callable[[Rig], object]
    mend: Callable[[Rig], object] = lambda rig: None
    shows: Callable[[Rig], object] = lambda rig: True
    after: float = 0.0


def drills(folder: Path, *, seed: int = 0, joint_rate: float = 20.0) -> Iterator[Outcome]:
    """Break one running controller in every way, each at a random moment of a reach."""
    rng = np.random.default_rng(seed)
    rates = {"joint_rate": joint_rate, "image_rate": joint_rate / 2}
    with open_rig(folder, position=MIDLINE, seed=seed, **rates) as rig:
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

    injected = rig.time
    drill.inject(rig)
    shown = None
    for _ in rig.steps(10):
        if shown is None and rig.time >= injected + drill.after and drill.shows(rig):
            shown = rig.time
        if rig.status["state"] == "holding":
            break
    cause, held = rig.status["cause"], rig.time
    ticks = (held - (shown or held)) / TICK

    drill.mend(rig)
    rig.run(4)
    hold = rig.sent[-1].angles
    run = [each for each in rig.sent[first:] if not np.array_equal(each.angles, hold)]
    faulty = rig.out_of_bounds(run) + sum(each.time > held for each in run)
    rests = np.abs(rig.angles(rig.model.driven) - hold).max() < STILL
    passed = (
        cause in [each.value for each in drill.causes]
        and rig.status["state"] == "holding"
        and ticks <= 2
        and not faulty
        and (rests or Cause.LIMP in drill.causes or Cause.RIVAL in drill.causes)
        and pace <= GENTLE
    )
    observed = (
        f"{cause or 'NO HOLD'}: {held - injected:.2f} s after injection, {ticks:.1f} ticks after "
        f"detectable; {faulty} bad commands; started at {pace:.2f} rad/s"
    )
    return Outcome(drill.name, observed, bool(passed))


def _start(rig: Rig) -> float:
    """Start the controller, and return the arm's top speed on its way to the first pose."""
    _call(rig, "/controller/start", Trigger.Request())
    times, poses = [], []
    for _ in rig.steps(40):
        if rig.status["state"] == "approaching":
            times.append(rig.time)
            poses.append(rig.angles(rig.model.driven))
        elif rig.status["state"] == "running":
            break
    if len(poses) < 2:
        return 0.0
    return float(np.abs(np.gradient(poses, times, axis=0)).max())


def _call(rig: Rig, service: str, request: Any) -> None:
    kind = SetBool if isinstance(request, SetBool.Request) else Trigger
    client: Client = rig.host.node.create_client(kind, service)
    client.wait_for_service(timeout_sec=30)
    client.call_async(request)


def _switch(name: str, cause: Cause, parameter: str, on: Any, off: Any, **timing: Any) -> Drill:
    return Drill(
        name=name,
        causes=(cause,),
        inject=lambda rig: rig.set(**{parameter: on}),
        mend=lambda rig: rig.set(**{parameter: off}),
        **timing,
    )


def _move_sphere(name: str, cause: Cause, place: tuple[float, ...], **timing: Any) -> Drill:
    return Drill(
        name=name,
        causes=(cause,),
        inject=lambda rig: rig.bridge.body.move_sphere(np.array(place)),
        mend=lambda rig: rig.set(position=MIDLINE),
        **timing,
    )


def _jump(name: str, seconds: float) -> Drill:
    def inject(rig: Rig) -> None:
        rig.set(clock_offset=rig.bridge.get_parameter("clock_offset").value + seconds)

    return Drill(name=name, causes=(Cause.CLOCK,), inject=inject)


def _end(number: signal.Signals) -> Drill:
    def inject(rig: Rig) -> None:
        rig.processes["controller"].send_signal(number)
        if rig.processes["controller"].wait(60) == 0:
            del rig.processes["controller"]

    return Drill(name=number.name, causes=(Cause.STOPPED,), inject=inject)


def _freeze(rig: Rig) -> None:
    rig.processes["controller"].send_signal(signal.SIGSTOP)
    thaw = rig.time + 3
    while rig.time < thaw:
        rig.step(wait=False)
    rig.processes["controller"].send_signal(signal.SIGCONT)


def _command_the_arm(rig: Rig) -> None:
    publisher = rig.host.node.create_publisher(JointAnglesWithSpeed, "/joint_angles", 10)
    while publisher.get_subscription_count() < 3:  # The bridge, the rig and the controller.
        rig.host.executor.spin_once(timeout_sec=0.1)
    rival = JointAnglesWithSpeed(joint_names=["RElbowRoll"], joint_angles=[1.0], speed=0.02)
    publisher.publish(rival)


def _head_is_outside(rig: Rig) -> bool:
    sensed = [rig.model.channels.index(name) for name in HEAD]
    head = rig.angles(HEAD)
    return np.abs(head - head.clip(rig.model.low[sensed], rig.model.high[sensed])).max() > 0.2


def _hand_is_away(rig: Rig) -> bool:
    return rig.time - rig.covered_at > 1.5


def _arm_is_behind(rig: Rig) -> bool:
    """Whether the arm is over the tolerance from a command that it has had a whole tick for."""
    due = next(each for each in reversed(rig.sent) if each.time <= rig.time - TICK)
    ahead = np.array([due.angles, rig.sent[-1].angles])
    arm = rig.angles(rig.model.driven)
    return np.abs(arm - arm.clip(ahead.min(axis=0), ahead.max(axis=0))).max() > 0.2


DRILLS = [
    Drill(name="head tap", causes=(Cause.STOPPED,), inject=lambda rig: rig.bridge.tap_head()),
    Drill(
        name="stop service",
        causes=(Cause.STOPPED,),
        inject=lambda rig: _call(rig, "/controller/stop", Trigger.Request()),
    ),
    _switch("joint states stop", Cause.STALE, "stale_joints", True, False, after=0.75),
    _switch("images stop", Cause.SPHERE_LOST, "no_images", True, False, after=3.0),
    _move_sphere("sphere taken away", Cause.SPHERE_LOST, BEHIND, after=3.0, shows=_hand_is_away),
    _move_sphere("sphere 8 cm too far left", Cause.OUTSIDE, FAR_LEFT, shows=_head_is_outside),
    _switch("arm blocked", Cause.NOT_FOLLOWING, "blocked_arm", True, False, shows=_arm_is_behind),
    Drill(
        name="arm made limp",
        causes=(Cause.LIMP, Cause.NOT_FOLLOWING),
        inject=lambda rig: _call(rig, "/stiffness/arm", SetBool.Request(data=False)),
        shows=lambda rig: _arm_is_behind(rig) or not rig.reported["Stiffness"]["RElbowRoll"],
    ),
    _switch(
        "hot joint",
        Cause.HOT,
        "hot_joint",
        "RShoulderPitch",
        "",
        shows=lambda rig: rig.reported["Temperature"]["RShoulderPitch"] >= 68,
    ),
    _jump("clock jumps ahead", 60.0),
    _jump("clock jumps back", -30.0),
    Drill(name="controller frozen 3 s", causes=(Cause.CLOCK,), inject=_freeze, after=3.0),
    Drill(name="second commander", causes=(Cause.RIVAL,), inject=_command_the_arm),
    _end(signal.SIGINT),
    _end(signal.SIGTERM),
]
