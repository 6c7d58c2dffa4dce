"""The launch files' arguments, and the nodes and parameters that follow from them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from sctrnn_ros.errors import SctrnnError, UnknownNameError

Nodes = dict[str, dict[str, Any]]
"""Parameters by executable. "driver" is naoqi_driver2, and "webots" is Webots with the bridge."""
P = TypeVar("P", bound="Plan")


def argument(default: Any, description: str, *choices: str) -> Any:
    """Declare a launch argument, which has the type of its default."""
    return field(default=default, metadata={"description": description, "choices": choices})


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What both launch files share: the robot, and the tracker that turns its head."""

    robot: str = argument("sim", "What to move.", "sim", "webots", "nao")
    camera: str = argument("bottom", "The camera that watches the sphere.", "bottom", "front")
    headless: bool = argument(False, "Open no window, even if there is a display.")
    position: int = argument(2, "Where the simulated sphere starts: 0 to 4, from the right.")
    domain: int = argument(-1, "A simulation's ROS domain. The default takes an unused one.")
    nao_ip: str = argument("", "The NAO's address. Without it, a running driver is used.")
    nao_port: int = argument(9559, "NAOqi's port.")
    start_driver: bool = argument(True, "With nao_ip, start naoqi_driver. False if it runs.")
    use_sim_time: bool = argument(False, "With robot:=nao, follow 'ros2 bag play --clock'.")

    def __post_init__(self) -> None:
        if self.nao_ip and self.simulated:
            raise SctrnnError("nao_ip is for a physical robot. Add robot:=nao, or leave it out.")
        if self.nao_ip and self.use_sim_time:
            raise SctrnnError("a NAO publishes no /clock. Leave out nao_ip or use_sim_time.")
        if self.domain >= 0 and not self.simulated:
            raise SctrnnError("domain is for a simulation. For a NAO, set ROS_DOMAIN_ID.")

    @classmethod
    def parse(cls: type[P], texts: Mapping[str, str]) -> P:
        """Make a plan from launch arguments.

        Other names may belong to a file that includes ours. One that is nearly ours is a slip, and
        `dryrun:=true` must not pass for a real run.
        """
        names = [entry.name for entry in fields(cls)]
        for name in texts.keys() - names:
            if get_close_matches(name.lower(), names, cutoff=0.8):
                raise UnknownNameError("argument", name, names)
        values: dict[str, Any] = {}
        for entry in fields(cls):
            name = entry.name
            kind: Any = type(entry.default)
            if (text := texts.get(name)) is None:
                continue
            choices = entry.metadata["choices"]
            if kind is bool:
                text, choices = text.lower(), ("true", "false")
            if choices and text not in choices:
                raise UnknownNameError(name, text, choices)
            try:
                values[name] = text == "true" if kind is bool else kind(text)
            except ValueError:
                wanted = "a whole number" if kind is int else "a number"
                raise SctrnnError(f"{name} is {text!r}. Give {wanted}.") from None
        return cls(**values)

    @property
    def simulated(self) -> bool:
        """Whether the robot is a simulated one."""
        return self.robot != "nao"

    @property
    def window(self) -> bool:
        """Whether a simulator shows itself."""
        return not self.headless and bool(os.environ.get("DISPLAY"))

    def nodes(self) -> Nodes:
        """Return what to start."""
        clock = {"use_sim_time": self.simulated or self.use_sim_time}
        return {name: values | clock for name, values in (self._body() | self._task()).items()}

    def _body(self) -> Nodes:
        if self.robot == "sim":
            return {"bridge": {"position": self.position, "viewer": self.window}}
        if self.robot == "webots":
            return {"webots": {"position": self.position}}
        address = {"nao_ip": self.nao_ip, "nao_port": self.nao_port}
        driver = {"driver": address} if self.nao_ip and self.start_driver else {}
        return driver | {"stiffness": address}

    def _task(self) -> Nodes:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Record(Plan):
    """Teaching. A NAO stays still until its head is tapped."""

    out: str = argument("demonstrations", "The folder that the bags are added to.")
    teacher: str = argument("auto", "Who guides the arm.", "auto", "scripted", "person")
    metronome: float = argument(0.0, "Seconds between the beats spoken to a person, or 0.")
    demonstrations: int = argument(2, "How many the scripted teacher gives at each position.")
    reaches: int = argument(15, "How many the scripted teacher makes in a demonstration.")
    seed: int = argument(-1, "Seeds the scripted teacher. The default is the number of bags.")

    def nodes(self) -> Nodes:
        """Return what to start. With nobody teaching or watching, time runs as fast as it can."""
        nodes = super().nodes()
        if self.robot == "sim" and "teacher" in nodes and not self.window:
            nodes["bridge"]["followers"] = [name for name in nodes if name != "bridge"]
            return {name: values | {"lockstep": True} for name, values in nodes.items()}
        return nodes

    def _task(self) -> Nodes:
        nodes: Nodes = {
            "tracker": {"camera": self.camera, "autostart": self.simulated},
            "recorder": {"out": self.out, "robot": self.robot, "camera": self.camera},
        }
        if self.teacher == "scripted" and not self.simulated:
            raise SctrnnError("the scripted teacher cannot guide a physical robot. Leave it out.")
        if self.teacher == "person" or not self.simulated:
            return nodes | {"session": {"metronome": self.metronome}}
        # A later session must not repeat the first one's demonstrations exactly.
        bags = len(list(Path(self.out).expanduser().glob("demo_*")))
        lesson = {"demonstrations": self.demonstrations, "reaches": self.reaches}
        return nodes | {"teacher": lesson | {"seed": bags if self.seed < 0 else self.seed}}


@dataclass(frozen=True, kw_only=True)
class Generate(Plan):
    """Reaching. A NAO stays still until /controller/start is called."""

    model: str = argument("", "The model file. A simulation defaults to the shipped one.")
    playback: str = argument("", "A demonstration to play back instead of a model.")
    dry_run: bool = argument(False, "Command nothing, and publish what would be commanded.")
    compliant: bool = argument(False, "Be firm where the model is precise, and soft elsewhere.")
    allow_other_setup: bool = argument(False, "Accept a model from another robot or camera.")
    seed: int = argument(0, "Seeds the network's noise.")

    def _body(self) -> Nodes:
        nodes = super()._body()
        if self.dry_run:
            nodes.pop("stiffness", None)
        return nodes

    def _task(self) -> Nodes:
        return {
            "tracker": {"camera": self.camera, "autostart": self.simulated and not self.dry_run},
            "controller": {
                "robot": self.robot,
                "camera": self.camera,
                "model": os.path.expanduser(self.model),  # noqa: PTH111 (Path turns "" into ".")
                "playback": os.path.expanduser(self.playback),  # noqa: PTH111
                "dry_run": self.dry_run,
                "compliant": self.compliant,
                "allow_other_setup": self.allow_other_setup,
                "seed": self.seed,
            },
        }
