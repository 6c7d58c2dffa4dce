"""A robot file: what is driven and sensed, through which driver, and what stands around it."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.lerobot import Conversion, Motor, from_lerobot
from sctrnn_ros.robot.nao import joints as nao
from sctrnn_ros.robot.sensor import Camera, Sensor
from sctrnn_ros.robot.topic import Topic
from sctrnn_ros.robot.urdf import Urdf, Vector, read_urdf

Positive = Annotated[float, Field(gt=0)]
SIMULATED = {
    "bridge": "naoqi",
    "webots": "naoqi",
    "arm_bridge": "ros2_control",
    "camera_bridge": "ros2_control",
}
"""The driver whose topics each simulator has."""
NAO_LIMITS = {"max_speed": 0.2, "max_acceleration": math.inf}  # NAOqi smooths a step itself.


class Section(BaseModel):
    """A part of a file that a person writes."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Box(Section):
    """A box by its centre and the full length of its edges, in the frame of the URDF's root."""

    centre: Vector
    size: tuple[Positive, Positive, Positive]


class Gripper(Section):
    """A joint that may stall on what it holds. With no topic or action, it moves with the arm.

    Attributes:
        joint: Its name in the joint states.
        joint_states_topic: Where that joint is published, if not with the arm's.
        trajectory_topic: That of a trajectory controller of its own.
        command_topic: That of a forward command controller.
        action: A GripperCommand or ParallelGripperCommand action.
        max_effort: The action's limit on force; 0 stands for a usual one.
        squeeze: Added to each target, as fingers that stop just where they touch grip nothing.
    """

    joint: str
    joint_states_topic: Topic | None = None
    trajectory_topic: Topic | None = None
    command_topic: Topic | None = None
    action: Topic | None = None
    max_effort: float = Field(0.0, ge=0)
    squeeze: float = 0.0

    @property
    def has_controller(self) -> bool:
        """Whether it has a controller of its own."""
        return bool(self.trajectory_topic or self.command_topic or self.action)

    @model_validator(mode="after")
    def _has_one_controller(self) -> "Gripper":
        if sum(map(bool, (self.trajectory_topic, self.command_topic, self.action))) > 1:
            raise ValueError("give only one of trajectory_topic, command_topic and action")
        return self


class GuidingController(Section):
    """The controller that lets a person move the arm, in place of the trajectory controller.

    Attributes:
        name: As the controller manager knows it.
        type: Its plugin, if the arm's launch file does not load it.
        enable_topic: Where it wants True twice a second, as a UR's freedrive does.
    """

    name: str
    type: str | None = None
    enable_topic: Topic | None = None


class Teaching(Section):
    """The `joints` that a teacher guides and a model drives by default, if not all of them."""

    joints: tuple[str, ...] = ()


