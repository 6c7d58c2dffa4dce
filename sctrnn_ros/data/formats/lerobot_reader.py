"""Reading a LeRobot data set, v2 or v3, from a local folder. Its videos are passed over."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sctrnn_ros.data.recording import COMMAND_SUFFIX, MAX_VALUES, Recording, Track, finite_tracks
from sctrnn_ros.data.sources import LEROBOT_INFO, episode_source
from sctrnn_ros.errors import SctrnnError, UnknownNameError

STATE = "observation.state"
ACTION = "action"
WIDEST = 1000
"""A longer vector is a scan or an embedding, and no set of channels."""

INDICES = ("episode_index", "frame_index", "task_index")
DAMAGE = (pa.ArrowException, LookupError, TypeError, ValueError, AttributeError, RecursionError)


def read_lerobot(
    path: Path, *, channels: Sequence[str] | None = None, commands: bool = False
) -> list[Recording]:
    """Read each episode, with its task as the skill.

    Args:
        path: The folder that holds `meta` and `data`.
        channels: What to read. The default is `observation.state`. Its other observations, such as
            `observation.environment_state`, can be asked for by the names that they list.
        commands: Whether to add `action`, as channels named `<joint>_command`.
    """
    try:
        return list(_episodes(path, channels, commands))
    except DAMAGE as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:120]
        raise SctrnnError(
            f"{path} is not a whole LeRobot data set ({cause.rstrip('.')}). Download it again; "
            "after a git clone, run 'git lfs pull'."
        ) from None


def _episodes(path: Path, channels: Sequence[str] | None, commands: bool) -> Iterator[Recording]:
    info = json.loads((path / LEROBOT_INFO).read_bytes())
    if not str(info["codebase_version"]).startswith(("v2.", "v3.")):
        raise SctrnnError(f"{path} is LeRobot {info['codebase_version']}. Convert it to v3.0.")
    if not 0 < (fps := float(info["fps"])) < np.inf:
        raise ValueError(f"its fps is {fps}")
    places = _places(info["features"])
    default = (STATE, ACTION) if commands else (STATE,)
    names = channels or [name for name, (feature, _) in places.items() if feature in default]
    if missing := [name for name in names or [STATE] if name not in places]:
        raise UnknownNameError("channel", missing[0], places, where=path)
    columns = _read_columns(path, sorted({places[name][0] for name in names}), len(names))
    episodes, frames, task_numbers = (columns[name][:, 0].astype(int) for name in INDICES)
    order = np.lexsort((frames, episodes))
    parts = np.split(order, np.flatnonzero(np.diff(episodes[order])) + 1)
    tasks, total = _tasks(path), info.get("total_episodes", 0)
    notes = [f"Only {len(parts)} of {total} episodes are there."] if len(parts) < total else []
    for rows in parts:
        source, times = episode_source(path, episodes[rows[0]]), frames[rows] / fps
        if (np.diff(times) == 0).any():
            raise ValueError(f"episode {episodes[rows[0]]} is stored twice")
        tracks = {
            name: Track(times, columns[feature][rows, index], held=feature == ACTION)
            for name in names
            for feature, index in [places[name]]
        }
        tracks, nan_notes = finite_tracks(source, tracks, required=channels is not None)
        setup = {"robot": info.get("robot_type"), "skill": tasks[task_numbers[rows[0]]]}
        yield Recording(
            source=source,
            tracks=tracks,
            timed=True,
            raw_rate=True,
            setup={key: str(value) for key, value in setup.items() if value},
            notes=(*notes, *nan_notes),
        )
        notes = []


def _places(features: dict[str, Any]) -> dict[str, tuple[str, int]]:
    """Return the feature that holds each channel, and the channel's index in it."""
    places: dict[str, tuple[str, int]] = {}
    for feature in sorted(features, key=lambda name: (name != STATE, name != ACTION)):
        shape, dtype = features[feature]["shape"], features[feature]["dtype"]
        is_vector = (
            len(shape) == 1
            and shape[0] <= WIDEST
            and dtype.startswith(("float", "int", "uint", "bool"))
        )
        if not is_vector or not (feature == ACTION or feature.startswith("observation.")):
            continue
        short, names = feature.removeprefix("observation."), _flat(features[feature].get("names"))
        if not len(set(names)) == len(names) == shape[0]:
            is_like_state = feature == ACTION and len(places) == shape[0]
            names = list(places) if is_like_state else [f"{short}_{n}" for n in range(shape[0])]
        for index, name in enumerate(names):
            name += COMMAND_SUFFIX * (feature == ACTION)
            places[f"{short}.{name}" if name in places else name] = (feature, index)
    return places


def _flat(names: Any) -> list[str]:
    """Names come as a list, a list in a list, or a list under a key such as `motors`."""
    if isinstance(names, dict | list):
        inner = names.values() if isinstance(names, dict) else names
        return [name for each in inner for name in _flat(each)]
    return [names] if isinstance(names, str) else []


def _read_columns(path: Path, features: list[str], width: int) -> dict[str, np.ndarray]:
    """Return each feature and index of all the frames, in the shape (frames, size)."""
    files = sorted(path.glob("data/*/[!.]*.parquet"))
    if not files:
        raise ValueError("it has no Parquet file under data")
    if width * sum(pq.read_metadata(file).num_rows for file in files) > MAX_VALUES:
        raise SctrnnError(f"{path} holds over {MAX_VALUES:,} values. Choose fewer with --joints.")
    names = [*INDICES, *features]
    tables = [pq.ParquetFile(file).read(names) for file in files]
    return {
        name: np.vstack([_matrix(each[name]) for each in tables if len(each)]) for name in names
    }


def _matrix(column: pa.ChunkedArray) -> np.ndarray:
    cells = column.to_numpy()
    return np.asarray(np.stack(cells) if cells.dtype == object else cells[:, None], float)


def _tasks(path: Path) -> dict[int, str]:
    """Version 3 keeps the wording of a task as the index of a pandas frame."""
    if (file := path / "meta/tasks.parquet").exists():
        rows = pq.ParquetFile(file).read().to_pylist()
    else:
        lines = (path / "meta/tasks.jsonl").read_bytes().splitlines()
        rows = [json.loads(line) for line in lines if line.strip()]
    return {row["task_index"]: row.get("task", row.get("__index_level_0__")) for row in rows}
