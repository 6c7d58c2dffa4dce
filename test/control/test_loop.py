from dataclasses import replace

import numpy as np
import pytest
from ideal_arm import IdealArm

from sctrnn_ros.control.guards.limiter import GENTLE
from sctrnn_ros.control.loop import State
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.data.region import Region
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.nao.joints import HEAD, RIGHT_ARM
from sctrnn_ros.robot.sensor import Sensor

SIM = read_robot("sim")
START = np.array([0.6, -0.4, 0.8, 1.0])
PLAN = Plan(
    joints=RIGHT_ARM[:4],
    rate=2.0,
    start=START,
    low=START - 0.8,
    high=START + 0.1,
    poses=np.linspace(START, START - 0.76),
    sensed=HEAD,
    region=Region(HEAD, np.array([[-0.6, 0.0], [0.0, 0.3], [0.0, 0.0]])),
)
STOP = Fault(Cause.STOPPED, "stop")


class Swing:
    def __init__(self, plan, steps):
        self.plan, self._steps = plan, steps

    def restart(self):
        self.fed_back = []

    def propose(self, sent, measured):
        self.fed_back.append((sent, measured))
        phase = len(self.fed_back) * np.pi / 4
        done = len(self.fed_back) > self._steps
        return None if done else Proposal(angles=START - 0.38 * (1 - np.cos(phase)))


def swinging(*, plan=PLAN, robot=SIM, steps=np.inf, **options):
    arm = IdealArm(Swing(plan, steps), robot, [1.0, -0.3, 0.79, 1.07], **options)
    arm.others, arm.sensed = {"HeadYaw": -0.2, "HeadPitch": 0.1}, {"Sphere": {}}
    return arm


def test_nothing_is_sent_before_the_start():
    arm = swinging().run(5)
    arm.loop.hold(STOP)
    assert not arm.sent + arm.holds


def test_starting_and_resuming_are_slow():
    arm = swinging()
    for _ in range(2):
        path = [arm.pose]
        arm.loop.start(arm.now)
        while arm.step().loop.state is not State.RUNNING:
            path.append(arm.pose)
        assert np.abs(np.diff(path, axis=0)).max() < 0.1 * GENTLE
        assert arm.pose == pytest.approx(START, abs=1e-6)
        assert len(arm.source.fed_back) == 1
        arm.run(1.7).loop.hold(STOP)
        arm.run(1)


def test_each_command_lasts_one_tick_and_is_fed_back():
    arm = swinging().started(10)
    times, commands = zip(*arm.sent[-len(arm.source.fed_back) :], strict=True)
    assert np.diff(times) == pytest.approx(0.5)
    assert {command.duration for command in commands} == {0.5}
    for command, (fed, _) in zip(commands, arm.source.fed_back[1:], strict=False):
        assert np.array_equal(fed, command.target)


@pytest.mark.parametrize(
    ("change", "seconds", "cause"),
    [
        ({"reports": False}, 0.8, Cause.STALE),
        ({"age": 2.0}, 0.8, Cause.STALE),
        ({"frozen": np.full(4, np.nan)}, 0.8, Cause.STALE),
        ({"sensed": {}}, 3.1, Cause.LOST),
        ({"others": {"HeadYaw": 0.3, "HeadPitch": 0.1}}, 1.0, Cause.OUTSIDE),
        ({"others": {"HeadYaw": -0.55, "HeadPitch": 0.25}}, 1.0, Cause.OUTSIDE),  # Inside the box.
        ({"obeys": False}, 2.0, Cause.NOT_FOLLOWING),
        ({"troubles": [Fault(Cause.HOT, "hot")]}, 0.1, Cause.HOT),
        ({"now": 200.0}, 0.1, Cause.CLOCK),
        ({"now": 50.0}, 0.1, Cause.CLOCK),
    ],
)
def test_a_fault_ends_in_one_lasting_hold(change, seconds, cause):
    arm = swinging().started()
    healthy = {name: getattr(arm, name) for name in change.keys() - {"now"}}
    vars(arm).update(change)
    assert arm.run(seconds).holds_for(cause)
    count = len(arm.sent)
    vars(arm).update(healthy)
    assert arm.run(5).holds_for(cause)
    assert (len(arm.sent), len(arm.holds)) == (count, 1)


