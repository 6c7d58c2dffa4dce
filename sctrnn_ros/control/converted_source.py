"""A skill that was learned in other names and units than the robot's, such as LeRobot's."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from sctrnn_ros.control.source import Outlook, Proposal, SkillSource
from sctrnn_ros.data.region import Region
from sctrnn_ros.robot.lerobot import Conversion


class ConvertedSource(SkillSource):
    """Shows a source to the loop in the robot's terms, so that the guards see radians and metres.

    Args:
        source: The skill, in its own terms.
        conversion: From those to the robot's.
    """

    def __init__(self, source: SkillSource, conversion: Conversion) -> None:
        self._source, self._there = source, conversion
        self._back, own = conversion.inverse(robot=""), source.plan
        ends = self._for_robot(np.array([own.low, own.high]))
        region = own.region
        if region:
            names = tuple(map(conversion.name, region.channels))
            region = Region(names, conversion.rows(region.channels, region.places))
        self.plan = replace(
            own,
            joints=tuple(map(conversion.name, own.joints)),
            start=self._for_robot(own.start),
            low=ends.min(axis=0),
            high=ends.max(axis=0),
            poses=self._for_robot(own.poses),
            kinds=conversion.kinds(own.kinds),
            sensed=tuple(map(conversion.name, own.sensed)),
            region=region,
            starts=None if own.starts is None else self._for_robot(own.starts),
        )

    @property
    def phase(self) -> float | None:
        """See `SkillSource`."""
        return self._source.phase

    def needs(self, *, anew: bool) -> Collection[str]:
        """See `SkillSource`."""
        return self._source.needs(anew=anew)

    def preview(
        self, start: np.ndarray, measured: Mapping[str, float], margins: Mapping[str, float]
    ) -> Outlook:
        """See `SkillSource`."""
        back = self._back
        margins = {back.name(name): x * abs(back.scale(name)) for name, x in margins.items()}
        outlook = self._source.preview(self._for_skill(start), back.values(measured), margins)
        return outlook._replace(path=self._for_robot(outlook.path))

    def taught_paths(self) -> Iterator[np.ndarray]:
        """See `SkillSource`."""
        return map(self._for_robot, self._source.taught_paths())

    def astray(self, pose: np.ndarray) -> float:
        """See `SkillSource`."""
        return self._source.astray(self._for_skill(pose))

    def restart(self) -> None:
        """See `Source`."""
        self._source.restart()
        self._copy_state()

    def begin(self, start: np.ndarray) -> None:
        """See `SkillSource`."""
        self._source.begin(self._for_skill(start))
        self._copy_state()

    def entry(
        self, arm: np.ndarray, measured: Mapping[str, float], *, near: float
    ) -> tuple[float, np.ndarray] | None:
        """See `SkillSource`."""
        found = self._source.entry(self._for_skill(arm), self._back.values(measured), near=near)
        return found and (found[0], self._for_robot(found[1]))

    def join(self, phase: float, pose: np.ndarray, measured: Mapping[str, float]) -> None:
        """See `SkillSource`."""
        self._source.join(phase, self._for_skill(pose), self._back.values(measured))
        self._copy_state()

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """See `Source`."""
        proposal = self._source.propose(self._for_skill(sent), self._back.values(measured))
        self._copy_state()
        if proposal is None:
            return None
        there = self._there
        variance = {there.name(x): v * there.scale(x) ** 2 for x, v in proposal.variance.items()}
        angles, mean = self._for_robot(proposal.angles), there.values(proposal.mean)
        return replace(proposal, angles=angles, mean=mean, variance=variance)

    def _copy_state(self) -> None:
        source = self._source
        self.is_back, self.outcome = source.is_back, source.outcome
        self.failure, self.attempt = source.failure, source.attempt

    def _for_robot(self, poses: np.ndarray) -> np.ndarray:
        return self._there.rows(self._source.plan.joints, poses)

    def _for_skill(self, poses: np.ndarray) -> np.ndarray:
        return self._back.rows(self.plan.joints, poses)
