import io

import mujoco
import numpy as np
import pytest
from PIL import Image

from sctrnn_ros.robot.nao.kinematics import camera_pose, focal_length, look_at
from sctrnn_ros.sim.camera import ALL_BUT_THE_HEAD, cast, palette, pixel_rays
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.portrait import Portraitist
from sctrnn_ros.sim.scene import read_scene

AWAY, TOUCHING = (0.1, -0.7, 1.3, 1.3), (0.425, -0.238, 0.766, 0.968)


def posed(head, arm, sphere):
    body = MujocoBody(read_scene())
    body.data.qpos[:6] = (*head, *arm)
    body.move_sphere(sphere)
    mujoco.mj_forward(body.model, body.data)
    return body


def red(image):
    return image[..., 0] // 2 > image[..., 1:].max(axis=-1)


@pytest.mark.parametrize(
    ("camera", "sphere"), [("front", (0.4, 0.1, 0.2)), ("bottom", (0.2, 0, 0))]
)
def test_the_sphere_appears_where_a_pinhole_puts_it(camera, sphere):
    head = (0.1, -0.05)
    origin, axes = camera_pose(head, camera)
    x, y, z = (sphere - origin) @ axes
    rows, columns = np.nonzero(red(posed(head, AWAY, sphere).image(camera)))
    expected = focal_length(320) * np.array([x, y]) / z + (159.5, 119.5)
    np.testing.assert_allclose((columns.mean(), rows.mean()), expected, atol=1)


def test_the_hand_hides_part_of_the_sphere_and_is_blue():
    sphere = read_scene().taught[1]
    head = look_at(sphere, "bottom")
    clear, covered = (posed(head, arm, sphere).image("bottom") for arm in (AWAY, TOUCHING))
    assert 0 < red(covered).sum() < 0.8 * red(clear).sum()
    assert red(covered[..., ::-1]).sum() > 1000


def test_skipping_plain_blocks_changes_next_to_no_pixel():
    body = posed((-0.3, -0.1), TOUCHING, read_scene().taught[1])
    pose = body.data.camera("bottom")
    rays = pixel_rays(320, 240, focal_length(320)).reshape(-1, 3) @ pose.xmat.reshape(3, 3).T
    geoms = cast(body.model, body.data, pose.xpos, rays, groups=ALL_BUT_THE_HEAD)
    exact = palette(body.model).astype(np.uint8)[geoms].reshape(240, 320, 3)
    assert (body.image("bottom") != exact).any(axis=-1).mean() < 0.002


def test_a_film_has_a_frame_for_each_pose():
    scene = read_scene()
    poses = [(0, 0, *AWAY), (0, 0, *TOUCHING)]
    gif = Portraitist(scene, width=240).film(poses, scene.taught[:2], frame_time=0.1)
    film = Image.open(io.BytesIO(gif))
    assert film.n_frames == 2
    assert red(np.array(film.convert("RGB"))).any()
