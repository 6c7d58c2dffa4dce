import numpy as np
import pytest

from sctrnn_ros.robot.nao.joints import head_margin
from sctrnn_ros.robot.nao.kinematics import (
    FIELD_OF_VIEW,
    camera_pose,
    focal_length,
    hand_position,
    look_at,
)
from sctrnn_ros.vision.gaze import Gaze, Sight
from sctrnn_ros.vision.sphere import Circle

SPHERE, ELSEWHERE = (0.19, -0.08, 0.06), (0.19, -0.01, 0.06)
STEP = 1 / 30


class Head:
    """A head of limited speed whose images are late, with stamps that do not show it."""

    def __init__(self, *, camera="bottom", rate=10, delay=0.0, diameter=0.04):
        self.gaze = Gaze(camera=camera, field_of_view=FIELD_OF_VIEW, diameter=0.04, max_delay=0.7)
        self.camera, self.diameter = camera, diameter
        self.every, self.late = round(30 / rate), round(delay / STEP)
        self.path = [np.zeros(2)] * 30
        self.arm = None

    def run(self, seconds, *spheres):
        for _ in range(round(seconds / STEP)):
            now = len(self.path) * STEP
            self.gaze.feel(now, self.path[-1], self.arm)
            if len(self.path) % self.every == 0:
                self.gaze.see(now, self.circles(spheres), stamp=now, size=(320, 240))
                assert head_margin(*self.gaze.target) >= 0
            way = self.gaze.target - self.path[-1]
            self.path.append(self.path[-1] + way.clip(-1.5 * STEP, 1.5 * STEP))

    def circles(self, spheres):
        position, axes = camera_pose(self.path[-1 - self.late], self.camera)
        sized = [(*sphere, self.diameter)[:4] for sphere in spheres]
        seen = [(*axes.T @ (each[:3] - position), each[3]) for each in sized]
        scaled = [focal_length(320) / z * np.array([x, y, size / 2]) for x, y, z, size in seen]
        return [
            Circle(160 + x, 120 + y, r, 1)
            for x, y, r in scaled
            if r > 0 and abs(x) < 160 and abs(y) < 120
        ]

    def is_on(self, sphere):
        return self.path[-1] == pytest.approx(look_at(sphere, self.camera), abs=0.005)


@pytest.mark.parametrize("rate", [3, 10, 30])
@pytest.mark.parametrize("delay", [0, 0.3, 0.6])
def test_head_settles_without_overshoot_at_any_rate_and_delay(rate, delay):
    head = Head(rate=rate, delay=delay)
    head.run(3, SPHERE)
    assert head.is_on(SPHERE)
    assert np.min(head.path, axis=0)[0] > look_at(SPHERE, "bottom")[0] - 0.01


@pytest.mark.parametrize("diameter", [0.025, 0.07])
def test_head_settles_on_a_sphere_of_another_size(diameter):
    head = Head(delay=0.3, diameter=diameter)
    head.run(6, SPHERE)
    assert head.is_on(SPHERE)


def test_the_front_camera_serves_too():
    head = Head(camera="front")
    head.run(2, (0.3, -0.1, 0.15))
    assert head.is_on((0.3, -0.1, 0.15))


def test_a_sphere_beyond_the_coupled_limit_pins_the_head_there():
    head = Head(camera="front")
    head.run(5, (0.2, -0.12, 0.05))
    assert head.gaze.sight is Sight.TRACKING
    assert head_margin(*head.path[-1]) == pytest.approx(0, abs=1e-6)


def test_a_moved_sphere_is_followed_within_half_a_second():
    head = Head()
    head.run(2, SPHERE)
    head.run(0.5, ELSEWHERE)
    assert head.is_on(ELSEWHERE)


def test_a_sphere_out_of_view_is_searched_for():
    head = Head(rate=3, delay=0.3)
    head.run(2, SPHERE)
    head.run(1.5)
    assert head.gaze.sight is Sight.SEARCHING
    head.run(10, (0.15, 0.12, 0.06))
    assert head.is_on((0.15, 0.12, 0.06))


def test_head_waits_while_the_hand_covers_the_sphere_and_ignores_a_double():
    head = Head()
    head.arm = (0.5, -0.1, 1.0, 0.8)
    sphere = hand_position(head.arm)
    head.run(2, sphere)
    head.run(1, ELSEWHERE, sphere)
    head.run(3, ELSEWHERE)
    assert head.gaze.sight is Sight.COVERED
    assert head.is_on(sphere)


@pytest.mark.parametrize(
    ("arms", "found"),
    [
        ([(0.5, -0.1, 1, 0.8)], True),
        ([(1.5, -1, 0, 0.1)], False),
        ([None, (0.4, -0.3, -0.3, -0.8)], True),
        ([None, (0.4, 0.8, -0.3, -0.1)], False),
    ],
)
def test_half_a_sphere_ends_a_search_only_beside_a_hand(arms, found):
    gaze = Head().gaze
    gaze.feel(0, look_at(SPHERE, "bottom"), *arms)
    assert bool(gaze.see(0, [Circle(160, 120, 28, 0.5)], stamp=0, size=(320, 240))) == found


def disc(diameter, distance, yaw, pitch):
    position, axes = camera_pose((yaw, pitch), "bottom")
    return (*(position + distance * axes[:, 2]), diameter)


@pytest.mark.parametrize(("rate", "delay"), [(3, 0.5), (10, 0.1)])
@pytest.mark.parametrize("size", [(0.22, 0.63), (0.3, 0.6), (0.14, 0.63), (0.4, 2.0)])
@pytest.mark.parametrize("direction", [(0.0, -0.1), (-0.2, -0.3)])
def test_the_sphere_is_preferred_to_a_larger_thing_and_kept_to(rate, delay, size, direction):
    head, other = Head(rate=rate, delay=delay), disc(*size, *direction)
    head.arm, head.path = (0.5, -0.1, 1.0, 0.8), [np.array([-0.15, -0.1])] * 30
    head.run(7, other, SPHERE)
    assert head.is_on(SPHERE)
    head.run(3, other)
    assert head.gaze.sight is Sight.COVERED
    assert head.is_on(SPHERE)


def test_a_large_disc_is_never_taken_and_the_search_goes_on_past_it():
    head, other, sphere = Head(), disc(0.22, 0.63, 0.1, 0.0), (0.1, -0.19, 0.06)
    for _ in range(250):
        head.run(0.1, other)
        assert head.gaze.sight is Sight.SEARCHING
    head = Head()
    head.run(8, other, sphere)
    assert head.is_on(sphere)


def test_a_sphere_as_near_as_that_disc_seems_is_taken():
    head, near = Head(), (0.14, -0.03, 0.09)
    head.run(4, near)
    assert head.is_on(near)
    assert head.gaze.distance == pytest.approx(0.105, abs=0.01)


@pytest.mark.parametrize(("seen_whole", "turn"), [(False, 0.04), (True, 0.0)])
def test_half_a_sphere_is_centred_unless_a_better_view_has_done_that(seen_whole, turn):
    gaze, head = Head().gaze, look_at(SPHERE, "bottom")
    gaze.target = np.array(head)
    gaze.feel(0, head, (0.5, -0.1, 1, 0.8))
    for circle in [Circle(160, 120, 28, 1)] * seen_whole + [Circle(160, 133, 28, 0.45)]:
        assert gaze.see(0, [circle], stamp=0, size=(320, 240))
    assert gaze.target[1] - head[1] == pytest.approx(turn, abs=0.01)
