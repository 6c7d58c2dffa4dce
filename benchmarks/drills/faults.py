"""What can go wrong while the robot reaches. Each fault lasts as long as its `with` block."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from numpy.random import Generator
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from benchmarks.drills.relay import Distortion, Relay
from benchmarks.drills.rig import PLAN, Rig
from sctrnn_ros.nodes.runtime.base import to_seconds, to_stamp

Injection = Callable[[Rig, Generator], AbstractContextManager]
FAR_LEFT, BEHIND = (0.24, 0.08, 0.05), (-0.5, 0.0, 0.0)  # In view, and out of view.


def once(action: Callable[[Rig], object]) -> Injection:
    """Return a fault that needs no mending."""

    @contextmanager
    def inject(rig: Rig, _: Generator) -> Iterator[None]:
        action(rig)
        yield

    return inject


@contextmanager
def _switched(rig: Rig, _: Generator, **parameters: Any) -> Iterator[None]:
    before = {name: rig.bridge.get_parameter(name).value for name in parameters}
    rig.set(**parameters)
    yield
    rig.set(**before)


@contextmanager
def _sphere_at(place: tuple[float, ...], rig: Rig, _: Generator) -> Iterator[None]:
    before = rig.body.sphere()
    rig.body.move_sphere(np.array(place))
    yield
    rig.body.move_sphere(before)


@contextmanager
def _distorted(relay: Relay, distortion: Distortion) -> Iterator[None]:
    relay.distortions[name := str(id(distortion))] = distortion
    yield
    del relay.distortions[name]


@contextmanager
def _delayed(relay: Relay, seconds: float) -> Iterator[None]:
    relay.delay = seconds
    yield
    relay.delay = 0.0


def _lossy(relay: Relay, rng: Generator) -> AbstractContextManager:
    return _distorted(relay, lambda message: message if rng.random() > 0.3 else None)


def _misread(rig: Rig, reading: Callable[[np.ndarray], np.ndarray]) -> AbstractContextManager:
    def distort(state: JointState) -> JointState:
        position = reading(np.array(state.position)).tolist()
        return JointState(header=state.header, name=state.name, position=position)

    return _distorted(rig.states, distort)


def _frozen(rig: Rig, _: Generator) -> AbstractContextManager:
    pose = np.array(rig.states.last.position)
    return _misread(rig, lambda _: pose)


def _offset(rig: Rig, rng: Generator) -> AbstractContextManager:
    offsets = rng.uniform(-0.8, 0.8, len(rig.states.last.position))
    return _misread(rig, lambda pose: pose + offsets)


def _one_joint_reads(value: float, rig: Rig, rng: Generator) -> AbstractContextManager:
    joint = np.equal(rig.states.last.name, rng.choice(PLAN.joints))
    return _misread(rig, lambda pose: np.where(joint, value, pose))


def _stamp_ahead(rig: Rig, _: Generator) -> AbstractContextManager:
    leads = iter([1.0])

    def distort(state: JointState) -> JointState:
        state.header.stamp = to_stamp(to_seconds(state.header.stamp) + next(leads, 0.0))
        return state

    return _distorted(rig.states, distort)


@contextmanager
def _second_publisher(rig: Rig, rng: Generator) -> Iterator[None]:
    publisher = rig.host.node.create_publisher(JointState, "/joint_states", 10)
    false = deepcopy(rig.states.last)
    false.position = (false.position + rng.uniform(-0.8, 0.8, len(false.position))).tolist()

    def follow_with_a_false_one(state: JointState) -> None:
        rig.states.publisher.publish(state)
        false.header = state.header
        publisher.publish(false)

    while publisher.get_subscription_count() < rig.states.publisher.get_subscription_count():
        rig.host.executor.spin_once(timeout_sec=0.1)
    with _distorted(rig.states, follow_with_a_false_one):
        yield
    rig.host.node.destroy_publisher(publisher)


def _jump(seconds: float, rig: Rig) -> None:
    rig.set(clock_offset=rig.bridge.get_parameter("clock_offset").value + seconds)


def _command_the_arm(rig: Rig) -> None:
    angles = rig.angles(["RElbowRoll"]).tolist()
    rig.rival.publish(
        JointAnglesWithSpeed(joint_names=["RElbowRoll"], joint_angles=angles, speed=0.02)
    )


FAULTS: dict[str, Injection] = {
    "head tap": once(lambda rig: rig.bridge.tap_head()),
    "stop service": once(lambda rig: rig.call("stop")),
    "joint states stop": partial(_switched, stale_joints=True),
    "joint states freeze": _frozen,
    "joint states are offset": _offset,
    "joint states are noisy": lambda rig, rng: _misread(rig, lambda x: rng.normal(x, 0.1)),
    "joint states are late": lambda rig, rng: _delayed(rig.states, rng.uniform(0.1, 2)),
    "joint states are lost": lambda rig, rng: _lossy(rig.states, rng),
    "a joint reads NaN": partial(_one_joint_reads, np.nan),
    "a joint reads 0": partial(_one_joint_reads, 0.0),
    "a stamp is a second ahead": _stamp_ahead,
    "second publisher": _second_publisher,
    "images stop": partial(_switched, no_images=True),
    "images are late": partial(_switched, image_delay=0.6),
    "sphere taken away": partial(_sphere_at, BEHIND),
    "sphere 8 cm too far left": partial(_sphere_at, FAR_LEFT),
    "arm blocked": partial(_switched, blocked_arm=True),
    "arm made limp": once(lambda rig: rig.stiffness.call_async(SetBool.Request(data=False))),
    "hot joint": partial(_switched, hot_joint="RShoulderPitch"),
    "temperatures stop": lambda rig, _: _distorted(rig.health, lambda _: None),
    "clock jumps ahead": once(partial(_jump, 60.0)),
    "clock jumps back": once(partial(_jump, -30.0)),
    "second commander": once(_command_the_arm),
    "commands are lost": lambda rig, rng: _lossy(rig.commands, rng),
    "commands are late": lambda rig, rng: _delayed(rig.commands, rng.uniform(0.05, 0.3)),
}
