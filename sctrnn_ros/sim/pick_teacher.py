"""The desk arm's scripted teacher: it picks up the cube and puts it on the pad.

It is precise at the cube and loose in the air, and no two of its movements take equally long.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from sctrnn_ros.sim.desk_arm import CUBE, OPEN, PAD, URDF

NEAREST, FARTHEST = np.array([0.2, -0.12]), np.array([0.32, 0.04])
"""The corners of the part of the table where the cube may lie."""
TAUGHT = np.array(list(product(*np.linspace(NEAREST, FARTHEST, 3).T)))
HOME = np.array([0.2, 0.0, 0.16, OPEN])
"""Where a pick starts and ends: the gripper's x, y and z, and its opening."""
ABOVE = 0.08  # The height of the gripper when it is clear of the cube.
SHUT = CUBE / 2 - 0.005  # The fingers are pressed this far, and stall on the cube.
PRECISE, LOOSE = 0.001, 0.008  # Standard deviations on each axis, in metres.
TIMING_SCATTER = 0.1  # The standard deviation of each duration, as a fraction of it.

_SHOULDER = URDF.joints["shoulder_pan"].offset[2] + URDF.joints["shoulder_lift"].offset[2]
_LIMB = URDF.joints["elbow"].offset[0]  # The upper arm and the forearm are equally long.
_HAND = URDF.joints["wrist_roll"].offset[0] + URDF.joints["grip"].offset[0]


def pose_for(gripper: ArrayLike) -> np.ndarray:
    """Return the joints for an x, y, z and opening, with the fingers down and parting along y."""
    x, y, z, opening = np.asarray(gripper)
    pan, out, up = np.arctan2(y, x), np.hypot(x, y), z + _HAND - _SHOULDER
    elbow = 2 * np.arccos(np.hypot(out, up) / (2 * _LIMB))
    lift = -np.arctan2(up, out) - elbow / 2
    return np.array([pan, lift, elbow, np.pi / 2 - lift - elbow, pan, opening])


def pick(cube: ArrayLike, *, rng: np.random.Generator, step: float) -> Iterator[np.ndarray]:
    """Yield the joints every `step` seconds of one demonstration, for the cube's x and y."""

    def near(place: ArrayLike, height: float, scatter: float) -> np.ndarray:
        return rng.normal([*np.asarray(place), height], scatter)

    grasp, release = near(cube, CUBE / 2 + 0.002, PRECISE), near(PAD, CUBE / 2 + 0.004, PRECISE)
    moves = [
        (HOME[:3], OPEN, 0.3),
        (near(cube, ABOVE, LOOSE / 2), OPEN, 1.5),
        (grasp, OPEN, 1.2),
        (grasp, SHUT, 1.0),
        (near(cube, ABOVE, LOOSE), SHUT, 1.1),
        (near(PAD, ABOVE, LOOSE), SHUT, 2.4),
        (release, SHUT, 1.1),
        (release, OPEN, 0.9),
        (near(PAD, ABOVE, LOOSE / 2), OPEN, 1.0),
        (HOME[:3], OPEN, 2.2),
        (HOME[:3], OPEN, 0.5),
    ]
    start = HOME
    for point, opening, seconds in moves:
        goal = np.array([*point, opening])
        steps = round(seconds * rng.normal(1, TIMING_SCATTER) / step)
        for s in np.linspace(0, 1, steps + 1)[1:]:
            yield pose_for(start + (goal - start) * s**3 * (10 - 15 * s + 6 * s**2))
        start = goal
