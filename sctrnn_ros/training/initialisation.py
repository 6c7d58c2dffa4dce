"""The weights that training starts from."""

from collections.abc import Mapping, Sequence

import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.weights import LOG_VARIANCE_LIMIT, Weights
from sctrnn_ros.training.settings import Settings


def initial_weights(
    settings: Settings, *, inputs: int, targets: int, sequences: int, time_scale: float
) -> Weights:
    """Draw weights from the seed: as the paper's section 2.4 does, if its optimiser is used.

    Args:
        settings: Its units, time constants, optimiser, loss and seed count.
        inputs: How many numbers the network reads at each step.
        targets: How many it predicts.
        sequences: How many have an initial state of their own.
        time_scale: The steps in which the motion covers its own extent.
    """
    rng = np.random.default_rng(settings.seed)
    units = settings.units
    shapes = Weights.shapes(inputs, units, targets, sequences)
    arrays = {name: np.zeros(shape) for name, shape in shapes.items()}
    arrays["tau"] = time_constants(settings.tau, units=units, time_scale=time_scale)
    if settings.optimiser == "momentum":
        for name in ("input", "recurrent", "bias", "output", "output_bias"):
            arrays[name] = rng.uniform(-1 / units, 1 / units, shapes[name])
    else:
        arrays["input"] = rng.normal(0, inputs**-0.5, shapes["input"])
        arrays["recurrent"] = rng.normal(0, 0.5 * units**-0.5, shapes["recurrent"])
        arrays["bias"] = rng.normal(0, 0.1, units)
        arrays["output_bias"][targets:] = -3
    arrays["output_bias"][targets:] += settings.precision_offset
    if settings.loss == "squared_error":
        # Silent variance units leave the floor as a constant variance, and get no gradient.
        arrays["output_bias"][targets:] = -2 * LOG_VARIANCE_LIMIT
    return Weights(**arrays)


def time_constants(
    tau: float | Sequence[float] | Mapping[float, int] | None, *, units: int, time_scale: float
) -> np.ndarray:
    """Return each unit's time constant in steps, shape (units,).

    Args:
        tau: One for all units, one for each, or groups: {2: 20, 30: 10} is 20 fast units and then
            10 slow ones. None spreads them evenly in the logarithm, up to `time_scale`.
        units: How many context units there are.
        time_scale: The steps in which the motion covers its own extent.
    """
    if tau is None:
        return np.geomspace(max(1, time_scale / 10), max(3, time_scale), units)
    if isinstance(tau, Mapping):
        if sum(tau.values()) != units:
            raise SctrnnError(
                f"the groups of tau hold {sum(tau.values())} units, but units is {units}. "
                "Make them agree."
            )
        return np.repeat(np.array(list(tau), float), list(tau.values()))
    if np.size(tau) not in (1, units):
        raise SctrnnError(
            f"tau has {np.size(tau)} values for {units} units. Give one for all, or one for each."
        )
    return np.full(units, tau, float)