class Robot(Section):
    """A robot's description. docs/arms.md explains each key."""

    driver: Literal["ros2_control", "naoqi"]
    joints: tuple[str, ...] = Field(min_length=1)
    name: str = ""
    physical: bool = True
    simulator: Literal["bridge", "webots", "arm_bridge", "camera_bridge"] | None = None
    urdf: Path | None = None
    description_topic: Topic = "/robot_description"
    joint_states_topic: Topic = "/joint_states"
    trajectory_topics: tuple[Topic, ...] = Field((), alias="trajectory_topic")
    speed_scaling_topic: Topic = "/speed_scaling_state_broadcaster/speed_scaling"
    max_speed: float = Field(1.0, gt=0, le=1)
    max_acceleration: float = Field(2.5, gt=0, allow_inf_nan=True)
    grippers: tuple[Gripper, ...] = Field((), alias="gripper")
    sensed: dict[str, Sensor] = Field(default_factory=dict)
    camera: Camera = Camera()
    obstacles: dict[str, Box] | None = None
    workspace: Box | None = None
    hand: tuple[str, ...] = ()
    guiding_controller: GuidingController | None = None
    lerobot: dict[str, dict[str, Motor]] = Field(default_factory=dict)
    teaching: Teaching = Teaching()

    @model_validator(mode="before")
    @classmethod
    def _with_a_naos_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("driver") != "naoqi":
            return given
        arms = {"joints": nao.ARMS, "gripper": [{"joint": hand} for hand in nao.HANDS]}
        return NAO_LIMITS | ({} if "joints" in given else arms) | given

    @field_validator("grippers", "hand", "trajectory_topics", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return [given] if isinstance(given, dict | str) else given or ()

    @field_validator("guiding_controller", mode="before")
    @classmethod
    def _a_name_alone(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_consistent(self) -> "Robot":
        if twice := [name for name in self.joints if self.joints.count(name) > 1]:
            raise ValueError(f"joints names {twice[0]} twice. Remove one")
        if self.driver == "ros2_control" and not self.trajectory_topics:
            raise ValueError("add trajectory_topic, such as /arm_controller/joint_trajectory")
        if self.guiding_controller and self.driver != "ros2_control":
            raise ValueError("only ros2_control has a guiding_controller. Remove that key")
        if self.simulator and self.physical:
            raise ValueError("a robot with a simulator is not physical. Add 'physical: false'")
        if self.simulator and self.driver != SIMULATED[self.simulator]:
            raise ValueError(f"{self.simulator} needs 'driver: {SIMULATED[self.simulator]}'")
        sensed = [each for name, sensor in self.sensed.items() for each in sensor.channels(name)]
        if twice := [name for name in sensed if [*self.driven, *sensed].count(name) > 1]:
            raise ValueError(f"the sensed {twice[0]} has the name of another channel. Rename it")
        arms = nao.ARMS if self.driver == "naoqi" else self.driven
        mapped = [name for motors in self.lerobot.values() for name in motors]
        for names, valid in ((self.driven, arms), ([*self.taught, *mapped], self.driven)):
            if unknown := [name for name in names if name not in valid]:
                raise ValueError(str(UnknownNameError("joint", unknown[0], valid)))
        return self

    @property
    def driven(self) -> tuple[str, ...]:
        """Every joint that may be commanded, the grippers' too."""
        return tuple(dict.fromkeys((*self.joints, *(each.joint for each in self.grippers))))

    @property
    def trajectory_topic(self) -> str | None:
        """The first of `trajectory_topics`, which are the names that its controller may have."""
        return next(iter(self.trajectory_topics), None)

    @property
    def state_topics(self) -> tuple[str, ...]:
        """Every topic of joint states: the arm's, and then those of the grippers."""
        own = [each.joint_states_topic for each in self.grippers if each.joint_states_topic]
        return tuple(dict.fromkeys([self.joint_states_topic, *own]))

    @property
    def taught(self) -> tuple[str, ...]:
        """The joints that a teacher guides."""
        return self.teaching.joints or self.driven

    def own_names(self, channels: Collection[str]) -> tuple[str, ...]:
        """Return channels, with each of LeRobot's keys replaced by its joint."""
        joints = {x.name: joint for motors in self.lerobot.values() for joint, x in motors.items()}
        return tuple(joints.get(name, name) for name in channels)

    def from_lerobot(self, channels: Collection[str], robot_type: str) -> Conversion | None:
        """Return the conversion for a data set's channels, or None if they are not LeRobot's."""
        if robot_type in self.lerobot:
            return from_lerobot(self.lerobot[robot_type], robot=self.name)
        if self.own_names(channels) == tuple(channels):
            return None
        raise SctrnnError(
            f"the robot {self.name} knows LeRobot's units for {', '.join(self.lerobot)}, and this "
            f"is of {robot_type or 'no robot_type'}. Add that under 'lerobot' in the robot file."
        )

    def to_lerobot(self) -> Conversion:
        """Return the conversion to the first robot type under `lerobot`."""
        if not self.lerobot:
            raise SctrnnError(f"the robot file of {self.name} has no 'lerobot'. Add that map.")
        robot_type, motors = next(iter(self.lerobot.items()))
        return from_lerobot(motors, robot=self.name).inverse(robot=robot_type)

    def stored_urdf(self) -> Urdf | None:
        """Return the URDF, or None if it has to come from `description_topic`."""
        if self.urdf is None:
            return nao.URDF if self.driver == "naoqi" else None
        urdf = read_urdf(self.urdf)
        urdf.check(self.driven)
        return urdf


def shipped_robots() -> dict[str, Path]:
    """Return the package's own robot files by name."""
    return {path.stem: path for path in sorted(share_path("config", "robots").glob("*.yaml"))}


def read_robot(robot: Path | str) -> Robot:
    """Return a shipped robot by its name, or the one in a YAML file. Its name is the file's."""
    path = shipped_robots().get(str(robot), Path(robot).expanduser())
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise SctrnnError(f"there is no robot file {path}. Check the path.")
        raise UnknownNameError("robot", str(robot), [*shipped_robots(), "YOUR_ROBOT.yaml"])
    given = read_yaml(path, Robot)
    urdf = given.urdf and (path.parent / given.urdf.expanduser()).resolve()
    if urdf and not urdf.is_file():
        raise SctrnnError(
            f"{path}: there is no URDF {urdf}. Give its path from this file's folder."
        )
    return given.model_copy(
        update={"name": given.name or path.stem, "urdf": urdf, "camera": given.camera.beside(path)}
    )
