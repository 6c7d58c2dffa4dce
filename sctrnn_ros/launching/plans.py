"""Which nodes run with which parameters: for the launch files, the verbs and the experiments."""

import os
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.launching.arguments import argument
from sctrnn_ros.launching.robots import Outline, outline

Nodes = dict[str, dict[str, Any]]
"""Parameters by executable. "driver" is naoqi_driver2, and "webots" is Webots with the bridge."""


@dataclass(frozen=True, kw_only=True)
class Launch:
    """What teaching and generating share: the robot, and the nodes that see for it."""

    robot: str = argument("sim", "What to move: sim, webots, nao, or the path of a robot file.")
    camera: str = argument("bottom", "The camera that watches the sphere.", "bottom", "front")
    picture: str = argument("", "A JPEG file that is kept showing what the detector sees.")
    headless: bool = argument(False, "Open no window, even if there is a display.")
    scene: str = argument("", "A YAML file with the simulated NAO's bench and places.")
    position: int = argument(-1, "The sphere's place, from 0 at the right. Default: the middle.")
    domain: int = argument(-1, "A simulation's ROS domain. The default takes an unused one.")
    nao_ip: str = argument("", "The NAO's address. Without it, a running driver is used.")
    nao_port: int = argument(9559, "NAOqi's port.")
    start_driver: bool = argument(True, "With nao_ip, start naoqi_driver. False if it runs.")
    use_sim_time: bool = argument(False, "Follow the clock of 'ros2 bag play --clock' or Gazebo.")

    def __post_init__(self) -> None:
        if self.nao_ip and (self.simulated or not self.outline.naoqi):
            raise SctrnnError("nao_ip is for a physical NAO. Add robot:=nao, or leave it out.")
        if self.nao_ip and self.use_sim_time:
            raise SctrnnError("a NAO publishes no /clock. Leave out nao_ip or use_sim_time.")
        if self.domain >= 0 and not self.simulated:
            raise SctrnnError("domain is for a simulation. For a robot, set ROS_DOMAIN_ID.")
        if self.scene and not (self.simulated and self.outline.naoqi):
            raise SctrnnError("a scene is for the simulated NAO. Leave it out.")
        if self.picture and not self.outline.detected:
            raise SctrnnError("a picture is for a robot that senses markers or colours. Add one.")

    @cached_property
    def outline(self) -> Outline:
        """What kind of robot it is."""
        return outline(self.robot)

    @property
    def simulated(self) -> bool:
        """Whether the robot's simulator is among the nodes."""
        return bool(self.outline.simulator)

    @property
    def window(self) -> bool:
        """Whether a simulator shows itself."""
        return not self.headless and bool(os.environ.get("DISPLAY"))

    def parameters(self) -> Nodes:
        """Return what to start."""
        return self._body() | self._task()

    def nodes(self) -> Nodes:
        """Return the same for separate processes, which have to agree on a clock."""
        clock = {"use_sim_time": self.simulated or self.use_sim_time}
        return {name: values | clock for name, values in self.parameters().items()}

    def _body(self) -> Nodes:
        simulator, naoqi = self.outline.simulator, self.outline.naoqi
        if not naoqi:
            return {simulator: {"viewer": self.window}} if simulator else {}
        if simulator:
            place = {} if self.position < 0 else {"position": self.position}
            viewer = {"viewer": self.window} if simulator == "bridge" else {}
            return {simulator: self._scene() | place | viewer}
        address = {"nao_ip": self.nao_ip, "nao_port": self.nao_port}
        driver = {"driver": address} if self.nao_ip and self.start_driver else {}
        return driver | {"stiffness": address}

    def _scene(self) -> dict[str, Any]:
        return {"scene": _path(self.scene)} if self.scene else {}

    def _vision(self, *, autostart: bool) -> Nodes:
        nodes: Nodes = {}
        if self.outline.tracked:
            nodes["tracker"] = {"camera": self.camera, "autostart": autostart} | self.outline.target
        if self.outline.detected:
            nodes["detector"] = {"robot": self.robot, "picture": self.picture}
        return nodes

    def _setup(self) -> dict[str, Any]:
        return {"robot": self.robot} | ({"camera": self.camera} if self.outline.tracked else {})

    def _task(self) -> Nodes:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Record(Launch):
    """Teaching. A physical robot stays still until its head is tapped or a key is pressed."""

    out: str = argument("demonstrations", "The folder that the bags are added to.")
    skill: str = argument("", "A name for the motion, which is noted in the bags.")
    teacher: str = argument("auto", "Who guides the arm.", "auto", "scripted", "person")
    metronome: float = argument(0.0, "Seconds between the beats spoken to a person, or 0.")
    demonstrations: int = argument(2, "How many the scripted teacher gives at each position.")
    reaches: int = argument(15, "How many the scripted teacher makes in a demonstration.")
    seed: int = argument(-1, "Seeds the scripted teacher. The default is the number of bags.")

    @property
    def scripted(self) -> bool:
        """Whether the scripted teacher guides the arm."""
        possible = self.simulated and (self.outline.tracked or not self.outline.naoqi)
        if self.teacher == "scripted" and not possible:
            raise SctrnnError("the scripted teacher guides only a simulated robot. Leave it out.")
        return possible and self.teacher != "person"

    def nodes(self) -> Nodes:
        """Return what to start. With nobody teaching or watching, time runs as fast as it can."""
        nodes = super().nodes()
        simulator = self.outline.simulator
        if self.scripted and simulator != "webots" and not self.window:
            nodes[simulator]["followers"] = [name for name in nodes if name != simulator]
            return {name: values | {"lockstep": True} for name, values in nodes.items()}
        return nodes

    def _task(self) -> Nodes:
        nodes = self._vision(autostart=self.simulated)
        nodes["recorder"] = self._setup() | {"out": self.out, "skill": self.skill}
        if not self.scripted:
            return nodes | {"session": {"robot": self.robot, "metronome": self.metronome}}
        # A later session must not repeat the first one's demonstrations exactly.
        bags = len(list(Path(self.out).expanduser().glob("demo_*")))
        seed = bags if self.seed < 0 else self.seed
        teacher = {"demonstrations": self.demonstrations, "seed": seed}
        if not self.outline.naoqi:
            return nodes | {"arm_teacher": teacher}
        return nodes | {"teacher": teacher | {"reaches": self.reaches} | self._scene()}


