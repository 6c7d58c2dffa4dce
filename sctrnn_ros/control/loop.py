"""The controller's state machine, between the sources of targets and the arm.

    IDLE -> WAITING -> STIFFENING -> APPROACHING -> RUNNING -> FINISHED, or WAITING for a next skill

    take-over:   WAITING -> RELEASING -> GUIDED -> STIFFENING
    correction:  RUNNING -> RELEASING -> GUIDED -> TAKING_BACK -> WAITING
    a stop or a fault:  any state but IDLE and FINISHED -> HOLDING, and with a start -> WAITING

Every start, the first or a later one, takes the whole way. Only this class changes the state. What
is under way lives in one `Run` and in the driver, and `_rest` ends both.
"""

import math
from collections.abc import Iterator, Mapping
from enum import Enum

import numpy as np

from sctrnn_ros.control.guards.grips import Grips
from sctrnn_ros.control.guards.watchdog import Watchdog
from sctrnn_ros.control.recognition.recogniser import Recognition
from sctrnn_ros.control.repertoire import Repertoire, Skill
from sctrnn_ros.control.run import Run
from sctrnn_ros.control.schedule import Schedule
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.faults import Cause, Fault

CLOCK_JUMP = 1.0
"""A longer gap (s) between two readings of the clock is a jump, or a frozen process."""
START_TIMEOUT = 15.0
"""A start that could not be obeyed for this long (s) is dropped, so that it surprises nobody."""
LET_GO = 0.5
"""Seconds that a person gets to let go of an arm that is taken over, once it is stiff and still."""
OFF_THE_MOTION = Fault(
    Cause.FAR_FROM_TAUGHT, "the arm is not on the taught motion. Begin it again, as it was taught."
)
PASSING = (Cause.LOST, Cause.SENSOR_STALE, Cause.IMPLAUSIBLE, Cause.OUTSIDE)
"""What a simulator resumes after, by itself."""


class State(Enum):
    """What the loop is doing."""

    IDLE = "idle"
    WAITING = "waiting"
    RELEASING = "releasing"
    GUIDED = "guided"
    TAKING_BACK = "taking back"
    STIFFENING = "stiffening"
    APPROACHING = "approaching"
    RUNNING = "running"
    HOLDING = "holding"
    FINISHED = "finished"


MOVING = (State.APPROACHING, State.RUNNING)
YIELDING = (State.RELEASING, State.GUIDED, State.TAKING_BACK)
AT_REST = (State.IDLE, State.HOLDING, State.FINISHED)


