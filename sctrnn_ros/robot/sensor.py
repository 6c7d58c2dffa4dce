"""A sensed thing that is no joint of the arm: an entry under `sensed` in a robot file."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from sctrnn_ros.robot.topic import Topic

CAMERAS = ("front", "bottom")
"""Those that a tracker may look through."""
POSITION, ORIENTATION = ("X", "Y", "Z"), ("Qx", "Qy", "Qz", "Qw")


class Sensor(BaseModel, extra="forbid", frozen=True):
    """A topic whose values are recorded, fed to the network and guarded for staleness.

    Attributes:
        topic: Where it is published.
        type: Its message. The point of an entry called Marker gives the channels MarkerX, MarkerY
            and MarkerZ, and a pose adds MarkerQx to MarkerQw.
        names: The entries to take from a JointState, which keep their names as channels.
        timeout: Seconds without a message after which the arm is held: 1, or 3 with a gaze.
        gaze: The joints that the tracker keeps pointed at it. They then give its direction, so its
            point adds only the distance, as in SphereDistance.
    """

    topic: Topic
    type: Literal["PointStamped", "PoseStamped", "JointState"] = "PointStamped"
    names: tuple[str, ...] = ()
    timeout: float = Field(3.0, gt=0, le=60)
    gaze: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _a_tracker_takes_longer(cls, given: Any) -> Any:
        return (
            {"timeout": 1.0} | given if isinstance(given, dict) and "gaze" not in given else given
        )

    @model_validator(mode="after")
    def _names_go_with_a_joint_state(self) -> "Sensor":
        if bool(self.names) != (self.type == "JointState"):
            raise ValueError("give 'names' for a JointState, and for no other type")
        return self

    def channels(self, name: str) -> tuple[str, ...]:
        """Return the channels of the entry with this name."""
        if self.type == "JointState":
            return self.names
        turns = ORIENTATION if self.type == "PoseStamped" and not self.gaze else ()
        return self.lengths(name) + tuple(name + part for part in turns)

    def lengths(self, name: str) -> tuple[str, ...]:
        """Return those of its channels that are known to be in metres."""
        parts = () if self.type == "JointState" else ("Distance",) if self.gaze else POSITION
        return tuple(name + part for part in parts)


def gaze_joints(sensors: Mapping[str, Sensor]) -> tuple[str, ...]:
    """Return the joints that a tracker points at one of these things."""
    return tuple(name for sensor in sensors.values() for name in sensor.gaze)
