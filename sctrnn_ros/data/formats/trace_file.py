"""The CSV file of `predict` and `sample`: each step's value, predicted mean and variance."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.csv_file import write_csv


def write_runs(
    path: Path, channels: Sequence[str], values: np.ndarray, mean: np.ndarray, variance: np.ndarray
) -> None:
    """Write arrays of shape (..., steps, channels). What is not predicted is left empty."""
    columns = [f"{name}{suffix}" for name in channels for suffix in ("", "_mean", "_var")]
    runs = np.stack([values, mean, variance], axis=-1).reshape(-1, values.shape[-2], len(columns))
    rows = (
        [run, step, *("" if math.isnan(cell) else cell for cell in cells)]
        for run, steps in enumerate(runs)
        for step, cells in enumerate(steps.tolist(), start=1)
    )
    write_csv(path, ["run", "step", *columns], rows)
