"""Choosing, resuming and taking over, on an ideal arm."""

from dataclasses import replace

import numpy as np
import pytest
from gestures import HOME, JOINTS, SECONDS, lift, shake, skills, stir
from ideal_arm import IdealArm

from sctrnn_ros.control.choice import share_poses
from sctrnn_ros.control.guards.assembly import Guards, Thresholds
from sctrnn_ros.control.loop import Loop, State
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.control.repertoire import Repertoire
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.faults import Cause, Fault

TAP, PUSH = Fault(Cause.STOPPED, "tapped"), Fault(Cause.NOT_FOLLOWING, "pushed")
PHASES = np.linspace(0, 1, 201)


class Arm(IdealArm):
    """It has all the skills, and takes a second to stiffen."""

    can_release = True

    def __init__(self, chosen="", *, robot="sim", pose=HOME, take_over=False, refusals=()):
        robot = read_robot(robot)
        sources = {
            name: NetworkSource(model, rng=np.random.default_rng(0), noise=0)
            for name, model in skills().items()
        }
        for name, plan in share_poses({n: each.plan for n, each in sources.items()}).items():
            sources[name].plan = plan
        super().__init__(sources["stir"], robot, pose)
        thresholds, urdf = Thresholds(max_speed=robot.max_speed), robot.stored_urdf()
        loops = {
            name: Loop(source, self, Guards(source.plan, robot, urdf, self, thresholds))
            for name, source in sources.items()
        }
        self.repertoire = Repertoire(
            loops, skills=skills(), refusals=dict(refusals), chosen=chosen, take_over=take_over
        )
        self.stiff_at, self.history, self.set_point = np.inf, [], None
        self.step().repertoire.start(self.now)
        self.step()

    def engage(self):
        self.stiff_at = min(self.stiff_at, self.now + 1)

    def engaged(self):
        return self.now >= self.stiff_at

    def release(self):
        self.stiff_at = np.inf

    def released(self):
        return True

    def give_way(self, command):
        self.set_point = command.target

    def step(self):
        self.now += 0.1
        self.pose = self.pose + (self._goal - self.pose).clip(-0.1 * self._speed, 0.1 * self._speed)
        positions = dict(zip(JOINTS, self.pose, strict=True))
        self.repertoire.read_joints(self.now, positions, stamp=self.now)
        self.repertoire.update(self.now)
        self.loop = self.repertoire.loop
        self.history.append((self.repertoire.skill, self.loop.state, self.pose))
        return self

    def guide(self, gesture, first, last):
        for phase in np.arange(first, last, 0.1 / SECONDS):
            self.pose = self._goal = gesture(phase)
            self.step()
        return self

    def ran(self, skill):
        return np.array([x for n, state, x in self.history if (n, state) == (skill, State.RUNNING)])


def phases_of(poses, gesture):
    return PHASES[np.linalg.norm(poses[:, None] - gesture(PHASES), axis=2).argmin(axis=1)]


def test_skills_run_in_order_and_a_cyclic_one_makes_one_cycle_unless_it_is_last():
    arm = Arm("stir,lift").run(40, until=State.IDLE)
    assert arm.repertoire.is_finished
    assert 0.1 * len(arm.ran("stir")) == pytest.approx(SECONDS, abs=1)
    assert arm.pose == pytest.approx(lift(1), abs=0.05)
    assert Arm("lift,stir").run(40).loop.state is State.RUNNING


def test_a_change_waits_for_the_end_of_the_cycle():
    arm = Arm("stir").run(1.5 + 1.3 * SECONDS)
    arm.repertoire.choose("lift")
    arm.run(20)
    assert 0.1 * len(arm.ran("stir")) == pytest.approx(2 * SECONDS, abs=1)
    assert arm.repertoire.is_finished


def test_choosing_never_starts_an_arm_that_is_held():
    arm = Arm("stir").run(3)
    arm.loop.hold(TAP)
    sent = len(arm.sent)
    arm.repertoire.choose("lift")
    assert len(arm.run(5).sent) == sent


def test_on_a_physical_robot_the_way_to_the_next_skill_keeps_to_what_was_taught():
    arm = Arm("lift,stir", robot="nao").run(25)
    assert (arm.repertoire.skill, arm.loop.state) == ("stir", State.RUNNING)


