"""A memoryless learner on a tapping's supervised set, judged on data that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import (
    MultiTaskElasticNet,
    MultiTaskElasticNetCV,
    MultiTaskLassoCV,
    RidgeCV,
)
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import all_estimators

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.tapping.supervised import Pair, apply_each, stack
from sctrnn_ros.tapping.tapping import Tapping

HELD_OUT_SHARE = 0.2
JOINT_LEARNERS = (
    RidgeCV,
    KNeighborsRegressor,
    MultiTaskElasticNet,
    MultiTaskElasticNetCV,
    MultiTaskLassoCV,
)
"""These take all targets at once. Any other learner is trained once for each target."""


@dataclass(frozen=True, kw_only=True, eq=False)
class HeldOutFit:
    """A trained learner and its held-out error.

    Attributes:
        learner: Its `predict` maps X to Y in the data's own units.
        rmse: The root mean square error for each target, in the data's own units.
        baseline_rmse: The same for always answering the training mean.
    """

    learner: BaseEstimator
    training_rows: int
    held_out_rows: int
    rmse: np.ndarray
    baseline_rmse: np.ndarray


def make_learner(name: str, *, options: Mapping[str, Any], seed: int = 0) -> BaseEstimator:
    """Return `ridge`, `knn` or the scikit-learn regressor of that class name, with `options`."""
    if name == "ridge":
        learner = RidgeCV(alphas=np.logspace(-6, 3, 10))
    elif name == "knn":
        learner = KNeighborsRegressor(weights="distance")
    else:
        learner = _by_class_name(name)
    defaults = learner.get_params()
    for option in options:
        if option not in defaults:
            raise UnknownNameError("option", option, defaults, where=name)
    if "random_state" in defaults:
        learner.set_params(random_state=seed)
    return learner.set_params(**options)


def fit(
    tapping: Tapping, demonstrations: Sequence[Demonstration], learner: BaseEstimator
) -> HeldOutFit:
    """Train a copy of a regressor on standardised data, holding the last fifth out.

    That is whole demonstrations if there are several. Of a single one it is the last rows, after
    a gap of one window, so that no sample is on both sides.
    """
    (inputs, targets), (new_inputs, new_targets) = _split(tapping, demonstrations)
    if len(tapping.targets) > 1 and not isinstance(learner, JOINT_LEARNERS):
        learner = MultiOutputRegressor(learner)
    scaled = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), learner), transformer=StandardScaler()
    )
    try:
        predictions = scaled.fit(inputs, targets).predict(new_inputs)
    except (TypeError, ValueError) as error:
        raise SctrnnError(f"the learner failed: {error} Change it or its options.") from error
    return HeldOutFit(
        learner=scaled,
        training_rows=len(inputs),
        held_out_rows=len(new_inputs),
        rmse=_rms(predictions.reshape(new_targets.shape) - new_targets),
        baseline_rmse=_rms(targets.mean(axis=0) - new_targets),
    )


def _by_class_name(name: str) -> BaseEstimator:
    regressors = dict(all_estimators(type_filter="regressor"))
    class_name = name.rpartition(".")[2]
    if class_name not in regressors:
        raise UnknownNameError("learner", name, ["ridge", "knn", *regressors])
    try:
        return regressors[class_name]()
    except TypeError:
        raise SctrnnError(f"{name} wraps other learners. Pass it to fit() in Python.") from None


def _split(tapping: Tapping, demonstrations: Sequence[Demonstration]) -> tuple[Pair, Pair]:
    pairs = apply_each(tapping, demonstrations)
    if len(pairs) > 1:
        held_out = max(1, round(HELD_OUT_SHARE * len(pairs)))
        return stack(pairs[:-held_out]), stack(pairs[-held_out:])
    inputs, targets = stack(pairs)
    held_out = max(1, round(HELD_OUT_SHARE * len(inputs)))
    kept = len(inputs) - held_out - (len(tapping.window) - 1)
    if kept < 2:
        raise SctrnnError(
            f"{len(inputs)} rows are too few to train on some and test on others. "
            "Give longer data, a second demonstration or a shorter window."
        )
    return (inputs[:kept], targets[:kept]), (inputs[-held_out:], targets[-held_out:])


def _rms(errors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(errors**2, axis=0))
