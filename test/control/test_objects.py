"""A model that works in its objects' frames, through the guards."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from table import DESK, HOME, Table, pick_model

from sctrnn_ros.control.loop import State
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.robot.description import Box
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.sim.desk_arm import URDF
from sctrnn_ros.sim.pick_teacher import pose_for

FAR, ASIDE = (0.12, -0.3), HOME + np.array([0.05, 0.2, 0.03, 0, 0])


def test_it_starts_where_the_arm_is_and_picks_far_from_what_was_taught_though_the_cube_is_hidden():
    table = Table(FAR, point=ASIDE)
    table.loop.start(table.now)
    assert table.run(1, until=State.RUNNING).loop.state is State.RUNNING
    assert table.hands[-1] == pytest.approx(ASIDE[:3], abs=0.002)
    assert table.picked().loop.outcome == "succeeded"
    assert table.is_on_the_pad
    assert min(each.target[0] for _, each in table.sent) < pick_model().low[0] - 0.3


def test_a_cube_out_of_reach_is_refused_before_anything_moves():
    table = Table((0.6, 0.0)).picked()
    assert table.holds_for(Cause.OUTSIDE)
    assert "within reach" in table.loop.fault.message
    assert not table.sent


def test_a_simulator_sets_off_once_the_cube_is_within_reach():
    table = Table((0.6, 0.0), options={"autostart": True}).run(1.5)
    assert (table.loop.state, table.loop.fault.cause) == (State.WAITING, Cause.OUTSIDE)
    table.cube[:2] = FAR
    assert table.run(3).loop.state is State.RUNNING


def test_an_obstacle_late_in_the_motion_is_refused_before_anything_moves():
    post = Box(centre=(0.24, 0.16, 0.03), size=(0.03, 0.03, 0.06))
    table = Table(obstacles=DESK.obstacles | {"post": post}).picked()
    assert table.holds_for(Cause.COLLISION)
    assert "post" in table.loop.fault.message
    assert not table.sent


ROOM = Box(centre=(0.15, 0, 0.25), size=(0.9, 1, 0.6))
LEFT = Box(centre=(0.15, 0.25, 0.25), size=(0.9, 0.5, 0.6))


@pytest.mark.parametrize(
    ("place", "workspace", "picks"),
    [((0.28, -0.09), None, True), (FAR, None, False), (FAR, ROOM, True), (FAR, LEFT, False)],
    ids=["between", "far", "far, in the workspace", "far, outside it"],
)
def test_a_physical_robot_keeps_near_what_was_taught_or_to_its_workspace(place, workspace, picks):
    table = Table(place, physical=True, workspace=workspace).picked()
    assert (table.is_on_the_pad, bool(table.sent)) == (picks, picks)
    assert picks or "workspace" in table.loop.fault.message


def test_a_physical_robot_does_not_follow_a_cube_into_unknown_space():
    table = Table(physical=True).started(0.2)
    table.cube[:2] = FAR
    assert table.run(10).holds_for(Cause.OUTSIDE)
    assert min(y for _, y, _ in table.hands) > -0.2


def test_a_physical_robot_does_not_start_from_an_untaught_pose():
    assert Table(point=ASIDE, physical=True).picked().holds_for(Cause.FAR_FROM_TAUGHT)


def test_a_cube_that_is_needed_and_not_seen_holds_the_arm():
    table = Table(FAR, point=ASIDE).started(0.4)
    table.is_hidden = True
    assert table.run(1.5).holds_for(Cause.SENSOR_STALE)


def test_a_hold_in_the_carry_is_resumed_with_the_cube_hidden():
    table = Table(FAR).started(0)
    table.until(lambda: table.cube[2] > 0.06)
    table.run(0.5).loop.stop("tapped.")
    assert table.run(3).picked().loop.outcome == "succeeded"
    assert table.is_on_the_pad


@pytest.mark.parametrize(
    ("place", "cause"), [((0.6, 0.0), Cause.OUTSIDE), (FAR, Cause.COLLISION)], ids=["far", "post"]
)
def test_a_hold_is_not_resumed_until_what_lies_ahead_is_clear(place, cause):
    post = Box(centre=(*FAR, 0.04), size=(0.08, 0.08, 0.08))
    table = Table(obstacles=DESK.obstacles | {"post": post}).started(0.1)
    table.loop.stop("tapped.")
    before, sent = table.cube[:2].copy(), len(table.sent)
    table.cube[:2] = place
    assert table.run(2).picked().holds_for(cause)
    assert len(table.sent) == sent
    table.cube[:2] = before
    assert table.run(2).picked().is_on_the_pad


def test_a_retry_keeps_the_limits_and_succeeds():
    table = Table(max_speed=0.3)
    table.slips = 1
    assert (table.picked().loop.outcome, table.loop.attempt) == ("succeeded", 2)
    assert table.is_on_the_pad
    speeds = [np.abs(x.target - x.origin)[:5] / x.duration for _, x in table.sent]
    assert (np.max(speeds, axis=0) <= 0.3 * URDF.top_speeds(DESK.joints)).all()


def test_after_its_tries_it_holds_and_says_what_failed():
    table = Table(options={"open_source": partial(NetworkSource, tries=2)})
    table.slips = 9
    assert table.picked().holds_for(Cause.FAILED)
    assert (table.loop.outcome, table.loop.attempt) == ("failed", 2)
    assert "2 times" in table.said[-1]
    assert table.loop.skill.source.failure in table.said[-1]


def test_the_grippers_measured_width_shows_a_failure_when_no_marker_does():
    table = Table().started(0)
    table.slips = 9
    table.until(lambda: table.hands[-1][2] < 0.03)
    table.is_hidden = True
    assert "finger closed on nothing" in table.run(3).loop.skill.source.failure


def test_a_cube_that_is_never_seen_again_is_unchecked():
    table = Table().started(0)
    table.until(lambda: table.is_held)
    table.is_hidden = True
    assert (table.picked().loop.state, table.loop.outcome) == (State.FINISHED, "unchecked")


def test_a_model_taught_in_another_frame_does_not_start():
    table = Table(model=replace(pick_model(), setup={"frames": '{"Cube": "camera"}'}))
    table.loop.watchdog.sensed["Cube"].frame = "base"
    assert table.picked().holds_for(Cause.FRAME)


def test_a_dry_run_plays_the_motion_once_and_judges_nothing():
    table = Table(FAR, physical=True, options={"dry_run": True}).picked()
    assert (table.loop.state, table.loop.outcome, table.loop.attempt) == (State.FINISHED, None, 1)
    assert table.loop.skill.source.phase > 0.99
    assert not table.sent


def test_an_arm_that_is_given_back_over_the_cube_carries_on_though_it_hides_it(monkeypatch):
    monkeypatch.setattr(Table, "can_release", True)
    monkeypatch.setattr(Table, "released", lambda _: True)
    table = Table(FAR, point=ASIDE, options={"corrects": True}).started(0.8)
    assert table.loop.skill.source.needs(anew=False)
    table.loop.hand_over("tapped.")
    table.run(0.5).put(pose_for([*FAR, 0.05, 0, HOME[4]])).is_hidden = True
    table.run(2).loop.hand_over("tapped.")
    table.until(lambda: table.is_held)
