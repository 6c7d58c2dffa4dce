"""Images of markers at known poses, made with nothing of the simulator's camera."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from sctrnn_ros.vision.lens import Lens
from sctrnn_ros.vision.markers import pattern

LENS = Lens(size=(320, 240), focal=(400, 400), centre=(159.5, 119.5))


def pose_of(position, *, tilt=30.0, turn=0.0):
    """A marker that faces the camera, is turned in its plane, and leans back by some degrees."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("zx", [turn, 180 - tilt], degrees=True).as_matrix()
    pose[:3, 3] = position
    return pose


def paste(rgb, pose, *, number=0, family="4x4", size=0.04, lens=LENS):
    cells = pattern(family, number)
    texture = np.kron(np.where(cells, 200, 10), np.ones((12, 12))).astype(np.float32)
    texel, middle = size / (len(cells) - 2) / 12, (len(texture) - 1) / 2
    on_marker = np.array([[texel, 0, -texel * middle], [0, -texel, texel * middle], [0, 0, 1]])
    finer = np.array([[3, 0, 1], [0, 3, 1], [0, 0, 1]])
    warp = finer @ lens.matrix @ pose[:3, [0, 1, 3]] @ on_marker
    layers = np.dstack([texture, np.ones_like(texture)])
    fine = cv2.warpPerspective(layers, warp, tuple(3 * x for x in lens.size))
    light, cover = cv2.split(cv2.resize(fine, lens.size, interpolation=cv2.INTER_AREA))
    linear = 255 * (rgb / np.float32(255)) ** 2.2 * (1 - cover[..., None]) + light[..., None]
    return (255 * (cv2.GaussianBlur(linear, (0, 0), 0.6) / 255) ** (1 / 2.2)).astype(np.uint8)


def table():
    return np.full((240, 320, 3), (170, 150, 125), np.uint8)


def noisy(rgb, rng, level=4.0):
    return (rgb + level * rng.standard_normal(rgb.shape, np.float32)).clip(0, 255).astype(np.uint8)
