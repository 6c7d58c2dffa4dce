"""Fitting a model's two error models: the closed loop's noise, and the intervals of `predict`.

The noise is to be the teacher's own, and is fitted to all the demonstrations. The intervals are to
hold on new ones, so they are widened by what demonstrations needed that the network had not seen.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sctrnn_ros.data.scaling import LIMIT
from sctrnn_ros.evaluation.measures import Z95
from sctrnn_ros.motion.alignment import Alignment
from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.network.error_model import MAX_ORDER, ErrorModel
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.network import Network
from sctrnn_ros.network.open_loop import forecast
from sctrnn_ros.tapping.tapping import Tap
from sctrnn_ros.training.augmentation import Piece
from sctrnn_ros.training.error_fitting import (
    Runs,
    fit_intervals,
    fit_noise,
    fit_timing_noise,
    innovations,
)
from sctrnn_ros.training.fitting import tapped
from sctrnn_ros.training.recipe import Recipe


def hold_out(
    alignment: Alignment, rng: np.random.Generator, *, share: float = 0.2
) -> dict[int, int]:
    """Return how many steps of each trajectory are left to train on. The rest are held out.

    Whole demonstrations go: those that the others make up for best, such as a second one at the
    same place. If none can be spared, a cyclic motion gives up its last cycles.
    """
    regression = alignment.template.regression
    kept = dict(enumerate(map(len, alignment.sequences)))
    if len(kept) > (3 if regression.inverse_lengths.any() else 1):
        used = regression.places * regression.inverse_lengths
        centred = (used - used.mean(axis=0)) / (used.std(axis=0) + np.finfo(float).tiny)
        for _ in range(max(1, round(share * len(kept)))):
            similarity = (1 + centred[list(kept)] @ centred[list(kept)].T) ** 2
            leverage = 1 - np.diag(np.linalg.inv(np.eye(len(kept)) + similarity))
            del kept[list(kept)[(leverage + 1e-3 * rng.random(len(kept))).argmin()]]
    elif isinstance(alignment.template.phase, Circle):
        kept = {index: round(steps * (1 - share)) for index, steps in kept.items()}
    return kept


def widening(model: Model, alignment: Alignment, recipe: Recipe, kept: Mapping[int, int]) -> float:
    """Return the factor on the variance that makes 95 % intervals cover 95 % of held-out steps.

    Args:
        model: Its network has learned only what was `kept`.
        alignment: All the demonstrations.
        recipe: How it learned them.
        kept: See `hold_out`.
    """
    model = replace(model, network=_with_ceiling(model.network, alignment))
    runs, stride = _channel_runs(model, alignment), alignment.motions.stride
    cuts = [stride * kept.get(index, 0) for index in range(len(runs))]
    seen = [(x[:cut], v[:cut]) for (x, v), cut in zip(runs, cuts, strict=True) if cut]
    intervals = _fit_intervals(model, alignment, recipe, seen)
    is_unseen = np.concatenate(
        [np.arange(len(x)) >= cut for (x, _), cut in zip(runs, cuts, strict=True)]
    )
    space = model.space
    is_scored = [
        name in model.driven and space.kinds.get(name) != "switch" for name in space.channels
    ]
    factor = 1.0
    for _ in range(4 if is_unseen.any() and any(is_scored) else 0):
        errors, variances = innovations(intervals.scaled(factor), runs)[:, is_unseen][
            ..., is_scored
        ]
        factor = max(1, factor * np.quantile(errors**2 / variances, 0.95) / Z95**2)
    return float(factor)


def calibrate(model: Model, alignment: Alignment, recipe: Recipe, *, widened: float = 1.0) -> Model:
    """Return the model with both error models. Its intervals are `widened` by that factor."""
    network = _with_noise(_with_ceiling(model.network, alignment), alignment, recipe)
    model = replace(model, network=network)
    intervals = _fit_intervals(model, alignment, recipe, _channel_runs(model, alignment))
    floor = intervals.floor * _units(model) ** 2
    return replace(model, intervals=replace(intervals, floor=floor).scaled(widened))


def _network_runs(network: Network, alignment: Alignment) -> list[tuple[np.ndarray, ...]]:
    """Return the inputs, the two kinds of unit and the targets of each demonstration."""
    runs: list[tuple[np.ndarray, ...]] = []
    for number, each in enumerate(alignment.motions.trajectories):
        inputs, targets = tapped(
            network, Piece(alignment.sequences[number], alignment.phases[number])
        )
        states = network.weights.unroll(network.initial_state(each.index), inputs)
        runs.append((inputs, *network.weights.read_out(states), targets))
    return runs


def _with_ceiling(network: Network, alignment: Alignment) -> Network:
    """Off the taught path exp(u) can grow without bound, so cap it near the most seen on it."""
    units = np.concatenate([run[2] for run in _network_runs(network, alignment)])
    return replace(
        network, readout=replace(network.readout, ceiling=np.quantile(units, 0.995, axis=0))
    )


def _with_noise(network: Network, alignment: Alignment, recipe: Recipe) -> Network:
    runs, steps = [], []
    for inputs, outputs, units, targets in _network_runs(network, alignment):
        mean, variance = network.readout.bare(inputs, outputs, units)
        runs.append((targets - mean, variance))
        steps.append(np.diff(targets, axis=0, prepend=targets[:1]))
    now = network.tapping.targets[0].offset
    has_past = np.array(
        [x.offset == now and _reads_past(network, x.channel) for x in network.tapping.targets]
    )
    errors = fit_noise(runs, has_past=has_past, ripple=recipe.phase_steps / 2)
    network = replace(network, readout=replace(network.readout, errors=errors))
    if recipe.reads_phase or not has_past.any():
        return network
    left, variance = innovations(errors, runs)[..., has_past]
    predicted_steps = np.concatenate(steps)[:, has_past] - left
    return replace(network, timing_noise=fit_timing_noise(left, variance, predicted_steps))


def _channel_runs(model: Model, alignment: Alignment) -> Runs:
    """Return the errors of `forecast` on each demonstration, and its variances, scaled."""
    runs, units = [], _units(model)
    for each in alignment.motions.trajectories:
        given = alignment.motions.demonstrations[each.index].values
        rows, mean, variance, _ = forecast(model, given, sequence=each.index)
        runs.append((np.nan_to_num(rows - mean) / units, np.nan_to_num(variance) / units**2))
    return runs


def _fit_intervals(model: Model, alignment: Alignment, recipe: Recipe, runs: Runs) -> ErrorModel:
    steps = min(
        alignment.motions.time_scale * alignment.motions.stride, max(len(x) for x, _ in runs)
    )
    network = model.network
    has_past = [x not in network.channels or _reads_past(network, x) for x in model.channels]
    return fit_intervals(
        runs,
        order=int(np.clip(steps / 6, 2, MAX_ORDER)),
        has_past=np.array(has_past),
        least_floor=1.0 * recipe.reads_phase,  # Being early or late is an error at any phase.
        is_volatile=recipe.drawn > 0,
    )


def _reads_past(network: Network, channel: str) -> bool:
    """A channel's past errors are known only if the tapping reads and predicts its every step."""
    tapping, now = network.tapping, network.tapping.targets[0].offset
    return Tap(channel, now) in tapping.targets and Tap(channel, now - 1) in tapping.inputs


def _units(model: Model) -> np.ndarray:
    half_ranges = (model.high - model.low) / 2
    return np.where(half_ranges > 0, half_ranges, 1) / LIMIT
