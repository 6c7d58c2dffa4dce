import numpy as np
import pytest

from sctrnn_ros.robot.nao.joints import head_margin
from sctrnn_ros.robot.nao.kinematics import look_at
from sctrnn_ros.sim.motion import HIGH, LOW, Motion
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.teacher import lift, path, reaching, touch_point

SCENE = read_scene()


def test_the_positions_are_the_papers_and_leave_the_head_free():
    np.testing.assert_allclose(np.linalg.norm(np.diff(SCENE.taught, axis=0), axis=1), 0.07)
    assert SCENE.taught[-1][1] == 0
    assert SCENE.positions[1::2] == SCENE.untaught
    assert 2 * SCENE.sphere_radius <= 0.04
    assert all(head_margin(*look_at(sphere, SCENE.camera)) > 0.2 for sphere in SCENE.positions)


@pytest.mark.parametrize("sphere", SCENE.positions)
def test_the_teacher_touches_precisely_and_retreats_loosely(sphere):
    rng, body = np.random.default_rng(1), MujocoBody(SCENE, image_width=160)
    motion, rows = Motion(body), []
    body.move_sphere(sphere)
    for point in path(body.hand(), lift(rng) + reaching(sphere, reaches=12, rng=rng), step=0.1):
        body.guide(point)
        motion.step(0.1)
        rows.append((body.hand(), body.angles()[:6], body.touching()))
    hand, angles, touching = map(np.array, zip(*rows, strict=True))
    onsets = 1 + np.flatnonzero(np.diff(touching.astype(int)) > 0)
    assert len(onsets) == 12

    cycles = np.split(np.linalg.norm(hand - touch_point(sphere), axis=1), onsets)[1:]
    assert max(cycle.min() for cycle in cycles) < 0.006
    assert min(cycle.max() for cycle in cycles) > 0.07
    assert np.std([cycle.max() for cycle in cycles]) > 0.006
    assert len(set(onsets % 5)) >= 4, "the touches are locked to the 2 Hz samples"
    assert np.all((angles[touching] > LOW[:6] + 0.02) & (angles[touching] < HIGH[:6] - 0.02))
