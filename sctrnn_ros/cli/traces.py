"""What `predict` and `sample` share: one demonstration in, and a trace out."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from sctrnn_ros.cli.tables import print_notes
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.trace_file import write_runs
from sctrnn_ros.data.reader import read_demonstrations, read_recordings
from sctrnn_ros.data.recording import Recording
from sctrnn_ros.data.sources import find_sources
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.generation import Trace
from sctrnn_ros.network.model import Model

Read = TypeVar("Read", Demonstration, Recording)


def read_rows(path: Path, model: Model, topics: Sequence[str] | None) -> np.ndarray:
    """Read one demonstration at the model's rate, with the model's channels."""
    found = read_demonstrations(
        path, channels=model.channels, rate=model.rate, topics=topics, kinds=model.kinds
    )
    return _only(path, found).values


def read_first_row(path: Path, model: Model, topics: Sequence[str] | None) -> np.ndarray:
    """Read the first value of each of the model's channels. One row is enough."""
    found = [
        recording
        for source in find_sources(path)
        for recording in read_recordings(source, channels=model.channels, topics=topics)
    ]
    return _only(path, found).rows(model.channels)[0]


def write_trace(path: Path, channels: Sequence[str], trace: Trace) -> None:
    """Write one run or many, and say so."""
    write_runs(path, channels, trace.values, trace.mean, trace.variance)
    *runs, steps, _ = trace.values.shape
    print(f"Wrote {math.prod(runs)} run(s) of {steps} steps to {path}.")


def _only(path: Path, found: list[Read]) -> Read:
    if len(found) > 1:
        raise SctrnnError(f"{path} holds {len(found)} demonstrations. Name one: {found[0].source}.")
    print_notes(found)
    return found[0]
