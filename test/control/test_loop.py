import numpy as np
import pytest

from sctrnn_ros.control.guards.following import Following
from sctrnn_ros.control.guards.limiter import GENTLE, Limiter
from sctrnn_ros.control.guards.watchdog import Watchdog
from sctrnn_ros.control.loop import Loop, State
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.nao.joints import RIGHT_ARM, top_speeds

JOINTS = RIGHT_ARM[:4]
PLAN = Plan(
    joints=JOINTS,
    rate=2.0,
    start=np.array([0.9, -0.3, 0.8, 1.0]),
    low=np.array([0.1, -0.6, 0.5, 0.2]),
    high=np.array([1.0, 0.2, 1.2, 1.3]),
    sensed={"HeadYaw": (-0.6, 0.0)},
)
STOP = Fault(Cause.STOPPED, "stop")


class Swing:
    plan = PLAN

    def restart(self):
        self.fed_back = []

    def propose(self, sent, measured):
        self.fed_back.append((sent, measured["HeadYaw"]))
        return Proposal(angles=PLAN.start - 0.38 * (1 - np.cos(len(self.fed_back) * np.pi / 4)))


class Rig:
    """The loop around an arm that goes where it is told, at the speed it is told."""

    def __init__(self, **options):
        self.source, self.sent, self.now = Swing(), [], 100.0
        self.arm = self.goal = np.array([1.4, -0.16, 0.79, 1.07])
        self.speed, self.yaw, self.lag = 0.0, -0.3, 0.0
        self.sphere = self.joints = self.obeys = True
        self.loop = Loop(
            self.source,
            limiter=Limiter(PLAN, max_step=0.6, max_speed=0.2),
            watchdog=Watchdog(
                PLAN, joint_timeout=0.75, sphere_timeout=3, region_margin=0.2, max_temperature=68
            ),
            following=Following(PLAN, tolerance=0.2),
            send=self.receive,
            **options,
        )

    def receive(self, command):
        self.sent.append((self.now, command))
        if self.obeys:
            self.goal, self.speed = command

    def run(self, seconds):
        for _ in range(round(10 * seconds)):
            self.now += 0.1
            reach = 0.1 * self.speed * top_speeds(JOINTS)
            self.arm = self.arm + (self.goal - self.arm).clip(-reach, reach)
            self.loop.read_clock(self.now)
            if self.sphere:
                self.loop.watchdog.see_sphere(self.now)
            if self.joints:
                angles = dict(zip(JOINTS, self.arm, strict=True), HeadYaw=self.yaw)
                self.loop.watchdog.read_joints(self.now, angles, stamp=self.now - self.lag)
            self.loop.update(self.now)
            self.loop.stiffened()
        return self

    def started(self, seconds=4.0):
        self.loop.start(self.now)
        return self.run(seconds)

    def holds_for(self, cause):
        return self.loop.state is State.HOLDING and self.loop.fault.cause is cause


def test_nothing_is_sent_before_the_start():
    rig = Rig().run(5)
    rig.loop.hold(STOP)
    assert not rig.sent


def test_starting_and_resuming_are_slow():
    rig = Rig()
    for _ in range(2):
        rig.sent.clear()
        path = [rig.arm]
        rig.loop.start(rig.now)
        while rig.run(0.1).loop.state is not State.RUNNING:
            path.append(rig.arm)
        assert np.abs(np.diff(path, axis=0)).max() < 0.1 * 1.2 * GENTLE
        assert rig.arm == pytest.approx(PLAN.start, abs=1e-6)
        assert len(rig.source.fed_back) == 1
        rig.run(1.7).loop.hold(STOP)
        rig.run(1)


def test_each_command_arrives_on_the_next_tick_and_is_fed_back():
    rig = Rig().started(10)
    count = len(rig.source.fed_back)
    times, commands = zip(*rig.sent[-count:], strict=True)
    assert np.diff(times) == pytest.approx(0.5)
    for before, after, (fed, _) in zip(
        commands, commands[1:], rig.source.fed_back[1:], strict=False
    ):
        assert np.array_equal(fed, before.angles)
        seconds = np.max(np.abs(after.angles - before.angles) / top_speeds(JOINTS)) / after.speed
        assert seconds == pytest.approx(0.5, abs=1e-3)


