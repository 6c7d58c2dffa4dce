"""A skill's mean motion at even distances along it."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.motion.template import Template, draw_places
from sctrnn_ros.network.joining import least_spread

POINTS = 50
CHORD = 3
"""The direction at a point is that from so many points before it."""

FLOOR = 0.42
"""The share of `least_spread` that recognition adds. It weighs poses lightly, so it needs less."""

LEAST_SIZE, SAME_UNIT = 0.5, 0.1
"""A channel counts as at least half the size of the largest, or its drift would look like a turn.
One that is under a tenth is taken to have another unit."""

PLACES = 40
RIDGE = 1e-3


class Path(NamedTuple):
    """J points with D driven channels, in shares of the motion's size, and S sensed ones.

    The pose and the direction at each point are linear in what is sensed at that moment. So they
    need no memory of where a thing was before the arm moved it.

    Attributes:
        phases: Shape (J,).
        durations: Shape (J,): the steps that the teacher took to reach each point from the last.
        spacing: The distance between points.
        sizes: Shape (D,): the motion's size, in the data's own units.
        sensed: Shape (3, J, S): the least, the mean and the greatest value that is taught.
        lines: Shape (J, 1 + S, 2 D): the pose and the direction, and their slopes.
        variance: Shape (J, D): of a repetition about that pose, times D.
        widening: Shape (J, D): the rate at which its deviation grows along the path, as a share.
    """

    phases: np.ndarray
    durations: np.ndarray
    spacing: float
    sizes: np.ndarray
    sensed: np.ndarray
    lines: np.ndarray
    variance: np.ndarray
    widening: np.ndarray


def trace_path(template: Template, shift: np.ndarray | float = 0.0) -> Path:
    """Return the path of a template, fitted over the places between the taught ones.

    `shift`, of shape (N, L), is what the scene adds to it.
    """
    driven, cyclic, sizes = ~template.sensed, isinstance(template.phase, Circle), template.sizes
    largest = sizes[driven].max()
    sizes = np.where(sizes > SAME_UNIT * largest, sizes.clip(LEAST_SIZE * largest), sizes)
    places = template.regression.places
    places = np.vstack([places, draw_places(places, PLACES, np.random.default_rng(0))])
    motions = (template.at(places) + shift).swapaxes(0, 1)

    poses = (motions / sizes)[..., driven]
    poses = np.concatenate([poses, poses[:1]]) if cyclic else poses
    steps = np.linalg.norm(np.diff(poses, axis=0), axis=2).mean(axis=1)
    travelled = np.append(0, steps.cumsum())
    even, spacing = np.linspace(0, travelled[-1], POINTS, endpoint=not cyclic, retstep=True)
    phases = np.interp(even, travelled, np.linspace(0, 1, len(travelled)))

    rows = template.phase.curve(motions.reshape(len(motions), -1), phases)
    rows = rows.reshape(POINTS, len(places), -1)
    poses, sensed = (rows / sizes)[..., driven], rows[..., ~driven]
    outputs = np.concatenate([poses, _directions(poses, cyclic=cyclic)], axis=2)
    lines, unexplained = _regress(sensed, outputs)
    spread = template.phase.curve((template.spread / sizes)[:, driven], phases)
    variance = gaussian_filter1d(spread**2, 2.0, axis=0, mode="wrap" if cyclic else "nearest")
    least = least_spread(template) * FLOOR
    deviation = np.sqrt(variance + (least / 4) ** 2)
    before = deviation.take(np.arange(POINTS) - CHORD, 0, mode="wrap" if cyclic else "clip")
    return Path(
        phases=phases,
        durations=template.steps
        * np.diff(phases, prepend=phases[-1] - 1 if cyclic else -phases[1]),
        spacing=float(spacing),
        sizes=sizes[driven],
        sensed=np.array([sensed.min(axis=1), sensed.mean(axis=1), sensed.max(axis=1)]),
        lines=lines,
        variance=driven.sum() * (variance + unexplained[:, : driven.sum()]) + least**2,
        widening=(1 - before / deviation) / (CHORD * spacing),
    )


def _directions(poses: np.ndarray, *, cyclic: bool) -> np.ndarray:
    """Return each chord over the length of its arc: a unit vector where the path is straight."""
    ends = np.arange(POINTS) if cyclic else np.arange(POINTS).clip(1)
    arcs = poses.take(ends - np.arange(CHORD + 1)[:, None], 0, mode="wrap" if cyclic else "clip")
    lengths = np.linalg.norm(np.diff(arcs, axis=0), axis=-1, keepdims=True).sum(axis=0)
    return (arcs[0] - arcs[-1]) / (lengths + np.finfo(float).tiny)


def _regress(inputs: np.ndarray, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit each point's outputs, (J, P, O), on its inputs. Returns lines and residual variances."""
    means = outputs.mean(axis=1, keepdims=True)
    inputs = inputs - inputs.mean(axis=1, keepdims=True)
    scatter = inputs.swapaxes(1, 2) @ inputs
    ridge = np.diag(RIDGE * scatter.diagonal(axis1=1, axis2=2).max(axis=0) + 1e-12)
    slopes = np.linalg.solve(scatter + ridge, inputs.swapaxes(1, 2) @ (outputs - means))
    return np.concatenate([means, slopes], axis=1), (outputs - inputs @ slopes).var(axis=1)
