"""The guarded loop between a source of targets and the arm.

    IDLE -> WAITING -> STIFFENING -> APPROACHING -> RUNNING -> FINISHED
               ^            |             |            |
               '- start ----'---------- HOLDING <------'

Every start, the first or a later one, takes the whole way. The approach leads to the start of the
motion or, if that is under way and the arm is on it, to the nearest point of it. In a take-over,
GUIDED stands for WAITING.
"""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from enum import Enum

import numpy as np

from sctrnn_ros.control.commander import Commander
from sctrnn_ros.control.guards.assembly import Guards
from sctrnn_ros.control.schedule import Schedule
from sctrnn_ros.control.source import Proposal, Source
from sctrnn_ros.robot.driver import Command, Driver
from sctrnn_ros.robot.faults import Cause, Fault

CLOCK_JUMP = 1.0
"""A longer gap (s) between two readings of the clock is a jump, or a frozen process."""
START_TIMEOUT = 15.0
"""A start that could not be obeyed for this long (s) is dropped, so that it surprises nobody."""
MOVED = 0.02
"""An arm that has moved this far (rad) while it was stiffened needs a new way to the start."""
LET_GO = 0.5
"""Seconds that a person gets to let go of an arm that is taken over, once it is stiff and still."""
OFF_THE_MOTION = Fault(
    Cause.FAR_FROM_TAUGHT, "the arm is not on the taught motion. Begin it again, as it was taught."
)
PASSING = (Cause.SPHERE_LOST, Cause.SENSOR_STALE, Cause.OUTSIDE)
"""What a simulator resumes after, by itself."""


class State(Enum):
    """What the loop is doing."""

    IDLE = "idle"
    WAITING = "waiting"
    GUIDED = "guided"
    STIFFENING = "stiffening"
    APPROACHING = "approaching"
    RUNNING = "running"
    HOLDING = "holding"
    FINISHED = "finished"


MOVING = (State.APPROACHING, State.RUNNING)
ACTIVE = (State.WAITING, State.GUIDED, State.STIFFENING, *MOVING)


