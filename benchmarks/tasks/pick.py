"""Pick and place with a three-joint arm and a 0/1 gripper, on kinematics alone.

The teacher is scripted. Its pace differs by up to 30 % between demonstrations, and by 10 % more
from one movement to the next. It is exact at the cube and at the goal, and loose on the way.
"""

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration

CHANNELS = ("cube_x", "cube_y", "pan", "lift", "elbow", "gripper")
SENSED = CHANNELS[:2]
LINK = 0.3
HOME, GOAL = np.array([0.25, 0.0, 0.3]), np.array([0.2, 0.3, 0.02])
TABLE = np.array([[0.3, -0.15], [0.45, 0.05]])
"""Opposite corners of where the cube may be, in metres."""

ABOVE = np.array([0, 0, 0.1])
EXACT, LOOSE = 0.0007, 0.01  # Standard deviations on each axis, in metres.
ENCODER = 1e-4


def joints(hand: np.ndarray) -> np.ndarray:
    """Return (pan, lift, elbow) for hand positions of shape (..., 3)."""
    x, y, z = np.moveaxis(hand, -1, 0)
    bend = np.arccos(np.linalg.norm(hand, axis=-1) / (2 * LINK))
    return np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y)) + bend, -2 * bend], axis=-1)


def hand(rows: np.ndarray) -> np.ndarray:
    """Return the hand's position for rows of CHANNELS."""
    pan, lift, elbow = np.moveaxis(rows[..., 2:5], -1, 0)
    out, up = (LINK * (wave(lift) + wave(lift + elbow)) for wave in (np.cos, np.sin))
    return np.stack([out * np.cos(pan), out * np.sin(pan), up], axis=-1)


def places(rng: np.random.Generator) -> np.ndarray:
    """Return nine places for the cube, each drawn at random in its ninth of the table."""
    cells = np.stack(np.meshgrid(range(3), range(3)), axis=-1).reshape(-1, 2)
    return TABLE[0] + np.ptp(TABLE, axis=0) * (rng.permutation(cells) + rng.random((9, 2))) / 3


def demonstrate(
    cube: np.ndarray,
    rng: np.random.Generator,
    *,
    rate: float = 10.0,
    goal: np.ndarray = GOAL,
    detour: float = 0.0,
) -> Demonstration:
    """Pick the cube up, set it down and go home. The carry bulges sideways by `detour` metres."""
    grasp, release = rng.normal([*cube, GOAL[2]], EXACT), rng.normal(goal, EXACT)
    over_cube, lifted, over_goal, left = rng.normal(
        np.array([grasp, grasp, release, release]) + ABOVE, LOOSE
    )
    start, end = rng.normal(HOME, EXACT, (2, 3))
    points = [start, over_cube, grasp, grasp, grasp, lifted, over_goal]
    points += [release, release, release, left, end, end]
    seconds = np.array([1.8, 1.0, 0.5, 0.5, 1.0, 2.0, 1.0, 0.5, 0.5, 1.0, 1.8, 0.5])
    seconds *= rng.uniform(0.7, 1.3) * rng.normal(1, 0.1, len(seconds))
    ends = np.cumsum(seconds)
    times = np.arange(0, ends[-1], 1 / rate)[:, None]
    s = np.clip((times - ends + seconds) / seconds, 0, 1)
    done = s**3 * (10 - 15 * s + 6 * s**2)
    path = start + done @ np.diff(points, axis=0)
    path[:, 0] += detour * np.sin(np.pi * done[:, 5])
    closed = (ends[2] <= times) & (times < ends[7])
    angles = ENCODER * np.round(joints(path) / ENCODER)
    values = np.hstack([np.tile(cube, (len(times), 1)), angles, closed])
    source = f"pick at {cube[0]:.3f}, {cube[1]:.3f}"
    return Demonstration(source=source, channels=CHANNELS, values=values, rate=rate)


def misses(runs: np.ndarray) -> np.ndarray:
    """Return the hand's distance from the cube as the gripper closes, in each run. Never is inf."""
    closed = runs[..., -1] > 0.5
    rows = runs[np.arange(len(runs)), closed.argmax(axis=1)]
    cubes = np.column_stack([rows[:, :2], np.full(len(rows), GOAL[2])])
    return np.where(closed.any(axis=1), np.linalg.norm(hand(rows) - cubes, axis=1), np.inf)
