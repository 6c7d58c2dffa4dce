"""What `predict` and `sample` share: one demonstration in, and a table of each step out.

The readers are imported only when something is read, as they take longer than a whole `sample`.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.generation import Trace
from sctrnn_ros.network.model import Model


def read_rows(path: Path, model: Model, topics: Sequence[str] | None) -> np.ndarray:
    """Read one demonstration at the model's rate, with the model's channels."""
    from sctrnn_ros.data.reader import read_demonstrations

    found = read_demonstrations(
        path,
        channels=model.channels,
        rate=model.rate,
        topics=topics,
        kinds=model.kinds,
        sensed=model.sensed,
    )
    return _only(path, found).values


def read_first_row(path: Path, model: Model, topics: Sequence[str] | None) -> np.ndarray:
    """Read the first value of each of the model's channels. One row is enough."""
    from sctrnn_ros.data.reader import read_recordings
    from sctrnn_ros.data.sources import find_sources

    found = []
    for source in find_sources(path):
        found += read_recordings(source, channels=model.channels, topics=topics)
    return _only(path, found).rows(model.channels)[0]


def write_trace(
    path: Path, channels: Sequence[str], trace: Trace, *, context: bool = False
) -> None:
    """Write one run or many, and say so. What is not predicted is left empty.

    Args:
        path: The CSV file.
        channels: Each gets a column for its value, one for its mean and one for its variance.
        trace: Of shape (..., steps, channels).
        context: Whether each context unit gets a column too.
    """
    steps = trace.values.shape[-2]
    columns = [f"{name}{suffix}" for name in channels for suffix in ("", "_mean", "_var")]
    runs = np.stack([trace.values, trace.mean, trace.variance], axis=-1)
    runs = runs.reshape(-1, steps, len(columns))
    if context:
        columns += [f"context_{unit}" for unit in range(trace.context.shape[-1])]
        runs = np.dstack([runs, trace.context.reshape(len(runs), steps, -1)])
    rows = (
        [number, step, *("" if math.isnan(cell) else cell for cell in cells)]
        for number, run in enumerate(runs)
        for step, cells in enumerate(run.tolist(), start=1)
    )
    write_csv(path, ["run", "step", *columns], rows)
    print(f"Wrote {len(runs)} run(s) of {steps} steps to {path}.")


def _only(path: Path, found: Sequence[Any]) -> Any:
    from sctrnn_ros.cli.tables import print_notes

    if len(found) > 1:
        raise SctrnnError(f"{path} holds {len(found)} demonstrations. Name one: {found[0].source}.")
    print_notes(found)
    return found[0]
