"""The phase of each step of a sequence: afterwards by dynamic time warping, or live by a filter.

Both weigh the same two things: how far a step is from the mean motion at a phase, and how far the
pace is from the usual. The libraries' warping has no penalty on the pace, and so leaps wherever a
motion pauses. Nor can it go round a cycle again and again.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sctrnn_ros.motion.phase import Line, Phase, resample
from sctrnn_ros.motion.template import Template

FINENESS = 4
"""The points of the mean motion that one step passes at the usual pace."""

ADVANCES = np.arange(3 * FINENESS + 1)
PENALTIES = (np.log((ADVANCES + 0.5) / (FINENESS + 0.5)) / 0.5) ** 2 / 2
"""The log of the pace has a standard deviation of 0.5: wide, so that the poses decide."""


def warp(
    template: Template, sequences: Sequence[np.ndarray], means: np.ndarray
) -> list[np.ndarray]:
    """Return each step's phase.

    On a line the phases run from 0 to 1. On a circle they start anywhere, and count on.

    Args:
        template: It gives the pace, and the weight of each difference.
        sequences: Each of shape (T, L).
        means: Shape (sequences, N, L): the mean motion in each one's scene.
    """
    phase, points = template.phase, means.shape[1]
    is_line = isinstance(phase, Line)
    fine = phase.grid(FINENESS * (points - is_line) + is_line)
    phases = []
    for values, mean in zip(sequences, means, strict=True):
        count = points if is_line else max(2, round(len(values) / template.steps * points))
        steps = features(resample(values, count), Line()) * template.weights
        expected = phase.lookup(features(mean, phase) * template.weights, fine)
        # A teacher who hesitates is at rest, and then it costs nothing to fall behind.
        speeds = np.linalg.norm(steps[:, values.shape[1] :], axis=1)
        haste = (
            (speeds / (0.25 * speeds.mean() + 1e-300)).clip(0.1, 1) if is_line else speeds * 0 + 1
        )
        path = _cheapest_path(_costs(steps, expected), haste, is_line=is_line)
        phases.append(resample(_smooth(path) * fine[1], len(values)))
    return phases


def follow(template: Template, values: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Return each step's expected phase, given only the steps up to it (the forward algorithm).

    Args:
        template: It gives the pace, and the weight of each difference.
        values: Shape (T, L), at the network's rate.
        mean: Shape (N, L): the mean motion in their scene.
    """
    phase, is_line = template.phase, isinstance(template.phase, Line)
    fine = phase.grid(max(len(ADVANCES), round(FINENESS * template.steps)) + is_line)
    weights = template.weights[: values.shape[1]]
    costs = _costs(values * weights, phase.lookup(mean * weights, fine))
    moves = np.exp(-PENALTIES) + 0.1 * (ADVANCES == 0)
    belief = (fine == 0 if is_line else fine >= 0).astype(float)
    phases, code = np.zeros(len(values)), phase.encode(fine)
    for step, likelihood in enumerate(np.exp(-costs)):
        belief = belief * likelihood / (belief @ likelihood)
        phases[step] = phase.decode(belief @ code, near=phases[step - 1])
        belief, beyond = np.split(np.convolve(belief, moves), [len(fine)])
        if is_line:
            belief[-1] += beyond.sum()
        else:
            belief[: len(beyond)] += beyond
    return phases


def features(motions: np.ndarray, phase: Phase) -> np.ndarray:
    """Put the velocities beside the poses, so that a pause or a turn matches its like."""
    velocities = gaussian_filter1d(motions, 1.0, axis=-2, order=1, mode=phase.edges)
    return np.concatenate([motions, velocities], axis=-1)


def _costs(steps: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return minus the log-likelihood, under Student's t, of each step at each point."""
    steps, expected = steps - expected[0], expected - expected[0]
    squares = (steps**2).sum(axis=1)[:, None] + (expected**2).sum(axis=1) - 2 * steps @ expected.T
    return 3 * np.log1p(squares.clip(0) / steps.shape[1] / 3)


def _cheapest_path(costs: np.ndarray, haste: np.ndarray, *, is_line: bool) -> np.ndarray:
    """Return the point of each step (Viterbi). `haste` scales the penalty for being slow."""
    points = costs.shape[1]
    origins = np.arange(points) - ADVANCES[:, None]
    barred = np.where(is_line & (origins < 0), np.inf, 0)
    origins %= points
    penalties = (PENALTIES * np.where(ADVANCES < FINENESS, haste[:, None], 1))[..., None]
    if is_line:
        costs[0, 1:] = np.inf
    for step in range(1, len(costs)):
        costs[step] += (costs[step - 1][origins] + penalties[step] + barred).min(axis=0)

    path = [points - 1 if is_line else int(costs[-1].argmin())]
    for step in range(len(costs) - 1, 0, -1):
        at = path[-1] % points
        totals = costs[step - 1, origins[:, at]] + penalties[step, :, 0] + barred[:, at]
        path.append(path[-1] - int(totals.argmin()))
    return np.array(path[::-1], float) - path[-1] // points * points


def _smooth(path: np.ndarray) -> np.ndarray:
    """Keep both ends, and rise at every step, so that the path can be inverted."""
    margin = len(path) - 1
    mirrored = np.pad(path, margin, mode="reflect", reflect_type="odd")
    smooth = gaussian_filter1d(mirrored, 1.5)[margin : margin + len(path)]
    return 0.999 * smooth + 0.001 * np.linspace(path[0], path[-1] + 1e-6, len(path))
