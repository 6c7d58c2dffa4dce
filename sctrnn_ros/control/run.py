"""The commands of one start: the way onto the motion, and then the motion itself."""

import math
from collections import deque

import numpy as np

from sctrnn_ros.control.commander import Commander
from sctrnn_ros.control.guards.admission import BEYOND_LIMITS
from sctrnn_ros.control.guards.following import MOVED, Following
from sctrnn_ros.control.guards.grips import Grips, Probe
from sctrnn_ros.control.guards.watchdog import Watchdog
from sctrnn_ros.control.repertoire import Skill
from sctrnn_ros.control.schedule import Schedule
from sctrnn_ros.control.source import Outlook, Proposal
from sctrnn_ros.robot.driver import Command, Driver
from sctrnn_ros.robot.faults import Cause, Fault

ASTRAY = Fault(
    Cause.OUTSIDE,
    "the motion would lead far from where it was taught, and nothing says that this space is "
    "clear. Bring the objects back, teach there, or give the robot file a workspace that holds it.",
)


class Run:
    """Begins with the arm at rest where it is now. It acts only when called, so to drop it ends it.

    Poses have the turns of a continuous joint counted from the plan's start.

    Args:
        now: The time, on the watchdog's clock.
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
        now: float,
        skill: Skill,
        watchdog: Watchdog,
        grips: Grips,
        schedule: Schedule,
        driver: Driver | None,
    ) -> None:
        self._source, self._guards = skill.source, skill.guards
        self._watchdog, self._grips, self._schedule = watchdog, grips, schedule
        self._driver, self._now = driver, now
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
        self._entry: float | None = None  # The phase at which the way joins the motion.
        self._goal = self._origin  # The pose at which it does.
        self._is_corrected, self._leeway = False, 0.0  # And how far (m) astray that left it.
        self._told: dict[str, int] = {}
        self._at_rest_by = math.inf
        self.target: np.ndarray | None = None
        self.proposal: Proposal | None = None
        self.is_on_motion = self.is_over = False

    @property
    def phase(self) -> float | None:
        """How far the motion has come, or None if it cannot be carried on from the middle."""
        return self._source.phase if self.is_on_motion else self._entry

    def reading(self) -> np.ndarray:
        """Return the measured pose in the robot's own angles, without a wrap since the start."""
        return self._arm() + self._turns

    def has_moved(self) -> bool:
        """Return whether the arm has left the pose from which its way was planned."""
        arm = self._guards.limiter.within_limits(self._arm())
        return bool(self._guards.limits.apart(arm, self._origin) >= MOVED)

    def join(self, phase: float) -> bool:
        """Plan the short way onto the motion near a phase, and return whether there is one."""
        found = self._source.entry(self._origin, self._readings(), near=phase)
        if found is None:
            return False
        return self._enter(*found)

    def check_remainder(self) -> Fault | None:
        """Return what is wrong with the motion beyond where `join` has planned to enter it."""
        outlook = self._source.remainder(self._entry or 0.0, self._guards.needs.margins)
        return outlook and self._fault_of(outlook)

    def carry_on(self, phase: float) -> bool:
        """Plan to go on from where a correction has left the arm, and return whether it can."""
        self._is_corrected, self._leeway = True, self._source.astray(self._origin)
        return self._enter(phase, self._grips.at_rest(self._joints, self._origin))

    def approach(self) -> Fault | None:
        """Plan the way to a start from which the whole motion is clear, or return why not.

        That is where the arm is, if the motion may begin there, and else the taught start. After a
        fault there is still a way, for a dry run.
        """
        approach, limiter = self._guards.approach, self._guards.limiter
        here = np.where(self._guards.limits.stalls, limiter.start, self._origin)
        if approach.may_start_at(here) and not self._objection(here):
            self._route = deque(approach.join(self._before_going_to(here), here) or ())
            if self._route:
                self._goal = here
                return None
        self._goal = limiter.start
        origin = self._before_going_to(self._goal)
        route = self._objection(self._goal) or approach.plan(origin)
        if isinstance(route, Fault):
            self._route = deque(limiter.approach(origin, self._goal))
            return route
        self._route = deque(route)
        return None

    def give_way(self, before: "Run") -> None:
        """Have the set point follow a hand that goes on, so that the arm will not spring back.

        On the motion it leans toward the entry, so an arm that merely sags cannot drag it along.
        """
        if self._driver:
            target = self._goal.clip(self._origin - MOVED, self._origin + MOVED)
            ends = before._goal + before._turns, target + self._turns
            fastest = self._guards.limiter.max_speed
            self._driver.give_way(Command(*ends, self._schedule.check_period, fastest))

    def set_off(self) -> None:
        """Make the first command due."""
        self._schedule.restart(self._source.plan.rate)
        self._following.restart(self._schedule.time, self._origin)

    def advance(self, now: float, *, winds_up: bool) -> Fault | None:
        """Send the command that is due, if any, or return why the arm has to be held.

        With `winds_up`, a cyclic motion ends when it is next back at its start.
        """
        schedule, following = self._schedule, self._following
        self._now, self.proposal = now, None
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

    def _enter(self, phase: float, pose: np.ndarray) -> bool:
        pose = self._guards.limiter.within_range(pose, near=self._origin)
        route = self._guards.approach.join(self._before_going_to(pose), pose)
        if route:
            self._route, self._entry, self._goal = deque(route), phase, pose
        return bool(route)

    def _is_free(self, pose: np.ndarray) -> bool:
        return self._guards.approach.is_free(pose, lambda x: self._source.astray(x) - self._leeway)

    def _objection(self, start: np.ndarray) -> Fault | None:
        """Return what is wrong with the whole motion, as it would go from a start."""
        margins = self._guards.needs.margins
        return self._fault_of(self._source.preview(start, self._readings(), margins))

    def _fault_of(self, outlook: Outlook) -> Fault | None:
        guards, limits, (path, refusal) = self._guards, self._guards.limits, outlook
        if refusal:
            return Fault(Cause.OUTSIDE, refusal)
        beyond = np.abs(path - guards.limiter.within_limits(path)).max(axis=0) / limits.radian
        if self._source.plan.leaves_range and beyond.max() > BEYOND_LIMITS / 2:
            name = limits.names[beyond.argmax()]
            return Fault(Cause.OUTSIDE, f"{name} would pass its limit. Start from another pose.")
        if not all(map(self._is_free, path)):
            return ASTRAY
        guards.obstacles.allow_taught()
        if collision := guards.obstacles.along(guards.limiter.within_limits(path)):
            return Fault(
                Cause.COLLISION,
                f"{collision.link} would meet {collision.other} in the motion. Move the objects, "
                "teach it with more room, or correct the obstacles.",
            )
        return None

    def _readings(self, told: dict[str, int] | None = None) -> dict[str, float]:
        arm = dict(zip(self._joints, self._arm().tolist(), strict=True))
        return self._watchdog.trusted(self._now, self._guards.needs, told) | arm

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
            self._commander.restart(self._goal)
            if self._entry is None:
                self._source.begin(self._goal)
            elif self._is_corrected:
                self._source.carry_on(self._goal, self._readings(), near=self._entry)
            else:
                self._source.join(self._entry, self._goal, self._readings())
        measured, duration = self._readings(self._told), self._schedule.take(scaled=True)
        if not self._driver:  # Nothing will be grasped, and that must not count as a failure.
            needed, plan = self._source.needs(anew=False), self._source.plan
            untold = {*plan.hideable, *np.array(self._joints)[self._guards.limits.stalls]}
            measured = {n: x for n, x in measured.items() if n in needed or n not in untold}
        command = self._commander.command(measured, duration=duration, winds_up=winds_up)
        self.proposal = self._commander.proposal
        if isinstance(command, Fault):
            return command
        if command is None:
            self.is_over = self._schedule.time >= self._at_rest_by
            return None
        if self._driver and not self._is_free(command.target):
            return ASTRAY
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
