"""What in the demonstrations themselves keeps a model from being right, in words."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import orth
from scipy.spatial.distance import cdist

from sctrnn_ros.data.alignment.groups import Split, find_split
from sctrnn_ros.data.alignment.regression import LENGTH, Fit, draw_places
from sctrnn_ros.data.alignment.template import Template
from sctrnn_ros.data.recording import listing
from sctrnn_ros.evaluation.limits import ErrorLimits
from sctrnn_ros.network.model import Model

SAME_PLACE = 0.15
"""In standard deviations of the taught places."""

BENT, LEAST_WIDTH = 0.15, 0.1
"""A straight fit that leaves this share of the goals' variance explains too little. What it leaves
then counts from this share of the motion's size on."""

UNSURE = 0.4
"""The share of a limit that the regression's own standard deviation may take up."""

CANDIDATES = 300


def split_among(
    template: Template,
    sequences: Sequence[np.ndarray],
    aligned: Sequence[np.ndarray],
    judged: np.ndarray,
) -> Split | None:
    """Return the two groups that the sequences form, if they do. `aligned` is their repetitions."""
    motions = np.array([each.mean(axis=0) for each in aligned]) / template.sizes()
    return find_split(motions * judged, _standard_places(template, sequences))


def two_motions(split: Split, sources: Sequence[str], channels: Sequence[str]) -> str:
    """Name the demonstrations of each group."""
    fewer, more = (listing(np.array(sources)[split.minority == x].tolist()) for x in (True, False))
    return (
        f"The demonstrations show two motions or routes, which differ by {100 * split.gap:.0f} % "
        f"of their size in {channels[split.channel]}: one in {fewer}, and another in {more}. "
        "Train on one at a time."
    )


def unlike_switches(
    model: Model, sequences: Sequence[np.ndarray], sources: Sequence[str], is_switch: np.ndarray
) -> str | None:
    """Name the demonstrations that leave a switch alone which others change."""
    for column in np.flatnonzero(is_switch).tolist():
        unused = np.array([not np.ptp(rows[:, column]) for rows in sequences])
        if unused.any() and not unused.all():
            return (
                f"{model.channels[column]} never closes or opens in "
                f"{listing(np.array(sources)[unused].tolist())}, but does in the others. "
                "Record those again."
            )
    return None


def different_goals(
    model: Model,
    template: Template,
    limits: ErrorLimits,
    sequences: Sequence[np.ndarray],
    aligned: Sequence[np.ndarray],
    sources: Sequence[str],
) -> str | None:
    """Name the two demonstrations whose goals differ most beyond what their places explain.

    A regression can bend to fit any goals. So they are held against a straight one, unless that
    explains nearly all of them, as it does of an arm's kinematics.
    """
    places = _standard_places(template, sequences)
    is_same = cdist(places, places) < SAME_PLACE
    linear = orth(np.column_stack([np.ones(len(places)), places - places.mean(axis=0)]), rcond=1e-2)
    apart = np.zeros(is_same.shape)
    for goal in limits.goals:
        poses, widths = np.array([x[:, goal].mean(axis=0) for x in aligned]), limits.widths[goal]
        apart = np.maximum(apart, is_same * cdist(poses / widths, poses / widths, "chebyshev"))
        poses /= np.maximum(widths, LEAST_WIDTH * template.sizes())
        left = poses - linear @ linear.T @ poses
        if left.var(axis=0).sum() > BENT * poses.var(axis=0).sum():
            apart = np.maximum(apart, cdist(left, left, "chebyshev"))
    if apart.max() < 2:
        return None
    first, second = divmod(int(apart.argmax()), len(apart))
    within = np.mean([rows.std(axis=0) for rows in sequences], axis=0)
    cues = np.std([rows.mean(axis=0) for rows in sequences], axis=0) > 3 * within + 1e-9
    names = ",".join(np.array(model.channels)[cues & ~template.sensed])
    cure = f"train with --sensed {names}" if names else "record what tells them apart, and sense it"
    alike = "the same sensed values" if is_same[first, second] else "no sensed value that says why"
    return (
        f"{sources[first]} and {sources[second]} have different goals, but "
        f"{alike if model.sensed else 'nothing is sensed'}. "
        f"Leave one goal out, or {cure}."
    )


def least_known_place(
    model: Model, fit: Fit, limits: ErrorLimits, rng: np.random.Generator
) -> tuple[str, bool] | None:
    """Return where to teach next, and whether the motion is too uncertain there to be trusted."""
    if not fit.regression.inverse_lengths.any():
        return None
    places = draw_places(fit.regression.places, CANDIDATES, rng)
    doubts = np.sqrt(fit.unexplored(places)) * (np.sqrt(fit.amplitude) / limits.widths).max()
    names = [name for name in model.channels if name in model.sensed]
    values = zip(names, places[doubts.argmax()], strict=True)
    return ", ".join(f"{name} {value:.3g}" for name, value in values), doubts.max() > UNSURE


def _standard_places(template: Template, sequences: Sequence[np.ndarray]) -> np.ndarray:
    return template.places(sequences) * template.regression.inverse_lengths * LENGTH
