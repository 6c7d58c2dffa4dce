"""Pointing out the demonstration that is unlike the rest."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.stillness import varies


class Trait(NamedTuple):
    """One figure of each demonstration, its wording, and the least difference that matters."""

    wording: str
    figures: np.ndarray
    tolerance: np.ndarray | float


def unlike_the_rest(
    demonstrations: Sequence[Demonstration], *, deviations: float = 5.0
) -> dict[str, str]:
    """Return the source of each odd demonstration, with the trait that sets it apart the most.

    However alike the rest are, a pose must differ by 30 % of its range, and a size 1.5 times.

    Args:
        demonstrations: With the same channels, and no idle ends. It takes three to tell.
        deviations: How many median absolute deviations from the median make a trait unusual.
    """
    if len(demonstrations) < 3:
        return {}
    worst: dict[str, tuple[float, str]] = {}
    for wording, figures, tolerance in _traits(demonstrations):
        usual = np.median(figures)
        offsets = np.abs(figures - usual)
        scores = offsets / np.maximum(deviations * np.median(offsets), tolerance)
        for demonstration, score, figure in zip(demonstrations, scores, figures, strict=True):
            if score > worst.get(demonstration.source, (1.0, ""))[0]:
                reason = f"{wording} {figure:.3g}, against a usual {usual:.3g}"
                worst[demonstration.source] = (score, reason)
    ranked = sorted(worst, key=worst.__getitem__, reverse=True)
    return {source: worst[source][1] for source in ranked}


def _traits(demonstrations: Sequence[Demonstration]) -> Iterator[Trait]:
    sequences = [demonstration.values for demonstration in demonstrations]
    rates = np.array([demonstration.rate or 1.0 for demonstration in demonstrations])
    durations = np.array([len(sequence) for sequence in sequences]) / rates
    unit = "seconds" if demonstrations[0].rate else "steps"
    yield _size(f"its length in {unit} is", durations)
    yield _size("its rate in hertz is", rates)

    ranges = np.array([np.ptp(sequence, axis=0) for sequence in sequences])
    typical = np.maximum(np.median(ranges, axis=0), np.ptp(np.concatenate(sequences), axis=0) / 2)
    for column in np.flatnonzero(varies(sequences)):
        name, tolerance = demonstrations[0].channels[column], 0.3 * typical[column]
        signals = [sequence[:, column] for sequence in sequences]
        for wording, figures in {
            "goes down to": [signal.min() for signal in signals],
            "goes up to": [signal.max() for signal in signals],
            "starts at": [signal[0] for signal in signals],
            "averages": [signal.mean() for signal in signals],
        }.items():
            yield Trait(f"{name} {wording}", np.array(figures), tolerance)
        if np.median(ranges[:, column]) >= typical[column]:
            travel = np.array([np.abs(np.diff(signal)).sum() for signal in signals])
            yield _size(f"{name} travels", travel)


def _size(wording: str, figures: np.ndarray, ratio: float = 1.5) -> Trait:
    """A trait that is unusual when `ratio` times larger or smaller than the median."""
    usual = np.median(figures)
    return Trait(wording, figures, usual * np.where(figures > usual, ratio - 1, 1 - 1 / ratio))
