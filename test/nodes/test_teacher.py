import numpy as np
import pytest

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.reach.experiment import teach
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.teacher import TeacherNode
from sctrnn_ros.robot.nao.kinematics import hand_position, look_at
from sctrnn_ros.sim.body import MOVING
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.teacher import touch_point


def test_each_bag_has_the_head_on_its_sphere_and_the_hand_touching_it(tmp_path):
    teach(tmp_path, demonstrations=1, reaches=1, seed=0)
    scene, bags = read_scene(), read_demonstrations([tmp_path], channels=MOVING)
    for sphere, bag in zip(scene.taught, bags, strict=True):
        assert np.abs(bag.values[:, :2] - look_at(sphere, scene.camera)).max() < 0.03
        misses = np.linalg.norm(hand_position(bag.values[:, 2:]) - touch_point(sphere), axis=1)
        assert misses.min() < 0.006
        assert min(misses[0], misses[-1]) > 0.07


def test_a_teacher_left_waiting_names_what_is_missing(host):
    host.add(BridgeNode, joint_rate=10.0)
    host.add(TeacherNode)
    with pytest.raises(SctrnnError, match="/tracker/start"):
        host.run_for(100)
