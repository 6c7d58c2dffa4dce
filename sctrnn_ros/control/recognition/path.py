"""A skill's mean motion in one scene, at even distances along it."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.motion.template import draw_places
from sctrnn_ros.network.joining import least_spread
from sctrnn_ros.network.model import Model

CHORD = 3
"""The direction at a point is that from so many points before it."""


class Path(NamedTuple):
    """J points with D driven coordinates, in shares of the motion's size, and S task parameters.

    The pose and the direction at each point are linear in what is sensed at that moment. So they
    need no memory of where a thing was before the arm moved it.

    Attributes:
        is_cyclic: Whether the first point follows the last.
        phases: Shape (J,).
        durations: Shape (J,): the steps that the teacher took to reach each point from the last.
        spacing: The distance between points.
        scales: Shape (D,): one over the motion's size, in the data's own units.
        sensed: Shape (J, 3, S): the least, the mean and the greatest value that is taught.
        lines: Shape (J, 1 + S, 2, D): the pose and the direction, and then their slopes.
        pose_precision: Shape (J, D): weights that give a repetition's squared errors a sum of 1.
        direction_precision: The same for its direction.
        widening: Shape (J, D): the rate at which its deviation grows along the path, as a share.
        origin: Shape (D,): the mean taught start, or the path's own if any start will do.
        origin_precision: Shape (D,): as `pose_precision`, for that.
        turns: Shape (J,): the radians by which the direction has turned since the last point.
    """

    is_cyclic: bool
    phases: np.ndarray
    durations: np.ndarray
    spacing: float
    scales: np.ndarray
    sensed: np.ndarray
    lines: np.ndarray
    pose_precision: np.ndarray
    direction_precision: np.ndarray
    widening: np.ndarray
    origin: np.ndarray
    origin_precision: np.ndarray
    turns: np.ndarray

    @property
    def width(self) -> float:
        """The usual distance of a repetition from the path."""
        return float(np.sqrt(np.mean(1 / self.pose_precision, axis=1)).mean())


class Tracer:
    """Makes one skill's paths. They have the same number of points in every scene.

    Args:
        model: The skill.
        points: The fewest and the most. Between those, 12 points span the motion's size.
        doubt: The frames predict how another scene bends the path to within this share.
    """

    def __init__(
        self, model: Model, *, points: tuple[int, int] = (50, 250), doubt: float = 0.15
    ) -> None:
        motion, template = model.learned, model.learned.template
        self._template, self._steps = template, motion.steps
        self._driven = motion.space.is_controlled
        self._is_cyclic = isinstance(template.phase, Circle)
        self._positions = [hand.position for hand in motion.space.hands]
        places = template.regression.places
        if template.sensed.any():
            places = np.vstack([places, draw_places(places, 40, np.random.default_rng(0))])
        self._motions = template.at(places if template.sensed.any() else places[:1]).swapaxes(0, 1)
        self._sizes = _comparable_sizes(model)
        self._least = 0.42 * least_spread(template)
        self._doubt = doubt

        self._starts = None if model.starts_anywhere else motion.space.encode(model.starts)
        # Warping weighs each velocity by one over the teacher's scatter in it.
        weights = template.weights[len(self._sizes) :] * motion.steps / len(template.spread)
        self._velocity_scatter = np.divide(1, weights, np.zeros_like(weights), where=weights > 0)
        length = self._travelled(self._motions / self._sizes)[-1]
        self._count = int(np.clip(12 * length, *points))

    def trace(self, shift: np.ndarray | None = None) -> Path:
        """Return the path in the mean scene, or with what another adds to it, shape (N, L)."""
        phase, driven, count = self._template.phase, self._driven, self._count
        motions, sizes, variance = self._motions, self._sizes.copy(), self._template.spread**2
        if shift is not None:
            motions = motions + shift[:, None]
            variance = variance + (self._doubt * _bending(shift, phase.edges)) ** 2
            if self._starts is not None:  # An odd posture at the start may last.
                variance += (self._doubt * shift[0]) ** 2
            for columns in self._positions:
                sizes[columns] = sizes[columns].clip(np.ptp(motions[:, 0, columns], axis=0).max())
        travelled = self._travelled(motions / sizes)
        even, spacing = np.linspace(0, travelled[-1], count, not self._is_cyclic, retstep=True)
        phases = np.interp(even, travelled, np.linspace(0, 1, len(travelled)))

        rows = phase.lookup(motions, phases)
        poses, sensed = (rows / sizes)[..., driven], rows[..., self._template.sensed]
        outputs = np.concatenate([poses, self._directions(poses)], axis=2)
        lines, unexplained = _regress(sensed, outputs)
        lines = lines.reshape(count, -1, 2, driven.sum())

        variance = phase.lookup((variance / sizes**2)[:, driven], phases)
        variance = gaussian_filter1d(variance, 2.0, axis=0, mode=phase.edges)
        deviation = np.sqrt(variance + (self._least / 4) ** 2)
        before_first = phases[-1] - 1 if self._is_cyclic else -phases[1]
        durations = self._steps * np.diff(phases, prepend=before_first)
        sideways = durations[:, None] * (self._velocity_scatter / sizes)[driven] / spacing
        # Scatter in the timing counts in that too. A direction that loose would fit by chance.
        sideways /= max(1, np.median(np.linalg.norm(sideways, axis=1)) / 0.25)
        headings = lines[:, 0, 1]
        headings = headings / (np.linalg.norm(headings, axis=1, keepdims=True) + 1e-12)
        precision = _precision(variance + unexplained[:, : driven.sum()], self._least)
        origin, origin_precision = lines[0, 0, 0], precision[0]
        if self._starts is not None:
            starts = (self._starts / sizes)[:, driven]
            scatter = starts.var(axis=0, ddof=min(1, len(starts) - 1), keepdims=True)
            origin, origin_precision = starts.mean(axis=0), _precision(scatter, self._least)[0]
        return Path(
            is_cyclic=self._is_cyclic,
            phases=phases,
            durations=durations,
            spacing=float(spacing),
            scales=1 / sizes[driven],
            sensed=np.stack([sensed.min(axis=1), sensed.mean(axis=1), sensed.max(axis=1)], axis=1),
            lines=lines,
            pose_precision=precision,
            direction_precision=_precision(sideways**2 + unexplained[:, driven.sum() :], 0.1),
            widening=(1 - self._back(deviation, CHORD) / deviation) / (CHORD * spacing),
            origin=origin,
            origin_precision=origin_precision,
            turns=np.arccos((headings * self._back(headings, 1)).sum(axis=1).clip(-1, 1)),
        )

    def _travelled(self, motions: np.ndarray) -> np.ndarray:
        poses = motions[..., self._driven]
        poses = np.concatenate([poses, poses[:1]]) if self._is_cyclic else poses
        return np.append(0, np.linalg.norm(np.diff(poses, axis=0), axis=2).mean(axis=1).cumsum())

    def _directions(self, poses: np.ndarray) -> np.ndarray:
        """Return each chord over its arc's length: a unit vector where the path is straight."""
        arcs = np.array([self._back(poses, points) for points in range(CHORD + 1)])
        lengths = np.linalg.norm(np.diff(arcs, axis=0), axis=-1, keepdims=True).sum(axis=0)
        directions = (arcs[0] - arcs[-1]) / (lengths + np.finfo(float).tiny)
        directions[0] = directions[0 if self._is_cyclic else 1]
        return directions

    def _back(self, table: np.ndarray, points: int) -> np.ndarray:
        """Return each point's row from so many points before it."""
        rows = np.arange(len(table)) - points
        return table[rows if self._is_cyclic else rows.clip(0)]


