"""What a robot file says of the things that are sensed, and of the camera that may see them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, model_validator

from sctrnn_ros.robot.topic import Topic

CAMERAS = ("front", "bottom")
"""Those that a tracker may look through."""
POSITION, ORIENTATION = ("X", "Y", "Z"), ("Qx", "Qy", "Qz", "Qw")
FAMILIES = {
    "4x4": 50,
    "5x5": 250,
    "6x6": 250,
    "7x7": 250,
    "aruco_original": 1023,  # Number 1023 looks the same upside down.
    "tag16h5": 30,
    "tag25h9": 35,
    "tag36h11": 587,
}
"""How many markers each family has."""
HUES = {
    "red": (0, 15),
    "orange": (28, 12),
    "yellow": (55, 15),
    "green": (125, 45),
    "cyan": (185, 15),
    "blue": (225, 27),
    "purple": (275, 25),
    "pink": (322, 22),
}
"""The middle of each colour's hues, and how far they reach to either side, in degrees."""


def hue_range(colour: str | float) -> tuple[float, float]:
    """Return the middle and the half width, in degrees, of a colour's name or of a hue."""
    if colour in HUES:
        return HUES[str(colour)]
    if not str(colour).replace(".", "", 1).isdecimal() or float(colour) > 360:
        raise ValueError(f"give a hue from 0 to 360 degrees, or one of {', '.join(HUES)}")
    return float(colour), 15


def _known_colour(colour: str | float) -> str | float:
    hue_range(colour)
    return colour


def _known_family(family: str) -> str:
    if family not in FAMILIES:
        raise ValueError(f"give one of {', '.join(FAMILIES)}")
    return family


