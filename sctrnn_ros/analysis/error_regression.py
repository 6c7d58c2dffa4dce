"""Error regression: inferring the state that best explains what is observed, with weights fixed."""

import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from sctrnn_ros.analysis.taught_runs import TaughtRuns, observed_channels
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.fused.batch import TrainingSequence
from sctrnn_ros.network.fused.objective import Objective
from sctrnn_ros.network.network import Network
from sctrnn_ros.network.stepper import next_row
from sctrnn_ros.tapping.stream import Stream


class Inference(NamedTuple):
    """The best explanation of T + 1 rows.

    Attributes:
        sequence: The demonstration whose own run the inferred context is nearest, from 0.
        initial_state: The internal state u before the first of the rows, shape (M,).
        context: The context after each row, shape (T + 1, M). The last is the present one.
        mean: The prediction of the row after the last, shape (C,), in the channels' own units.
        variance: Its variance. A channel that is not predicted stays as it is, with variance 0.
        error: The mean squared prediction error, in predicted variances. It is near 1 for a motion
            that the network knows, unless it reads its phase and that is off.
    """

    sequence: int
    initial_state: np.ndarray
    context: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    error: float


class ErrorRegression:
    """Finds the state u from which the network best predicts the observed rows y.

    It descends on

        E = sum over t, i of [(y - mean)^2 / variance + ln variance] / 2 + |u - guess|^2 / (2 s^2)

    The sum is minus equation 7, so each error counts by its predicted precision, and the training
    kernel gives its gradient. With several attractors, E has many minima. So the descent starts
    from the best of several guesses: the last estimate, and a state on each demonstration's run.
    """

    def __init__(
        self,
        network: Network,
        *,
        window: int = 25,
        iterations: int = 15,
        prior_variance: float = 1.0,
        run_steps: int = 300,
    ) -> None:
        """Prepare the runs from which guesses are taken.

        Args:
            network: A model's `network`.
            window: How many of the newest rows `step` explains. One period suits a cyclic motion.
            iterations: Of L-BFGS, for each inference.
            prior_variance: s^2, which says how far a state may stray from its guess.
            run_steps: How much of each run is kept. It should span a period, or a whole motion.
        """
        if window < 2 or min(iterations, run_steps) < 1 or not prior_variance > 0:
            raise SctrnnError("give a window of 2 rows or more, and settings above 0.")
        self._network, self._iterations, self._prior_variance = network, iterations, prior_variance
        self._runs = TaughtRuns(network, steps=run_steps, window=window)
        self._width = observed_channels(network)
        columns, targets = next_row(network.tapping, network.channels, network.sensed)
        self._columns, self._targets = (
            columns[columns < self._width],
            targets[columns < self._width],
        )
        self._objective = self._make_objective(window)
        self._stream = Stream(network.tapping, network.channels)
        self._seen: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=window)
        self._states = np.empty((0, len(network.weights.tau)))  # Before each row, and after all.

    def infer(self, rows: np.ndarray) -> Inference:
        """Return the best explanation of all of `rows`, (T + 1, C). It leaves `step` as it was."""
        scaled = self._scaled(rows)
        stream = Stream(self._network.tapping, self._network.channels)
        inputs = np.array([stream.push(row) for row in scaled])
        objective = self._make_objective(len(scaled))
        return self._explain(objective, scaled, inputs, self._runs.states_before(scaled))[0]

    def step(self, rows: np.ndarray) -> Inference:
        """Take the newest row, (C,), or several, and explain the window that ends there."""
        new, known = self._scaled(rows), len(self._seen)
        self._seen.extend((row, self._stream.push(row)) for row in new)
        scaled, inputs = map(np.array, zip(*self._seen, strict=True))
        dropped = known + len(new) - len(scaled)
        guesses = np.vstack([self._states[dropped : dropped + 1], self._runs.states_before(scaled)])
        inference, self._states = self._explain(self._objective, scaled, inputs, guesses)
        return inference

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        channels = self._network.channels[: self._width]
        rows = np.atleast_2d(rows)
        fits = rows.shape[1:] == (len(channels),) and rows.size and rows.dtype.kind in "fiu"
        if not fits or not np.isfinite(rows).all():
            raise SctrnnError(f"give rows with a finite number for each of {', '.join(channels)}.")
        unobserved = len(self._network.channels) - self._width
        return self._network.scaling.scale(np.pad(rows, ((0, 0), (0, unobserved))))

    def _explain(
        self, objective: Objective, scaled: np.ndarray, inputs: np.ndarray, guesses: np.ndarray
    ) -> tuple[Inference, np.ndarray]:
        """Return the inference, and the states before each row and after the last."""
        observed, scaling = scaled[1:, self._columns], self._network.scaling
        _, means, variances = self._predict(guesses, inputs[:, None])
        losses = (observed[:, None] - means[:-1]) ** 2 / variances[:-1] + np.log(variances[:-1])
        state = guesses[losses.sum(axis=(0, 2)).argmin()]
        if len(observed):
            state = self._descend(objective, state, inputs[:-1], observed)

        states, means, variances = self._predict(state, inputs)
        mean, variance = scaled[-1].copy(), np.zeros(scaled.shape[1])
        mean[self._columns], variance[self._columns] = means[-1], variances[-1]
        squares = (observed - means[:-1]) ** 2 / variances[:-1]
        inference = Inference(
            sequence=self._runs.nearest(np.tanh(states)),
            initial_state=state,
            context=np.tanh(states),
            mean=scaling.unscale(mean)[: self._width],
            variance=scaling.unscale_variance(variance)[: self._width],
            error=float(squares.sum() / max(1, squares.size)),
        )
        return inference, np.vstack([state, states])

    def _predict(self, state: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the state after each of `inputs`, and the next row's scaled mean and variance."""
        weights = self._network.weights
        states = weights.unroll(state, inputs)
        means, variances = self._network.readout(inputs, *weights.read_out(states))
        return states, means[..., self._targets], variances[..., self._targets]

    def _descend(
        self, objective: Objective, guess: np.ndarray, inputs: np.ndarray, observed: np.ndarray
    ) -> np.ndarray:
        readout = self._network.readout
        carried, span = (inputs @ readout.carry)[:, self._targets], readout.span[self._targets]
        objective.use(_batch(inputs, (observed - carried) / span))

        def energy(state: np.ndarray) -> tuple[float, np.ndarray]:
            objective.parameters.states[0] = state
            pull = (state - guess) / self._prior_variance
            loss = observed.size * objective.evaluate() + pull @ (state - guess) / 2
            return loss, observed.size * objective.gradient.states[0] + pull

        options = {"maxiter": self._iterations, "maxfun": 2 * self._iterations}
        return minimize(energy, guess, jac=True, method="L-BFGS-B", options=options).x

    def _make_objective(self, steps: int) -> Objective:
        """Return the kernel's loss on the next row's targets, with the readout's gain and floor."""
        weights, readout, targets = self._network.weights, self._network.readout, self._targets
        units = np.concatenate([targets, len(readout.span) + targets])
        gains = np.concatenate([np.zeros(len(targets)), np.log(readout.errors.gain[targets])])
        own = replace(
            weights, output=weights.output[:, units], output_bias=weights.output_bias[units] + gains
        )
        return Objective(
            own,
            _batch(np.zeros((steps, len(weights.input))), np.zeros((steps, len(targets)))),
            initial_variance=math.inf,
            variance_floor=np.mean((readout.errors.floor / readout.span**2)[targets]),
            noise=lambda length: np.zeros((length, len(weights.input))),
            rng=np.random.default_rng(0),
        )


def _batch(inputs: np.ndarray, targets: np.ndarray) -> list[list[TrainingSequence]]:
    return [[TrainingSequence(inputs, targets, np.ones(len(inputs), bool), sequence=0)]]