def _precision(variance: np.ndarray, least: float) -> np.ndarray:
    """A few demonstrations tell little of each axis, so each is shrunk halfway to their mean."""
    shrunk = (variance + variance.mean(axis=1, keepdims=True)) / 2
    return 1 / (variance.shape[1] * shrunk + least**2)


def _bending(shift: np.ndarray, edges: Literal["nearest", "wrap"]) -> np.ndarray:
    """Return how much a shift, (N, L), changes about each phase. Moving the whole is no bend."""
    window = 1 + len(shift) // 10
    greatest = maximum_filter1d(shift, window, 0, mode=edges)
    return greatest - minimum_filter1d(shift, window, 0, mode=edges)


def _comparable_sizes(model: Model) -> np.ndarray:
    """Return the size of the motion on each coordinate. A hand's are the template's.

    Any other counts as at least half the largest, or its drift would look like a turn. One that is
    under a tenth of that is taken to have another unit.
    """
    template = model.learned.template
    sizes, is_plain = template.sizes.copy(), ~template.sensed
    for hand in model.space.hands:
        is_plain[hand.position + hand.turn] = False
    largest = sizes[is_plain].max(initial=0)
    is_small = is_plain & (sizes > largest / 10)
    sizes[is_small] = sizes[is_small].clip(largest / 2)
    return sizes


def _regress(inputs: np.ndarray, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit each point's outputs, (J, P, O), on its inputs. Returns lines and residual variances."""
    means = outputs.mean(axis=1, keepdims=True)
    inputs = inputs - inputs.mean(axis=1, keepdims=True)
    scatter = inputs.swapaxes(1, 2) @ inputs
    ridge = np.diag(1e-3 * scatter.diagonal(axis1=1, axis2=2).max(axis=0) + 1e-12)
    slopes = np.linalg.solve(scatter + ridge, inputs.swapaxes(1, 2) @ (outputs - means))
    return np.concatenate([means, slopes], axis=1), (outputs - inputs @ slopes).var(axis=1)