@pytest.mark.parametrize(
    ("chosen", "complaint"), [("", "from: stir, lift"), ("wave", "from: stir"), ("lift", "unfit")]
)
def test_a_missing_unknown_or_unfit_choice_is_refused(chosen, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        Arm(chosen, refusals={"lift": SctrnnError("unfit")})


@pytest.mark.parametrize("gesture", [lift, stir])
@pytest.mark.parametrize("pushed_to", [None, 0.35, 0.65])
def test_after_a_hold_it_carries_on_from_where_the_arm_is(gesture, pushed_to):
    arm = Arm(gesture.__name__).run(5, until=State.RUNNING).run(SECONDS / 2)
    arm.loop.hold(PUSH)
    if pushed_to:
        arm.pose = arm._goal = gesture(pushed_to)
    (held_at,) = phases_of(arm.step().pose[None], gesture)
    arm.history.clear()
    arm.repertoire.start(arm.now)
    phases = phases_of(np.array([pose for *_, pose in arm.run(2).history]), gesture)
    assert phases.min() > held_at - 0.03
    assert phases[-1] > held_at + 0.15


def test_an_arm_that_is_off_the_motion_begins_again():
    arm = Arm("lift").run(4)
    arm.loop.hold(PUSH)
    arm.pose = arm._goal = arm.pose + np.array([0, 0, -0.5, 0])
    arm.step().repertoire.start(arm.now)
    assert arm.run(9, until=State.RUNNING).pose == pytest.approx(HOME, abs=0.08)


@pytest.mark.parametrize(("gesture", "first"), [(lift, 0.0), (stir, 0.1), (stir, 0.55)])
def test_a_begun_motion_is_named_and_carried_on_from_where_the_hand_stops(gesture, first):
    arm = Arm(take_over=True)
    last = first
    while not arm.said and last < first + 0.6:
        arm.guide(gesture, last, last := last + 0.0166)
    assert (arm.said, arm.sent) == ([gesture.__name__], [])
    let_go = arm.guide(gesture, last, last + 0.1).pose
    assert arm.set_point == pytest.approx(let_go, abs=0.04)
    arm.run(3, until=State.RUNNING)
    assert arm.sent[0][1].target == pytest.approx(let_go, abs=0.02)
    phases = phases_of(arm.run(1.2).ran(gesture.__name__), gesture)
    assert (phases[-1] - last - 0.1) % 1 == pytest.approx(0.2, abs=0.08)


@pytest.mark.parametrize(("gesture", "allowed"), [(shake, ""), (lift, "stir")])
def test_a_motion_that_is_untaught_or_not_allowed_is_left_alone(gesture, allowed):
    arm = Arm(allowed, take_over=True).guide(gesture, 0, 2).run(3)
    assert (arm.loop.state, arm.stiff_at, arm.said, arm.sent) == (State.GUIDED, np.inf, [], [])


@pytest.mark.parametrize("moment", [0.1, 0.45, 0.6])
def test_a_tap_stops_a_take_over_at_any_time_and_the_next_start_is_limp_again(moment):
    arm = Arm(take_over=True).guide(lift, 0, moment).run(2 * (moment > 0.5))
    arm.loop.hold(TAP)
    sent = len(arm.sent)
    assert len(arm.guide(lift, 0, 0.6).run(3).sent) == sent
    arm.repertoire.start(arm.now)
    assert (arm.step().loop.state, arm.stiff_at) == (State.GUIDED, np.inf)


def test_a_fault_keeps_the_arm_limp_though_the_skill_is_sure():
    arm = Arm(take_over=True)
    arm.troubles = [Fault(Cause.HOT, "too hot")]
    arm.guide(lift, 0, 0.6)
    assert (arm.loop.state, arm.loop.fault.cause, arm.stiff_at) == (State.GUIDED, Cause.HOT, np.inf)


def test_an_arm_that_leaves_the_motion_while_it_stiffens_is_held():
    arm = Arm(take_over=True).guide(lift, 0, 0.45)
    assert arm.said
    arm.guide(lambda phase: lift(0.45) + shake(phase) - HOME, 0, 0.25).run(2)
    assert arm.holds_for(Cause.FAR_FROM_TAUGHT)
    assert not arm.sent
    assert arm.set_point[2] < HOME[2] - 0.2


def test_skills_that_do_not_meet_share_no_poses():
    near = NetworkSource(skills()["lift"], rng=np.random.default_rng(0)).plan
    plans = share_poses({"near": near, "far": replace(near, poses=near.poses + 1)})
    assert len(plans["near"].poses) == len(near.poses)
