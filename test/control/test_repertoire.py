"""Choosing, resuming and taking over, on an ideal arm."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from gestures import HOME, JOINTS, SECONDS, lift, shake, shown, skills, stir
from ideal_arm import IdealArm

from sctrnn_ros.control.loop import State
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

TAP, PUSH = Fault(Cause.STOPPED, "tapped"), Fault(Cause.NOT_FOLLOWING, "pushed")
MIRROR = np.array([1, -1, -1, -1])
PHASES = np.linspace(0, 1, 201)


class Arm(IdealArm):
    """It has all the skills. It takes a second to stiffen, and goes limp after a warning."""

    can_release = True

    def __init__(self, chosen="", *, robot="sim", pose=HOME, models=None, notice=0.0, **options):
        self.stiff_at, self.limp_at, self.notice = np.inf, np.inf, notice
        self.history, self.yielded_to, self.limp = [], None, set()
        super().__init__(models or skills(), read_robot(robot), pose, chosen=chosen, **options)
        self.step().loop.start(self.now)
        self.run(0.4)

    def engage(self):
        self.stiff_at = min(self.stiff_at, self.now + 1)
        self.limp -= set(self.used)

    def engaged(self):
        return self.now >= self.stiff_at

    def disengage(self):
        self.limp_at = np.inf

    def release(self):
        self.limp_at, self._released = self.now + self.notice, self.used

    def released(self):
        return self.stiff_at == np.inf and self.limp >= set(self._released)

    def give_way(self, command):
        self.yielded_to = command.target

    def step(self):
        if self.now >= self.limp_at:
            self.stiff_at = self.limp_at = np.inf
            self.limp |= set(self._released)
        super().step()
        self.history.append((self.loop.skill.name, self.loop.state, self.pose))
        return self

    def guide(self, gesture, first, last):
        for phase in np.arange(first, last, 0.1 / SECONDS):
            self.put(gesture(phase)).step()
        return self

    def ran(self, skill):
        return np.array([x for n, state, x in self.history if (n, state) == (skill, State.RUNNING)])


def phases_of(poses, gesture):
    return PHASES[np.linalg.norm(poses[:, None] - gesture(PHASES), axis=2).argmin(axis=1)]


def test_skills_run_in_order_and_a_cyclic_one_makes_one_cycle_unless_it_is_last():
    arm = Arm("stir,lift").run(40, until=State.IDLE)
    assert arm.loop.is_finished
    assert 0.1 * len(arm.ran("stir")) == pytest.approx(SECONDS, abs=1)
    assert arm.pose == pytest.approx(lift(1), abs=0.05)
    assert Arm("lift,stir").run(40).loop.state is State.RUNNING


def test_a_change_waits_for_the_end_of_the_cycle():
    arm = Arm("stir").run(1.5 + 1.3 * SECONDS)
    arm.loop.choose("lift")
    arm.run(20)
    assert 0.1 * len(arm.ran("stir")) == pytest.approx(2 * SECONDS, abs=1)
    assert arm.loop.is_finished


def test_choosing_never_starts_an_arm_that_is_held():
    arm = Arm("stir").run(3)
    arm.loop.hold(TAP)
    sent = len(arm.sent)
    arm.loop.choose("lift")
    assert len(arm.run(5).sent) == sent


def test_on_a_physical_robot_the_way_to_the_next_skill_keeps_to_what_was_taught():
    arm = Arm("lift,stir", robot="nao").run(25)
    assert (arm.loop.skill.name, arm.loop.state) == ("stir", State.RUNNING)


@pytest.mark.parametrize(
    ("chosen", "complaint"), [("", "from: stir, lift"), ("wave", "from: stir"), ("lift", "unfit")]
)
def test_a_missing_unknown_or_unfit_choice_is_refused(chosen, complaint):
    def unfit(model):
        raise SctrnnError("unfit")

    with pytest.raises(SctrnnError, match=complaint):
        Arm(chosen, open_source=unfit)


def test_a_skill_is_made_ready_only_when_it_is_chosen():
    opened = []
    arm = Arm("lift", open_source=lambda model: opened.append(model.skill) or NetworkSource(model))
    assert opened == ["lift"]
    arm.loop.choose("stir")
    assert opened == ["lift", "stir"]


@pytest.mark.parametrize("gesture", [lift, stir])
@pytest.mark.parametrize("pushed_to", [None, 0.35, 0.65])
def test_after_a_hold_it_carries_on_from_where_the_arm_is(gesture, pushed_to):
    arm = Arm(gesture.__name__).run(5, until=State.RUNNING).run(SECONDS / 2)
    arm.loop.hold(PUSH)
    if pushed_to:
        arm.put(gesture(pushed_to))
    (held_at,) = phases_of(arm.step().pose[None], gesture)
    arm.history.clear()
    arm.loop.start(arm.now)
    phases = phases_of(np.array([pose for *_, pose in arm.run(2).history]), gesture)
    assert phases.min() > held_at - 0.03
    assert phases[-1] > held_at + 0.15


def test_an_arm_that_is_off_the_motion_begins_again():
    arm = Arm("lift").run(4)
    arm.loop.hold(PUSH)
    arm.put(arm.pose + np.array([0, 0, -0.5, 0]))
    arm.step().loop.start(arm.now)
    assert arm.run(9, until=State.RUNNING).pose == pytest.approx(HOME, abs=0.08)


@pytest.mark.parametrize(("gesture", "first"), [(lift, 0.0), (stir, 0.1), (stir, 0.55)])
def test_a_begun_motion_is_named_and_carried_on_from_where_the_hand_stops(gesture, first):
    arm = Arm(take_over=True)
    last = first
    while not arm.said and last < first + 0.6:
        arm.guide(gesture, last, last := last + 0.0166)
    assert (arm.said, arm.sent) == ([gesture.__name__], [])
    let_go = arm.guide(gesture, last, last + 0.1).pose
    assert arm.yielded_to == pytest.approx(let_go, abs=0.04)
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
    arm.loop.start(arm.now)
    assert (arm.run(0.4).loop.state, arm.stiff_at) == (State.GUIDED, np.inf)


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
    assert arm.yielded_to[2] < HOME[2] - 0.2


def test_a_stop_in_the_warning_leaves_the_arm_stiff():
    arm = Arm(take_over=True, notice=3.0).run(1)
    assert arm.loop.state is State.RELEASING
    arm.loop.stop("tapped.")
    assert not arm.run(10).limp
    assert arm.loop.fault.message == "tapped."


def test_a_stop_says_that_a_guided_arm_is_limp():
    arm = Arm(take_over=True)
    arm.loop.stop("tapped.")
    assert (arm.loop.is_stiff, "is limp" in arm.loop.fault.message) == (False, True)


def test_after_a_stop_not_even_a_simulator_starts_a_newly_chosen_skill():
    arm = Arm("lift", autostart=True).run(20, until=State.FINISHED)
    arm.loop.stop("tapped.")
    sent = len(arm.sent)
    arm.loop.choose("stir")
    assert len(arm.run(5).sent) == sent


@cache
def one_for_each_arm():
    names = tuple(f"L{name[1:]}" for name in JOINTS)
    data = [shown(lift, pace=0.94 + 0.03 * n, seed=n) for n in range(5)]
    data = [replace(each, channels=names, values=each.values * MIRROR) for each in data]
    left = replace(train(data, Settings(units=16, epochs=600)), skill="left")
    left = replace(left, verdict=skills()["lift"].verdict)
    return Skills([replace(skills()["lift"], skill="right"), left])


def test_only_the_arm_of_the_chosen_skill_goes_limp():
    arm = Arm("right", models=one_for_each_arm(), pose=[*HOME, *HOME * MIRROR], take_over=True)
    assert arm.limp == {0, 1, 2, 3}


@pytest.mark.parametrize("side", ["right", "left"])
def test_with_a_skill_for_each_arm_either_is_taken_over(side):
    def both(phase):
        return np.r_[lift(phase * (side == "right")), lift(phase * (side == "left")) * MIRROR]

    arm = Arm(models=one_for_each_arm(), pose=both(0), take_over=True).guide(both, 0, 0.55)
    assert arm.said == [side]
    assert arm.run(10, until=State.FINISHED).pose == pytest.approx(both(1), abs=0.06)


def test_choosing_a_skill_does_not_take_the_arm_out_of_a_correcting_hand():
    arm = Arm("lift", corrects=True).run(5, until=State.RUNNING).run(2)
    arm.loop.hand_over("tapped.")
    arm.run(1).loop.choose("stir")
    assert arm.run(3).loop.state is State.GUIDED


def test_a_correction_is_given_back_only_once_the_pad_is_up_and_a_further_tap_stops():
    arm = Arm("lift", corrects=True).run(5, until=State.RUNNING).run(2)
    arm.loop.hand_over("tapped.")
    arm.run(1).troubles = [TAP]
    arm.loop.hand_over("tapped.")
    assert arm.run(1).loop.state is State.GUIDED
    arm.troubles = []
    assert arm.step().loop.state is State.TAKING_BACK
    arm.loop.hand_over("tapped.")
    assert arm.run(3).holds_for(Cause.STOPPED)


@pytest.mark.parametrize("mode", ["take_over", "corrects"])
def test_an_arm_that_cannot_be_made_limp_refuses_to_be_guided(mode):
    with pytest.raises(SctrnnError, match="guiding_controller"):
        IdealArm(skills(), read_robot("sim"), HOME, chosen="lift", **{mode: True})
