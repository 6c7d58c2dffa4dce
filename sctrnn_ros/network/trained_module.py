"""A whole trained model as a torch module, for going on from it with autograd."""

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Normal

from sctrnn_ros.data.scaling import LIMIT
from sctrnn_ros.network.generation import supervised_rows
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.module import SCTRNN
from sctrnn_ros.network.readout import (
    INFLATION_ABOVE,
    INFLATION_STEPS,
    autoregression,
    garch_step,
)


class TrainedSCTRNN(SCTRNN):
    """The paper's network with the model's scaling, tapping, readout and autoregression round it.

    Only the network's weights are parameters. To keep what you have learned, save
    `dataclasses.replace(model, weights=module.weights())`.
    """

    def __init__(self, model: Model) -> None:
        super().__init__(model.weights)
        self._model = model

    def predict(self, values: Tensor | np.ndarray, *, sequence: int | None = None) -> Normal:
        """Predict rows 1 to T of `values`, shape (T + 1, C), as `generation.predict` does.

        The result has shape (T, D), in the data's units, with a column for each target of the
        tapping. Angles that wrap must be unwrapped, as the reader leaves them.
        """
        model, values = self._model, torch.as_tensor(values, dtype=self.bias.dtype)
        readout = {name: values.new_tensor(x) for name, x in vars(model.readout).items()}
        centre = values.new_tensor(model.scaling.centre)
        unit = values.new_tensor(model.scaling.half_range / LIMIT)
        positions = np.arange(values.numel()).reshape(values.shape)
        taps = supervised_rows(model.tapping, positions, model.channels)
        inputs, targets = (((values - centre) / unit).flatten()[each.astype(int)] for each in taps)

        state, states = self.initial_mean if sequence is None else self.initial_states[sequence], []
        for row in inputs:
            state = self.advance(state, row)
            states.append(state)
        units = self.read_out(torch.stack(states))
        mean = inputs @ readout["carry"] + readout["span"] * units.mean
        capped = torch.minimum(units.variance, readout["ceiling"])
        variance = readout["gain"] * readout["span"] ** 2 * capped + readout["floor"]

        order, scores = len(model.readout.correlations), (targets - mean) / variance.sqrt()
        known = np.arange(len(mean)).clip(max=order)
        coefficients, factor = (
            values.new_tensor(each[known]) for each in autoregression(model.readout.correlations)
        )
        past = torch.nn.functional.pad(scores, (0, 0, order, 0)).unfold(0, order, 1)[:-1].flip(2)
        mean = mean + variance.sqrt() * torch.einsum("tpd,tdp->td", coefficients, past)
        variance = variance * factor * (_inflation(scores) if model.inflates_variance else 1)
        factors = [torch.ones_like(mean[0])]
        for squares in ((targets - mean) ** 2 / variance)[:-1]:
            factors.append(garch_step(readout["volatility"], factors[-1], squares))
        variance = variance * torch.stack(factors)
        columns = [model.channels.index(tap.channel) for tap in model.tapping.targets]
        return Normal(mean * unit[columns] + centre[columns], variance.sqrt() * unit[columns].abs())


def _inflation(scores: Tensor) -> Tensor:
    """`readout.variance_inflation` for the next step."""
    recent = [torch.ones_like(scores[0])]
    for score in scores[:-1]:
        recent.append(recent[-1] + (score**2 - recent[-1]) / INFLATION_STEPS)
    return (torch.stack(recent) + 1 - INFLATION_ABOVE).clamp(min=1)
