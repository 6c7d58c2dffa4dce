"""Each demonstration beside rollouts under its own sensed values, phase by phase."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sctrnn_ros.data.alignment.template import Template, repetitions
from sctrnn_ros.evaluation.limits import ErrorLimits
from sctrnn_ros.evaluation.measures import Z95
from sctrnn_ros.network.generation import sample
from sctrnn_ros.network.model import Model

RUNS = 48
"""In all, with between two and eight for each demonstration."""

CYCLES = 12
"""A cyclic rollout lasts so many cycles, or as long as a demonstration up to MOST_CYCLES."""

MOST_CYCLES = 40
PATIENCE = 2.0
"""A rollout may take up to so many times the teacher's mean time, and no less than its inverse."""

ASTRAY = "leave the demonstrated motion"


class Match(NamedTuple):
    """How rollouts compare with one demonstration. Errors are in the data's own units.

    Attributes:
        runs: The rollouts, from the demonstration's first row on.
        aligned: The demonstration at the template's phases, shape (R, N, C).
        rms_error: The root-mean-square error, over all phases and judged channels.
        excess: The largest ratio of an error to its limit. `error`, `limit`, `channel` and `phase`
            tell of that one.
        fault: What the rollouts do wrong, as the end of a sentence, or None.
    """

    runs: list[np.ndarray]
    aligned: np.ndarray
    rms_error: float
    excess: float
    error: float
    limit: float
    channel: str
    phase: float
    fault: str | None


def switch_changes(states: np.ndarray) -> np.ndarray:
    """Return how often each column of two-valued `states` changes."""
    high = states > (states.min(axis=0) + states.max(axis=0)) / 2
    return np.diff(high, axis=0).sum(axis=0)


def match(
    model: Model,
    template: Template,
    limits: ErrorLimits,
    sequences: Sequence[np.ndarray],
    rng: np.random.Generator,
) -> list[Match]:
    """Run the closed loop from the first row of each sequence, and compare the runs with it."""
    groups, finished = roll_out(model, template, sequences, rng)
    count, points = len(groups[0]), len(template.spread)
    phases = template.phases([run for runs in groups for run in runs])
    found = []
    for index, aligned in enumerate(template.align(sequences)):
        runs, own = groups[index], phases[index * count :][:count]
        pairs = zip(runs, own, strict=True)
        drawn = [repetitions(*each, points=points, cyclic=template.cyclic) for each in pairs]
        errors = _errors(np.concatenate(drawn), aligned, template.spread)
        ratios = errors / limits.widths
        worst = point, column = divmod(int(ratios.argmax()), len(model.channels))
        pace = sum(map(np.ptp, own)) * template.steps / sum(map(len, runs))
        faults = {
            **_switch_faults(model, runs, sequences[index], cyclic=template.cyclic),
            "do not come to an end": not finished[index],
            "move much more slowly than the teacher": pace < 1 / PATIENCE,
            "move much faster than the teacher": pace > PATIENCE,
            ASTRAY: not ratios[worst] <= 1,
        }
        found.append(
            Match(
                runs=runs,
                aligned=aligned,
                rms_error=float(np.sqrt(np.square(errors[np.isfinite(limits.widths)]).mean())),
                excess=float(ratios[worst]),
                error=float(errors[worst]),
                limit=float(limits.widths[worst]),
                channel=model.channels[column],
                phase=point / (points - (not template.cyclic)),
                fault=next((fault for fault, present in faults.items() if present), None),
            )
        )
    return found


def roll_out(
    model: Model, template: Template, sequences: Sequence[np.ndarray], rng: np.random.Generator
) -> tuple[list[list[np.ndarray]], np.ndarray]:
    """Return each sequence's runs, and whether they all ended where a motion must."""
    longest, usual = max(map(len, sequences)), template.steps
    cycles = np.clip(longest / usual, CYCLES, MOST_CYCLES)
    steps = round(usual * (cycles if template.cyclic else PATIENCE)) + 2
    mode: Literal["wrap", "clip"] = "wrap" if template.cyclic else "clip"
    replayed = np.array([rows.take(np.arange(steps + 1), axis=0, mode=mode) for rows in sequences])
    replayed = replayed[:, None].repeat(np.clip(RUNS // len(sequences), 2, 8), axis=1)
    trace = sample(model, steps=steps, rng=rng, start=replayed[:, :, 0], sensed=replayed[:, :, 1:])
    replayed[:, :, 1:] = trace.values
    lengths = 1 + (~trace.done).sum(axis=-1).clip(1)
    if model.motion != "once" and not template.cyclic:  # Format 1 cannot tell when it is done.
        lengths[:] = [[round(1.2 * len(rows))] for rows in sequences]
    groups = [
        [run[:length] for run, length in zip(runs, own, strict=True)]
        for runs, own in zip(replayed, lengths, strict=True)
    ]
    return groups, np.all(trace.done[..., -1] | (model.motion != "once"), axis=1)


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
    model: Model, runs: Sequence[np.ndarray], rows: np.ndarray, *, cyclic: bool
) -> dict[str, bool]:
    faults = {}
    for column, name in enumerate(model.channels):
        if model.kinds.get(name) == "switch" and name in model.driven:
            shown, *drawn = (switch_changes(each[:, column]) for each in (rows, *runs))
            faults[f"never close or open {name}"] = bool(shown) and not all(drawn)
            faults[f"close and open {name}, which never closes there"] = any(drawn) and not shown
            faults[f"close and open {name} another number of times"] = not cyclic and {*drawn} != {
                shown
            }
    return faults
