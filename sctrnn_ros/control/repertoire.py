"""The skills that a controller can run on one robot. Each is made ready when it is first needed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from sctrnn_ros.control.converted_source import ConvertedSource
from sctrnn_ros.control.guards.admission import check_channels, check_rate
from sctrnn_ros.control.guards.assembly import Guards, Thresholds
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.control.recognition.recogniser import Recogniser
from sctrnn_ros.control.source import PlainSource, Plan, SkillSource, Source
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Driver
from sctrnn_ros.robot.urdf import Urdf


class Skill(NamedTuple):
    """A source of targets with its guards. One that is no model has an empty name."""

    name: str
    source: SkillSource
    guards: Guards


class Repertoire:
    """Knows the skills, and nothing of which one runs.

    Args:
        skills: A model's skills, or one other source of targets.
        robot: What they move.
        urdf: Its joints and shapes.
        open_driver: Returns its driver, given every joint that a skill drives.
        thresholds: Those of the guards.
        open_source: Returns the source of one of a model's skills.
        admit: Raises SctrnnError for a plan that may not run on this robot.

    Attributes:
        skills: The models. There are none if the targets come from another source.
        sensors: Those of the robot's that some skill reads, by name.
        setups: For each of them, the setup that the first such skill was taught with.
    """

    def __init__(
        self,
        skills: Skills | Source,
        robot: Robot,
        urdf: Urdf,
        *,
        open_driver: Callable[[tuple[str, ...]], Driver],
        thresholds: Thresholds,
        open_source: Callable[[Model], SkillSource] = NetworkSource,
        admit: Callable[[Plan], None] = lambda plan: None,
    ) -> None:
        self.robot, self.urdf, self.joint_timeout = robot, urdf, thresholds.joint_timeout
        self._thresholds, self._admit = thresholds, admit
        self._open_source = open_source
        self._sources: dict[str, SkillSource] = {}
        if isinstance(skills, Skills):
            self.skills = skills
            self._driven = {name: robot.own_names(model.driven) for name, model in skills.items()}
            sensed = {name: model.sensed for name, model in skills.items()}
            setups = {name: model.setup for name, model in skills.items()}
        else:
            self.skills = Skills([])
            self._sources[""] = PlainSource(skills)
            self._driven, sensed = {"": skills.plan.joints}, {"": skills.plan.sensed}
            setups = {"": dict(skills.plan.setup)}
        self._opened: dict[str, Skill] = {}
        self._gazing: set[str] = set()
        self.sensors, self.setups = {}, {}
        for thing, sensor in robot.sensed.items():
            channels = {*sensor.channels(thing), *sensor.gaze}
            if readers := [name for name in sensed if channels.intersection(sensed[name])]:
                self.sensors[thing], self.setups[thing] = sensor, setups[readers[0]]
                self._gazing.update(readers if sensor.gaze else ())
        self.driver = open_driver(self.joints(self._driven) or robot.driven)

    @cached_property
    def recogniser(self) -> Recogniser:
        """Tells which of the skills a motion is."""
        return Recogniser(self.skills)

    def joints(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return the robot's joints that some of these skills drive."""
        driven = dict.fromkeys(joint for name in names for joint in self._driven[name])
        return tuple(joint for joint in driven if joint in self.robot.driven)

    def gazes(self, names: Iterable[str]) -> bool:
        """Return whether one of these skills needs a head to be kept on what it senses."""
        return not self._gazing.isdisjoint(names)

    def parse(self, names: str, *, or_all: bool = False) -> list[str]:
        """Return the skills of a list such as `A,B`, and refuse one that cannot run.

        With `or_all`, no name means every skill, and the first is one that can run.
        """
        if not self.skills:
            if names or or_all:
                raise SctrnnError("only a model has skills. Leave out --skill and --take-over.")
            return [""]
        if names or not or_all:
            return [self.open(model.skill).name for model in self.skills.in_order(names)]
        order = list(self.skills)
        for index, name in enumerate(order):
            with suppress(SctrnnError):
                return [self.open(name).name, *order[index + 1 :]]
        return [self.open(order[0]).name]

    def open(self, name: str) -> Skill:
        """Return a skill, or raise SctrnnError with the reason why it cannot run."""
        if name not in self._opened:
            try:
                self._opened[name] = self._guard(name)
            except SctrnnError as error:
                if len(self.skills) > 1:
                    raise SctrnnError(f"{name}: {error}") from None
                raise
        return self._opened[name]

    def replace(self, model: Model) -> None:
        """Put a corrected skill in the place of the one with its name."""
        if model is not self.skills[model.skill]:
            self.skills = Skills([*self.skills.values(), model])
            self._opened.pop(model.skill, None)
            self._sources.pop(model.skill, None)

    def _source(self, name: str) -> SkillSource:
        if name not in self._sources:
            model = self.skills[name]
            conversion = self.robot.from_lerobot(model.channels, model.setup.get("robot", ""))
            source = self._open_source(model)
            self._sources[name] = ConvertedSource(source, conversion) if conversion else source
        return self._sources[name]

    def _guard(self, name: str) -> Skill:
        source = self._source(name)
        self._admit(source.plan)
        check_channels(source.plan, self.robot, self.urdf)
        check_rate(source.plan, self.driver)
        others = partial(self._poses_of_others, name)
        guards = Guards(source.plan, self.robot, self.urdf, self.driver, self._thresholds, others)
        return Skill(name, source, guards)

    def _poses_of_others(self, name: str) -> Iterator[np.ndarray]:
        """Yield more poses of a skill, and those of each other one of these joints and robot."""
        yield from self._source(name).taught_paths()
        own = self._source(name).plan
        for other, joints in self._driven.items():
            if other != name and joints == own.joints:
                with suppress(SctrnnError):
                    plan = self._source(other).plan
                    if plan.setup.get("robot") == own.setup.get("robot"):
                        yield plan.poses
