"""The commands of one start: the way onto the motion, and then the motion itself."""

import math
from collections import deque

import numpy as np

from sctrnn_ros.control.commander import Commander
from sctrnn_ros.control.guards.following import MOVED, Following
from sctrnn_ros.control.guards.grips import Grips, Probe
from sctrnn_ros.control.guards.watchdog import Watchdog
from sctrnn_ros.control.repertoire import Skill
from sctrnn_ros.control.schedule import Schedule
from sctrnn_ros.control.source import Joinable, Proposal
from sctrnn_ros.robot.driver import Command, Driver
from sctrnn_ros.robot.faults import Fault


class Run:
    """Begins with the arm at rest where it is now. It acts only when called, so to drop it ends it.

    Poses have the turns of a continuous joint counted from the plan's start.

    Args:
        skill: What is run.
        watchdog: Has the readings.
        grips: Has what the grippers were last sent.
        schedule: Says when a command is due.
        driver: Takes the commands. None in a dry run.

    Attributes:
        target: The last pose that was commanded, in the robot's own angles.
        proposal: What the source proposed in the last `advance`, if anything.
        is_on_motion: Whether the way onto the motion lies behind.
        is_over: Whether the motion has ended, and the arm has had the time to come to rest.
    """

    def __init__(
        self,
        skill: Skill,
        watchdog: Watchdog,
        grips: Grips,
        schedule: Schedule,
        driver: Driver | None,
    ) -> None:
        self._source, self._guards = skill.source, skill.guards
        self._watchdog, self._grips, self._schedule = watchdog, grips, schedule
        self._driver = driver
        guards, self._joints = skill.guards, skill.source.plan.joints
        guards.obstacles.others = watchdog.joints.positions
        self._commander = Commander(skill.source, guards.limiter, guards.obstacles)
        self._following = Following(
            guards.limits, tolerance=guards.follow_tolerance, lag=driver.lag if driver else 0.0
        )
        self._sent = guards.limiter.start
        self._turns = self._measured() - self._arm()
        self._origin = self._sent = guards.limiter.within_limits(self._arm())
        self._route: deque[Command] = deque()
        self._probe: Probe | None = None
        self._entry: tuple[float, np.ndarray] | None = None
        self._set_point = self._origin
        self._at_rest_by = math.inf
        self.target: np.ndarray | None = None
        self.proposal: Proposal | None = None
        self.is_on_motion = self.is_over = False

    @property
    def phase(self) -> float | None:
        """How far the motion has come, or None if it cannot be carried on from the middle."""
        if self.is_on_motion and isinstance(self._source, Joinable):
            return self._source.phase
        return self._entry[0] if self._entry else None

    def reading(self) -> np.ndarray:
        """Return the measured pose in the robot's own angles, without a wrap since the start."""
        return self._arm() + self._turns

    def has_moved(self) -> bool:
        """Return whether the arm has left the pose from which its way was planned."""
        arm = self._guards.limiter.within_limits(self._arm())
        return bool(self._guards.limits.apart(arm, self._origin) >= MOVED)

    def join(self, phase: float) -> bool:
        """Plan the short way onto the motion near a phase, and return whether there is one."""
        if not isinstance(self._source, Joinable):
            return False
        found = self._source.entry(self._origin, self._watchdog.measured, near=phase)
        if found is None:
            return False
        pose = self._guards.limiter.within_range(found[1], near=self._origin)
        route = self._guards.approach.join(self._before_going_to(pose), pose)
        if route:
            self._route, self._entry = deque(route), (found[0], pose)
            self._set_point = pose
        return bool(route)

    def approach(self) -> Fault | None:
        """Plan the way to the start, or return why there is none. A dry run then goes straight."""
        start = self._guards.limiter.start
        origin = self._before_going_to(start)
        route = self._guards.approach.plan(origin)
        if isinstance(route, Fault):
            self._route = deque(self._guards.limiter.approach(origin, start))
            return route
        self._route = deque(route)
        return None

    def give_way(self, before: "Run") -> None:
        """Have the set point follow a hand that goes on, so that the arm will not spring back.

        On the motion it leans toward the entry, so an arm that merely sags cannot drag it along.
        """
        if self._driver:
            target = self._set_point.clip(self._origin - MOVED, self._origin + MOVED)
            ends = before._set_point + before._turns, target + self._turns
            fastest = self._guards.limiter.max_speed
            self._driver.give_way(Command(*ends, self._schedule.check_period, fastest))

    def set_off(self) -> None:
        """Make the first command due."""
        self._schedule.restart(self._source.plan.rate)
        self._following.restart(self._schedule.time, self._origin)

    def advance(self, *, winds_up: bool) -> Fault | None:
        """Send the command that is due, if any, or return why the arm has to be held.

        With `winds_up`, a cyclic motion ends when it is next back at its start.
        """
        schedule, following, self.proposal = self._schedule, self._following, None
        if self._driver:
            paused = self._driver.pace == 0
            if fault := following.fault(schedule.time, self._arm(), paused=paused):
                return fault
        if not schedule.is_due:
            return None
        if following.is_behind:
            schedule.restart()
            self._commander.pause()
        elif self._probe:
            return self._feel(self._probe)
        elif self._route:
            schedule.take(scaled=False)
            self._send(self._route.popleft())
        else:
            return self._tick(winds_up=winds_up)
        return None

    def _before_going_to(self, goal: np.ndarray) -> np.ndarray:
        """Return where the way to a goal begins. A gripper that it opens is probed first."""
        origin = self._grips.at_rest(self._joints, self._origin)
        self._probe = None
        if self._driver:
            self._probe = self._grips.probe(self._joints, self._origin, goal, self._guards.limiter)
        return self._probe.pose if self._probe else origin

    def _feel(self, probe: Probe) -> Fault | None:
        self._schedule.take(scaled=False)
        if probe.commands:
            self._send(probe.commands.popleft())
        elif probe.is_empty(self._arm()):
            self._probe = None
        elif self._schedule.time >= self._at_rest_by + probe.patience:
            return probe.fault(self._arm())
        return None

    def _tick(self, *, winds_up: bool) -> Fault | None:
        if not self.is_on_motion:
            self.is_on_motion = True
            self._commander.restart(self._entry[1] if self._entry else None)
        arm = dict(zip(self._joints, self._arm().tolist(), strict=True))
        measured = self._watchdog.trusted | arm
        duration = self._schedule.take(scaled=True)
        command = self._commander.command(measured, duration=duration, winds_up=winds_up)
        self.proposal = self._commander.proposal
        if isinstance(command, Fault):
            return command
        if command is None:
            self.is_over = self._schedule.time >= self._at_rest_by
            return None
        self._send(command)
        if self.proposal and self._driver:
            self._driver.comply(self.proposal.precision)
        return None

    def _send(self, command: Command) -> None:
        self._sent, self.target = command.target, command.target + self._turns
        self._at_rest_by = self._schedule.time + command.duration / 2
        if self._driver:
            self._at_rest_by += self._driver.lag
            self._following.expect(self._schedule.time, command)
            self._grips.note(self._joints, command.target)
            origin = command.origin + self._turns
            self._driver.send(command._replace(origin=origin, target=self.target))

    def _measured(self) -> np.ndarray:
        positions = self._watchdog.joints.positions
        return np.array([positions[name] for name in self._joints])

    def _arm(self) -> np.ndarray:
        return self._guards.limits.nearest(self._measured(), self._sent)
