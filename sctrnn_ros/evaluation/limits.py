"""How far rollouts may be from a demonstration, at each phase and on each coordinate.

    limit = (least + 6 spread / size) size

It follows the teacher's own spread, so it is strictest where they were most exact. The least is 2 %
at rest and 7 % on the way, where a step early or late is no fault. With no objects the limit has
a ceiling, so that demonstrations which disagree cannot widen it until anything passes.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.motion.template import Template
from sctrnn_ros.motion.trajectory import switch_changes


class ErrorLimits(NamedTuple):
    """The limits of one template.

    Attributes:
        widths: Shape (N, L), in the data's units. What is not judged has none: infinity.
        goals: The points of the template that the motion is about: where a gripper changes with the
            hand at rest, or else a cycle's most exact pose, or a one-shot motion's farthest pose
            and its end, unless that is home.
    """

    widths: np.ndarray
    goals: np.ndarray


def limits_of(template: Template, space: TaskSpace, *, judged: np.ndarray) -> ErrorLimits:
    """Return the limits on the `judged` coordinates.

    Among a few one-shot demonstrations with no objects, looseness cannot be told from disagreement,
    so each widens the ceiling by a tenth of the size. At a gripper's change it is 15 %, and at the
    farthest pose 25 %. Less would refuse the play of an elbow that the task leaves free.
    """
    sizes, mean = template.sizes, template.at(template.regression.places).mean(axis=0)
    is_cyclic = isinstance(template.phase, Circle)
    poses = (mean / sizes)[:, judged]
    speeds = np.linalg.norm(np.gradient(poses, axis=0), axis=1)
    blurred = maximum_filter1d(speeds, 1 + 2 * round(0.02 * len(speeds)), mode="nearest")
    least = np.interp(blurred, (0, 0.3 * speeds.max()), (0.02, 0.07))
    shares = least[:, None] + 6 * template.spread / sizes
    if not (is_cyclic or space.objects):
        shares = shares.clip(max=0.1 * len(template.regression.places))

    goals = np.flatnonzero(switch_changes(mean[:, space.is_switch]).any(axis=1))
    goals = goals[speeds[goals] <= 0.3 * speeds.max()]
    ceiling = 0.15 if len(goals) else 0.25
    if not len(goals) and is_cyclic:
        goals = np.array([shares[:, judged].sum(axis=1).argmin()])
    elif not len(goals):
        away = np.linalg.norm(poses - poses[0], axis=1)
        goals = np.array([away.argmax(), len(away) - 1][: 1 + int(away[-1] > away.max() / 4)])
        goals = goals[-1:] if space.objects else np.unique(goals)
    if not (is_cyclic or space.objects):
        shares[goals] = shares[goals].clip(max=ceiling)
    return ErrorLimits(np.where(judged, shares.clip(max=1) * sizes, np.inf), goals)
