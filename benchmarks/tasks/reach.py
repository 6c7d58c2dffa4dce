"""The NAO's reach on kinematics alone: the scripted teacher, with no physics and no camera."""

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.robot.nao.kinematics import camera_pose, hand_position, look_at
from sctrnn_ros.sim import teacher

SENSED = ("HeadYaw", "HeadPitch", "SphereDistance")
CHANNELS = (*SENSED, "RShoulderPitch", "RShoulderRoll", "RElbowYaw", "RElbowRoll")
LINE = np.array([[0.2, -0.14, 0.05], [0.2, -0.07, 0.05], [0.2, 0.0, 0.05]])
VOLUME = np.array([[0.15, -0.14, 0.03], [0.19, -0.02, 0.1]])
"""Opposite corners of a box of sphere positions that the hand can reach, in metres."""

POSTURE = np.array([0.3, -0.2, 1.2, 0.9])
ENCODER = 0.00153
DISTANCE_NOISE = 0.001  # Metres, from one image to the next.


def sensed(sphere: np.ndarray) -> np.ndarray:
    """Return the head's angles and the sphere's distance, with the bottom camera on the sphere."""
    gaze = look_at(sphere, "bottom")
    return np.array([*gaze, np.linalg.norm(sphere - camera_pose(gaze, "bottom")[0])])


def arm(hand: np.ndarray) -> np.ndarray:
    """Return the angles nearest POSTURE that put the hand at each of `hand`, shape (T, 3)."""
    angles = np.tile(POSTURE, (len(hand), 1))
    for _ in range(12):
        now = hand_position(angles)
        jacobian = (hand_position(angles[:, None] + 1e-6 * np.eye(4)) - now[:, None]) / 1e-6
        wanted = hand - now + np.einsum("tj,tjx->tx", angles - POSTURE, jacobian)
        best = POSTURE + np.einsum("tx,txj->tj", wanted, np.linalg.pinv(jacobian))
        angles += np.clip(best - angles, -0.3, 0.3)
    return angles


def places(count: int, rng: np.random.Generator) -> np.ndarray:
    """Return sphere positions drawn at random in VOLUME."""
    return rng.uniform(VOLUME[0], VOLUME[1], (count, 3))


def demonstrate(
    sphere: np.ndarray,
    rng: np.random.Generator,
    *,
    reaches: int = 15,
    rate: float = 2.0,
    aim: np.ndarray | None = None,
    scatter: float = teacher.TOUCH_SCATTER,
) -> Demonstration:
    """Reach for the sphere, or for `aim`, at a pace that is up to 30 % off the usual.

    Each touch is off by `scatter` metres on each axis.
    """
    moves = teacher.reaching(sphere if aim is None else aim, reaches=reaches, rng=rng)
    if more := np.sqrt(scatter**2 - teacher.TOUCH_SCATTER**2):
        errors = (rng.normal(0, more, (reaches, 1, 3)) * [[1], [1], [0], [0]]).reshape(-1, 3)
        moves = [
            teacher.Move(goal + x, time) for (goal, time), x in zip(moves, errors, strict=True)
        ]
    start = teacher.lift(rng)[0].goal
    path = [start, *teacher.path(start, moves, step=1 / (rate * rng.uniform(0.7, 1.3)))]
    values = np.hstack([np.tile(sensed(sphere), (len(path), 1)), arm(np.array(path))])
    resolution = ENCODER * min(1, 10 / rate) ** 2  # Or a fast rate would show only the encoder.
    values = resolution * np.round(values / resolution)
    values[:, 2] += rng.normal(0, DISTANCE_NOISE, len(values))
    source = f"reach at {np.round(sphere, 3).tolist()}"
    return Demonstration(source=source, channels=CHANNELS, values=values, rate=rate)


def misses(run: np.ndarray, sphere: np.ndarray, *, period: float) -> np.ndarray:
    """Return the least distance from hand to touch point in each stretch of 1.4 periods."""
    apart = np.linalg.norm(hand_position(run[:, -4:]) - teacher.touch_point(sphere), axis=1)
    return np.array([each.min() for each in np.array_split(apart, int(len(apart) / 1.4 / period))])
