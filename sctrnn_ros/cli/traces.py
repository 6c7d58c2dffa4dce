"""The files that `predict` and `sample` read and write."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.sources import find_sources
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.generation import Trace
from sctrnn_ros.network.model import Model


def read_rows(path: Path, model: Model, topics: Sequence[str] | None) -> np.ndarray:
    """Read one demonstration at the model's rate, with the model's channels."""
    from sctrnn_ros.cli.tables import print_notes
    from sctrnn_ros.data.reader import read_demonstrations

    found = read_demonstrations(
        [_only_source(path)], channels=model.channels, rate=model.rate, topics=topics
    )
    print_notes(found)
    return found[0].values


def read_first_row(path: Path, model: Model, topics: Sequence[str] | None) -> np.ndarray:
    """Read the first value of each of the model's channels. One row is enough."""
    from sctrnn_ros.cli.tables import print_notes
    from sctrnn_ros.data.reader import read_recordings

    recording, *_ = read_recordings(_only_source(path), channels=model.channels, topics=topics)
    print_notes([recording])
    return np.array([recording.tracks[name].values[0] for name in model.channels])


def write_trace(path: Path, channels: Sequence[str], trace: Trace) -> None:
    """Write one run or many. A cell that the model does not predict is left empty."""
    columns = [f"{name}{suffix}" for name in channels for suffix in ("", "_mean", "_var")]
    table = np.stack([trace.values, trace.mean, trace.variance], axis=-1)
    runs = table.reshape(-1, table.shape[-3], len(columns))

    def rows() -> Iterator[list[object]]:
        for run, steps in enumerate(runs):
            for step, cells in enumerate(steps.tolist(), start=1):
                yield [run, step, *("" if math.isnan(cell) else cell for cell in cells)]

    write_csv(path, ["run", "step", *columns], rows())
    print(f"Wrote {len(runs)} run(s) of {runs.shape[1]} steps to {path}.")


def _only_source(path: Path) -> Path:
    first, *others = find_sources([path])
    if others:
        raise SctrnnError(f"{path} holds {1 + len(others)} demonstrations. Name one: {first}.")
    return first
