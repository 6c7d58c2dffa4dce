"""Measuring a model on demonstrations, beside two predictors that have learned nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.idle import moving_channels, trim_idle
from sctrnn_ros.data.motion import is_cyclic
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.measures import (
    ClosedLoop,
    compare,
    coverage,
    driven_poses,
    negative_log_likelihood,
    roll_out,
)
from sctrnn_ros.network.generation import Trace, predict
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.stepper import allowed_range
from sctrnn_ros.training.calibration import LEAST_VARIANCE
from sctrnn_ros.training.judge import why_open

MODEL, STAY_STILL, REPEAT_LAST_STEP = "model", "stay_still", "repeat_last_step"
DRIFTED = 0.8
MAX_ROLLOUT_STEPS = 10_000


class OneStep(NamedTuple):
    """Means over steps and channels, in the data's own units. The likelihood is in nats."""

    negative_log_likelihood: float
    coverage_95: float
    rms_error: float


class Forecast(NamedTuple):
    """A predictor's errors and variances, shape (steps, C). NaN where it makes no prediction."""

    errors: np.ndarray
    variances: np.ndarray

    def of(self, columns: np.ndarray | int) -> "Forecast":
        """Return the predictions made for some channels, flattened."""
        errors, variances = self.errors[:, columns], self.variances[:, columns]
        return Forecast(errors[np.isfinite(errors)], variances[np.isfinite(errors)])

    def figures(self) -> OneStep:
        """Summarise a forecast that holds no NaN."""
        rms_error = float(np.sqrt(np.square(self.errors).mean()))
        return OneStep(negative_log_likelihood(*self), coverage(*self), rms_error)


class Rollouts(NamedTuple):
    """The model's noisy runs, the motions they are measured against, and everyone's figures."""

    runs: list[np.ndarray]
    motions: list[np.ndarray]
    cyclic: bool
    figures: dict[str, ClosedLoop]


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation:
    """Everything that the table, the JSON and the report are made from.

    Attributes:
        traces: The model's one-step predictions of each demonstration.
        forecasts: Those of the model and of each baseline, end to end.
        predicted: Shape (C,): the channels that the model predicts.
        scored: Shape (C,): those of them that the overall figures cover. Channels that are sensed
            or at rest are left out, since they are trivial to foretell.
        rollouts: The closed loop, or the reason that it cannot be run.
        remarks: What the reader must know to weigh the figures.
    """

    model: Model
    demonstrations: Sequence[Demonstration]
    traces: list[Trace]
    forecasts: dict[str, Forecast]
    predicted: np.ndarray
    scored: np.ndarray
    rollouts: Rollouts | str
    remarks: list[str]

    def overall(self) -> dict[str, OneStep]:
        """Return each predictor's figures on the scored channels."""
        return {name: each.of(self.scored).figures() for name, each in self.forecasts.items()}

    def by_channel(self) -> dict[str, OneStep]:
        """Return the model's figures on each channel that it predicts."""
        channels = compress(enumerate(self.model.channels), self.predicted)
        return {name: self.forecasts[MODEL].of(column).figures() for column, name in channels}


def evaluate(
    model: Model, demonstrations: Sequence[Demonstration], *, rng: np.random.Generator
) -> Evaluation:
    """Predict every row from the mean initial state, and run the closed loop from each start."""
    traces = [predict(model, each.values) for each in demonstrations]
    forecasts = _forecasts(model, demonstrations, traces)
    predicted = np.isfinite(forecasts[MODEL].errors).any(axis=0)
    active = np.isin(model.channels, list(set(moving_channels(demonstrations)) & {*model.driven}))
    if not active.any():
        raise SctrnnError(
            f"{demonstrations[0].source}: none of {', '.join(model.driven)} moves, so there is "
            "nothing to measure. Give a recording of the taught motion."
        )
    motions = [trim_idle(each, channels=model.driven).values for each in demonstrations]
    scored = predicted & active if (predicted & active).any() else predicted
    return Evaluation(
        model=model,
        demonstrations=demonstrations,
        traces=traces,
        forecasts=forecasts,
        predicted=predicted,
        scored=scored,
        rollouts=why_open(model) or _rollouts(model, motions, rng),
        remarks=[*_drift(model, demonstrations, scored), *_remarks(model, demonstrations, motions)],
    )


