"""Dynamic time warping onto a template, with a penalty on changes of pace.

The libraries' warping has no such penalty, and so leaps wherever a motion pauses. Nor can it go
round a cyclic template again and again.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

FINENESS = 4
"""The points of a template that one step passes at the usual pace."""

ADVANCES = np.arange(3 * FINENESS + 1)
PACE_SPREAD = 0.5
"""The standard deviation of the log of the pace: wide, so that the poses decide where they can."""

PENALTIES = (np.log((ADVANCES + 0.5) / (FINENESS + 0.5)) / PACE_SPREAD) ** 2 / 2
MOST_COSTS = 10_000_000
"""Sequences are warped abreast while their table of costs stays below this size."""

SMOOTHING = 1.5
"""Steps over which the whole-numbered path is smoothed."""


def warp(
    sequences: Sequence[np.ndarray], templates: np.ndarray, *, cyclic: bool
) -> list[np.ndarray]:
    """Return where each step lies on its sequence's template, counted in the template's points.

    A one-shot path runs from the first point to the last. A cyclic one starts anywhere, and counts
    on past the last.

    Args:
        sequences: Each of shape (steps, F), in standard deviations.
        templates: Shape (sequences, points, F), in the same.
        cyclic: Whether the first point follows the last.
    """
    points, half = templates.shape[1], len(sequences) // 2
    if half and max(map(len, sequences)) * len(sequences) * points > MOST_COSTS:
        halves = (slice(half), slice(half, None))
        return [path for x in halves for path in warp(sequences[x], templates[x], cyclic=cyclic)]
    costs = np.zeros((max(map(len, sequences)), len(sequences), points), np.float32)
    for index, (rows, template) in enumerate(zip(sequences, templates, strict=True)):
        rows, template = rows - template[0], template - template[0]
        squares = (rows**2).sum(axis=1)[:, None] + (template**2).sum(axis=1) - 2 * rows @ template.T
        costs[: len(rows), index] = 3 * np.log1p(squares.clip(0) / rows.shape[1] / 3)  # Student's.
    if not cyclic:
        costs[0, :, 1:] = np.inf

    origins = np.arange(points) - ADVANCES[:, None]
    penalties = np.where(cyclic | (origins >= 0), PENALTIES[:, None], np.inf).astype(np.float32)
    origins %= points
    for step in range(1, len(costs)):
        costs[step] += (costs[step - 1][:, origins] + penalties).min(axis=1)

    paths = []
    for index, rows in enumerate(sequences):
        path = [int(costs[len(rows) - 1, index].argmin()) if cyclic else points - 1]
        for before in costs[: len(rows) - 1, index][::-1]:
            at = path[-1] % points
            path.append(path[-1] - int((before[origins[:, at]] + penalties[:, at]).argmin()))
        paths.append(_smooth(np.array(path[::-1], float) - path[-1] // points * points))
    return paths


def _smooth(path: np.ndarray) -> np.ndarray:
    """Keep both ends, and rise at every step, so that the path can be inverted."""
    margin = len(path) - 1
    mirrored = np.pad(path, margin, mode="reflect", reflect_type="odd")
    smooth = gaussian_filter1d(mirrored, SMOOTHING)[margin : margin + len(path)]
    return 0.999 * smooth + 0.001 * np.linspace(path[0], path[-1] + 1e-6, len(path))
