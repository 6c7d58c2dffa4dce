"""What must hold of a model that comes from a file, before it may move anything."""

import numpy as np

from sctrnn_ros.network.model import Model
from sctrnn_ros.network.readout import MAX_ORDER, PERSISTENCE

LARGEST = 1e30


def check_arrays(model: Model) -> None:
    """Raise a ValueError that says what is wrong, if anything is."""
    model.tapping.check_channels(model.channels)
    if not {*model.sensed, *model.kinds} <= {*model.channels} or not model.driven:
        raise ValueError("its sensed channels or their kinds do not fit its channels")
    if any(array.shape != shape for array, shape in _shapes(model)):
        raise ValueError("its arrays do not fit its channels")
    readout, scaling = model.readout, model.scaling
    may_be_mirrored = [model.kinds.get(name) == "quaternion" for name in model.channels]
    half_range = np.where(may_be_mirrored, np.abs(scaling.half_range), scaling.half_range)
    positive = (half_range, readout.span, readout.ceiling, readout.gain, readout.floor)
    if any((array <= 0).any() for array in positive) or (model.weights.tau < 1).any():
        raise ValueError("a time constant is below 1, or a scale or variance is not positive")
    if (np.abs(readout.correlations) >= 1).any():
        raise ValueError("a correlation is not between -1 and 1")
    if ((readout.volatility < 0) | (readout.volatility > PERSISTENCE)).any():
        raise ValueError(f"a volatility is not between 0 and {PERSISTENCE}")
    if (model.low > model.high).any():
        raise ValueError("the low end of its range lies above the high end")
    if ((model.start < model.low) | (model.start > model.high)).any():
        raise ValueError("its start lies outside its range")
    if max(np.abs(array).max() for array in (model.low, model.high, *positive)) > LARGEST:
        raise ValueError(f"it holds numbers past {LARGEST:g}")


def _shapes(model: Model) -> list[tuple[np.ndarray, tuple[int, ...]]]:
    """Return each array with the shape that it should have."""
    weights, readout, template = model.weights, model.readout, model.template
    channels, units = len(model.channels), len(weights.tau)
    inputs, targets = len(model.tapping.inputs), len(model.tapping.targets)
    rows = (model.low, model.high, model.start, model.scaling.centre, model.scaling.half_range)
    found: list[tuple[np.ndarray, tuple[int, ...]]] = [
        *((row, (channels,)) for row in rows),
        *((x, (targets,)) for x in (readout.span, readout.ceiling, readout.gain, readout.floor)),
        (readout.carry, (inputs, targets)),
        (readout.correlations, (np.clip(len(readout.correlations), 1, MAX_ORDER), targets)),
        (readout.volatility, (targets,)),
        (weights.input, (inputs, units)),
        (weights.output_bias, (2 * targets,)),
        (model.starts, (max(1, len(weights.initial_states)), channels)),
        (model.region.places, (max(1, len(model.region.places)), len(model.region.channels))),
    ]
    if model.progress_unit is not None:
        found.append((model.progress_unit, (units + 1,)))
    if template:
        regression, motion = template.regression, (max(2, len(template.spread)), channels)
        taught, sensed = len(regression.places), int(template.sensed.sum())
        found += [
            (template.sensed, (channels,)),
            (template.spread, motion),
            (template.weights, (2 * channels,)),
            (regression.places, (taught, sensed)),
            (regression.inverse_lengths, (sensed,)),
            (regression.coefficients, (taught, *motion)),
            (regression.offset, motion),
        ]
    return found
