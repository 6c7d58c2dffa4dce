"""The network as the source of targets: equation 32 of Murata et al. (2013)."""

from collections.abc import Mapping

import numpy as np

from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.data.region import Region
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.stepper import Prediction, Stepper, draw

SERVO_ERROR = 0.03
"""The standard deviation (rad) of a healthy joint about its command, which no network predicts."""
SERVO_LAG = 0.2
"""The same for how far it runs behind, as a share of the step."""
REHEARSAL = 30.0
"""Seconds of closed loop that show how loose and how exact the motion gets."""


class NetworkSource:
    """Feeds back what was sent for the driven joints, and what is measured for the sensed ones."""

    def __init__(self, model: Model, *, rng: np.random.Generator, noise: float = 1.0) -> None:
        if not model.verdict.passed:
            raise SctrnnError(
                f"the model failed its verdict, so it may not move the arm. {model.verdict.summary}"
            )
        if model.rate is None:
            raise SctrnnError(
                "the model has no rate, because its data had no time column. "
                "Train it again with --rate."
            )
        self._model, self._rng, self._noise = model, rng, noise
        self._driven = [model.channels.index(name) for name in model.driven]
        sensed = [model.channels.index(name) for name in model.sensed]
        rehearsals = [self._rehearse(start, model.rate) for start in model.starts[:20]]
        poses, spreads = (np.concatenate(each) for each in zip(*rehearsals, strict=True))
        self.plan = Plan(
            joints=model.driven,
            rate=model.rate,
            start=model.start[self._driven],
            low=model.low[self._driven],
            high=model.high[self._driven],
            poses=np.vstack([model.starts[:, self._driven], poses]),
            sensed=model.sensed,
            region=Region(model.sensed, model.starts[:, sensed]) if sensed else None,
            setup=model.setup,
        )
        # The most exact fifth of the motion has precision 1, and the looser half has 0.
        self._spreads = np.quantile(spreads, (0.2, 0.5))
        self.restart()

    def restart(self) -> None:
        """Return the context to the mean initial state."""
        self._stepper = Stepper(self._model)
        self._row = self._model.start
        self._prediction: Prediction | None = None

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal:
        """Step the network, and add noise of the predicted variance to its mean."""
        channels = self._model.channels
        row = np.array([measured[name] for name in channels])
        surprise = self._surprise(row)
        row[self._driven] = sent
        prediction = self._stepper.step(row)
        self._row, self._prediction = row, prediction
        return Proposal(
            angles=draw(self._model, prediction, self._rng, self._noise)[self._driven],
            mean=dict(zip(channels, prediction.mean.tolist(), strict=True)),
            variance=dict(zip(channels, prediction.variance.tolist(), strict=True)),
            surprise=surprise,
            precision=float(np.interp(self._spread(prediction), self._spreads, (1, 0))),
        )

    def _surprise(self, row: np.ndarray) -> float | None:
        """Return the largest |measured - mean| / sqrt(variance + servo^2) of any channel.

        The servo's part is SERVO_ERROR, plus SERVO_LAG of the step that was predicted.
        """
        if self._prediction is None:
            return None
        mean, variance, _ = self._prediction
        servo = SERVO_ERROR + SERVO_LAG * np.abs(mean - self._row)
        return float(np.max(np.abs(row - mean) / np.sqrt(variance + servo**2)))

    def _spread(self, prediction: Prediction) -> float:
        return float(np.sqrt(prediction.variance[self._driven].sum()))

    def _rehearse(self, start: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the poses of a closed loop with no noise, and the spread at each."""
        stepper, row = Stepper(self._model), start.copy()
        poses, spreads = [], []
        for _ in range(int(np.clip(REHEARSAL * rate, 10, 1000))):
            prediction = stepper.step(row)
            row[self._driven] = prediction.mean[self._driven]
            poses.append(row[self._driven])
            spreads.append(self._spread(prediction))
        return np.array(poses), np.array(spreads)
