"""Storing what a person guides in a correction as a bag, and learning it between two runs."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from rosbags.typesys import Stores, get_typestore

from sctrnn_ros.control.loop import Loop, State
from sctrnn_ros.control.repertoire import Repertoire
from sctrnn_ros.data.formats import bag_folder
from sctrnn_ros.data.formats.bag_messages import SENSED_TOPIC
from sctrnn_ros.data.formats.bag_writer import BagWriter
from sctrnn_ros.data.labels import label
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.model_file import write_skills
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.training.correction import KEY, check_correctable, correct

STATES, STATE_TYPE = "/joint_states", "sensor_msgs/msg/JointState"


class Corrections:
    """Adds a bag to a folder for each correction, and gives the loop the corrected skills.

    Each skill is always the one of the model file with all of the folder's corrections for it.
    So a correction is undone by moving its bag aside. The model file itself is never changed.

    Attributes:
        path: Where the corrected model is kept.
    """

    def __init__(self, node: BaseNode, folder: Path, repertoire: Repertoire, loop: Loop) -> None:
        self._node, self._folder, self._repertoire, self._loop = node, folder, repertoire, loop
        self._taught = dict(repertoire.skills)
        self.path = folder / "corrected.safetensors"
        check_correctable(self._taught[loop.skill.name])
        if loop.skill.source.model is None:
            raise SctrnnError("a model in another robot's names and units cannot be corrected.")
        folder.mkdir(parents=True, exist_ok=True)
        bag_folder.check_setup(folder, {"robot": repertoire.robot.name})
        self._types = get_typestore(Stores.ROS2_HUMBLE)
        self._bag: BagWriter | None = None
        self._poses: list[list[float]] = []
        self._counts: dict[str, int] = {}
        self._new: list[Path] = []
        self._due = set(self._taught)
        self.learn()

    def follow(self) -> None:
        """Open or close the bag as the loop's state has changed."""
        state = self._loop.state
        try:
            if state is State.GUIDED and not self._bag:
                self._open()
            elif state is not State.GUIDED and self._bag:
                self._close(self._bag, was_given_back=state is State.TAKING_BACK)
        except (OSError, SctrnnError) as error:
            self._bag = None
            self._loop.stop(f"the correction cannot be kept in {self._folder}: {error}")

    def read_joints(self, positions: Mapping[str, float]) -> None:
        """Note a joint state, and each reading that has been believed since the last one."""
        if not self._bag:
            return
        watchdog = self._loop.watchdog
        self._write(self._bag, STATES, positions)
        self._poses.append([watchdog.joints.positions[name] for name in self._loop.plan.joints])
        for name, thing in watchdog.sensed.items():
            if self._counts.get(name, 0) != thing.count:
                self._counts[name], own = thing.count, thing.sensor.channels(name)
                values = {channel: x for channel, x in thing.values.items() if channel in own}
                self._write(self._bag, SENSED_TOPIC, values)

    def undo(self) -> str:
        """Set aside the last correction of the skill in charge, and return where it went."""
        name = self._loop.skill.name
        if not (bags := self._bags(name)):
            raise SctrnnError(f"{self._folder} has no correction to undo.")
        self._due.add(name)
        return f"Moved to {bag_folder.discard(bags[-1])}. The next run is without it."

    def learn(self) -> None:
        """Bring the skills up to date with the folder, if that has changed and no run is begun."""
        if not (self._due and self._loop.is_between_runs):
            return
        due, self._due = self._due, set()
        for name in due:
            self._repertoire.replace(self._corrected(name))
        self._new = []
        if any(map(self._bags, self._taught)) or self.path.exists():
            write_skills(self.path, list(self._repertoire.skills.values()))
            self._node.get_logger().info(f"Wrote {self.path}")

    def _corrected(self, name: str) -> Model:
        """Learn one correction after another. One that spoils the verdict is left out."""
        model, logger = self._taught[name], self._node.get_logger()
        for bag in self._bags(name):
            try:
                better = correct(model, read_demonstrations([bag], channels=model.channels))
                if model.verdict.passed and not better.verdict.passed:
                    raise SctrnnError(better.verdict.summary)
            except SctrnnError as error:
                where = bag_folder.discard(bag) if bag in self._new else bag
                logger.warning(f"The correction {where} is not used. {error}")
            else:
                model = better
                logger.info(f"Learned the correction {bag}.")
        return model

    def _bags(self, name: str) -> list[Path]:
        bags = []
        for path in self._folder.glob("demo_*/metadata.yaml"):
            metadata = bag_folder.read_metadata(path)
            notes = metadata.custom_data if metadata else {}
            if KEY in notes and label(notes) == self._label(name):
                bags.append(path.parent)
        return sorted(bags, key=lambda bag: (len(bag.name), bag.name))

    def _label(self, name: str) -> str:
        """That of the skill's demonstrations, unless several skills have to be told apart."""
        return name if len(self._taught) > 1 else label(self._taught[name].setup)

    def _open(self) -> None:
        skill = self._loop.skill
        model = self._taught[skill.name]
        check_correctable(model)
        notes = model.setup | {"joints": ",".join(model.driven), "sensed": ",".join(model.sensed)}
        notes |= {"robot": self._repertoire.robot.name, "skill": self._label(skill.name)}
        notes[KEY] = skill.source.situation()
        self._poses, self._counts = [], {}
        self._bag = BagWriter(
            bag_folder.claim_next(self._folder),
            topics=dict.fromkeys((STATES, SENSED_TOPIC), STATE_TYPE),
            custom_data={key: value for key, value in notes.items() if value},
        )

    def _close(self, bag: BagWriter, *, was_given_back: bool) -> None:
        self._bag = None
        bag.commit()
        bag.close()
        if was_given_back and self._poses and np.ptp(self._poses, axis=0).max() > 0.01:
            self._new.append(bag.path)
            self._due.add(self._loop.skill.name)
            self._node.get_logger().info(f"Saved {bag.path}. It is learned when this run ends.")
        else:
            why = "The arm was not moved" if was_given_back else "The correction was stopped"
            self._node.get_logger().info(f"{why}. Moved it to {bag_folder.discard(bag.path)}")

    def _write(self, bag: BagWriter, topic: str, values: Mapping[str, float]) -> None:
        types, none, nanoseconds = self._types.types, np.empty(0), round(self._node.now() * 1e9)
        stamp = types["builtin_interfaces/msg/Time"](*divmod(nanoseconds, 10**9))
        header = types["std_msgs/msg/Header"](stamp, "")
        state = types[STATE_TYPE](header, list(values), np.array([*values.values()]), none, none)
        bag.write(topic, nanoseconds, bytes(self._types.serialize_cdr(state, STATE_TYPE)))