@pytest.mark.parametrize("moment", np.arange(0, 4, 0.3))
def test_frozen_readings_with_fresh_stamps_hold_within_two_seconds(moment):
    arm = swinging().started(moment)
    arm.frozen = arm.pose
    assert arm.run(2).holds_for(Cause.NOT_FOLLOWING)


def test_a_stamp_from_the_future_makes_no_later_one_stale():
    arm = swinging().started()
    arm.age = -1.0
    arm.step().age = 0.0
    assert arm.run(5).loop.state is State.RUNNING


def test_a_second_publisher_refuses_the_start_unless_it_has_joints_of_its_own():
    arm = swinging().run(1)
    arm.loop.watchdog.joints.count_publishers(arm.now, 2)
    arm.loop.start(arm.now)
    assert arm.run(16).holds_for(Cause.SECOND_PUBLISHER)
    assert not arm.sent
    arm.loop.read_joints(arm.now, {"wheel": 0.0}, stamp=arm.now)
    arm.started()


@pytest.mark.parametrize("clock_jump", [0, -60])
def test_a_start_that_cannot_be_obeyed_is_dropped(clock_jump):
    arm = swinging()
    arm.troubles.append(Fault(Cause.HOT, "hot"))
    arm.loop.start(arm.now)
    arm.now += clock_jump
    arm.run(16).troubles.clear()
    assert arm.run(5).holds_for(Cause.HOT)
    assert not arm.sent


def test_a_start_while_a_stop_button_is_down_is_dropped_at_once():
    arm = swinging().run(1)
    arm.troubles.append(STOP)
    arm.loop.start(arm.now)
    arm.troubles.clear()
    assert arm.run(5).holds_for(Cause.STOPPED)
    assert not arm.sent


def test_ticks_missed_in_a_stall_are_not_made_up():
    arm = swinging().started()
    count = len(arm.sent)
    arm.now += 0.6
    assert np.diff([time for time, _ in arm.run(3).sent[count:]]).min() > 0.39


def test_a_searching_head_is_not_fed_to_the_network():
    arm = swinging().started()
    arm.sensed = {}
    arm.run(0.6).others["HeadYaw"] = 0.9
    assert arm.run(2).source.fed_back[-1][1]["HeadYaw"] == -0.2


@pytest.mark.parametrize(("covered", "held_after"), [(1.0, 3.0), (3.0, 4.5), (60.0, 6.0)])
def test_a_sphere_behind_the_hand_is_waited_for_but_not_for_ever(covered, held_after):
    arm = swinging().started()
    arm.sensed, lost = {}, arm.now
    while not arm.step().holds_for(Cause.LOST) and arm.now < lost + 10:
        if arm.now <= lost + covered:
            arm.loop.watchdog.sensed["Sphere"].hear_covered(arm.now)
    assert arm.now - lost == pytest.approx(held_after, abs=0.15)


@pytest.mark.parametrize(
    ("sensed", "cause"), [({}, Cause.SENSOR_STALE), ({"Cube": {"CubeX": 0.33}}, Cause.OUTSIDE)]
)
def test_any_sensed_topic_is_fed_to_the_source_and_guarded(sensed, cause):
    plan = replace(PLAN, sensed=("CubeX",), region=Region(("CubeX",), np.array([[0.2], [0.3]])))
    robot = SIM.model_copy(update={"sensed": {"Cube": Sensor(topic="/cube")}})
    arm = swinging(plan=plan, robot=robot)
    arm.sensed = {"Cube": {"CubeX": 0.31}}
    assert arm.started(2).source.fed_back[-1][1]["CubeX"] == 0.31
    arm.sensed = sensed
    assert arm.run(1.2).holds_for(cause)
    assert "Cube" in arm.loop.fault.message


def test_autostart_resumes_when_the_sphere_is_back_but_not_after_a_stop():
    arm = swinging(autostart=True).run(4)
    for stopped, state in ((False, State.RUNNING), (True, State.HOLDING)):
        arm.sensed = {}
        assert arm.run(4).holds_for(Cause.LOST)
        if stopped:
            arm.loop.hold(STOP)
        arm.sensed = {"Sphere": {}}
        assert arm.run(6).loop.state is state


