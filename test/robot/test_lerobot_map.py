import numpy as np
import pytest

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.description import read_robot

SO101 = read_robot("so101")
KEYS = ("elbow_flex.pos", "gripper.pos", "gripper.pos_command", "CubeX")


@pytest.mark.parametrize(
    ("robot_type", "elbow"), [("so_follower", 0.8727), ("so101_follower", 0.845)]
)
def test_lerobots_values_become_the_urdfs_positions(robot_type, elbow):
    theirs = Demonstration(
        source="set", channels=KEYS, values=[[50, 0, 100, 0.3]], kinds={KEYS[0]: "degrees"}
    )
    ours = SO101.from_lerobot(KEYS, robot_type).demonstration(theirs)
    assert ours.channels == ("elbow_flex", "gripper", "gripper_command", "CubeX")
    assert ours.values[0] == pytest.approx([elbow, -0.1745, 1.7453, 0.3], abs=1e-4)
    assert (ours.kinds, ours.setup) == ({}, {"robot": "so101"})


def test_the_way_there_and_back_changes_nothing():
    rows = np.random.default_rng(0).uniform(-1, 1, (5, 6))
    ours = Demonstration(source="bag", channels=SO101.driven, values=rows)
    theirs = SO101.to_lerobot().demonstration(ours)
    assert theirs.values[:, 0] == pytest.approx(np.degrees(rows[:, 0]))
    back = SO101.from_lerobot(theirs.channels, theirs.setup["robot"]).demonstration(theirs)
    assert (back.channels, back.values) == (ours.channels, pytest.approx(rows))


def test_units_are_never_guessed():
    assert SO101.from_lerobot(SO101.driven, "so101") is None
    with pytest.raises(SctrnnError, match="this is of koch_follower"):
        SO101.from_lerobot(KEYS, "koch_follower")
