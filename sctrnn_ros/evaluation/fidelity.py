"""Each demonstration beside rollouts in its own scene and place, phase by phase."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sctrnn_ros.evaluation.limits import ErrorLimits
from sctrnn_ros.evaluation.measures import Z95
from sctrnn_ros.motion.alignment import Alignment
from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.motion.trajectory import switch_changes
from sctrnn_ros.motion.warping import warp
from sctrnn_ros.network.closed_loop import ClosedLoop
from sctrnn_ros.network.network import Network

PATIENCE = 2.0
"""A rollout may take up to so many times the teacher's mean time, and no less than its inverse."""

ASTRAY = "leave the demonstrated motion"


class Match(NamedTuple):
    """How rollouts compare with one demonstration. Errors are in the data's own units.

    Attributes:
        runs: The rollouts' coordinates in its scene, from its first step on, at the network's rate.
        drawn: Their repetitions in the mean scene, shape (R, N, L).
        rms_error: The root-mean-square error, over all phases and judged coordinates.
        excess: The largest ratio of an error to its limit. `error`, `limit`, `channel` and `phase`
            tell of that one.
        fault: What the rollouts do wrong, as the end of a sentence, or None.
    """

    runs: list[np.ndarray]
    drawn: np.ndarray
    rms_error: float
    excess: float
    error: float
    limit: float
    channel: str
    phase: float
    fault: str | None


def match(
    network: Network,
    alignment: Alignment,
    limits: ErrorLimits,
    rng: np.random.Generator,
    *,
    states: Sequence[int] | None = None,
) -> list[Match]:
    """Run the closed loop from the first step of each demonstration, and compare the runs with it.

    Args:
        network: Whose rollouts they are.
        alignment: The demonstrations.
        limits: How far they may be from those.
        rng: The source of their noise.
        states: The initial state for each demonstration. Default: their mean.
    """
    template, space = alignment.template, alignment.motions.space
    means = template.at(template.places(alignment.sequences))
    groups, finished = _roll_out(network, alignment, rng, states)
    found = []
    for index, runs in enumerate(groups):
        lead_in = alignment.motions.trajectories[index].lead_in
        lead_in += round(template.steps / 2) * bool(lead_in)
        on_the_way = [run[min(lead_in, len(run) - 2) :] for run in runs]
        if network.reads_phase:
            phases = [np.linspace(0, 1, len(run)) for run in runs]
        else:
            phases = warp(template, on_the_way, means[[index] * len(runs)])
        pairs = list(zip(on_the_way, phases, strict=True))
        drawn = np.concatenate(
            [template.phase.repetitions(*x, len(template.spread)) for x in pairs]
        )
        errors = _errors(drawn, alignment.repetitions[index], template.spread)
        ratios = errors / limits.widths
        worst = point, column = divmod(int(ratios.argmax()), len(space.names))
        pace = sum(map(np.ptp, phases)) * template.steps / sum(map(len, on_the_way))
        faults = {
            **_switch_faults(alignment, runs, means[index]),
            "do not come to an end": not finished[index],
            "move much more slowly than the teacher": pace < 1 / PATIENCE,
            "move much faster than the teacher": pace > PATIENCE,
            ASTRAY: not ratios[worst] <= 1,
        }
        shifts = [template.phase.lookup(alignment.shifts[index], each) for each in phases]
        shifts = [
            np.pad(x, ((len(run) - len(x), 0), (0, 0)), "edge")
            for x, run in zip(shifts, runs, strict=True)
        ]
        found.append(
            Match(
                runs=list(map(np.add, runs, shifts)),
                drawn=drawn,
                rms_error=float(np.sqrt(np.square(errors[np.isfinite(limits.widths)]).mean())),
                excess=float(ratios[worst]),
                error=float(errors[worst]),
                limit=float(limits.widths[worst]),
                channel=space.names[column],
                phase=float(template.grid[point]),
                fault=next((fault for fault, present in faults.items() if present), None),
            )
        )
    return found


def _roll_out(
    network: Network, alignment: Alignment, rng: np.random.Generator, states: Sequence[int] | None
) -> tuple[list[list[np.ndarray]], np.ndarray]:
    """Return two to six runs for each demonstration, and whether they all ended where they must.

    A cyclic one lasts ten cycles, or as long as a demonstration up to forty.
    """
    sequences, usual = alignment.sequences, alignment.template.steps
    is_cyclic = isinstance(alignment.template.phase, Circle)
    cycles = np.clip(max(map(len, sequences)) / usual, 10, 40)
    steps = round(usual * (cycles if is_cyclic else PATIENCE if network.knows_phase else 1.2)) + 2
    mode: Literal["wrap", "clip"] = "wrap" if is_cyclic else "clip"
    runs = np.array([values.take(np.arange(steps + 1), axis=0, mode=mode) for values in sequences])
    runs = runs[:, None].repeat(np.clip(24 // len(sequences), 2, 6), axis=1)
    loop = ClosedLoop(
        network, rng=rng, sequence=None if states is None else np.array(states)[:, None]
    )
    lengths = np.ones(runs.shape[:2], int)
    for step in range(steps):
        following = loop.step(runs[:, :, step])
        if loop.done.all():
            break
        runs[:, :, step + 1] = np.where(alignment.template.sensed, runs[:, :, step + 1], following)
        lengths += ~loop.done
    groups = [
        [run[: max(length, 2)] for run, length in zip(own, counts, strict=True)]
        for own, counts in zip(runs, lengths, strict=True)
    ]
    return groups, np.all((lengths <= steps) | is_cyclic | (not network.knows_phase), axis=1)


def _errors(drawn: np.ndarray, shown: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Return how far the rollouts' mean is off, with whatever they vary beyond the teacher.

    The mean of a few loose cycles is itself off by chance. That excuses at most half of an error.
    Of many drawn cycles the worst twentieth is reined in, as warping may take a pause for one.
    """
    middle = np.median(drawn, axis=0)
    usual = np.quantile(np.abs(drawn - middle), 0.95, axis=0, method="higher")
    drawn = drawn.clip(middle - usual, middle + usual)
    squares = np.square(drawn.mean(axis=0) - shown.mean(axis=0))
    chance = Z95**2 * shown.var(axis=0) / max(1, len(shown) - 1)
    surplus = drawn.var(axis=0) - np.maximum(shown.var(axis=0), spread**2)
    return np.sqrt(np.maximum(squares - chance, squares / 4) + surplus.clip(0))


def _switch_faults(
    alignment: Alignment, runs: Sequence[np.ndarray], mean: np.ndarray
) -> dict[str, bool]:
    """A gripper should change as often as it does in some demonstration, and at all if it does."""
    faults, space = {}, alignment.motions.space
    shown = np.concatenate(alignment.sequences)
    for column in np.flatnonzero(space.is_switch & alignment.motions.moving):
        name, middle = space.names[column], (shown[:, column].min() + shown[:, column].max()) / 2
        drawn = {np.count_nonzero(np.diff(run[:, column] > middle)) for run in runs}
        taught = {int(switch_changes(x[:, [column]]).sum()) for x in (*alignment.sequences, mean)}
        faults[f"never close or open {name}"] = 0 in drawn
        is_other = not isinstance(alignment.template.phase, Circle) and not drawn <= taught
        faults[f"close and open {name} another number of times"] = is_other
    return faults