FAULTS = [
    ({"joints": False}, 0.8, Cause.STALE),
    ({"lag": 2.0}, 0.8, Cause.STALE),
    ({"arm": np.full(4, np.nan)}, 0.8, Cause.STALE),
    ({"sphere": False}, 3.1, Cause.SPHERE_LOST),
    ({"yaw": 0.3}, 1.2, Cause.OUTSIDE),
    ({"obeys": False}, 2.5, Cause.NOT_FOLLOWING),
    ({"now": 200.0}, 0.1, Cause.CLOCK),
    ({"now": 50.0}, 0.1, Cause.CLOCK),
]


@pytest.mark.parametrize(("change", "seconds", "cause"), FAULTS)
def test_a_fault_ends_in_a_lasting_hold_at_the_measured_pose(change, seconds, cause):
    rig = Rig().started()
    before = rig.arm
    vars(rig).update(change)
    while rig.loop.state is State.RUNNING and seconds > 0:
        seconds -= 0.1
        rig.run(0.1)
    assert rig.holds_for(cause)
    measured = [rig.loop.watchdog.measured[name] for name in JOINTS]
    if cause is Cause.CLOCK:  # Held before the reading that came with the jump.
        measured = before
    count = len(rig.sent) - 1
    vars(rig).update(joints=True, sphere=True, obeys=True, yaw=-0.3)
    assert rig.run(5).holds_for(cause)
    assert all(command.angles == pytest.approx(measured) for _, command in rig.sent[count:])


def test_a_hot_joint_holds_and_blocks_the_next_start_until_it_is_dropped():
    rig = Rig().started()
    rig.loop.watchdog.read_temperature("LKneePitch", 80)
    assert rig.run(1).loop.state is State.RUNNING
    rig.loop.watchdog.read_temperature("RElbowRoll", 68)
    assert rig.run(1).holds_for(Cause.HOT)
    count = len(rig.sent)
    rig.started(16).loop.watchdog.read_temperature("RElbowRoll", 40)
    assert rig.run(5).holds_for(Cause.HOT)
    assert len(rig.sent) == count


def test_a_lost_command_is_sent_again():
    rig = Rig().started()
    count = len(rig.sent)
    rig.obeys = False
    while len(rig.sent) == count:
        rig.run(0.1)
    rig.obeys = True
    rig.run(0.2)
    assert np.array_equal(rig.goal, rig.sent[count][1].angles)


@pytest.mark.parametrize("start", [4.0, 4.5, 5.0, 5.5, 6.0, 6.5])
def test_a_link_that_drops_out_for_under_a_second_stops_nothing(start):
    rig = Rig().started(start)
    rig.obeys = False
    rig.run(0.9).obeys = True
    assert rig.run(3).loop.state is State.RUNNING


def test_ticks_missed_in_a_stall_are_not_made_up():
    rig = Rig().started(3.9)
    count = len(rig.source.fed_back)
    rig.loop.update(rig.now + 0.5)
    rig.now += 0.8
    rig.loop.watchdog.read_joints(rig.now, rig.loop.watchdog.measured, stamp=rig.now)
    rig.run(2)
    ticks = [time for time, _ in rig.sent[-(len(rig.source.fed_back) - count - 1) :]]
    assert np.diff(ticks).min() > 0.39


def test_a_searching_head_is_not_fed_to_the_network():
    rig = Rig().started()
    rig.sphere = False
    rig.run(0.6).yaw = 0.9
    assert rig.run(2).source.fed_back[-1][1] == -0.3


@pytest.mark.parametrize(("covered", "held_after"), [(1.0, 3.0), (3.0, 4.5), (60.0, 6.0)])
def test_a_sphere_behind_the_hand_is_waited_for_but_not_for_ever(covered, held_after):
    rig = Rig().started()
    rig.sphere, lost = False, rig.now
    while not rig.run(0.1).holds_for(Cause.SPHERE_LOST) and rig.now < lost + 10:
        if rig.now <= lost + covered:
            rig.loop.watchdog.hear_covered(rig.now)
    assert rig.now - lost == pytest.approx(held_after, abs=0.15)


def test_autostart_resumes_when_the_sphere_is_back_but_not_after_a_stop():
    rig = Rig(autostart=True).run(4)
    for stopped, state in ((False, State.RUNNING), (True, State.HOLDING)):
        rig.sphere = False
        assert rig.run(4).holds_for(Cause.SPHERE_LOST)
        if stopped:
            rig.loop.hold(STOP)
        rig.sphere = True
        assert rig.run(6).loop.state is state


def test_a_dry_run_goes_on_and_says_why_it_would_hold():
    rig = Rig(autostart=True, dry_run=True)
    rig.obeys = rig.sphere = False
    assert rig.run(10).loop.ticks > 10
    assert rig.loop.fault.cause is Cause.SPHERE_LOST