class Sensor(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """An entry under `sensed`. Its values are recorded, fed to the network and guarded.

    The position of an entry called Cube gives the channels CubeX, CubeY and CubeZ in the URDF's
    root frame, and a pose adds CubeQx to CubeQw. It has one of four sources: a `topic`, a `frame`,
    a `marker` or a `colour`.

    Attributes:
        topic: Where it is published.
        type: The topic's message: PointStamped, PoseStamped, JointState, or with an `id` the full
            name of a detector's list. For another source, PointStamped leaves out the orientation.
        names: The entries to take from a JointState, which keep their names as channels.
        id: The entry to take from a detector's list.
        frame: Its frame on /tf.
        marker: The number of the printed marker on it.
        family: That marker's family.
        size: The side of the marker's black square, in metres.
        colour: The name of its colour, or its hue in degrees.
        height: The z of a coloured thing's middle in the root frame, in metres.
        timeout: Seconds without a reading after which it counts as unseen: 1, or 3 with a gaze.
        gaze: The joints that the NAO's tracker keeps pointed at it. They give its direction, and
            a channel such as SphereDistance says how far it is.
    """

    topic: Topic = ""
    type: str = "PointStamped"
    names: tuple[str, ...] = ()
    id: int | str | None = None
    frame: str = ""
    marker: int | None = Field(default=None, ge=0, strict=True)
    family: Annotated[str, AfterValidator(_known_family)] = "4x4"
    size: float = 0.04
    colour: Annotated[str | float, AfterValidator(_known_colour)] | None = None
    height: float = 0.0
    timeout: float = Field(default=1.0, gt=0, le=60)
    gaze: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _with_its_sources_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if given.get("gaze"):
            return {"timeout": 3.0, "topic": "/tracker/sphere"} | given
        has_pose = "marker" in given or "frame" in given
        return {"type": "PoseStamped"} | given if has_pose else given

    @model_validator(mode="after")
    def _has_one_source(self) -> "Sensor":
        topic = self.topic and not self.gaze
        sources = [topic, self.frame, self.marker is not None, self.colour is not None]
        count = sum(map(bool, sources))
        if count > 1 or not (count or self.gaze) or (self.gaze and self.frame):
            raise ValueError("give one of topic, frame, marker and colour")
        if bool(self.names) != (self.type == "JointState"):
            raise ValueError("give 'names' for a JointState, and for no other type")
        is_list = self.type.count("/") in (1, 2)
        if is_list != (self.id is not None):
            raise ValueError("give 'id' with a list's full type, as in aruco_msgs/msg/MarkerArray")
        if not is_list and self.type not in ("PointStamped", "PoseStamped", "JointState"):
            raise ValueError("give the type PointStamped, PoseStamped, JointState or a list's")
        if (is_list or self.names) and not topic:
            raise ValueError(f"give the topic on which the {self.type} comes")
        if self.colour is not None and self.type != "PointStamped":
            raise ValueError("a colour shows no orientation. Leave out 'type'")
        if self.marker is None and {"size", "family"} & self.model_fields_set:
            raise ValueError("'size' and 'family' belong to a marker. Leave them out")
        if not 0.005 <= self.size <= 0.5:
            raise ValueError("give the marker's size in metres, from 0.005 to 0.5")
        if (self.marker or 0) >= FAMILIES[self.family]:
            raise ValueError(f"give a {self.family} marker from 0 to {FAMILIES[self.family] - 1}")
        return self

    @property
    def is_detected(self) -> bool:
        """Whether this package's detector looks for it."""
        return not (self.topic or self.frame)

    def topic_of(self, name: str) -> str:
        """Return the topic on which the entry with this name comes."""
        return f"/detector/{name}" if self.is_detected else self.topic or "/tf"

    def cure(self, name: str) -> str:
        """Return what to do if the entry with this name does not come."""
        if self.is_detected:
            sign = f"marker {self.marker}" if self.colour is None else f"colour {self.colour}"
            return f"The camera does not show the {sign}. Put it in view, in good light."
        what = self.type if self.id is None else f"entry {self.id}"
        what = f"frame {self.frame}" if self.frame else what
        return f"No {what} comes on {self.topic_of(name)}. Start its node, and put it in view."

    def channels(self, name: str) -> tuple[str, ...]:
        """Return the channels of the entry with this name."""
        if self.type == "JointState":
            return self.names
        turns = () if self.type == "PointStamped" or self.gaze else ORIENTATION
        return self.lengths(name) + tuple(name + part for part in turns)

    def lengths(self, name: str) -> tuple[str, ...]:
        """Return those of its channels that are known to be in metres."""
        if self.type == "JointState":
            return ()
        parts = ("Distance", *POSITION) if self.gaze else POSITION
        return tuple(name + part for part in parts)


class Camera(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """The camera in whose images the detector looks for markers and colours.

    Attributes:
        topic: Its Image messages, or CompressedImage ones if the name ends in /compressed.
        info_topic: Its CameraInfo. The default is camera_info beside the images.
        device: Without a topic, the webcam to open: its number, its path, or a video file.
        resolution: The width and the height to ask of the webcam, in pixels.
        delay: Seconds from the webcam's exposure until it hands the image over.
        calibration: The file that `sctrnn calibrate` writes. For arm.yaml it is arm.camera.yaml.
    """

    topic: Topic = ""
    info_topic: Topic = ""
    device: int | Path = 0
    resolution: tuple[Annotated[int, Field(gt=0)], Annotated[int, Field(gt=0)]] = (640, 480)
    delay: float = Field(default=0.05, ge=0, le=1)
    calibration: Path | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> "Camera":
        if self.topic and {"device", "resolution", "delay"} & self.model_fields_set:
            raise ValueError("device, resolution and delay are for a webcam. Leave them out")
        return self

    def beside(self, robot_file: Path) -> "Camera":
        """Return it with its paths taken from the robot file's folder."""
        folder = robot_file.resolve().parent
        calibration = self.calibration or Path(f"{robot_file.stem}.camera.yaml")
        paths = {"calibration": folder / calibration.expanduser()}
        if isinstance(self.device, Path):
            paths["device"] = folder / self.device.expanduser()
        return self.model_copy(update=paths)


def gaze_joints(sensors: Mapping[str, Sensor]) -> tuple[str, ...]:
    """Return the joints that a tracker points at one of these things."""
    return tuple(name for sensor in sensors.values() for name in sensor.gaze)
