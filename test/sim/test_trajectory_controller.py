import numpy as np
import pytest

from sctrnn_ros.sim.trajectory_controller import TrajectoryController


@pytest.fixture
def moving():
    controller = TrajectoryController(["a", "b"], np.zeros(2), wraps=np.array([False, True]))
    controller.accept(["b", "a"], [1.0], [[2.0, 1.0]], measured=np.zeros(2))
    controller.step(0.5)
    return controller


@pytest.mark.parametrize(
    ("names", "times", "poses"),
    [
        (["a", "b"], [], []),
        (["a"], [0.1], [[0.0]]),
        (["a", "b"], [0.2, 0.1], [[0.0, 0.0]] * 2),
        (["a", "b"], [-0.1], [[0.0, 0.0]]),
    ],
)
def test_an_empty_or_faulty_trajectory_leaves_the_old_one_running(moving, names, times, poses):
    moving.accept(names, times, poses, measured=moving.command)
    assert moving.step(0.5) == pytest.approx([1.0, 2.0])


def test_a_trajectory_starts_from_the_measured_pose_and_wraps_a_continuous_joint(moving):
    moving.accept(["a", "b"], [1.0], [[100.0, 2 * np.pi]], measured=np.array([0.0, 0.4]))
    assert moving.step(0.5) == pytest.approx([50.0, 0.2])
