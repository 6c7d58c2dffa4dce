"""The paper's NAO example: a forward and an inverse model each find the command for a goal."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from sctrnn_ros.tapping.presets import preset


class InternalModels:
    """The same quadratic learner on the same episode, through two tappings.

    A row of the episode holds what is sensed now and the command that is about to be sent.
    """

    def __init__(self, episode: np.ndarray, *, motor: Sequence[str], sensor: Sequence[str]) -> None:
        """Learn from an episode of shape (T, motor + sensor)."""
        groups, channels = {"motor": motor, "sensor": sensor}, [*motor, *sensor]
        self._forward = _learner().fit(*preset("forward", groups).apply(episode, channels))
        self._inverse = _learner().fit(*preset("inverse", groups).apply(episode, channels))

    def by_best_match(self, goals: np.ndarray, *, candidates: np.ndarray) -> np.ndarray:
        """Return for each goal the candidate command whose predicted effect is nearest."""
        _, nearest = KDTree(self._forward.predict(candidates)).query(goals)
        return candidates[nearest]

    def by_inverse(self, goals: np.ndarray) -> np.ndarray:
        """Return for each goal the command that the inverse model infers."""
        return self._inverse.predict(goals)


def _learner() -> Pipeline:
    """A quadratic that stays near a plane until the data says otherwise, as five babbles cannot."""
    return make_pipeline(StandardScaler(), KernelRidge(1e-3, kernel="poly", degree=2, gamma=0.02))