@dataclass(frozen=True, kw_only=True)
class Generate(Launch):
    """Moving. A physical robot stays still until /controller/start is called."""

    model: str = argument("", "The model file. The simulated NAO defaults to the shipped one.")
    skill: str = argument("", "Which of the model's skills to run, or several in order, as A,B.")
    take_over: bool = argument(False, "Let a person begin a motion, and finish it.")
    correct: str = argument("", "A folder for corrections. A tap then hands the arm over.")
    playback: str = argument("", "A demonstration to play back instead of a model.")
    noise: float = argument(1.0, "Scales the variation: 1 is as learned, and 0 is none.")
    speed: float = argument(1.0, "The share of the taught speed, from 0.1 to 1.")
    dry_run: bool = argument(False, "Command nothing, and publish what would be commanded.")
    compliant: bool = argument(False, "Be firm where the model is precise, and soft elsewhere.")
    allow_other_setup: bool = argument(False, "Accept a model from another robot or camera.")
    sequence: int = argument(-1, "The demonstration, from 0, to begin as. Default: their mean.")
    tries: int = argument(3, "How often a motion is tried before it has failed.")
    seed: int = argument(0, "Seeds the network's noise.")

    def _body(self) -> Nodes:
        nodes = super()._body()
        if self.dry_run:
            nodes.pop("stiffness", None)
        return nodes

    def _task(self) -> Nodes:
        if self.compliant and not self.outline.naoqi:
            raise SctrnnError("only a NAO can be compliant. Leave that out.")
        controller = {
            "model": _path(self.model),
            "playback": _path(self.playback),
            "skill": self.skill,
            "take_over": self.take_over,
            "correct": _path(self.correct),
            "noise": self.noise,
            "speed": self.speed,
            "dry_run": self.dry_run,
            "allow_other_setup": self.allow_other_setup,
            "sequence": self.sequence,
            "tries": self.tries,
            "seed": self.seed,
            **({"compliant": True} if self.compliant else {}),
        }
        return self._vision(autostart=False) | {
            "controller": self._setup() | self._scene() | controller
        }


@dataclass(frozen=True, kw_only=True)
class Calibrate:
    """Calibrating a camera. A simulated arm is guided by a scripted teacher."""

    robot: str
    square: float = 26.0
    poses: int = 15
    tolerance: float = 5.0
    hand: str = ""
    picture: str = ""

    @property
    def simulated(self) -> bool:
        """Whether the robot's simulator is among the nodes."""
        return bool(outline(self.robot).simulator)

    def parameters(self) -> Nodes:
        """Return what to start."""
        simulator = outline(self.robot).simulator
        if simulator not in ("", "camera_bridge"):
            raise SctrnnError("this simulator has no camera to calibrate. Use camera_bridge.")
        return (
            {simulator: {"calibrate": True, "image_rate": 4.0, "joint_rate": 20.0}}
            if simulator
            else {}
        ) | {"calibrator": asdict(self)}


def _path(text: str) -> str:
    return text and str(Path(text).expanduser())
