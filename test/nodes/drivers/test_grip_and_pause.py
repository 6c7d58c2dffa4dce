"""The ros2_control driver against a stand-in: grips, pauses, switching, and the shipped files."""

import numpy as np
import pytest
import yaml
from std_msgs.msg import Bool, Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from benchmarks.drills.bench import open_bench
from benchmarks.drills.combinations import changed, misread
from benchmarks.ros2_control import stand_in
from sctrnn_ros.nodes.drivers.ros2_control import hear_commands, open_driver
from sctrnn_ros.nodes.drivers.ros2_control.trajectories import trajectory
from sctrnn_ros.nodes.runtime.base import to_stamp
from sctrnn_ros.nodes.runtime.lockstep import LeadingNode
from sctrnn_ros.nodes.session import SessionNode
from sctrnn_ros.robot.description import Gripper, GuidingController, read_robot
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.faults import Cause

DESK = read_robot("desk_arm")
GRIPPERS = {
    "joint": {},
    "forward": {"command_topic": "/hand/commands"},
    "trajectory": {"trajectory_topic": "/hand/joint_trajectory"},
    "action": {"action": "/hand/command", "joint_states_topic": "/hand/joint_states"},
}
GUIDE = GuidingController(name="guide", enable_topic="/guide/enable")
BOTH, OPEN, WIDTH, STEP = ("shoulder_pan", "finger"), 0.03, 0.02, 0.05
LIMITS = np.array([1.0, 0.1])


class Cell(LeadingNode):
    def __init__(self, robot, **options):
        super().__init__("cell", **options)
        self.arm, self.time = stand_in.StandIn(self, robot, [0, 0, 0, 0, 0, OPEN]), 0.0

    def step(self):
        self.arm.step(STEP)
        self.time += STEP
        self.leader.announce(self.time)


class Lab:
    def __init__(self, host, gripper="joint", *, witness=True, **changes):
        grippers = (Gripper(joint="finger", squeeze=-0.005, **GRIPPERS[gripper]),)
        self.host, self.robot = host, DESK.model_copy(update={"grippers": grippers} | changes)
        self.cell = host.add(lambda **options: Cell(self.robot, **options))
        self.arm, self.misread = self.cell.arm, lambda pose: pose
        self.arm.tells_state, self.arm.controllers["guide"] = witness, "inactive"
        host.node.every(STEP, self.read)
        self.open(BOTH)

    def open(self, joints):
        self.driver = open_driver(self.host.node, self.robot, joints, on_stop=print, dry_run=False)
        self.start()

    def read(self):
        positions = dict(zip(DESK.driven, self.misread(self.arm.pose), strict=True))
        self.driver.read(positions, stamp=self.host.node.now())

    def start(self):
        self.driver.engage()
        assert self.host.run_until(self.driver.engaged, timeout=5), list(self.driver.faults())
        self.sent = self.arm.pose[[0, -1]]

    def move(self, way, seconds, *, joints=slice(None)):
        for _ in range(round(seconds / 0.1)):
            target = self.sent + np.array(way) * 0.1 / seconds
            self.driver.send(Command(self.sent[joints], target[joints], 0.1, LIMITS[joints]))
            self.sent = target
            self.host.run_for(0.1)

    def carry(self):
        self.arm.width = WIDTH
        self.move([0, WIDTH - OPEN], 0.3)
        self.move([0, 0], 0.7)
        self.move([0.5, 0], 1)
        assert self.arm.is_gripped

    def hold(self):
        self.driver.hold(self.misread(self.arm.pose)[[0, -1]])
        self.driver.disengage()

    def travel_in(self, seconds):
        before = self.arm.pose.copy()
        self.host.run_for(seconds)
        return np.abs(self.arm.pose - before).max()


@pytest.mark.parametrize("witness", [True, False], ids=["state", "no state"])
@pytest.mark.parametrize("gripper", GRIPPERS)
def test_the_grip_outlasts_a_hold_a_resume_another_skill_and_a_new_process(host, gripper, witness):
    lab = Lab(host, gripper, witness=witness)
    lab.carry()
    lab.hold()
    assert lab.travel_in(1) < 0.03
    lab.start()
    lab.move([-0.3, 0], 0.6)
    lab.hold()
    for begin in (lab.driver.use, lab.open):
        host.run_for(0.3)
        begin(BOTH[:1])
        host.run_for(2.1 * (begin == lab.open))
        lab.start()
        lab.move([0.3, 0], 0.6, joints=slice(1))
        lab.hold()
    host.run_for(0.5)
    assert (lab.arm.is_gripped, lab.arm.drops) == (True, 0)
    assert lab.arm.top_speed <= 1.0


