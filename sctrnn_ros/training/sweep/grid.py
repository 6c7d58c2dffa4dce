"""A grid of settings: a training config in which a key may list several values to try."""

import math
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from sctrnn_ros.data.formats.yaml_loader import load_yaml
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.training.settings import Settings

MAX_RUNS = 10_000
NAME_LISTS = ("joints", "sensed")
"""One value of these keys is a list already, so only a list of lists gives several to try."""

Grid = Mapping[str, list[Any]]


def read_grid(path: Path) -> Grid:
    """Return the values to try for each key, `seed` first. A run checks its own values."""
    content = load_yaml(path)
    if not isinstance(content, dict):
        raise SctrnnError(f"{path} holds no keys. Write a line for each, as in 'units: [20, 40]'.")
    grid: dict[str, list[Any]] = {"seed": [0]}
    for key, given in content.items():
        if key not in Settings.model_fields:
            raise UnknownNameError("key", str(key), Settings.model_fields, where=path)
        is_one = not isinstance(given, list) or (
            key in NAME_LISTS and not any(isinstance(each, list) for each in given)
        )
        grid[key] = [given] if is_one else given
        if not grid[key]:
            raise SctrnnError(f"{path}: {key} lists no value. Add one, or delete the line.")
    if (runs := math.prod(map(len, grid.values()))) > MAX_RUNS:
        raise SctrnnError(f"{path} makes {runs:,} runs, and the limit is {MAX_RUNS:,}. List fewer.")
    return grid


def combinations(grid: Grid) -> list[dict[str, Any]]:
    """Return the settings of each run. Every combination is tried before the next seed is."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
