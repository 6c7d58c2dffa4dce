"""Where on a motion the arm is, and the steps that bring a network to that point."""

import numpy as np

from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.motion.template import Template


def least_spread(template: Template) -> float:
    """Return what to add to the teacher's spread, which a few demonstrations understate.

    It is a share of the motion's size. A cyclic demonstration counts as three.
    """
    repetitions = len(template.regression.places) * (3 if isinstance(template.phase, Circle) else 1)
    return float(np.hypot(0.055, 0.14 / repetitions))


def nearest_phase(
    motion: Motion, placed: np.ndarray, values: np.ndarray, *, near: float, within: float = 4.0
) -> float | None:
    """Return the phase at which some values lie on the motion, or None if they are off it.

    Args:
        motion: Its spread says how far is far.
        placed: Shape (N, L): its mean in this scene.
        values: Shape (L,).
        near: The last known phase, which tells the way out from the way back.
        within: The most standard deviations, as a root mean square, that count as on the motion.
    """
    template, space = motion.template, motion.space
    deviation = np.hypot(template.spread, _least_deviation(motion))
    deviation[:, space.is_switch] = np.ptp(placed[:, space.is_switch], axis=0) / 10 + 1e-9
    squares = np.square((placed - values) / deviation)[:, space.is_controlled].mean(axis=1)
    if squares.min() > within**2:
        return None
    apart = template.grid - near
    apart = apart - np.round(apart) if isinstance(template.phase, Circle) else apart
    costs = squares + 3 * np.log1p((apart / np.where(apart < 0, 0.04, 0.12)) ** 2)
    return float(template.grid[np.where(squares > within**2, np.inf, costs).argmin()])


def lead_up(motion: Motion, mean: np.ndarray, phase: float, end: np.ndarray | None) -> np.ndarray:
    """Return the mean motion up to a phase, at the network's rate, shape (steps, L).

    Args:
        motion: A cyclic one gives a cycle and a half.
        mean: Shape (N, L): its mean in the mean scene.
        phase: Where to stop.
        end: The values to bend towards, by up to three standard deviations.
    """
    template = motion.template
    length = 1.5 if isinstance(template.phase, Circle) else phase
    phases = np.linspace(phase - length, phase, 1 + round(length * template.steps))
    steps = motion.at(mean, phases)
    if end is not None:
        spread = np.hypot(motion.at(template.spread, phase), _least_deviation(motion) / 2)
        most = 3 * spread * ~motion.space.is_switch
        shares = np.linspace(1, 0, len(steps))[::-1, None] ** 2  # A single step gets all of it.
        steps += shares * (end - steps[-1]).clip(-most, most)
    return steps


def _least_deviation(motion: Motion) -> np.ndarray:
    driven = np.count_nonzero(motion.space.is_controlled)
    return least_spread(motion.template) * motion.template.sizes / np.sqrt(driven)
