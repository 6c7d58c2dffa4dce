"""Poses are looked up through static and moving frames."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sctrnn_ros.data.transforms import TransformGraph


def pose(x=0.0, y=0.0, yaw=0.0):
    return [x, y, 0, *Rotation.from_euler("z", yaw, degrees=True).as_quat()]


def assert_pose(found, expected):
    np.testing.assert_allclose(found[:3], expected[:3], atol=1e-12)
    assert abs(found[3:] @ expected[3:]) == pytest.approx(1)


@pytest.fixture
def graph():
    """A camera on a base that stands in the world. The cube moves, and turns past 180 degrees."""
    graph = TransformGraph(history=10)
    graph.add("world", "base", pose(5, 5))
    graph.add("/base", "camera", pose(1, 0, 90))
    graph.add("camera", "cube", pose(2, 0, -170), 1.2)
    graph.add("camera", "cube", pose(1, 0, 170), 1.0)
    return graph


def test_a_pose_is_interpolated_and_carried_along_any_path(graph):
    assert_pose(graph.lookup("cube", "base", 1.05), pose(1, 1.25, 265))
    assert_pose(graph.lookup("base", "cube", 1.1), pose(1.5, -1, 90))
    graph.add("world", "table", pose(6, 5))
    assert_pose(graph.lookup("cube", "table", 1.1), pose(0, 1.5, 270))
    assert graph.lineage("cube") == ["cube", "camera", "base", "world"]


def test_a_pose_is_unknown_far_from_its_stamps_and_across_a_gap(graph):
    graph.add("camera", "cube", pose(9), 5.0)
    found = graph.trace("cube", "camera", np.array([0.5, 1.3, 3.0, 4.9, 6.0]))
    np.testing.assert_array_equal(found[:, 0], [np.nan, 2, np.nan, 9, np.nan])
    assert graph.lookup("cube", "moon", 1.1) is None


def test_a_stale_frame_above_the_shared_ancestor_is_no_obstacle(graph):
    graph.add("map", "world", pose(), -100.0)
    assert_pose(graph.lookup("cube", "base", 1.0), pose(1, 1, 260))


def test_a_frame_may_change_its_parent(graph):
    graph.add("base", "cube", pose(7), 1.3)
    np.testing.assert_allclose(graph.trace("cube", "base", np.array([1.21, 1.29]))[:, 0], [1, 7])


def test_old_poses_are_forgotten_and_so_are_all_when_the_clock_is_reset(graph):
    graph.add("camera", "cube", pose(), 11.1)
    assert graph.stamps("cube") == [1.2, 11.1]
    graph.add("camera", "cube", pose(), 0.0)
    assert graph.stamps("cube") == [0.0]


def test_what_is_no_pose_is_ignored(graph):
    graph.add("camera", "cube", [0] * 7, 1.1)
    graph.add("camera", "cube", [np.nan, 0, 0, 0, 0, 0, 1], 1.1)
    assert_pose(graph.lookup("cube", "camera", 1.1), pose(1.5, 0, 180))


def test_a_search_through_a_circle_of_frames_ends(graph):
    graph.add("cube", "world", pose())
    assert graph.lookup("cube", "moon", 1.1) is None
