"""What a marker's readings have to be, before a source is told of them."""

import json

import numpy as np
import pytest
from ideal_arm import IdealArm

from sctrnn_ros.control.guards.sensed import Sensed
from sctrnn_ros.control.loop import State
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.robot.sensor import Sensor

ROBOT = read_robot("sim").model_copy(update={"sensed": {"Cube": Sensor(topic="/cube")}})
ZERO = np.zeros(1)


class Watcher:
    def __init__(self, **setup):
        poses = {"start": ZERO, "low": ZERO, "high": ZERO, "poses": ZERO[None]}
        self.plan = Plan(joints=("RWristYaw",), rate=10, sensed=("CubeX",), setup=setup, **poses)
        self.told = []

    def restart(self):
        pass

    def propose(self, sent, measured):
        self.told.append(measured["CubeX"])
        return Proposal(angles=ZERO)


def show(arm, x, seconds):
    arm.sensed = {"Cube": {"CubeX": x, "CubeY": 0.0, "CubeZ": 0.0}}
    return arm.run(seconds)


def watching(**setup):
    return show(IdealArm(Watcher(**setup), ROBOT, ZERO), 0.3, 1)


@pytest.mark.parametrize("off", [0.25, 1.0])
def test_half_a_second_of_outliers_never_reaches_the_source(off):
    arm = show(show(watching().started(), 0.3 + off, 0.5), 0.3, 2)
    assert (arm.loop.state, set(arm.source.told)) == (State.RUNNING, {0.3})


def test_outliers_for_five_sixths_of_the_time_hold():
    arm = watching().started()
    for _ in range(3):
        show(show(arm, 1.3, 0.5), 0.3, 0.1)
    assert arm.holds_for(Cause.IMPLAUSIBLE)
    assert set(arm.source.told) == {0.3}


def test_outliers_on_both_sides_of_a_gap_do_not_confirm_each_other():
    arm = show(watching().started(), 1.3, 0.3)
    arm.sensed = {}
    assert set(show(arm.run(0.4), 1.3, 0.3).source.told) == {0.3}


def test_a_start_is_not_made_on_first_readings_that_are_outliers():
    arm = IdealArm(Watcher(), ROBOT, ZERO, autostart=True)
    assert set(show(show(arm, 1.3, 0.5), 0.3, 3).source.told) == {0.3}


def test_a_thing_that_moves_is_followed_and_one_that_is_put_elsewhere_is_soon_believed():
    arm = watching().started()
    for x in (0.4, 0.5, 0.6):
        assert show(arm, x, 0.1).source.told[-1] == x
    assert show(arm, 0.1, 0.9).source.told[-1] == 0.1
    assert arm.loop.state is State.RUNNING


def test_a_marker_that_flips_is_not_believed_but_a_quaternions_other_sign_is():
    marker = Sensed("M", Sensor(topic="/m", type="PoseStamped"))
    upright = dict.fromkeys(marker.sensor.channels("M"), 0.0) | {"MQw": 1.0}
    for step in range(30):
        marker.read(step / 30, upright, stamp=0)
    marker.read(1.0, upright | {"MQw": 0.8, "MQx": 0.6}, stamp=0)
    assert marker.values == upright
    marker.read(1.03, upright | {"MQw": -1.0}, stamp=0)
    assert marker.values["MQw"] == -1


def test_readings_that_cannot_be_brought_into_the_frame_hold_and_say_why():
    arm = watching().started()
    arm.sensed, arm.loop.watchdog.sensed["Cube"].problem = {}, "Cube comes in the frame camera."
    assert arm.run(1.2).holds_for(Cause.FRAME)
    assert "camera" in arm.loop.fault.message


@pytest.mark.parametrize(("frame", "starts"), [("base", True), ("camera", False)])
def test_only_the_taught_frame_starts(frame, starts):
    arm = watching(frames=json.dumps({"Cube": "base"}))
    arm.loop.watchdog.sensed["Cube"].frame = frame
    arm.loop.start(arm.now)
    assert bool(arm.run(20).source.told) == starts
