"""All that `sctrnn analyse` finds out about a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from sctrnn_ros.analysis.attractors import Attractor, FixedPoint, find_attractor, find_fixed_points
from sctrnn_ros.analysis.components import Components, principal_components
from sctrnn_ros.analysis.dynamics import Dynamics
from sctrnn_ros.analysis.error_regression import ErrorRegression, Inference
from sctrnn_ros.analysis.initial_states import InitialStateMap, map_initial_states
from sctrnn_ros.analysis.taught_runs import observed_channels
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.selection import as_list
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.open_loop import encode


class Run(NamedTuple):
    """The noise-free run from one demonstration's initial state, start and place."""

    loop: Dynamics
    rows: np.ndarray  # (T, C): three periods of a cycle, or the whole way to a fixed point
    states: np.ndarray  # (T, N): after each row
    attractor: int  # Its index among the analysis's.


class Explanation(NamedTuple):
    """Error regression on one demonstration."""

    source: str
    rows: np.ndarray  # (T, C): by the network's channels, and at its steps
    start: Inference  # Of the first window.
    steps: np.ndarray  # (K,): the demonstration's step at which each window ends
    windows: list[Inference]


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis:
    """A model as a dynamical system.

    Attributes:
        model: What was analysed.
        sequence: The demonstration from which `lyapunov` was run, or None for the mean state.
        lyapunov: The exponents of the noise-free closed loop, for each step, the largest first.
        runs: One for each demonstration that was taught.
        attractors: The distinct ones that those runs reach.
        fixed_points: Those that were found beside the runs, at each attractor's place.
        components: Of the context, over all the runs.
        initial_states: Their map.
        explanations: One for each demonstration that was given.
    """

    model: Model
    sequence: int | None
    lyapunov: np.ndarray
    runs: list[Run]
    attractors: list[Attractor]
    fixed_points: list[FixedPoint]
    components: Components
    initial_states: InitialStateMap
    explanations: list[Explanation]

    def reaching(self, attractor: int) -> list[int]:
        """Return the demonstrations whose runs reach the attractor of this index."""
        return [index for index, run in enumerate(self.runs) if run.attractor == attractor]


def analyse(
    model: Model,
    demonstrations: Sequence[Demonstration] = (),
    *,
    sequence: int | None = None,
    exponents: int = 100,
    steps: int = 10_000,
    window: int | None = None,
) -> Analysis:
    """Run a model's network from each demonstration's start, and tell what it does.

    Args:
        model: One skill.
        demonstrations: Any that error regression should explain.
        sequence: Whose initial state, start and place the Lyapunov spectrum is run from.
            Default: the mean initial state, as in `sample`.
        exponents: The most that are computed. The time grows with the square of their number.
        steps: How long a run is given to settle, and over how many the exponents are averaged.
        window: The steps that error regression explains at once. Default: a period, or else 25.
    """
    network, stride = model.network, model.learned.stride
    with threadpool_limits(1):
        loop = Dynamics(network, sequence, stride=stride)
        lyapunov = loop.lyapunov_spectrum(exponents, steps=steps)
        loops = [Dynamics(network, index, stride=stride) for index in range(len(network.starts))]
        reached = [find_attractor(loop, steps=steps) for loop in loops]
        attractors, labels = _distinct(reached)
        runs = [Run(x.loop, *_approach(x), label) for x, label in zip(reached, labels, strict=True)]
        contexts = np.vstack([run.loop.context(run.states) for run in runs])
        periods = [each.period for each in attractors if each.period]
        span = window or (float(np.median(periods)) if periods else 25 * stride)
        sizes = {
            "window": max(2, round(span / stride)),
            "run_steps": max(len(x.rows) for x in runs),
        }
        given = as_list(demonstrations) if demonstrations else []
        return Analysis(
            model=model,
            sequence=sequence,
            lyapunov=lyapunov,
            runs=runs,
            attractors=attractors,
            fixed_points=_fixed_points(attractors),
            components=principal_components(contexts),
            initial_states=map_initial_states(network, attractors),
            explanations=[_explain(model, each, **sizes) for each in given],
        )


def _distinct(reached: Sequence[Attractor]) -> tuple[list[Attractor], list[int]]:
    """Return the attractors that differ, and the index among those of each that was reached."""
    lasts = np.array([each.states[-1] for each in reached])
    distinct: list[Attractor] = []
    labels = np.full(len(reached), -1)
    for index, attractor in enumerate(reached):
        if labels[index] < 0:
            labels[(labels < 0) & attractor.holds(lasts)] = len(distinct)
            distinct.append(attractor)
    return distinct, labels.tolist()


def _approach(attractor: Attractor, *, longest: int = 3000) -> tuple[np.ndarray, np.ndarray]:
    """Return the run's rows and states, for as long as it shows anything new."""
    loop, period = attractor.loop, attractor.period
    rows, states = loop.run(math.ceil(3 * period / loop.stride) if period else longest)
    if attractor.kind != "fixed point":
        return rows, states
    away = np.linalg.norm(states - attractor.states[-1], axis=1)
    end = np.flatnonzero(away >= away.max() / 100)[-1] + 2
    return rows[:end], states[:end]


def _fixed_points(attractors: Sequence[Attractor], *, guesses: int = 8) -> list[FixedPoint]:
    """Search at each place, from the centre of each attractor there and along the way to it."""
    by_place: dict[tuple, tuple[Dynamics, list[np.ndarray]]] = {}
    for attractor in attractors:
        _, way = _approach(attractor)
        _, states = by_place.setdefault(tuple(attractor.loop.place.values()), (attractor.loop, []))
        states += [attractor.states.mean(axis=0), *way[:: math.ceil(len(way) / guesses)]]
    found = []
    for loop, states in by_place.values():
        found += find_fixed_points(loop, np.array(states))
    return found


def _explain(
    model: Model, demonstration: Demonstration, *, window: int, run_steps: int, most: int = 100
) -> Explanation:
    """Infer the initial state, and then slide the window along, to at most `most` positions."""
    if missing := [name for name in model.channels if name not in demonstration.channels]:
        raise SctrnnError(f"{demonstration.source} lacks {', '.join(missing)}. Record those too.")
    if model.rate and demonstration.rate and not math.isclose(model.rate, demonstration.rate):
        raise SctrnnError(
            f"{demonstration.source} has {demonstration.rate:g} steps a second. "
            f"Read it with rate={model.rate:g}, which is the model's."
        )
    network, stride = model.network, model.learned.stride
    values = demonstration.values[:, [demonstration.channels.index(x) for x in model.channels]]
    rows = encode(model, values).read[::stride]
    observed = rows[:, : observed_channels(network)]
    regression = ErrorRegression(network, window=window, run_steps=run_steps)
    pieces = np.array_split(observed, min(most, math.ceil(4 * len(rows) / window), len(rows)))
    steps = stride * (np.cumsum([len(piece) for piece in pieces]) - 1)
    windows = [regression.step(piece) for piece in pieces]
    start = regression.infer(observed[:window])
    return Explanation(demonstration.source, rows, start, steps, windows)