def test_a_dry_run_goes_on_and_says_why_it_would_hold():
    arm = swinging(autostart=True, dry_run=True)
    arm.sensed = {}
    assert arm.run(10).loop.ticks > 10
    assert arm.loop.fault.cause is Cause.LOST
    assert not arm.sent


def test_it_finishes_at_rest_when_the_source_is_done():
    arm = swinging(steps=4).started(4)
    assert arm.loop.state is State.FINISHED
    assert arm.pose == pytest.approx(START - 0.76, abs=1e-4)


@pytest.mark.parametrize("speed", [0.1, 0.5])
@pytest.mark.parametrize("by", ["user", "robot"])
def test_a_lower_speed_also_while_running_keeps_the_path(speed, by):
    plain, slowed = swinging(steps=12).started(10), swinging(steps=12).started(1.2)
    setattr(*((slowed.loop.schedule, "speed") if by == "user" else (slowed, "pace")), speed)
    assert slowed.run(100, until=State.FINISHED).loop.state is State.FINISHED
    paths = [np.array([command.target for _, command in arm.sent]) for arm in (plain, slowed)]
    assert paths[1] == pytest.approx(paths[0], abs=1e-9)
    assert slowed.sent[-1][0] - slowed.sent[-2][0] == pytest.approx(0.5 / speed, rel=0.01)


def test_the_sphere_is_named_in_the_cause():
    arm = swinging().started()
    arm.sensed = {}
    assert arm.run(4).loop.fault.label == "sphere lost"


@pytest.mark.parametrize("moment", [0.0, 0.2, 20.0])
def test_an_arm_that_is_moved_in_a_pause_holds_and_needs_a_start(moment):
    arm = swinging(autostart=True).started(1.2)
    arm.pace = 0.0
    arm.run(moment).put(arm.pose - [0.3, 0, 0, 0]).run(0.4)
    count, arm.pace = len(arm.sent), 1.0
    assert arm.run(5).holds_for(Cause.MOVED)
    assert len(arm.sent) == count
    arm.started()


@pytest.mark.parametrize("moment", np.arange(0, 2, 0.3))
def test_an_arm_that_stays_where_it_was_paused_goes_on(moment):
    arm = swinging().started(moment)
    arm.pace = 0.0
    arm.run(20).pace = 1.0
    assert arm.run(3).loop.state is State.RUNNING


def test_an_arm_that_is_pushed_off_its_commands_holds_at_once():
    arm = swinging().started(0.1)
    arm.pose = arm.pose + np.array([0.5, 0, 0, 0])
    assert arm.step().holds_for(Cause.MOVED)


def test_the_last_words_of_a_second_publisher_are_not_started_on():
    robot = SIM.model_copy(update={"physical": True})
    arm = swinging(robot=robot).put(START).run(1)
    joints = arm.loop.watchdog.joints
    joints.count_publishers(arm.now, 2)
    arm.loop.start(arm.now)
    arm.frozen = START + np.array([-1.5, 0, 0, 0])
    joints.count_publishers(arm.run(1).now, 1)
    arm.run(0.3).frozen = None
    assert arm.run(3).loop.state is State.RUNNING


def test_the_arm_does_not_set_off_from_an_old_reading():
    arm = swinging().run(1)
    arm.reports = False
    arm.run(0.4).put(arm.pose + 0.3).loop.start(arm.now)
    assert not arm.run(3).sent
    arm.reports = True
    pose = arm.pose
    assert arm.run(2).sent[0][1].origin == pytest.approx(pose)


def test_a_controller_that_is_kept_waiting_while_the_arm_stiffens_still_starts():
    arm = swinging(autostart=True).run(5, until=State.STIFFENING)
    arm.now += 3
    arm.loop.update(arm.now)
    assert arm.run(10).loop.state is State.RUNNING


def test_sightings_that_come_before_the_clock_does_make_no_later_one_stale():
    arm = swinging(autostart=True)
    for stamp in (99.0, 99.2, 99.4, 99.6, 99.8):
        arm.loop.read_sensed(0.0, "Sphere", {}, stamp=stamp)
    assert arm.run(10).loop.state is State.RUNNING
