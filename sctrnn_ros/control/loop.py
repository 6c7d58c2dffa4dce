"""The guarded loop between a source of targets and the arm.

    IDLE -> WAITING -> STIFFENING -> APPROACHING -> RUNNING -> FINISHED
               ^            |             |            |
               '- start ----'---------- HOLDING <------'

Every start, the first or a later one, takes the whole way.
"""

import math
from collections.abc import Callable
from enum import Enum

import numpy as np

from sctrnn_ros.control.guards.following import SMALL_STEP, Following
from sctrnn_ros.control.guards.limiter import Command, Limiter
from sctrnn_ros.control.guards.watchdog import Watchdog
from sctrnn_ros.control.source import Proposal, Source
from sctrnn_ros.robot.faults import Cause, Fault

CHECK_PERIOD = 0.1
"""`update` is meant to be called about this often (s), and at least once a tick."""
CLOCK_JUMP = 1.0
"""A longer gap (s) between two readings of the clock is a jump, or a frozen process."""
START_TIMEOUT = 15.0
"""A start that could not be obeyed for this long (s) is dropped, so that it surprises nobody."""
REPEAT_AFTER = 0.19
"""Seconds after which a command that the arm shows no sign of is sent again."""
HOLD_REPEATS = 5
"""Checks after a hold at which it is sent again if the arm has not stopped."""


class State(Enum):
    """What the loop is doing."""

    IDLE = "idle"
    WAITING = "waiting"
    STIFFENING = "stiffening"
    APPROACHING = "approaching"
    RUNNING = "running"
    HOLDING = "holding"
    FINISHED = "finished"


MOVING = (State.APPROACHING, State.RUNNING)
ACTIVE = (State.WAITING, State.STIFFENING, *MOVING)


class Loop:
    """Sends one bounded command a tick, or holds the arm. Times are on the caller's clock.

    Attributes:
        fault: Why it holds or waits. In a dry run, also why it would.
        ticks: Targets taken from the source so far.
        missed_ticks: Ticks that came too late and were dropped, never made up for.
    """

    def __init__(
        self,
        source: Source,
        *,
        limiter: Limiter,
        watchdog: Watchdog,
        following: Following,
        send: Callable[[Command], None],
        autostart: bool = False,
        dry_run: bool = False,
    ) -> None:
        """With `autostart`, wait as long as it takes, and resume when the sphere is back."""
        self._source, self._send = source, send
        self._limiter, self.watchdog, self._following = limiter, watchdog, following
        self._autostart, self._dry_run = autostart, dry_run
        self._period = 1 / source.plan.rate
        self.check_period = self._period / max(1, round(self._period / CHECK_PERIOD))
        self.state = State.WAITING if autostart else State.IDLE
        self.fault: Fault | None = None
        self.ticks = self.missed_ticks = self._hold_repeats = 0
        self._command = limiter.hold(limiter.start)
        self._now = self._due = self._start_by = math.inf

    def start(self, now: float) -> None:
        """Begin as soon as nothing is wrong."""
        self.read_clock(now)
        if self.state not in ACTIVE:
            self.watchdog.forget_stamps()
            self.state, self.fault, self._start_by = State.WAITING, None, now + START_TIMEOUT

    def stiffened(self) -> None:
        """Set off for the start, now that the arm is stiff."""
        if self.state is State.STIFFENING:
            self.state, self._due = State.APPROACHING, self._now
            self._command = self._limiter.hold(self._arm())
            self._following.restart()
            self._following.expect(self._command.angles, measured=self._arm())

    def hold(self, fault: Fault) -> None:
        """Stop at the measured pose, and stay there until the next start."""
        if self.state in MOVING:
            self._command, self._hold_repeats = self._limiter.hold(self._arm()), HOLD_REPEATS
            self._send(self._command)
        if self.state in ACTIVE or (self.state is State.HOLDING and self._resumes_by_itself()):
            self.state, self.fault = State.HOLDING, fault

    def read_clock(self, now: float) -> None:
        """Hold if the clock has jumped. Call it often: a clock set back may stop the timers."""
        jump, self._now = now - self._now, now
        if math.isfinite(jump) and not 0 <= jump <= CLOCK_JUMP:
            self.watchdog.forget_times()
            if self.state in MOVING:
                cure = "Check the time source, and that this computer is not overloaded."
                self.hold(Fault(Cause.CLOCK, f"the clock jumped by {jump:+.1f} s. {cure}"))

    def update(self, now: float) -> Proposal | None:
        """Check the guards and, if a tick is due, take it. Returns what the source proposed."""
        self.read_clock(now)
        if self.state is State.HOLDING:
            self._keep_holding()
        elif self.state in ACTIVE:
            self.fault = next(self.watchdog.faults(now, starting=self.state is State.WAITING), None)
            fit = self.fault is None or (self._dry_run and self.fault.cause is not Cause.STALE)
            if self.state is State.WAITING and fit:
                self.state = State.STIFFENING
            elif self.fault and not fit and (self.state is not State.WAITING or self._gives_up()):
                self.hold(self.fault)
            elif self.state in MOVING:
                return self._move(now)
        return None

    def _gives_up(self) -> bool:
        return not self._autostart and self._now > self._start_by

    def _resumes_by_itself(self) -> bool:
        passing = (
            (Cause.STALE, Cause.CLOCK) if self._dry_run else (Cause.SPHERE_LOST, Cause.OUTSIDE)
        )
        return self._autostart and self.fault is not None and self.fault.cause in passing

    def _keep_holding(self) -> None:
        if self._hold_repeats:
            self._hold_repeats -= 1
            if not self._dry_run and np.abs(self._arm() - self._command.angles).max() > SMALL_STEP:
                self._send(self._command)
        elif self._resumes_by_itself():
            faults = [each.cause for each in self.watchdog.faults(self._now, starting=True)]
            if not faults or (self._dry_run and Cause.STALE not in faults):
                self.state = State.WAITING

    def _move(self, now: float) -> Proposal | None:
        arm, late = self._arm(), now - self._due
        if fault := self._following.fault(now, arm):
            self.hold(fault)
            return None
        if late < -self.check_period / 2:
            waited = late + self._period >= REPEAT_AFTER
            if waited and not self._dry_run and self._following.seems_lost(arm):
                self._send(self._command)
            return None
        self.missed_ticks += int(late / self._period + 0.01)
        self._due = (self._due if late < self._period / 4 else now) + self._period
        if not self._dry_run:
            self._following.check(now, arm)
        if self.state is State.APPROACHING:
            if not np.array_equal(self._command.angles, self._limiter.start):
                self._order(self._limiter.approach(self._command.angles))
                return None
            self.state = State.RUNNING
            self._source.restart()
        return self._tick()

    def _tick(self) -> Proposal | None:
        sent = self._command.angles
        proposal = self._source.propose(sent, self.watchdog.measured)
        if proposal is None:
            self.state = State.FINISHED
        elif not np.isfinite(proposal.angles).all():
            self.hold(Fault(Cause.NOT_FINITE, "a target was NaN or infinite. Train again."))
            return None
        else:
            self.ticks += 1
            self._order(self._limiter.step(proposal.angles, sent=sent, measured=self._arm()))
        return proposal

    def _order(self, command: Command) -> None:
        self._command = command
        self._following.expect(command.angles, measured=self._arm())
        self._send(command)

    def _arm(self) -> np.ndarray:
        return np.array([self.watchdog.measured[name] for name in self._source.plan.joints])