class Loop:
    """Sends one bounded command a tick, or holds the arm. Times are on the caller's clock.

    Attributes:
        fault: Why it holds or waits. In a dry run, also why it would.
        target: The last pose that was commanded, or in a dry run would have been.
    """

    def __init__(
        self,
        source: Source,
        driver: Driver,
        guards: Guards,
        *,
        autostart: bool = False,
        dry_run: bool = False,
    ) -> None:
        """With `autostart`, wait as long as it takes, and resume when what is sensed is back."""
        self.source, self.driver = source, driver
        self._guards, self.watchdog = guards, guards.watchdog
        self.plan, self._autostart, self.dry_run = source.plan, autostart, dry_run
        self._commander = Commander(source, guards.limiter, guards.obstacles)
        self.schedule = Schedule(source.plan.rate)
        self.state = State.WAITING if autostart else State.IDLE
        self.fault: Fault | None = None
        self.target: np.ndarray | None = None
        self._route: deque[Command] = deque()
        self._entry: np.ndarray | None = None  # Where the route joins the motion, if it does.
        self._guided_at: float | None = None  # When a hand last moved it, during a take-over.
        self._sent = guards.limiter.start
        self._turns = np.zeros_like(self._sent)  # From the plan's angles to the robot's.
        self._now = self._start_by = self._at_rest_by = math.inf

    @property
    def ticks(self) -> int:
        """Targets taken from the source so far."""
        return self._commander.ticks

    @property
    def is_engaged(self) -> bool:
        """Whether it moves the arm, or will without being asked again."""
        return self.state in ACTIVE or self._resumes_by_itself()

    @property
    def may_look(self) -> bool:
        """Whether a head may turn toward what is sensed: nothing else must be wrong."""
        only_sensing = self.fault is None or self.fault.cause in PASSING
        only_sensing |= self.state is State.GUIDED
        return self.is_engaged and only_sensing and not self.dry_run

    def start(self, now: float) -> None:
        """Begin as soon as nothing is wrong, unless a stop button is down."""
        self.read_clock(now)
        if self.state not in ACTIVE:
            self.watchdog.forget_stamps()
            self.state, self.fault, self._start_by = State.WAITING, None, now + START_TIMEOUT
            self._guided_at = None
            self._check()

    def let_guide(self, now: float) -> bool:
        """Command nothing while a person guides the arm. False if a stop button is down."""
        self.start(now)
        if self.state is State.WAITING:
            self.state, self.fault = State.GUIDED, None
        return self.state is State.GUIDED

    def can_join(self) -> bool:
        """Return whether the motion is under way, and the arm is on it."""
        known = self.watchdog.measured.keys() >= {*self.plan.joints, *self.plan.sensed}
        return known and self._find_entry() is not None

    def take_over(self, now: float) -> Fault | None:
        """Stiffen the guided arm where it is, and carry on from there, or return why not."""
        self.read_clock(now)
        if fault := next(filter(self._forbids, self._faults(starting=True)), None):
            return fault
        self._guards.obstacles.others = self.watchdog.joints.positions
        if not self._route_to_entry():
            return OFF_THE_MOTION
        self.fault, self._guided_at = None, now
        self._engage()
        return None

    def withdraw(self) -> None:
        """Leave the arm at rest, to another loop."""
        if self.state in (State.STIFFENING, *MOVING):
            self.hold(Fault(Cause.STOPPED, "another skill was chosen."))
        self.state, self.fault = State.IDLE, None

    def hold(self, fault: Fault) -> None:
        """Stop where the arm is, and stay there until the next start."""
        if self.state in MOVING and not self.dry_run:
            self.target = self.driver.hold(self._arm() + self._turns)
        self.driver.disengage()
        if self.is_engaged:
            self.state, self.fault = State.HOLDING, fault
            if fault.spoken and not self.dry_run:
                self.driver.say(fault.spoken)

    def read_clock(self, now: float) -> None:
        """Hold if the clock has jumped. Call it often: a clock set back may stop the timers."""
        jump, self._now = now - self._now, now
        if 0 <= jump <= CLOCK_JUMP:
            self.schedule.advance(jump, pace=self.driver.pace)
        elif math.isfinite(jump):
            self.watchdog.forget_times()
            if jump < 0 or jump == now:  # Simulated time reads 0 until /clock first speaks.
                self._start_by += jump
            if self.state in MOVING:
                cure = "Check the time source, and that this computer is not overloaded."
                self.hold(Fault(Cause.CLOCK, f"the clock jumped by {jump:+.1f} s. {cure}"))

    def read_joints(self, now: float, positions: Mapping[str, float], *, stamp: float) -> None:
        """Take a joint state. The driver needs it too."""
        self.read_clock(now)
        self.watchdog.read_joints(now, positions, stamp=stamp)

    def update(self, now: float) -> Proposal | None:
        """Check the guards and, if a tick is due, take it. Returns what the source proposed."""
        self.read_clock(now)
        if self._resumes_by_itself() and not any(map(self._forbids, self._faults(starting=True))):
            self.state = State.WAITING
        if self.state in ACTIVE and self.state is not State.GUIDED and self._check():
            self._guards.obstacles.others = self.watchdog.joints.positions
            if self.state in MOVING:
                return self._move()
            self._prepare()
        return None

    def _faults(self, *, starting: bool) -> Iterator[Fault]:
        yield from self.watchdog.faults(self._now, starting=starting)
        yield from self.driver.faults()

    def _forbids(self, fault: Fault) -> bool:
        return not self.dry_run or fault.cause in (Cause.STALE, Cause.STOPPED)

    def _check(self) -> bool:
        """Return whether the arm may go on. If not, wait or hold."""
        self.fault = min(
            self._faults(starting=self.state is State.WAITING),
            key=lambda fault: (fault.cause is not Cause.STOPPED, fault.cause in PASSING),
            default=None,
        )
        if not (self.fault and self._forbids(self.fault)):
            return True
        patient = self._autostart or self._now <= self._start_by
        if self.state is not State.WAITING or not patient or self.fault.cause is Cause.STOPPED:
            self.hold(self.fault)
        return False

    def _resumes_by_itself(self) -> bool:
        passing = (Cause.STALE, Cause.CLOCK) if self.dry_run else PASSING
        held = self.fault if self.state is State.HOLDING else None
        return self._autostart and held is not None and held.cause in passing

    def _prepare(self) -> None:
        """Find a way onto the motion, engage the arm, and set off if it is still where it was."""
        stiffening = self.state is State.STIFFENING
        ready = stiffening and (self.dry_run or self.driver.engaged())
        arm = self._arm_at_rest()
        still = stiffening and self._guards.limits.apart(arm, self._route[0].origin) < MOVED
        if stiffening and self._guided_at is not None:
            if not still:
                return self._give_way(ready=ready)
            self._guided_at = self._guided_at if ready else self._now
            ready = self._now - self._guided_at >= LET_GO
        if still and ready:
            self.state, self._sent, self._guided_at = State.APPROACHING, arm, None
            self.schedule.restart()
            return self._guards.following.restart(self.schedule.time, arm)
        if (ready or not stiffening) and (self._route_to_entry() or self._route_to_start()):
            return None if stiffening else self._engage()
        return None

    def _engage(self) -> None:
        self.state = State.STIFFENING
        if not self.dry_run:
            self.driver.engage()

    def _give_way(self, *, ready: bool) -> None:
        """Have the set point follow a hand that goes on, so that the arm will not spring back.

        On the motion it leans toward the entry, so an arm that merely sags cannot drag it along.
        """
        before, is_on = self._route[-1].target, self._route_to_entry()
        if ready and not is_on:
            return self.hold(OFF_THE_MOTION)
        self._guided_at = self._now
        if not self.dry_run:
            arm = self._arm_at_rest()
            target = self._route[-1].target.clip(arm - MOVED, arm + MOVED) if is_on else arm
            ends = before + self._turns, target + self._turns
            fastest = self._guards.limiter.max_speed
            self.driver.give_way(Command(*ends, self.schedule.check_period, fastest))
        return None

    def _route_to_entry(self) -> bool:
        entry = self._find_entry()
        route = None if entry is None else self._guards.approach.join(self._arm_at_rest(), entry)
        if route:
            self._route, self._entry = deque(route), entry
        return bool(route)

    def _route_to_start(self) -> bool:
        arm, limiter = self._arm_at_rest(), self._guards.limiter
        route = self._guards.approach.plan(arm)
        if isinstance(route, Fault):
            if not self.dry_run:
                self.hold(route)
                return False
            self.fault, route = route, limiter.approach(arm, limiter.start)
        self._route, self._entry = deque(route), None
        return True

    def _find_entry(self) -> np.ndarray | None:
        return self._commander.entry(self._arm_at_rest(), self.watchdog.measured)

    def _arm_at_rest(self) -> np.ndarray:
        """Return the pose, with the turns of a continuous joint counted anew from the start's."""
        self._sent = self._guards.limiter.start
        self._turns = self._reading() - self._arm()
        return self._guards.limiter.within_limits(self._arm())

    def _move(self) -> Proposal | None:
        following, schedule = self._guards.following, self.schedule
        if not self.dry_run and (fault := following.fault(schedule.time, self._arm())):
            self.hold(fault)
        elif schedule.is_due and following.is_behind:
            schedule.restart()
            self._commander.pause()
        elif schedule.is_due and self._route:
            schedule.take(scaled=False)
            self._send(self._route.popleft())
        elif schedule.is_due:
            return self._tick()
        return None

    def _tick(self) -> Proposal | None:
        if self.state is State.APPROACHING:
            self.state = State.RUNNING
            self._commander.restart(self._entry)
        arm = zip(self._guards.limits.names, self._arm().tolist(), strict=True)
        duration = self.schedule.take(scaled=True)
        command = self._commander.command(self.watchdog.measured | dict(arm), duration=duration)
        if isinstance(command, Fault):
            self.hold(command)
        elif command:
            self._send(command)
            if self._commander.proposal and not self.dry_run:
                self.driver.comply(self._commander.proposal.precision)
        elif self.schedule.time >= self._at_rest_by:
            self.state = State.FINISHED
            self._commander.restart()
            self.driver.disengage()
        return self._commander.proposal

    def _send(self, command: Command) -> None:
        self._sent, self.target = command.target, command.target + self._turns
        self._at_rest_by = self.schedule.time + command.duration / 2 + self.driver.lag
        if not self.dry_run:
            self._guards.following.expect(self.schedule.time, command)
            self.driver.send(
                command._replace(origin=command.origin + self._turns, target=self.target)
            )

    def _reading(self) -> np.ndarray:
        return np.array([self.watchdog.joints.positions[n] for n in self._guards.limits.names])

    def _arm(self) -> np.ndarray:
        return self._guards.limits.nearest(self._reading(), self._sent)
