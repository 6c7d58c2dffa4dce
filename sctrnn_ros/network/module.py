"""The S-CTRNN as a torch module: the readable reference that the fused kernel must match.

Equation numbers are those of Murata et al. (2013). Autograd supplies equations 10 to 12, 16 and 17.
"""

import torch
from torch import Tensor, nn
from torch.distributions import Normal

from sctrnn_ros.network.weights import LOG_VARIANCE_LIMIT, Weights


class SCTRNN(nn.Module):
    """A continuous-time RNN that predicts each step's mean and variance.

    Its parameters have the names and shapes of `Weights`. `tau` gets a gradient only with
    `learn_tau`, and must then be kept at 1 or more.
    """

    input: Tensor
    recurrent: Tensor
    bias: Tensor
    output: Tensor
    output_bias: Tensor
    tau: Tensor
    initial_states: Tensor
    initial_mean: Tensor

    def __init__(
        self, weights: Weights, *, variance_floor: float = 0.0, learn_tau: bool = False
    ) -> None:
        super().__init__()
        self.variance_floor = variance_floor
        for name, array in vars(weights).items():
            learned = learn_tau or name != "tau"
            self.register_parameter(name, nn.Parameter(torch.tensor(array), learned))

    def weights(self) -> Weights:
        """Return a copy of the parameters as NumPy arrays."""
        return Weights(**{name: x.numpy().copy() for name, x in self.state_dict().items()})

    def advance(self, state: Tensor, inputs: Tensor) -> Tensor:
        """Return the context units' next internal state (equations 1 and 2)."""
        drive = inputs @ self.input + state.tanh() @ self.recurrent + self.bias
        return (1 - 1 / self.tau) * state + drive / self.tau

    def read_out(self, state: Tensor) -> Normal:
        """Return the predicted distribution of the targets (equations 3 to 5)."""
        mean, log_variance = (state.tanh() @ self.output + self.output_bias).chunk(2, dim=-1)
        variance = log_variance.clamp(-LOG_VARIANCE_LIMIT, LOG_VARIANCE_LIMIT).exp()
        return Normal(mean.tanh(), (variance + self.variance_floor).sqrt())

    def forward(self, inputs: Tensor) -> Normal:
        """Run the training sequences, shape (S, T, I), in open loop (equation 19a)."""
        state, states = self.initial_states, []
        for rows in inputs.unbind(dim=1):
            state = self.advance(state, rows)
            states.append(state)
        return self.read_out(torch.stack(states, dim=1))

    def output_log_likelihood(self, inputs: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
        """Return ln L_out (equation 7) of sequences padded to one length."""
        real = torch.arange(inputs.shape[1]) < lengths[:, None]
        return self(inputs).log_prob(targets)[real].sum()

    def initial_log_likelihood(self, variance: float) -> Tensor:
        """Return ln L_init (equation 15): the Gaussian prior on the initial states."""
        return Normal(self.initial_mean, variance**0.5).log_prob(self.initial_states).sum()

    @torch.no_grad()
    def generate(self, start: Tensor, steps: int, generator: torch.Generator) -> Tensor:
        """Run a one-step predictor in closed loop with its own noise (equations 19b and 20)."""
        state, rows = self.initial_mean, [start]
        for _ in range(steps):
            state = self.advance(state, rows[-1])
            predicted = self.read_out(state)
            rows.append(torch.normal(predicted.mean, predicted.stddev, generator=generator))
        return torch.stack(rows[1:])
