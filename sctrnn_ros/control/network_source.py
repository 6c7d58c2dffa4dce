"""The network as the source of targets: equation 32 of Murata et al. (2013)."""

from collections import deque
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from sctrnn_ros.control.recognition.joining import Entry, Joining
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.data.channels import nearest, switch_mask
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
MAX_STEPS = 3000
BACK = 0.35
"""A cycle is back at its start within this share of how far it went. It grows if it is overdue."""


class NetworkSource:
    """Feeds back what was sent for the driven joints, and what is measured for the sensed ones.

    Attributes:
        is_back: Whether a cyclic motion has come round to its start.
    """

    def __init__(
        self, model: Model, *, rng: np.random.Generator | None = None, noise: float = 1.0
    ) -> None:
        if not model.verdict.passed:
            raise SctrnnError(
                f"the model failed its verdict, so it may not move the arm. {model.verdict.summary}"
            )
        if model.rate is None:
            raise SctrnnError(
                "the model has no rate, because its data had no time column. "
                "Train it again with --rate."
            )
        self._model, self._rng, self._noise = model, np.random.default_rng(rng), noise
        self._driven = [model.channels.index(name) for name in model.driven]
        self._watched = ~switch_mask(model.channels, model.kinds)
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
        self._width = np.median(
            np.linalg.norm(preview.values[..., self._driven] - self.plan.start, axis=2).max(axis=1)
        )
        # The most exact fifth of the motion has precision 1, and the looser half has 0.
        self._spreads = np.quantile(self._spread(preview.variance[~preview.done]), (0.2, 0.5))
        self.restart()

    def restart(self) -> None:
        """Return the context to the mean initial state."""
        self._rollout = Rollout(self._model, rng=self._rng, noise=self._noise)
        self._away, self._farthest, self._overdue = 0.0, 0.0, 0
        self._has_ended = self._is_guided = self.is_back = False
        self._rows: deque[np.ndarray] = deque(maxlen=MAX_STEPS)
        self._entry: Entry | None = None

    @property
    def phase(self) -> float | None:
        """See `Joinable`."""
        return self._joining.phase_after(self._rows) if self._rows else None

    def entry(
        self, arm: np.ndarray, measured: Mapping[str, float], *, near: float
    ) -> tuple[float, np.ndarray] | None:
        """See `Joinable`."""
        if not (entry := self._joining.entry(self._row(arm, measured), near=near)):
            return None
        self._entry = entry
        return entry.phase, entry.rows[-1, self._driven]

    def join(self) -> None:
        """Show the network the motion up to the entry, as if a teacher had guided the arm."""
        rows = self._entry.rows[:-1] if self._entry else ()
        self.restart()
        for row in rows:
            self._rollout.step(row, guided=True)
            self._note(row)
        self._is_guided = True

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """Step the network and draw from its prediction. Return None once the motion has ended."""
        if self._has_ended:
            return None
        channels = self._model.channels
        surprise = self._surprise(np.array([measured[name] for name in channels]))
        row = self._row(sent, measured)
        following = self._rollout.step(row, guided=self._is_guided)
        self._is_guided = False
        self._note(row)
        self._has_ended, self.is_back = bool(self._rollout.done), self._is_back(following)
        if self._has_ended:
            return None
        mean, variance, _ = self._rollout.prediction
        return Proposal(
            angles=following[self._driven],
            mean=dict(zip(channels, mean.tolist(), strict=True)),
            variance=dict(zip(channels, variance.tolist(), strict=True)),
            surprise=surprise,
            precision=float(np.interp(self._spread(variance), self._spreads, (1, 0))),
        )

    @cached_property
    def _joining(self) -> Joining:
        return Joining(self._model)

    def _row(self, driven: np.ndarray, measured: Mapping[str, float]) -> np.ndarray:
        row = np.array([measured[name] for name in self._model.channels])
        row[self._driven] = driven
        return row

    def _note(self, row: np.ndarray) -> None:
        self._rows.append(row)
        self._away = self._from_start(row)
        self._farthest = max(self._farthest, self._away)

    def _is_back(self, following: np.ndarray) -> bool:
        """Whether a cycle has been away, and is now as near its start as it gets."""
        if self._model.motion == "once":
            return False
        self._overdue += 1
        near = BACK * self._farthest * max(1, self._overdue / (PREVIEW * self.plan.rate))
        has_left = self._farthest >= self._width / 2
        if is_back := has_left and self._away < min(near, self._from_start(following)):
            self._farthest, self._overdue = 0.0, 0
        return is_back

    def _from_start(self, row: np.ndarray) -> float:
        return float(np.linalg.norm(row[self._driven] - self.plan.start))

    def _surprise(self, row: np.ndarray) -> float | None:
        """Return the largest |measured - mean| / sqrt(variance + servo^2) of any channel.

        The servo's part is SERVO_ERROR, plus SERVO_LAG of the step that was predicted. A switch is
        left out, since a gripper takes its time and stops at what it holds.
        """
        if not self._rows or self._is_guided:
            return None
        model, (mean, variance, _) = self._model, self._rollout.prediction
        row, before = (nearest(x, mean, model.channels, model.kinds) for x in (row, self._rows[-1]))
        servo = SERVO_ERROR + SERVO_LAG * np.abs(mean - before)
        return float(np.max(np.abs(row - mean) / np.sqrt(variance + servo**2) * self._watched))

    def _spread(self, variance: np.ndarray) -> np.ndarray:
        return np.sqrt((variance * self._watched)[..., self._driven].sum(axis=-1))


def _preview(model: Model, rate: float) -> tuple[np.ndarray, Trace]:
    """Return some taught starts, and a closed loop with no noise from each."""
    taught = ((model.low <= model.starts) & (model.starts <= model.high)).all(axis=1)
    starts = np.vstack([model.start, model.starts[taught][:20]])
    steps = int(
        np.clip(max(PREVIEW * rate, model.template.steps if model.template else 0), 10, MAX_STEPS)
    )
    return starts, sample(model, steps=steps, rng=np.random.default_rng(0), noise=0, start=starts)
