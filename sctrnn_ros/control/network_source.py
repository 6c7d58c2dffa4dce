"""The network as the source of targets: equation 32 of Murata et al. (2013)."""

from collections.abc import Mapping

import numpy as np

from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.data.channels import nearest
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.generation import Trace, sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.rollout import Rollout

SERVO_ERROR = 0.03
"""The standard deviation (rad) of a healthy joint about its command, which no network predicts."""
SERVO_LAG = 0.2
"""The same for how far it runs behind, as a share of the step."""
PREVIEW = 30.0
"""Seconds of closed loop that show the taught poses, and the range of the variance."""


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
        self._watched = [model.kinds.get(name) != "switch" for name in model.channels]
        starts, preview = _preview(model, model.rate)
        self.plan = Plan(
            joints=model.driven,
            rate=model.rate,
            start=model.start[self._driven],
            low=model.low[self._driven],
            high=model.high[self._driven],
            poses=np.vstack([starts, preview.values[~preview.done]])[:, self._driven],
            kinds=model.kinds,
            sensed=model.sensed,
            region=model.region if model.sensed else None,
            setup=model.setup,
        )
        # The most exact fifth of the motion has precision 1, and the looser half has 0.
        self._spreads = np.quantile(self._spread(preview.variance[~preview.done]), (0.2, 0.5))
        self.restart()

    def restart(self) -> None:
        """Return the context to the mean initial state."""
        self._rollout = Rollout(self._model, rng=self._rng, noise=self._noise)
        self._row: np.ndarray | None = None

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """Step the network and draw from its prediction. After a one-shot motion, return None."""
        channels = self._model.channels
        row = np.array([measured[name] for name in channels])
        surprise = self._surprise(row)
        row[self._driven] = sent
        following, self._row = self._rollout.step(row), row
        if self._rollout.done:
            return None
        mean, variance, _ = self._rollout.prediction
        return Proposal(
            angles=following[self._driven],
            mean=dict(zip(channels, mean.tolist(), strict=True)),
            variance=dict(zip(channels, variance.tolist(), strict=True)),
            surprise=surprise,
            precision=float(np.interp(self._spread(variance), self._spreads, (1, 0))),
        )

    def _surprise(self, row: np.ndarray) -> float | None:
        """Return the largest |measured - mean| / sqrt(variance + servo^2) of any channel.

        The servo's part is SERVO_ERROR, plus SERVO_LAG of the step that was predicted. A switch is
        left out, since a gripper takes its time and stops at what it holds.
        """
        if self._row is None:
            return None
        model, (mean, variance, _) = self._model, self._rollout.prediction
        row, before = (nearest(x, mean, model.channels, model.kinds) for x in (row, self._row))
        servo = SERVO_ERROR + SERVO_LAG * np.abs(mean - before)
        return float(np.max(np.abs(row - mean) / np.sqrt(variance + servo**2) * self._watched))

    def _spread(self, variance: np.ndarray) -> np.ndarray:
        return np.sqrt((variance * self._watched)[..., self._driven].sum(axis=-1))


def _preview(model: Model, rate: float) -> tuple[np.ndarray, Trace]:
    """Return some taught starts, and a closed loop with no noise from each."""
    taught = ((model.low <= model.starts) & (model.starts <= model.high)).all(axis=1)
    starts = np.vstack([model.start, model.starts[taught][:20]])
    steps = int(
        np.clip(max(PREVIEW * rate, model.template.steps if model.template else 0), 10, 3000)
    )
    return starts, sample(model, steps=steps, rng=np.random.default_rng(0), noise=0, start=starts)
