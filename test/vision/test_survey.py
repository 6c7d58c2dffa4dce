"""Calibration from corners that are worked out, with no images."""

import numpy as np
import pytest
from pictures import pose_of

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.vision.board import Board, BoardView
from sctrnn_ros.vision.lens import Lens, angle_between, from_vector
from sctrnn_ros.vision.survey import Survey

LENS = Lens(size=(640, 480), focal=(570, 568), centre=(325, 235), distortion=(-0.2, 0.07, 0, 0))
CAMERA = from_vector(np.array([2.0, 1.5, -0.5, 0.05, 0.02, 0.1]))
BOARD = from_vector(np.array([0.3, -1.2, 0.4, 0.1, 0.02, 0.03]))
POINTS = 0.026 * np.array([(x - 2.5, y - 1.5, 0) for x in range(6) for y in range(4)])


def survey(*, on_hand=False, lens=None, scale=1.0, tilts=(0.35, 0.35, 0.35), slip=0.0, arm=0.0):
    rng, result = np.random.default_rng(0), Survey(Board())
    result.lens = lens
    for index in range(15):
        place = (0.11 * (index % 3 - 1), 0.04 * (index // 3 - 2), rng.uniform(0.33, 0.42))
        seen = pose_of(place, tilt=0) @ from_vector(np.r_[rng.normal(0, tilts), 0, 0, 0])
        carrier = CAMERA @ seen @ np.linalg.inv(BOARD)
        if index > 7:
            carrier[:3, 3] += slip * carrier[:3, 0]
        hand = np.linalg.inv(carrier) if on_hand else carrier
        hand = hand @ from_vector(rng.normal(0, arm, 6) * (3, 3, 3, 1, 1, 1))
        pixels = rng.normal(LENS.project(scale * POINTS @ seen[:3, :3].T + seen[:3, 3]), 0.15)
        assert result.is_new(hand)
        result.add(np.zeros((480, 640), np.uint8), BoardView(POINTS, pixels), hand)
        assert not result.is_new(hand)
    return result


@pytest.mark.parametrize(
    "case",
    [{}, {"on_hand": True}, {"lens": LENS}, {"arm": 0.001}],
    ids=["fixed", "on the wrist", "known lens", "inexact arm"],
)
def test_the_camera_is_found_as_exactly_as_is_said(case):
    fit = survey(**case).solve()
    assert fit.on_hand == case.get("on_hand", False)
    assert fit.lens.focal == pytest.approx(LENS.focal, rel=0.005)
    assert angle_between(fit.camera, CAMERA) < np.radians(0.5)
    point = np.array([0.05, 0.05, 0.4, 1])
    ray = fit.lens.rays(LENS.project(point[None, :3]))[0]
    found = fit.camera @ np.r_[ray * 0.4 * fit.lens.focal[0] / LENS.focal[0], 1]
    assert np.linalg.norm(found - CAMERA @ point) < 2 * fit.error < 0.004


@pytest.mark.parametrize(
    ("tilts", "advice"), [((0, 0, 0.5), "another axis"), ((0.01, 0.01, 0.01), "two axes")]
)
def test_poses_that_cannot_fix_the_camera_give_advice_and_no_result(tilts, advice):
    poses = survey(tilts=tilts)
    assert poses.solve() is None
    assert advice in poses.needs()[0]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"scale": 0.96}, r"seem to be 25\.0 mm"), ({"slip": 0.04}, "disagree by")],
    ids=["shrunk by the printer", "slipped"],
)
def test_a_bad_result_is_refused(fault, cause):
    with pytest.raises(SctrnnError, match=cause):
        survey(**fault).solve()


def test_the_first_pose_is_answered_with_all_that_is_needed():
    poses, corner = Survey(Board()), BoardView(POINTS, np.full((24, 2), 50.0))
    poses.add(np.zeros((480, 640), np.uint8), corner, np.eye(4))
    count, tilt, edges = poses.needs()
    assert (count, "two axes" in tilt) == ("14 more poses", True)
    assert "the right and the bottom" in edges
