"""A whole trained model as a torch module, for going on from it with autograd."""

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Normal

from sctrnn_ros.data.scaling import LIMIT
from sctrnn_ros.network.error_model import ErrorModel, autoregression
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.module import SCTRNN
from sctrnn_ros.network.open_loop import across_streams, encode, streams


class TrainedSCTRNN(SCTRNN):
    """The paper's network with the model's frames, scaling, tapping and readout round it.

    Only the network's weights are parameters. To keep what you have learned, save
    `replace(model, network=replace(model.network, weights=module.weights()))`.
    """

    def __init__(self, model: Model) -> None:
        super().__init__(model.weights)
        self._model = model

    def predict(self, values: Tensor | np.ndarray, *, sequence: int | None = None) -> Normal:
        """Predict rows 1 to T of `values`, shape (T + 1, C), as `generation.predict` does.

        The result has shape (T, D), in the data's units, with a column for each channel that the
        tapping predicts one step ahead.
        """
        model, network, space = self._model, self._model.network, self._model.space
        tensor, steps = self.bias.new_tensor, len(values) - 1
        rows, coordinates, shift, read = encode(model, torch.as_tensor(values).numpy(force=True))
        inputs = tensor(streams(network, read, model.learned.stride))
        state, states = self.initial_mean if sequence is None else self.initial_states[sequence], []
        for row in inputs:
            state = self.advance(state, row)
            states.append(state)
        units, readout = self.read_out(torch.stack(states).flatten(0, 1)), network.readout
        mean = inputs.flatten(0, 1) @ tensor(readout.carry) + tensor(readout.span) * units.mean
        variance = tensor(readout.span**2) * torch.minimum(units.variance, tensor(readout.ceiling))
        mean, variance = (across_streams(x, model.learned.stride, steps) for x in (mean, variance))

        # From the scaled targets to the coordinates, and from those to the channels, both linearly.
        now, unit = network.tapping.targets[0].offset, network.scaling.half_range / LIMIT
        taps = [[tap == (name, now) for name in space.names] for tap in network.tapping.targets]
        unscale = np.multiply(taps, unit[: network.coordinates])
        offset = network.scaling.centre[: network.coordinates] + shift[1:] - coordinates[:-1]
        change = (mean @ tensor(unscale) + tensor(offset)) * tensor(~model.learned.held)
        slopes = tensor(space.slopes(rows[:-1]))
        mean = tensor(rows[:-1]) + torch.einsum("tcl,tl->tc", slopes, change)
        variance = torch.einsum("tcl,tl->tc", slopes**2, variance @ tensor(unscale**2))

        mean, variance = _filter(model.intervals, tensor(rows[1:]), mean, variance)
        unpredicted = np.array(space.names)[~np.any(taps, axis=0)]
        kept = np.flatnonzero(~np.isin(space.channels, unpredicted))
        return Normal(mean[:, kept], variance[:, kept].sqrt())


def _filter(
    errors: ErrorModel, rows: Tensor, mean: Tensor, variance: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the mean and the variance after `ErrorModel.filter`."""
    tensor, order = rows.new_tensor, len(errors.correlations)
    variance = tensor(errors.gain) * variance + tensor(errors.floor)
    known = np.arange(len(mean)).clip(max=order)
    coefficients, factor = (tensor(each[known]) for each in autoregression(errors.correlations))
    scores = torch.nn.functional.pad((rows - mean) / variance.sqrt(), (0, 0, order, 0))
    past = scores.unfold(0, order, 1)[:-1].flip(2)
    mean = mean + variance.sqrt() * torch.einsum("tpd,tdp->td", coefficients, past)
    factors = [torch.ones_like(mean[0])]
    for squares in ((rows - mean) ** 2 / (variance * factor))[:-1]:
        factors.append(errors.garch_step(tensor(errors.volatility), factors[-1], squares))
    return mean, variance * factor * torch.stack(factors)