@pytest.mark.parametrize("witness", [True, False], ids=["state", "no state"])
@pytest.mark.parametrize("error", [0.8, np.nan], ids=["false", "dead"])
def test_bad_joint_states_neither_move_a_held_arm_nor_open_its_gripper(host, error, witness):
    lab = Lab(host, witness=witness)
    lab.carry()
    lab.misread = lambda pose: pose + error
    lab.move([0.2, 0], 0.4)
    lab.hold()
    assert lab.travel_in(1) < 0.05
    assert (lab.arm.drops, lab.arm.top_speed <= 1.0) == (0, True)


@pytest.mark.parametrize("fault", ["blocked", "frozen"])
def test_the_controllers_state_tells_a_blocked_arm_from_frozen_readings(host, fault):
    lab = Lab(host)
    lab.carry()
    frozen, lab.arm.blocked = lab.arm.pose.copy(), fault == "blocked"
    lab.misread = lambda _: frozen
    lab.move([0.5, 0], 1)
    lab.hold()
    host.run_for(0.2)
    lab.arm.blocked = False
    assert lab.travel_in(1) < 0.01
    assert (lab.arm.drops, lab.arm.top_speed <= 1.0) == (0, True)


@pytest.mark.parametrize("speed", [0.1, 0.5])
@pytest.mark.parametrize("fault", ["blocked", "frozen"])
def test_with_no_controller_state_it_stops_while_that_is_safe_for_both(host, fault, speed):
    lab = Lab(host, witness=False)
    lab.carry()
    lab.move([speed, 0], 1)
    frozen, lab.arm.blocked = lab.arm.pose.copy(), fault == "blocked"
    lab.misread = lambda _: frozen
    for _ in range(15):
        if not (faults := list(lab.driver.faults())):
            lab.move([0.1 * speed, 0], 0.1)
    assert [each.cause for each in faults] == [Cause.NOT_FOLLOWING]
    lab.hold()
    host.run_for(0.3)
    lab.arm.blocked, lab.misread = False, lambda pose: pose
    assert lab.travel_in(1) < 0.001
    assert (lab.arm.drops, lab.arm.top_speed <= 1.001) == (0, True)
    lab.start()


@pytest.mark.parametrize("witness", [True, False], ids=["state", "no state"])
@pytest.mark.parametrize("gripper", ["joint", "forward"])
@pytest.mark.parametrize("held", [True, False], ids=["held", "not held"])
def test_an_arm_that_is_moved_in_a_pause_never_snaps_back(host, gripper, witness, held):
    lab = Lab(host, gripper, witness=witness)
    lab.arm.pace = 1.0
    lab.carry()
    lab.arm.pace = 0.0
    host.run_for(0.5)
    for step in range(20):
        lab.arm.pose[0] += 0.015
        host.run_for(STEP)
        if held and step == 1:
            lab.hold()
    host.run_for(1)
    lab.arm.pace = 1.0
    assert (lab.travel_in(1.5) < 0.003) == held
    assert (lab.arm.drops, lab.arm.top_speed <= 1.001) == (0, True)


def test_a_paused_arm_that_sags_does_not_go_on_sinking(host):
    lab = Lab(host, "forward")
    lab.arm.pace, lab.arm.sag = 1.0, 0.02
    lab.move([0.3, 0], 0.6)
    lab.arm.pace = 0.0
    assert lab.travel_in(1) < 4 * lab.arm.sag
    assert lab.travel_in(4) == 0


def test_an_arm_with_a_pendant_gets_no_stamp_that_its_slowed_clock_would_misread(host):
    lab = Lab(host, "forward")
    lab.arm.pace = 0.0
    host.run_for(2)
    lab.arm.pace = 1.0
    host.run_for(0.2)
    lab.move([0.5, 0], 1)
    host.run_for(0.8)
    assert lab.arm.pose[0] == pytest.approx(0.5, abs=0.001)