class Loop:
    """Sends one bounded command a tick, or holds the arm. Times are seconds on the caller's clock.

    Args:
        repertoire: The skills, with their robot and its driver.
        chosen: The skills to run in order, as in `A,B`, or those that may be taken over.
        autostart: Start unasked, wait as long as it takes, and resume when what is sensed is back.
        dry_run: Command nothing, and go on despite most faults.
        take_over: A start makes the arm limp, and a motion that a person begins is finished.
        corrects: `hand_over` lets a person guide the arm through a part of the motion.

    Attributes:
        skill: The one in charge.
        fault: Why it holds or waits. In a dry run, also why it would.
        target: The last pose that was commanded, or in a dry run would have been.
        ticks: Targets taken from the sources so far.
        outcome: None until the chosen skills have ended, in a dry run, and with no model. Then
            "failed", "unchecked" if nothing shows how one of them went, or "succeeded".
        is_stiff: Whether the arm is known to be stiff, or limp. None if it is not known.
        recognition: What the last update made of the arm's motion, or None if it did not look.
        is_watched: Whether someone wants the recognition even with no take-over.
    """

    def __init__(
        self,
        repertoire: Repertoire,
        *,
        chosen: str = "",
        autostart: bool = False,
        dry_run: bool = False,
        take_over: bool = False,
        corrects: bool = False,
    ) -> None:
        self._repertoire, self._driver = repertoire, repertoire.driver
        self._autostart, self.dry_run, self._take_over = autostart, dry_run, take_over
        self.corrects = corrects
        if corrects and (take_over or dry_run or not repertoire.skills):
            raise SctrnnError(
                "only a model that moves the arm by itself can be corrected. Leave out "
                "--take-over, --dry-run and --playback, or --correct."
            )
        if corrects and not self._driver.can_release:
            raise SctrnnError(
                "this robot's driver cannot hand the arm over, so it cannot be corrected. "
                "Name a guiding_controller in the robot file."
            )
        if take_over and not (dry_run or self._driver.can_release):
            raise SctrnnError(
                "this robot's driver cannot make the arm limp and stiff, so it cannot take over. "
                "Name a guiding_controller in the robot file, or add --dry-run to watch the "
                "skills' probabilities."
            )
        self.watchdog = Watchdog(repertoire.sensors, joint_timeout=repertoire.joint_timeout)
        self._grips = Grips(repertoire.robot, repertoire.urdf)
        self._order = repertoire.parse(chosen, or_all=take_over)
        self._queue = self._order[1:]
        self.skill = repertoire.open(self._order[0])
        self.schedule = Schedule(self.plan.rate)
        self.state = State.WAITING if autostart else State.IDLE
        self.fault: Fault | None = None
        self.target: np.ndarray | None = None
        self.ticks = 0
        self.outcome: str | None = None
        self._is_unchecked = False  # Whether an earlier skill of the chosen ones was.
        self.is_stiff: bool | None = None
        self.recognition: Recognition | None = None
        self.is_watched = False
        self._run: Run | None = None
        self._phase: float | None = None  # How far the motion has come, if it is to be carried on.
        self._guided_at: float | None = None  # When a hand last moved an arm that is taken over.
        self._looked_at: float | None = None  # When the recogniser took its last step.
        self._was_stopped = self._is_given_back = False
        self._now = self._start_by = math.inf
        self._refusal: tuple[float, Fault] | None = None  # The last reason not to start, and when.
        self._driver.use(self.plan.joints)

    @property
    def plan(self) -> Plan:
        """That of the skill in charge."""
        return self.skill.source.plan

    @property
    def attempt(self) -> int:
        """That of the last motion. It counts from 1, and rises with each retry."""
        return self.skill.source.attempt

    @property
    def is_engaged(self) -> bool:
        """Whether it moves the arm, or will without being asked again."""
        return self.state not in AT_REST or self._resumes_by_itself()

    @property
    def is_finished(self) -> bool:
        """Whether the last skill has ended. With take-over, another may always be begun."""
        return self.state is State.FINISHED and not self._take_over

    @property
    def is_between_runs(self) -> bool:
        """Whether the arm is at rest, and the next motion will begin at its beginning."""
        return self._phase is None and self.state in (*AT_REST, State.WAITING)

    @property
    def upcoming(self) -> Skill:
        """The skill that is under way, or else the one that a start would run, as corrected."""
        if self._take_over or not self.is_between_runs:
            return self.skill
        is_over = self.state is State.FINISHED
        return self._repertoire.open(self._order[0] if is_over else self.skill.name)

    @property
    def may_look(self) -> bool:
        """Whether a head is to turn toward what is sensed: nothing else must be wrong."""
        if self.state in YIELDING:
            wanted = self._repertoire.gazes(self._order)
        else:
            only_sensing = self.fault is None or self.fault.cause in PASSING
            wanted = only_sensing and self._repertoire.gazes([self.skill.name])
        return wanted and self.is_engaged and not self.dry_run

    # What the user asks for.

    def start(self, now: float) -> None:
        """Begin, or carry on after a hold or a correction, as soon as nothing is wrong."""
        self.read_clock(now)
        if self.state not in AT_REST:
            self._is_given_back |= self.corrects and self.state is State.GUIDED
            return
        if self._take_over:
            self._phase = None if self._was_stopped else self._phase
        elif self.state is State.FINISHED:
            self._queue, self._is_unchecked = list(self._order), False
            self._take_next()
        self._was_stopped = False
        self.watchdog.forget_stamps()
        self._wait()
        self._check()

    def stop(self, reason: str) -> None:
        """Cancel all that is under way. Nothing happens after this until the next start."""
        self.hold(Fault(Cause.STOPPED, reason))

    def hand_over(self, reason: str) -> None:
        """Pause the motion for a correction, or end one. At any other time this is a stop."""
        blocked = self.state is State.HOLDING and self._phase is not None and not self._was_stopped
        if self.corrects and (self.state is State.RUNNING or blocked):
            self._rest(State.RELEASING)
            self._release(self.plan.joints)
        elif self.corrects and self.state is State.GUIDED and not self._is_given_back:
            self._is_given_back = True
        else:
            self.stop(reason)

    def hold(self, fault: Fault) -> None:
        """Stop where the arm is, for a reason."""
        self._was_stopped |= fault.cause is Cause.STOPPED
        if not self.is_engaged:
            return
        if fault.cause is Cause.LIMP:
            self.is_stiff = None
        elif self.is_stiff is False:
            fault = fault._replace(message=f"{fault.message} The arm is limp, so support it.")
        self._rest(State.HOLDING, fault)
        if fault.spoken and not self.dry_run:
            self._driver.say(fault.spoken)

    def choose(self, names: str) -> None:
        """Run these skills, as in `A,B`, once the motion or its cycle has ended."""
        self._order = self._repertoire.parse(names, or_all=self._take_over)
        self._queue, self._is_unchecked = list(self._order), False
        if self._take_over or self.state in (State.RUNNING, *YIELDING):
            return
        unattended = self._autostart and self.state is State.FINISHED and not self._was_stopped
        goes_on = self.is_engaged or unattended
        self._rest(State.IDLE)
        self._take_next()
        if goes_on:
            self._wait()

    # What the robot tells.

    def read_clock(self, now: float) -> None:
        """Hold if the clock has jumped. Call it often: a clock set back may stop the timers."""
        jump, self._now = now - self._now, now
        if 0 <= jump <= CLOCK_JUMP:
            self.schedule.advance(jump, pace=self._driver.pace)
        elif math.isfinite(jump):
            self.watchdog.forget_times()
            if jump < 0 or jump == now:  # Simulated time reads 0 until /clock first speaks.
                self._start_by += jump
            if self.state in (*MOVING, State.RELEASING):
                cure = "Check the time source, and that this computer is not overloaded."
                self.hold(Fault(Cause.CLOCK, f"the clock jumped by {jump:+.1f} s. {cure}"))

    def read_joints(self, now: float, positions: Mapping[str, float], *, stamp: float) -> None:
        """Take a joint state."""
        self.read_clock(now)
        self.watchdog.read_joints(now, positions, stamp=stamp)
        self._grips.read(positions)
        self._driver.read(positions, stamp=stamp)

    def read_sensed(
        self, now: float, name: str, values: Mapping[str, float], *, stamp: float
    ) -> None:
        """Take a reading of a sensed thing. It may come before simulated time has begun."""
        self.read_clock(now)
        self.watchdog.sensed[name].read(now, values, stamp=stamp)

    def update(self, now: float) -> Proposal | None:
        """Check the guards and do the state's work. Returns what a source proposed, if it did."""
        self.read_clock(now)
        self._recognise()
        if self._resumes_by_itself() and not any(map(self._forbids, self._faults(starting=True))):
            self._wait()
        if self.state in YIELDING:
            self._yield()
        elif self.state is not State.WAITING or not self._wants_guiding():
            if self.state not in AT_REST and self._check():
                return self._advance()
        elif self._check():
            self._release(self._repertoire.joints(self._order))
        return None

    # The transitions.

    def _rest(self, state: State, fault: Fault | None = None) -> None:
        """End the run, and whatever the driver was asked to do."""
        if self._run and self.state in MOVING and state is not State.FINISHED and not self.dry_run:
            self.target = self._driver.hold(self._run.reading())
            self._grips.note(self.plan.joints, self.target)
        if self._run and self.state is State.RUNNING:
            self._phase = None if state is State.FINISHED else self._run.phase
        self._driver.disengage()
        self._run, self._guided_at, self._is_given_back = None, None, False
        self.state, self.fault = state, fault

    def _wait(self) -> None:
        self._driver.use(self.plan.joints)
        self.outcome = self._refusal = None
        self.state, self.fault, self._start_by = State.WAITING, None, self._now + START_TIMEOUT

    def _take_next(self) -> None:
        self.skill, self._phase = self._repertoire.open(self._queue.pop(0)), None

    def _release(self, joints: tuple[str, ...]) -> None:
        self._driver.use(joints)
        self.state, self.fault, self._is_given_back = State.RELEASING, None, False
        if not self.dry_run:
            self._driver.release()

    def _stiffen(self, run: Run) -> None:
        self.state, self._run, self.is_stiff = State.STIFFENING, run, self.is_stiff or None
        if not self.dry_run:
            self._driver.engage()

    # The guards.

    def _faults(self, *, starting: bool, skill: Skill | None = None) -> Iterator[Fault]:
        anew = self._phase is None and self.state is not State.RUNNING
        _, source, guards = skill or self.skill
        wanted = source.needs(anew=anew and skill is None)
        if self._is_given_back and self.state is not State.RUNNING:
            wanted = ()  # The hand may now hide an object, and the policy remembers where it is.
        yield from self.watchdog.faults(self._now, guards.needs, wanted, starting=starting)
        yield from self._driver.faults()

    def _forbids(self, fault: Fault) -> bool:
        if self.state is State.WAITING and self._wants_guiding():
            return fault.cause is Cause.STOPPED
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
        in_time = self._autostart or self._now <= self._start_by
        may_wait = self.state is State.WAITING and self.fault.cause is not Cause.STOPPED
        may_wait |= self.state is State.STIFFENING and self.fault.cause is Cause.STALE
        if not (may_wait and in_time):
            self.hold(self.fault)
        return False

    def _wants_guiding(self) -> bool:
        return self._take_over and self._phase is None

    def _resumes_by_itself(self) -> bool:
        passing = (Cause.STALE, Cause.CLOCK) if self.dry_run else PASSING
        held = self.fault if self.state is State.HOLDING else None
        return self._autostart and held is not None and held.cause in passing

    # The work of each state.

    def _advance(self) -> Proposal | None:
        if self._run is None:
            if run := self._find_way():
                self._stiffen(run)
        elif self.state is State.STIFFENING:
            self._settle(self._run)
        else:
            return self._move(self._run)
        return None

    def _new_run(self, skill: Skill) -> Run:
        driver = None if self.dry_run else self._driver
        return Run(self._now, skill, self.watchdog, self._grips, self.schedule, driver)

    def _find_way(self) -> Run | None:
        """Return a run onto the motion if the arm is on it, or else to its start.

        All that lies ahead must be clear, except after a correction, which has changed it.
        """
        if self._refusal and 0 <= self._now - self._refusal[0] < 1.0:
            self.fault = self._refusal[1]
            return None
        if self._phase is not None:
            run = self._new_run(self.skill)
            if (run.carry_on if self._is_given_back else run.join)(self._phase):
                return self._admit(run, None if self._is_given_back else run.check_remainder())
        self.skill, self._phase = self._repertoire.open(self.skill.name), None
        if self._take_over:
            self._rest(State.WAITING)
            return None
        run = self._new_run(self.skill)
        return self._admit(run, run.approach())

    def _admit(self, run: Run, fault: Fault | None) -> Run | None:
        """Return a run against which nothing speaks. Otherwise wait or hold."""
        self.fault = fault or self.fault
        if not fault or self.dry_run:
            return run
        if self._autostart and fault.cause in PASSING:
            self._refusal = self._now, fault
        else:
            self.hold(fault)
        return None

    def _settle(self, run: Run) -> None:
        """Set off once the arm is stiff, and freshly seen to be where its way begins."""
        ready = self.dry_run or self._driver.engaged()
        if ready and not self.dry_run:
            self.is_stiff = True
        if self._guided_at is not None:
            if run.has_moved():
                return self._give_way(run, ready=ready)
            self._guided_at = self._guided_at if ready else self._now
            ready = self._now - self._guided_at >= LET_GO
        if not (ready and self.watchdog.joints.are_fresh(self._now, self.plan.joints)):
            return None
        if run.has_moved():
            self._run = self._find_way()
        else:
            self.state, self._guided_at = State.APPROACHING, None
            run.set_off()
        return None

    def _give_way(self, before: Run, *, ready: bool) -> None:
        """Follow a hand that goes on while the arm stiffens."""
        run = self._new_run(self.skill)
        is_on = self._phase is not None and run.join(self._phase)
        if ready and not is_on:
            return self.hold(OFF_THE_MOTION)
        run.give_way(before)
        self._guided_at = self._now
        if is_on:
            self._run, self._phase = run, run.phase
        return None

    def _move(self, run: Run) -> Proposal | None:
        fault = run.advance(self._now, winds_up=bool(self._queue) and not self._take_over)
        self.target = self.target if run.target is None else run.target
        self.ticks += run.proposal is not None
        if run.is_on_motion:
            self.state = State.RUNNING
        if fault:
            self.hold(fault)
        elif run.is_over:
            self._conclude()
        return run.proposal

    def _conclude(self) -> None:
        """Hold after a motion that has failed, or go on to the next skill, or finish."""
        source = self.skill.source
        if source.outcome == "failed" and not self.dry_run:
            tries = "once" if source.attempt == 1 else f"{source.attempt} times"
            message = f"{source.failure}. It was tried {tries}. Put that right, and start again."
            self.hold(Fault(Cause.FAILED, message, f"I tried {tries}, but {source.failure}."))
            self.outcome, self._phase = "failed", None
            return
        self._rest(State.FINISHED)
        self._is_unchecked |= source.outcome != "succeeded"
        if self._queue and not self._take_over:
            self._take_next()
            self._wait()
        elif self._repertoire.skills and not self.dry_run:
            self.outcome = "unchecked" if self._is_unchecked else "succeeded"
            self._is_unchecked = False

    def _yield(self) -> None:
        """Let the arm go limp and be guided, until a skill is sure or the arm is given back."""
        faults = {fault.cause: fault for fault in self._driver.faults()}
        if Cause.LIMP in faults and not self.dry_run:
            self.hold(faults[Cause.LIMP])
        elif self.state is State.RELEASING:
            if self.dry_run or self._driver.released():
                self.state, self._looked_at = State.GUIDED, None  # Its drop is nobody's motion.
                self.is_stiff = None if self.dry_run else False
        elif self.state is State.TAKING_BACK:
            if not self._driver.engaged():
                self._guided_at = self._now
            elif self._guided_at is None or self._now - self._guided_at >= LET_GO:
                self.is_stiff, self._guided_at = True, None
                self._wait()
        elif self._is_given_back and Cause.STOPPED not in faults:  # The tap's pad has come up.
            self.state, self.fault, self.is_stiff = State.TAKING_BACK, None, None
            self._guided_at = self._now
            self._driver.engage()
            self._driver.engaged()  # A driver may send its request only now.
        else:
            stale = self.watchdog.joints.faults(self._now, self._repertoire.joints(self._order))
            self.fault = (self._attempt() if self._take_over else None) or next(stale, None)

    def _attempt(self) -> Fault | None:
        """Take over a skill that is sure, or return why that cannot be done."""
        seen = self.recognition
        if not (seen and seen.is_sure and seen.skill in self._order and seen.phase is not None):
            return None
        try:
            skill = self._repertoire.open(seen.skill)
        except SctrnnError as error:
            return Fault(Cause.NOT_READY, str(error))
        self._driver.use(skill.source.plan.joints)
        skill.source.restart()
        fault = next(filter(self._forbids, self._faults(starting=True, skill=skill)), None)
        if fault or not (run := self._new_run(skill)).join(seen.phase):
            self._driver.use(self._repertoire.joints(self._order))
            return fault or OFF_THE_MOTION
        self.skill, self._phase, self._guided_at = skill, run.phase, self._now
        self._start_by = self._now + START_TIMEOUT
        self._stiffen(run)
        if not self.dry_run:
            self._driver.say(skill.name)
        return None

    def _recognise(self) -> None:
        """Follow the arm while it is not the loop that moves it."""
        since, self._looked_at, self.recognition = self._looked_at, None, None
        wanted = self.is_watched and bool(self._repertoire.skills)
        wanted |= self._take_over and self.state is State.GUIDED
        if not wanted or (self.state in MOVING and not self.dry_run):
            return
        recogniser, values = self._repertoire.recogniser, self.watchdog.measured
        if since is None:
            recogniser.reset()
        if values.keys() >= set(recogniser.driven):
            self.recognition = recogniser.step(values, seconds=self._now - (since or self._now))
            self._looked_at = self._now
