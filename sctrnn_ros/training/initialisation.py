"""The weights that training starts from."""

import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.weights import LOG_VARIANCE_LIMIT, Weights
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.training_set import TrainingSet


def initial_weights(training_set: TrainingSet, settings: Settings) -> Weights:
    """Draw weights from the seed: as the paper's section 2.4 does, if its optimiser is used."""
    rng = np.random.default_rng(settings.seed)
    inputs, units = len(training_set.tapping.inputs), settings.units
    targets = len(training_set.tapping.targets) + (not training_set.cyclic)  # And the progress.
    shapes = Weights.shapes(inputs, units, targets, len(training_set.demonstrations))
    arrays = {name: np.zeros(shape) for name, shape in shapes.items()}
    arrays["tau"] = _time_constants(training_set, settings)
    if settings.optimiser == "momentum":
        for name in ("input", "recurrent", "bias", "output", "output_bias"):
            arrays[name] = rng.uniform(-1 / units, 1 / units, shapes[name])
    else:
        arrays["input"] = rng.normal(0, inputs**-0.5, shapes["input"])
        arrays["recurrent"] = rng.normal(0, 0.5 * units**-0.5, shapes["recurrent"])
        arrays["bias"] = rng.normal(0, 0.1, units)
        arrays["output_bias"][targets:] = -3
    if settings.loss == "squared_error":
        # Silent variance units leave the floor as a constant variance, and get no gradient.
        arrays["output_bias"][targets:] = -2 * LOG_VARIANCE_LIMIT
    return Weights(**arrays)


def _time_constants(training_set: TrainingSet, settings: Settings) -> np.ndarray:
    """Return the user's, or a spread that reaches further for a motion of many steps."""
    if settings.tau is None:
        return np.geomspace(
            max(1, training_set.time_scale / 10), max(3, training_set.time_scale), settings.units
        )
    if np.size(settings.tau) not in (1, settings.units):
        raise SctrnnError(
            f"tau has {np.size(settings.tau)} values for {settings.units} units. "
            "Give one for all, or one for each."
        )
    return np.full(settings.units, settings.tau)
