"""What must hold of a model that comes from a file, before it may move anything.

Each function raises a ValueError that says what is wrong, if anything is.
"""

from collections.abc import Iterable

import numpy as np

from sctrnn_ros.data.channels import check_kinds
from sctrnn_ros.motion.frames import OBJECTS
from sctrnn_ros.network.error_model import MAX_ORDER, ErrorModel
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.network import Network

Shapes = Iterable[tuple[np.ndarray, tuple[int, ...]]]


def check_model(model: Model) -> None:
    """Check a model and all of its parts."""
    space, taught = model.space, model.taught
    named = {*space.sensed, *space.joints}.union(
        *(x.channels for x in (*space.bodies, *space.objects))
    )
    if not named <= {*space.channels} or not model.driven:
        raise ValueError("its sensed channels do not fit its channels")
    check_kinds(space.kinds, space.channels)
    check_network(model.network)
    _check_errors(model.intervals, len(space.channels))
    if model.network.channels[: model.network.coordinates] != space.names:
        raise ValueError("its network does not fit its channels")
    _check_shapes(_motion_shapes(model))
    _check_range(taught.low, taught.high)
    if ((taught.start < taught.low) | (taught.start > taught.high)).any():
        raise ValueError("its start lies outside its range")
    motion = model.learned
    if min(motion.stride, motion.template.steps, motion.speeds.min()) <= 0 or motion.steps > 1e8:
        raise ValueError("a duration or a speed is out of range")


def check_network(network: Network) -> None:
    """Check a network alone."""
    weights, readout, scaling = network.weights, network.readout, network.scaling
    network.tapping.check_channels(network.channels)
    channels, inputs, targets = map(
        len, (network.channels, network.tapping.inputs, network.tapping.targets)
    )
    rows = (network.low, network.high, network.start, scaling.centre, scaling.half_range)
    _check_shapes((row, (channels,)) for row in rows)
    _check_shapes(
        [
            (network.variation, (max(2, len(network.variation)),)),
            (readout.span, (targets,)),
            (readout.ceiling, (targets,)),
            (readout.carry, (inputs, targets)),
            (weights.input, (inputs, len(weights.tau))),
            (weights.output_bias, (2 * targets,)),
            (network.starts, (max(1, len(weights.initial_states)), channels)),
        ]
    )
    _check_errors(readout.errors, targets)
    _check_range(network.low, network.high)
    positive = (np.abs(scaling.half_range), readout.span, readout.ceiling)
    if min(each.min() for each in positive) <= 0 or (weights.tau < 1).any():
        raise ValueError("a time constant is below 1, or a scale or variance is not positive")
    if not (0 <= network.timing_noise <= 1e3 and 0 < network.steps <= 1e8):
        raise ValueError("its timing makes no sense")


def _check_errors(errors: ErrorModel, count: int) -> None:
    _check_shapes((each, (count,)) for each in (errors.gain, errors.floor, errors.volatility))
    _check_shapes([(errors.correlations, (np.clip(len(errors.correlations), 1, MAX_ORDER), count))])
    if min(errors.gain.min(), errors.floor.min()) <= 0:
        raise ValueError("a scale or variance is not positive")
    if (np.abs(errors.correlations) >= 1).any():
        raise ValueError("a correlation is not between -1 and 1")
    if errors.volatility.min() < 0 or not errors.volatility.max() <= errors.persistence < 1:
        raise ValueError(f"a volatility is not between 0 and {errors.persistence}")


def _check_range(low: np.ndarray, high: np.ndarray) -> None:
    if (low > high).any():
        raise ValueError("the low end of its range lies above the high end")


def _check_shapes(shapes: Shapes) -> None:
    if any(array.shape != shape for array, shape in shapes):
        raise ValueError("its arrays do not fit its channels")


def _motion_shapes(model: Model) -> Shapes:
    """Yield each array with the shape that it should have."""
    motion, space, taught = model.learned, model.space, model.taught
    template, frames, regression = motion.template, motion.frames, motion.template.regression
    channels, coordinates, objects = len(space.channels), len(space.names), len(space.objects)
    points, places = max(2, len(template.spread)), len(regression.places)
    parameters = int(space.is_sensed.sum())
    for row in (taught.start, taught.low, taught.high):
        yield row, (channels,)
    for row in (template.sensed, template.sizes, motion.speeds, motion.held):
        yield row, (coordinates,)
    for table in (template.spread, regression.offset, frames.path, frames.offset):
        yield table, (points, coordinates)
    for body in (*space.bodies, *space.objects):
        yield body.reference, (4,)
    for each in motion.displacements:
        yield each.offsets, (points, 3)
        yield each.end, (3 * (0 <= each.frame < OBJECTS + 2 * objects),)
        yield each.tolerance, (points * (each.object < objects and each.hand < len(space.hands)),)
    for wait in motion.waits:
        yield wait.direction, (len(space.columns(wait.channels)),)
        yield wait.goal, wait.direction.shape
    yield taught.starts, (len(model.network.starts), channels)
    yield taught.hands, (max(1, len(taught.hands)), len(space.hands), 3)
    yield taught.region.places, (max(1, len(taught.region.places)), len(taught.region.channels))
    yield motion.posture, (points, channels)
    yield template.weights, (2 * coordinates,)
    yield regression.places, (places, parameters)
    yield regression.inverse_lengths, (parameters,)
    yield regression.coefficients, (places, points, coordinates)
    yield frames.weights, (points, coordinates, OBJECTS + 2 * objects)
    yield frames.origins, (objects, 3)
    yield frames.noise, (objects, 6)
    yield frames.contacts, (objects,)
    yield frames.leads, (objects,)
