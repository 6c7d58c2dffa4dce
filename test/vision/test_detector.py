import cv2
import numpy as np
import pytest
from pictures import LENS, noisy, paste, pose_of, table

from sctrnn_ros.robot.sensor import FAMILIES, Sensor
from sctrnn_ros.vision.detector import Detector, draw
from sctrnn_ros.vision.following import PoseChooser
from sctrnn_ros.vision.image import GREEN
from sctrnn_ros.vision.lens import angle_between
from sctrnn_ros.vision.markers import corner_points

POSE = pose_of((0.03, -0.02, 0.4), turn=20)
ABOVE = pose_of((0, 0, 0.5), tilt=0)  # A camera that looks straight down at z = 0.


def look(detector, rgb, stamp=0.0):
    return detector.look(rgb, stamp=stamp, lens=LENS, camera=ABOVE)


def distance(first, second):
    return np.linalg.norm(first[:3, 3] - second[:3, 3])


@pytest.mark.parametrize(("family", "turn"), list(zip(FAMILIES, range(10, 360, 45), strict=True)))
def test_a_marker_of_any_family_is_located_whichever_way_it_is_turned(family, turn):
    pose, number = pose_of((0.03, -0.02, 0.4), turn=turn), FAMILIES[family] - 1
    image = noisy(paste(table(), pose, number=number, family=family), np.random.default_rng(0))
    seen = look(Detector({"Cube": Sensor(marker=number, family=family)}), image)
    assert distance(seen.poses["Cube"], pose) < 0.001
    assert angle_between(seen.poses["Cube"], pose) < np.radians(0.5)
    assert (draw(image, seen) == GREEN).all(axis=2).any()


def test_no_other_marker_passes_for_the_wanted_one():
    detector = Detector({f"Thing{number}": Sensor(marker=number) for number in range(50)})
    small = pose_of((0, 0, 0.8))
    for number in range(0, 50, 7):
        assert list(look(detector, paste(table(), small, number=number)).poses) == [
            f"Thing{number}"
        ]
        assert not look(detector, paste(table(), small, number=number, family="6x6")).poses


@pytest.mark.parametrize("finger", [30, 230])
def test_a_marker_that_a_finger_slides_over_is_either_right_or_not_seen(finger):
    clear, detector = paste(table(), POSE), Detector({"Cube": Sensor(marker=0)})
    errors = []
    for edge in range(158, 180):
        image = clear.copy()
        image[:, :edge] = finger
        poses = look(detector, image).poses
        errors.append(distance(poses["Cube"], POSE) if poses else np.nan)
    assert errors[0] < 0.001
    assert np.isnan(errors[-1])
    assert np.nanmax(errors) < 0.003


def test_two_copies_of_a_marker_give_no_pose():
    image = paste(paste(table(), POSE), pose_of((-0.06, 0.03, 0.4)))
    seen = look(Detector({"Cube": Sensor(marker=0)}), image)
    assert (len(seen.outlines["Cube"]), seen.poses) == (2, {})


@pytest.mark.parametrize("is_placed", [False, True])
def test_the_pose_does_not_flip_where_single_images_do(is_placed):
    pose, points = pose_of((0, 0, 1.0), tilt=25), corner_points(0.04)
    corners = LENS.project(points @ pose[:3, :3].T + pose[:3, 3])
    camera = np.linalg.inv(pose) if is_placed else None
    rng, chooser = np.random.default_rng(1), PoseChooser()
    fits = [LENS.flat_poses(points, rng.normal(corners, 0.1)) for _ in range(300)]
    alone = [angle_between(each[0][0], pose) > 0.4 for each in fits]
    chosen = [angle_between(chooser.choose(each, camera), pose) > 0.4 for each in fits]
    assert sum(alone) > 10
    assert not any(chosen[20:])


@pytest.mark.parametrize(("errors", "expected"), [((0.003, 0.011), 1), ((0.003, 0.05), 0)])
def test_an_upright_pose_outweighs_a_lasting_flaw_but_not_a_clear_fit(errors, expected):
    leaning, upright = pose_of((0, 0, 0.5), tilt=-45), pose_of((0, 0, 0.5), tilt=45)
    chooser, fits = PoseChooser(), list(zip((leaning, upright), errors, strict=True))
    for _ in range(100):
        assert chooser.choose(fits, np.linalg.inv(upright)) is fits[expected][0]


def test_a_colour_is_placed_on_the_table_unless_it_is_partly_hidden_or_has_a_rival():
    detector = Detector({"Ball": Sensor(colour="blue", height=0.1)})
    image = table()
    image[60:90, 200:230] = (30, 70, 200)
    image[150:200, 40:90] = (200, 30, 30)
    place = (ABOVE @ look(detector, image).poses["Ball"])[:3, 3]
    assert place == pytest.approx([0.055, 0.045, 0.1], abs=0.001)
    hidden, doubled = image.copy(), image.copy()
    hidden[:, 218:] = 90
    doubled[160:190, 200:230] = (30, 70, 200)
    assert not look(detector, hidden).poses
    assert not look(detector, doubled).poses
    assert look(detector, image).poses


def test_a_moved_camera_is_noticed_and_a_changed_scene_is_not():
    rng = np.random.default_rng(0)
    scene = np.full((600, 800, 3), 170, np.uint8)
    for x, y, side, grey in rng.integers((0, 0, 3, 0), (800, 600, 14, 140), (500, 4)):
        scene[y : y + side, x : x + rng.integers(3, 14)] = grey
    scene = cv2.GaussianBlur(scene, (0, 0), 0.8)
    view = scene[60:540, 80:720]
    busy = view // 3 * 2
    busy[:, :250] = 60  # An arm.
    busy[300:440, 400:600] = view[270:410, 380:580]  # A book that was pushed.
    detector = Detector({}, reference=view[..., 0].copy())
    images = [view, busy, scene[60:540, 84:724], view * 0, view, scene[10:490, 150:790]]
    moved = []
    for stamp, image in enumerate(images):
        look(detector, noisy(image, rng), stamp)
        moved.append(detector.has_moved)
    assert moved == [False, False, True, True, False, True]
