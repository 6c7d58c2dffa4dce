"""Measuring a model on demonstrations, beside two predictors that have learned nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.agreement import SHARED_SETUP
from sctrnn_ros.data.channels import switch_mask, unwrap
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.idle import moving_channels
from sctrnn_ros.data.recording import listing
from sctrnn_ros.data.selection import select
from sctrnn_ros.evaluation.measures import (
    LEAST_VARIANCE,
    ClosedLoop,
    compare,
    coverage,
    negative_log_likelihood,
)
from sctrnn_ros.evaluation.verdict import Judgement, judge
from sctrnn_ros.motion.alignment import Alignment, register
from sctrnn_ros.motion.preparation import isolate_motions
from sctrnn_ros.network.closed_loop import allowed_range
from sctrnn_ros.network.generation import Trace, predict
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.stepper import why_open

MODEL, STAY_STILL, REPEAT_LAST_STEP = "model", "stay_still", "repeat_last_step"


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


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation:
    """Everything that the table, the JSON and the report are made from.

    Attributes:
        traces: The model's one-step predictions of each demonstration.
        forecasts: Those of the model and of each baseline, end to end.
        predicted: Shape (C,): the channels that the model predicts.
        scored: Shape (C,): those of them that the overall figures cover. Channels that are sensed
            or at rest are trivial to predict, and a switch's one jump would drown the rest.
        alignment: The demonstrations on the model's template, which the rollouts are judged by.
        closed_loop: The figures of the model and of each baseline. Empty if it cannot be run.
        remarks: What the reader must know to weigh the figures.
    """

    model: Model
    demonstrations: Sequence[Demonstration]
    traces: list[Trace]
    forecasts: dict[str, Forecast]
    predicted: np.ndarray
    scored: np.ndarray
    alignment: Alignment
    judgement: Judgement
    closed_loop: dict[str, ClosedLoop]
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
    """Predict every row from the mean initial state, and judge rollouts from each start."""
    demonstrations = [
        replace(each, values=unwrap(each.values, model.channels, model.kinds, start=model.start))
        for each in select(
            demonstrations,
            channels=model.channels,
            rate=model.rate,
            kinds=model.kinds,
            sensed=model.sensed,
        )
    ]
    traces = [
        predict(model, each.values, sequence=_own_state(model, each)) for each in demonstrations
    ]
    forecasts = _forecasts(model, demonstrations, traces)
    predicted = np.isfinite(forecasts[MODEL].errors).any(axis=0)
    motions = isolate_motions(demonstrations, model.space, motion=model.motion)
    alignment = register(motions.strided(model.learned.stride), model.learned)
    moving = set(moving_channels(motions.demonstrations)) & set(model.driven)
    smooth = np.isin(model.channels, list(moving)) & ~switch_mask(model.channels, model.kinds)
    judgement = judge(model, alignment, rng=rng)
    return Evaluation(
        model=model,
        demonstrations=demonstrations,
        traces=traces,
        forecasts=forecasts,
        predicted=predicted,
        scored=predicted & smooth if (predicted & smooth).any() else predicted,
        alignment=alignment,
        judgement=judgement,
        closed_loop=_closed_loop(model, alignment, judgement) if judgement.matches else {},
        remarks=[*motions.notes, *_remarks(model, motions.demonstrations)],
    )


def _own_state(model: Model, demonstration: Demonstration) -> int | None:
    """Return a taught demonstration's number, if each has an initial state of its own."""
    same = np.flatnonzero((demonstration.values[0] == model.starts).all(axis=1))
    return int(same[0]) if len(same) and model.default_sequence is not None else None


def _forecasts(
    model: Model, demonstrations: Sequence[Demonstration], traces: list[Trace]
) -> dict[str, Forecast]:
    """A baseline gets the best constant variance there is: its own mean square error here."""
    errors = np.concatenate([trace.values - trace.mean for trace in traces])
    forecasts = {MODEL: Forecast(errors, np.concatenate([trace.variance for trace in traces]))}
    unpredicted = np.isnan(forecasts[MODEL].errors)
    steps = [np.diff(each.values, axis=0) for each in demonstrations]
    changes = [np.diff(each, axis=0, prepend=0) for each in steps]
    least = LEAST_VARIANCE * np.square(model.high - model.low) + np.finfo(float).tiny
    for name, parts in {STAY_STILL: steps, REPEAT_LAST_STEP: changes}.items():
        misses = np.concatenate(parts)
        variances = np.broadcast_to(np.square(misses).mean(axis=0) + least, misses.shape)
        forecasts[name] = Forecast(np.where(unpredicted, np.nan, misses), variances)
    return forecasts


def _closed_loop(model: Model, alignment: Alignment, judgement: Judgement) -> dict[str, ClosedLoop]:
    pairs = zip(judgement.matches, alignment.motions.trajectories, strict=True)
    runs, sources = zip(*((run, x.values) for match, x in pairs for run in match.runs), strict=True)

    def straight_on(speed: float) -> list[np.ndarray]:
        lines = [
            rows[0] + speed * np.outer(np.arange(len(run)), rows[1] - rows[0])
            for run, rows in zip(runs, sources, strict=True)
        ]
        bounds = [each[: model.network.coordinates] for each in allowed_range(model.network)]
        return [line.clip(*bounds) if speed else line for line in lines]

    contenders = {MODEL: runs, STAY_STILL: straight_on(0), REPEAT_LAST_STEP: straight_on(1)}
    return {name: compare(model.network, each, sources) for name, each in contenders.items()}


def _remarks(model: Model, motions: Sequence[Demonstration]) -> list[str]:
    remarks = [
        f"The model was taught with {key} {model.setup[key]!r}, but this data has {value!r}."
        for key, value in {k: v for each in motions for k, v in each.setup.items()}.items()
        if key in SHARED_SETUP and model.setup.get(key, value) != value
    ]
    if familiar := sum((x.values[0] == model.starts).all(axis=1).any() for x in motions):
        remarks.append(
            f"{familiar} of {len(motions)} demonstration(s) start exactly as a taught one does. "
            "If the model learned from them, these figures flatter it."
        )
    if outside := [each.source for each in motions if not _is_covered(model, each.values)]:
        remarks.append(f"What is sensed lies outside what the model covers in {listing(outside)}.")
    return remarks


def _is_covered(model: Model, rows: np.ndarray) -> bool:
    is_open = why_open(model.tapping, model.network.channels, model.network.sensed)
    place = {name: rows[0, model.channels.index(name)] for name in model.sensed}
    return bool(is_open or not place or model.covers(place))