def test_only_an_arm_on_the_same_clock_gets_stamps_and_a_hold_never(host, listen):
    lab = Lab(host, "forward")
    heard = listen(host, JointTrajectory, DESK.trajectory_topic)
    lab.move([0.1, 0], 0.4)
    lab.hold()
    host.run_for(0.1)
    stamped = [each.header.stamp.sec + each.header.stamp.nanosec > 0 for each in heard]
    assert (set(stamped[:-1]), stamped[-1]) == ({True}, False)
    read = lab.driver.read
    lab.driver.read = lambda positions, stamp: read(positions, stamp=stamp + 3)
    host.run_for(5.1)
    lab.move([0.1, 0], 0.1)
    assert not heard[-1].header.stamp.sec


def test_a_controllers_state_counts_again_soon_after_its_clock_was_set_back(host, monkeypatch):
    lab = Lab(host)
    lab.carry()
    monkeypatch.setattr(stand_in, "to_stamp", lambda time: to_stamp(time - 2))
    lab.move([0.3, 0], 1.5)
    assert not list(lab.driver.faults())
    assert lab.arm.drops == 0


def test_a_controller_that_falls_silent_is_named(host):
    lab = Lab(host)
    lab.move([0.3, 0], 0.6)
    lab.arm.tells_state = False
    lab.move([0.3, 0], 1.2)
    assert "is inactive" in next(lab.driver.faults()).message


def test_an_action_gets_a_force_and_no_goal_that_would_shut_or_loosen_it(host):
    lab = Lab(host, "action")
    lab.move([0.1, 0], 1)
    assert not lab.arm.goals
    lab.carry()
    lab.move([0, 0.0009], 0.5)
    lab.move([0, 0], 1)
    assert [goal.max_effort for goal in lab.arm.goals] == [4.0]
    lab.move([0, 0.01], 0.3)
    lab.move([0, 0], 1)
    assert (len(lab.arm.goals), lab.arm.is_gripped) == (2, False)


def test_an_aborted_goal_is_a_fault_until_the_next_start(host):
    lab = Lab(host, "action")
    lab.arm.aborts = True
    lab.move([0, -0.01], 0.3)
    lab.move([0, 0], 0.7)
    assert host.run_until(lambda: any(lab.driver.faults()), timeout=1)
    assert "gave up its goal" in next(lab.driver.faults()).message
    lab.hold()
    lab.start()


def test_the_second_name_of_a_controller_is_used_if_the_first_is_not_there(host):
    lab = Lab(host, trajectory_topics=("/scaled/joint_trajectory", "/plain/joint_trajectory"))
    lab.move([0.3, 0], 0.6)
    assert lab.travel_in(1) > 0.1


def test_an_arm_yields_after_a_warning_and_comes_back_with_its_grip(host, listen):
    lab = Lab(host, guiding_controller=GUIDE)
    enabled = listen(host, Bool, GUIDE.enable_topic)
    lab.carry()
    lab.hold()
    asked_at = host.node.now()
    lab.driver.release()
    assert host.run_until(lab.driver.released, timeout=5)
    assert lab.arm.switches[0][0] >= asked_at + 3
    lab.arm.pose[0] += 0.4
    host.run_for(2.5)
    assert len(enabled) >= 5
    assert not list(lab.driver.faults())
    lab.start()
    assert lab.travel_in(1) < 0.001
    assert [name for _, name in lab.arm.switches] == ["guide", "arm_controller"]
    assert (enabled[-1].data, lab.arm.drops, lab.arm.top_speed <= 1.0) == (False, 0, True)


@pytest.mark.parametrize("moment", ["warning", "switch"])
def test_no_arm_yields_after_a_stop(host, listen, moment):
    lab = Lab(host, guiding_controller=GUIDE)
    enabled = listen(host, Bool, GUIDE.enable_topic)
    lab.driver.release()
    host.run_until(lambda: lab.arm.switches, timeout=1 if moment == "warning" else 5)
    lab.driver.disengage()
    host.run_for(5)
    assert lab.arm.controllers == {"arm_controller": "active", "guide": "inactive"}
    assert len(lab.arm.switches) == (0 if moment == "warning" else 2)
    assert not any(each.data for each in enabled)


