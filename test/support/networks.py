"""Networks that are built by hand, so that their dynamics are known."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from sctrnn_ros.data.scaling import Scaling
from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.network.error_model import ErrorModel
from sctrnn_ros.network.network import Network, Readout
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.tapping.tapping import Tapping


def network(recurrent, *, channels=("x",), sensed=(), tapping=None, carry=None, **given):
    """Weights that are not given are 0. The first output units read the first context units."""
    tapping = tapping or Tapping.one_step(channels)
    inputs, units, targets = len(tapping.inputs), len(recurrent), len(tapping.targets)
    states = np.array(given.get("initial_states", np.full((1, units), 0.1)), float)
    shapes = Weights.shapes(inputs, units, targets, len(states))
    arrays = {name: np.zeros(shape) for name, shape in shapes.items()}
    arrays |= {"recurrent": recurrent, "tau": np.full(units, 2), "initial_states": states}
    arrays |= {"output": np.eye(units, 2 * targets) * np.repeat([1, 0], targets)}
    arrays |= {"output_bias": np.repeat([0, np.log(1e-4)], targets), "initial_mean": states.mean(0)}
    ones, count = np.ones(targets), len(channels)
    starts = 10 + np.linspace(0, 1, len(states))[:, None] * np.isin(channels, sensed)
    return Network(
        channels=channels,
        sensed=sensed,
        kinds={},
        coordinates=count,
        phase=Circle(),
        steps=20,
        scaling=Scaling(centre=np.full(count, 10.0), half_range=np.arange(count) + 2.0),
        tapping=tapping,
        weights=Weights(**{name: np.array(x, float) for name, x in (arrays | given).items()}),
        readout=Readout(
            carry=np.zeros((inputs, targets)) if carry is None else carry,
            span=0.7 * ones,
            ceiling=ones,
            errors=replace(ErrorModel.white(targets), gain=2 * ones, floor=1e-6 * ones),
        ),
        starts=starts,
        start=starts[0],
        low=np.full(count, -100.0),
        high=np.full(count, 100.0),
    )


def as_model(net, stride=1):
    """All that `analyse` reads of a model, if it is given no data."""
    return SimpleNamespace(network=net, learned=SimpleNamespace(stride=stride))


def rotation(gain, angle):
    """Recurrent weights under which two units spiral out from 0, if `gain` cos `angle` > 1."""
    return gain * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def two_cycles():
    """A switch unit, which stays up or down, shifts a cycle in x and y to one side or the other."""
    recurrent = np.zeros((3, 3))
    recurrent[:2, :2], recurrent[2, 2] = rotation(1.6, 0.5), 2
    output = np.zeros((3, 4))
    output[0, 0], output[1, 1], output[2, 0] = 0.5, 0.5, 0.4
    states = [[1, 0, 2], [0, 1, -2], [0.5, 0.5, 1]]
    return network(recurrent, channels=("x", "y"), output=output, initial_states=states)
