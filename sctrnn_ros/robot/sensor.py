"""A sensed thing that is no joint of the arm: an entry under `sensed` in a robot file."""

from typing import Literal

from pydantic import BaseModel, Field

POSITION, ORIENTATION = ("X", "Y", "Z"), ("Qx", "Qy", "Qz", "Qw")


class Sensor(BaseModel, extra="forbid", frozen=True):
    """A topic whose values are recorded, fed to the network and guarded for staleness.

    Attributes:
        topic: Where it is published.
        type: Its message. The point of an entry called Marker gives the channels MarkerX, MarkerY
            and MarkerZ, and a pose adds MarkerQx to MarkerQw.
        names: The entries to take from a JointState, which keep their names as channels.
        timeout: Seconds without a message after which the arm is held.
        gaze: The joints that the tracker keeps pointed at it. They then give its direction, so its
            point adds only the distance, as in SphereDistance.
    """

    topic: str
    type: Literal["PointStamped", "PoseStamped", "JointState"] = "PointStamped"
    names: tuple[str, ...] = ()
    timeout: float = Field(1.0, gt=0, le=60)
    gaze: tuple[str, ...] = ()

    def channels(self, name: str) -> tuple[str, ...]:
        """Return the channels of the entry with this name."""
        if self.type == "JointState":
            return self.names
        parts = POSITION + ORIENTATION if self.type == "PoseStamped" else POSITION
        return tuple(name + part for part in (("Distance",) if self.gaze else parts))
