"""A robot's joints under LeRobot's names and in its units: `lerobot` in a robot file."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pydantic import BaseModel, model_validator

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.recording import COMMAND_SUFFIX


class Motor(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """One joint as LeRobot knows it: position = offset + scale * value.

    Attributes:
        name: Its key in a data set, such as `gripper.pos`.
        values: Any two of its values there.
        positions: The joint's positions at those, in radians or metres.
    """

    name: str
    values: tuple[float, float]
    positions: tuple[float, float]

    @model_validator(mode="after")
    def _can_be_inverted(self) -> "Motor":
        if self.values[0] == self.values[1] or self.positions[0] == self.positions[1]:
            raise ValueError("give two different values, and two different positions")
        return self

    @property
    def scale(self) -> float:
        """Radians or metres for each of LeRobot's units."""
        return (self.positions[1] - self.positions[0]) / (self.values[1] - self.values[0])

    @property
    def offset(self) -> float:
        """The position at which LeRobot reads 0."""
        return self.positions[0] - self.scale * self.values[0]


class Conversion:
    """Renames some channels and changes their units. Any other channel stays as it is.

    Args:
        changes: For each old name, the new name, scale and offset: new = offset + scale * old.
        robot: What the robot is called on the new side.
    """

    def __init__(self, changes: Mapping[str, tuple[str, float, float]], *, robot: str) -> None:
        self._changes, self.robot = changes, robot

    def inverse(self, *, robot: str) -> "Conversion":
        """Return the way back."""
        changes = {}
        for old, (new, scale, offset) in self._changes.items():
            changes[new] = old, 1 / scale, -offset / scale
        return Conversion(changes, robot=robot)

    def name(self, channel: str) -> str:
        """Return a channel's new name. That of a joint's command follows the joint's."""
        return self._change(channel)[0]

    def scale(self, channel: str) -> float:
        """Return the new units for each old one."""
        return self._change(channel)[1]

    def rows(self, channels: tuple[str, ...], rows: np.ndarray) -> np.ndarray:
        """Convert values of shape (..., channels)."""
        _, scales, offsets = zip(*map(self._change, channels), strict=True)
        return np.array(offsets) + np.array(scales) * rows

    def values(self, values: Mapping[str, float]) -> dict[str, float]:
        """Convert values by their names."""
        converted = {}
        for channel, value in values.items():
            name, scale, offset = self._change(channel)
            converted[name] = offset + scale * value
        return converted

    def kinds(self, kinds: Mapping[str, str]) -> dict[str, str]:
        """Keep what holds in any units: that a channel is a switch."""
        kept = {}
        for channel, kind in kinds.items():
            if kind == "switch" or self._change(channel) == (channel, 1.0, 0.0):
                kept[self.name(channel)] = kind
        return kept

    def demonstration(self, old: Demonstration) -> Demonstration:
        """Convert a demonstration."""
        return replace(
            old,
            channels=tuple(map(self.name, old.channels)),
            values=self.rows(old.channels, old.values),
            kinds=self.kinds(old.kinds),
            setup={**old.setup, "robot": self.robot},
        )

    def _change(self, channel: str) -> tuple[str, float, float]:
        joint = channel.removesuffix(COMMAND_SUFFIX)
        name, scale, offset = self._changes.get(joint, (joint, 1.0, 0.0))
        return name + channel[len(joint) :], scale, offset


def from_lerobot(motors: Mapping[str, Motor], *, robot: str) -> Conversion:
    """Return the conversion from LeRobot's keys to these joints."""
    changes = {motor.name: (joint, motor.scale, motor.offset) for joint, motor in motors.items()}
    return Conversion(changes, robot=robot)
