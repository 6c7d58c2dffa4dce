"""Which of a model's skills runs, and when the next one does. Each has its own guarded loop."""

from collections.abc import Mapping
from functools import cached_property

from sctrnn_ros.control.loop import ACTIVE, MOVING, Loop, State
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.control.recognition.recogniser import Recogniser, Recognition
from sctrnn_ros.control.source import Proposal
from sctrnn_ros.control.take_over import TakeOver
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.robot.faults import Cause


class Repertoire:
    """Runs skills in order, or takes them over. Times are seconds on the caller's clock.

    Attributes:
        loops: By skill. A source that is no model has one loop, whose name is empty.
        skill: The one whose loop is in charge.
        recognition: What the last update made of a guided arm, or None if it did not look.
        is_watched: Whether someone wants the recognition even with no take-over.
    """

    def __init__(
        self,
        loops: Mapping[str, Loop],
        *,
        skills: Skills,
        refusals: Mapping[str, SctrnnError],
        chosen: str = "",
        take_over: bool = False,
    ) -> None:
        """`refusals` say why some of the skills have no loop. They are raised if one is chosen."""
        self.loops, self._skills, self._refusals = loops, skills, refusals
        self._sources = {
            name: loop.source
            for name, loop in loops.items()
            if isinstance(loop.source, NetworkSource)
        }
        self._take_over = TakeOver(loops, self._sources) if take_over else None
        self._order = self._parse(chosen) if skills or chosen or take_over else list(loops)
        self.skill, *self._waiting = self._order
        self._autostarts = self._is_new = self.loop.state is State.WAITING
        self.recognition: Recognition | None = None
        self.is_watched = False
        self._now = 0.0
        self._looked_at: float | None = None
        for loop in loops.values():
            if loop is not self.loop:
                loop.withdraw()

    @property
    def loop(self) -> Loop:
        """The loop that is in charge."""
        return self.loops[self.skill]

    @property
    def is_finished(self) -> bool:
        """Whether the last skill has ended. With take-over, another may always be begun."""
        return self.loop.state is State.FINISHED and not (self._waiting or self._take_over)

    @property
    def wanted(self) -> list[Loop]:
        """The loops that may move the arm next, and so need what they sense."""
        guided = self.loop.state is State.GUIDED
        return [self.loops[name] for name in self._order] if guided else [self.loop]

    def choose(self, names: str) -> None:
        """Run these skills, as in `A,B`, once the motion or its cycle has ended."""
        self._order = self._parse(names)
        self._waiting = list(self._order)
        if self._take_over or self.loop.state is State.RUNNING:
            return
        if self.loop.is_engaged or (self._autostarts and self.loop.state is State.FINISHED):
            self._next().start(self._now)
        else:
            self._next()

    def start(self, now: float) -> None:
        """Begin, or carry on after a hold. With take-over, only a fault's hold is carried on."""
        loop = self.loop
        if self._take_over and loop.state not in ACTIVE:
            stopped = loop.fault is None or loop.fault.cause is Cause.STOPPED
            if stopped or not loop.can_join():
                return self._let_guide(self._take_over, now)
        elif loop.state is State.FINISHED:
            self._waiting = list(self._order)
            loop = self._next()
        return loop.start(now)

    def read_joints(self, now: float, positions: Mapping[str, float], *, stamp: float) -> None:
        """Take a joint state. Loops may share a driver, which hears it once."""
        drivers = set()
        for loop in self.loops.values():
            loop.read_joints(now, positions, stamp=stamp)
            if loop.driver not in drivers:
                drivers.add(loop.driver)
                loop.driver.read(positions, stamp=stamp)

    def update(self, now: float) -> Proposal | None:
        """Take the loop's tick if it is due, and pass from one skill to the next."""
        self._now = now
        self._recognise(now)
        if self._take_over:
            self._watch(self._take_over, now)
        elif self._waiting and self.loop.state is State.FINISHED:
            self._next().start(now)
        if self.skill in self._sources:
            self._sources[self.skill].winds_up = bool(self._waiting) and not self._take_over
        return self.loop.update(now)

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self._skills)

    def _parse(self, names: str) -> list[str]:
        if not self._skills:
            raise SctrnnError("only a model has skills. Leave out --skill and --take-over.")
        if self._take_over and not names:
            order = list(self.loops or self._skills)
        else:
            order = [model.skill for model in self._skills.in_order(names)]
        for name in filter(self._refusals.__contains__, order):
            raise self._refusals[name]
        return order

    def _next(self) -> Loop:
        self._leave()
        self.skill = self._waiting.pop(0)
        return self.loop

    def _leave(self) -> None:
        self.loop.withdraw()
        if self.skill in self._sources:
            self._sources[self.skill].forget()

    def _let_guide(self, take_over: TakeOver, now: float) -> None:
        self._leave()
        self._looked_at = None
        if self.loop.let_guide(now):
            take_over.begin()

    def _watch(self, take_over: TakeOver, now: float) -> None:
        loop = self.loop
        if self._is_new and loop.state is State.WAITING:
            self._let_guide(take_over, now)  # It started by itself, as in a simulator.
        self._is_new = False
        if loop.state is not State.GUIDED:
            return
        if fault := next(take_over.faults(), None):
            loop.hold(fault)
        elif not take_over.is_limp():
            self._looked_at = None  # The arm may drop, which is nobody's motion.
        else:
            outcome = self.recognition and take_over.attempt(self.recognition, self._order, now)
            if not isinstance(outcome, str):
                loop.fault = outcome or next(loop.watchdog.joints.faults(now), None)
            elif outcome != self.skill:
                loop.withdraw()
                self.skill = outcome

    def _recognise(self, now: float) -> None:
        """Follow the arm while it is not the loop that moves it."""
        loop, since, self.recognition = self.loop, self._looked_at, None
        self._looked_at = None
        wanted = loop.state is State.GUIDED or (self.is_watched and self._skills)
        if not wanted or (loop.state in MOVING and not loop.dry_run):
            return
        values = dict(loop.watchdog.joints.positions)
        for each in self.loops.values():
            for sensed in each.watchdog.sensed:
                values.update(sensed.values)
        if since is None:
            self._recogniser.reset()
        if values.keys() >= set(self._recogniser.driven):
            self.recognition = self._recogniser.step(values, seconds=now - (since or now))
            self._looked_at = now