def _own_forecast(traces: list[Trace]) -> Forecast:
    errors = np.concatenate([trace.values - trace.mean for trace in traces])
    return Forecast(errors, np.concatenate([trace.variance for trace in traces]))


def _forecasts(
    model: Model, demonstrations: Sequence[Demonstration], traces: list[Trace]
) -> dict[str, Forecast]:
    """A baseline gets the best constant variance there is: its own mean square error here."""
    forecasts = {MODEL: _own_forecast(traces)}
    unpredicted = np.isnan(forecasts[MODEL].errors)
    steps = [np.diff(each.values, axis=0) for each in demonstrations]
    changes = [np.diff(each, axis=0, prepend=0) for each in steps]
    least = model.scaling.unscale_variance(np.full(len(model.channels), LEAST_VARIANCE))
    for name, parts in {STAY_STILL: steps, REPEAT_LAST_STEP: changes}.items():
        misses = np.concatenate(parts)
        variances = np.broadcast_to(np.square(misses).mean(axis=0) + least, misses.shape)
        forecasts[name] = Forecast(np.where(unpredicted, np.nan, misses), variances)
    return forecasts


def _rollouts(model: Model, motions: list[np.ndarray], rng: np.random.Generator) -> Rollouts:
    motions = [rows[:MAX_ROLLOUT_STEPS] for rows in motions]
    cyclic = bool(is_cyclic(driven_poses(model, motions)))
    runs, sources = roll_out(model, motions, cyclic=cyclic, rng=rng)

    def straight_on(speed: float) -> list[np.ndarray]:
        lines = [
            rows[0] + speed * np.outer(np.arange(len(run)), rows[1] - rows[0])
            for run, rows in zip(runs, sources, strict=True)
        ]
        return [line.clip(*allowed_range(model)) if speed else line for line in lines]

    contenders = {MODEL: runs, STAY_STILL: straight_on(0), REPEAT_LAST_STEP: straight_on(1)}
    figures = {name: compare(model, each, sources, motions) for name, each in contenders.items()}
    return Rollouts(runs, motions, cyclic, figures)


def _drift(model: Model, demonstrations: Sequence[Demonstration], scored: np.ndarray) -> list[str]:
    """Say so if the intervals hold the data only because `predict` widened them."""
    traces = [predict(model, each.values, wary=False) for each in demonstrations]
    plain = coverage(*_own_forecast(traces).of(scored))
    remark = (
        f"They widen after a run of large errors. The network's own cover only "
        f"{100 * plain:.0f} %, so this data is unlike what it was taught."
    )
    return [remark] if plain < DRIFTED else []


def _remarks(
    model: Model, demonstrations: Sequence[Demonstration], motions: list[np.ndarray]
) -> list[str]:
    remarks = [
        f"The model was taught with {key} {model.setup[key]!r}, but this data has {value!r}."
        for key, value in {k: v for each in demonstrations for k, v in each.setup.items()}.items()
        if model.setup.get(key, value) != value
    ]
    if familiar := sum((rows[0] == model.starts).all(axis=1).any() for rows in motions):
        remarks.append(
            f"{familiar} of {len(motions)} demonstration(s) start exactly as a taught one does. "
            "If the model learned from them, these figures flatter it."
        )
    if max(map(len, motions)) > MAX_ROLLOUT_STEPS:
        remarks.append(f"Rollouts are measured against the first {MAX_ROLLOUT_STEPS:,} steps only.")
    return remarks
