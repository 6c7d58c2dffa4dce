"""Demonstrations as one supervised set, with no window reaching from one into the next."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.tapping.tapping import Tapping

Pair = tuple[np.ndarray, np.ndarray]

MAX_NUMBERS = 250_000_000
"""The most that `stack` copies into memory: 2 GB."""


def apply_each(tapping: Tapping, demonstrations: Sequence[Demonstration]) -> list[Pair]:
    """Return (X, Y) for each demonstration, naming the one that the tapping does not fit."""
    pairs = []
    for demonstration in demonstrations:
        try:
            pairs.append(tapping.apply(demonstration.values, demonstration.channels))
        except SctrnnError as error:
            raise SctrnnError(f"{demonstration.source}: {error}") from error
    return pairs


def stack(pairs: Sequence[Pair]) -> Pair:
    """Return the rows of several (X, Y) as one X and one Y."""
    numbers = sum(inputs.size + targets.size for inputs, targets in pairs)
    if numbers > MAX_NUMBERS:
        raise SctrnnError(
            f"the supervised set would hold {numbers:,} numbers, and the limit is {MAX_NUMBERS:,}. "
            "Use fewer taps, less data or a lower --rate."
        )
    return np.vstack([x for x, _ in pairs]), np.vstack([y for _, y in pairs])


def write_supervised(path: Path, tapping: Tapping, pairs: Sequence[Pair]) -> None:
    """Write a row for each window: its demonstration, the step that is "now", inputs, targets."""
    header = [
        "demonstration",
        "step",
        *(f"input:{tap}" for tap in tapping.inputs),
        *(f"target:{tap}" for tap in tapping.targets),
    ]
    rows = (
        [index, step, *inputs.tolist(), *targets.tolist()]
        for index, pair in enumerate(pairs)
        for step, (inputs, targets) in enumerate(zip(*pair, strict=True), -tapping.window.start)
    )
    write_csv(path, header, rows)