@pytest.mark.parametrize(
    ("states", "said"),
    [({"arm_controller": "inactive"}, "may be stopped"), ({"guide": "finalized"}, "could not")],
    ids=["stopped", "broken"],
)
def test_a_release_that_fails_says_why(host, states, said):
    lab = Lab(host, guiding_controller=GUIDE)
    lab.arm.controllers.update(states)
    lab.driver.release()
    assert not host.run_until(lab.driver.released, timeout=4)
    assert said in next(x.message for x in lab.driver.faults() if x.cause is Cause.LIMP)


def test_a_session_switches_to_guiding_and_back_at_its_end(host, tmp_path):
    lab = Lab(host)
    keys = {"driver": "ros2_control", "trajectory_topic": DESK.trajectory_topic}
    keys |= {"joints": list(DESK.joints), "guiding_controller": "guide"}
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump(keys))
    session = host.add(SessionNode, robot=tmp_path / "arm.yaml", keys=False)
    host.run_for(0.2)
    assert "now limp" in host.call("/session/start").message
    assert lab.arm.controllers["guide"] == "active"
    host.remove(session)
    assert host.run_until(lambda: lab.arm.controllers["guide"] == "inactive", timeout=2)


def test_commands_are_heard_as_they_fall_due_until_they_are_replaced(host):
    lab, heard = Lab(host, "forward"), []
    hear_commands(host.node, lab.robot, lambda _, positions, time: heard.append((*positions, time)))
    arm = lab.cell.create_publisher(JointTrajectory, DESK.trajectory_topic, 1)
    fingers = lab.cell.create_publisher(Float64MultiArray, "/hand/commands", 1)
    began = host.node.now()
    arm.publish(trajectory(["a"], [0.5, 0.75, 1.5], [[1.0], [2.0], [3.0]]))
    host.drain()
    host.run_for(1)
    arm.publish(trajectory(["a"], [0.1, 0.2], [[4.0], [5.0]]))
    host.drain()
    host.run_for(1)
    fingers.publish(Float64MultiArray(data=[6.0]))
    host.drain()
    expected = [(1, 0.5), (2, 0.75), (4, 1), (5, 1.2), (6, 2)]
    assert np.subtract(heard, (0, began)) == pytest.approx(np.array(expected), abs=0.06)


@pytest.fixture
def bench():
    """An arm in the middle of a carry, whose gripper is one of its joints."""
    with open_bench("joint") as bench:
        bench.start()
        assert bench.reaches("carry", 0.6)
        yield bench
        assert (bench.drops, bench.arm.is_gripped, bench.arm.top_speed <= 1.0) == (0, True, True)


@pytest.mark.parametrize("pace", [0.0, 0.1, 0.45])
def test_a_pendant_that_slows_a_new_trajectory_does_not_delay_the_squeeze(bench, pace):
    bench.loop.stop("it was asked to stop.")
    bench.arm.pace = pace
    bench.run(1)


@pytest.mark.parametrize("seconds", [0.4, 3])
def test_a_state_from_before_a_freeze_does_not_pull_the_arm_back(bench, seconds):
    with changed(bench, is_frozen=True):
        bench.run(STEP)
        bench.arm.tells_state = False  # The oldest of a backlog is taken first.
        bench.run(seconds)
        at_rest = bench.arm.pose[0]
    with misread(bench, lambda _: None):
        bench.run(STEP)
        bench.loop.stop("it was asked to stop.")
        bench.arm.tells_state = True
        bench.run(1)
    assert bench.arm.pose[0] <= at_rest + 0.001


def test_a_guided_arm_whose_joint_states_died_is_not_taken_back_to_their_last_pose(host):
    lab = Lab(host, guiding_controller=GUIDE)
    lab.carry()
    lab.hold()
    lab.driver.release()
    assert host.run_until(lab.driver.released, timeout=5)
    lab.misread = lambda pose: pose * np.nan
    lab.arm.pose[0] += 0.4
    host.run_for(0.5)
    lab.driver.engage()
    assert lab.travel_in(1) < 0.001
    assert (lab.arm.controllers["guide"], lab.arm.is_gripped) == ("inactive", True)


def test_an_action_gripper_that_is_nearly_shut_can_still_be_shut(host):
    lab = Lab(host, "action")
    lab.arm._grip(0.004)
    host.run_for(0.2)
    lab.start()
    lab.move([0, -0.004], 0.2)
    lab.move([0, 0], 0.8)
    assert [goal.position for goal in lab.arm.goals] == [0.0]
