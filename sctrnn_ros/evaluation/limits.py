"""How far rollouts may be from a demonstration, at each phase and on each channel.

The limit follows the teacher's own spread, so it is strictest where they were most exact. It has a
ceiling, so that demonstrations which disagree cannot widen it until anything passes. The shares
here are of the motion's size.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from sctrnn_ros.data.alignment.template import Template

AT_REST, ON_THE_WAY = 0.02, 0.07
"""The least limit. On the way, a step early or late is no fault, and cannot be aligned away."""

DEVIATIONS = 6
"""The worst of many phases and channels counts, and few demonstrations show a spread badly."""

BELIEVED = 0.1
"""The ceiling grows by this with each one-shot demonstration, up to the motion's size. Among a few,
looseness cannot be told from disagreement. A cyclic motion shows its own within each."""

AT_A_SWITCH, AT_THE_FARTHEST = 0.15, 0.25
"""The ceilings at the goals of a one-shot motion. A teacher who varies more there aims at something
that the model does not sense. Less would refuse the play of an elbow that the task leaves free."""

SLIP = 0.02
"""The share of the motion by which alignment may misplace the moment of stopping."""

SLOW = 0.3
"""The share of its top speed from which a motion is fully on the way."""


class ErrorLimits(NamedTuple):
    """The limits of one template.

    Attributes:
        widths: Shape (N, C), in the data's units.
        goals: The points of the template that the motion is about: where a switch changes, or else
            the pose farthest from a one-shot motion's start, or a cycle's most exact pose.
    """

    widths: np.ndarray
    goals: np.ndarray


def limits_of(template: Template, *, judged: np.ndarray, is_switch: np.ndarray) -> ErrorLimits:
    """Return the limits. Channels that are not `judged` have none."""
    sizes, mean = template.sizes(), template.at(template.regression.places).mean(axis=0)
    poses = (mean / sizes)[:, judged]
    speeds = np.linalg.norm(np.gradient(poses, axis=0), axis=1)
    speeds = maximum_filter1d(speeds, 1 + 2 * round(SLIP * len(speeds)), mode="nearest")
    least = np.interp(speeds, (0, SLOW * speeds.max()), (AT_REST, ON_THE_WAY))
    ceiling = 1 if template.cyclic else min(1, BELIEVED * len(template.regression.places))
    shares = np.minimum(least[:, None] + DEVIATIONS * template.spread / sizes, ceiling)

    states = (mean > (mean.min(axis=0) + mean.max(axis=0)) / 2)[:, is_switch]
    goals = np.flatnonzero(np.diff(states, axis=0).any(axis=1))
    at_goals = AT_A_SWITCH if len(goals) else AT_THE_FARTHEST
    if not len(goals):
        farthest = np.linalg.norm(poses - poses[0], axis=1).argmax()
        goals = np.array([shares[:, judged].sum(axis=1).argmin() if template.cyclic else farthest])
    if not template.cyclic:
        shares[goals] = np.minimum(shares[goals], at_goals)
    return ErrorLimits(np.where(judged, shares * sizes, np.inf), goals)
