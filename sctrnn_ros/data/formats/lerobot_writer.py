"""Writing demonstrations as a LeRobot data set of states and actions."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.lerobot_reader import ACTION, STATE, UNSEEN
from sctrnn_ros.data.labels import DEFAULT_SKILL
from sctrnn_ros.data.recording import COMMAND_SUFFIX
from sctrnn_ros.data.sources import LEROBOT_INFO
from sctrnn_ros.errors import SctrnnError

DATA_PATHS = {
    "v2.1": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
    "v3.0": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
}
ENVIRONMENT = "observation.environment_state"
"""A copy of the sensed channels. LeRobot's policies need it where there is no camera."""

CHUNK = 1000

Columns = dict[str, np.ndarray]


def write_lerobot(folder: Path, demonstrations: Sequence[Demonstration], *, version: str) -> None:
    """Fill an empty folder. A joint's action is its command if it has one, else its next state."""
    first = demonstrations[0]
    if first.rate is None:
        raise SctrnnError(f"{first.source} has no clock. Give the rate of its rows with --rate.")
    names = _names(first)
    skills = [each.setup.get("skill", DEFAULT_SKILL) for each in demonstrations]
    tasks = list(dict.fromkeys(skills))
    starts = np.cumsum([0, *(len(each.values) for each in demonstrations)]).tolist()
    episodes = [
        _frames(each, names, number, starts[number], tasks.index(skills[number]))
        for number, each in enumerate(demonstrations)
    ]
    if any(each.unseen is not None for each in demonstrations):
        names[UNSEEN] = names[STATE]
        for frames, each in zip(episodes, demonstrations, strict=True):
            state = each.take(names[STATE])
            none = np.zeros(state.values.shape, bool)
            frames[UNSEEN] = none if state.unseen is None else state.unseen
    summaries = [
        {"episode_index": number, "tasks": [skills[number]], "length": len(each.values)}
        for number, each in enumerate(demonstrations)
    ]
    task_rows = [{"task_index": number, "task": task} for number, task in enumerate(tasks)]
    write = _write_v2 if version == "v2.1" else _write_v3
    info = {
        "codebase_version": version,
        "robot_type": first.setup.get("robot"),
        "total_episodes": len(episodes),
        "total_frames": starts[-1],
        "total_tasks": len(tasks),
        "chunks_size": CHUNK,
        "fps": int(first.rate) if first.rate % 1 == 0 else first.rate,
        "splits": {"train": f"0:{len(episodes)}"},
        "data_path": DATA_PATHS[version],
        "video_path": None,
        "features": {
            name: {
                "dtype": str(values.dtype),
                "shape": list(values.shape[1:]) or [1],
                "names": names.get(name),
            }
            for name, values in episodes[0].items()
        },
        **write(folder, episodes, summaries, task_rows),
    }
    _write_json(folder / LEROBOT_INFO, [info], indent=4)


def _names(demonstration: Demonstration) -> dict[str, list[str]]:
    """Return the channels of each feature."""
    channels = demonstration.channels
    state = [name for name in channels if not name.endswith(COMMAND_SUFFIX)]
    commanded = [name.removesuffix(COMMAND_SUFFIX) for name in channels if name not in state]
    if not state:
        raise SctrnnError("a LeRobot data set needs a state. Add a joint to --joints.")
    sensed = [name for name in state if name in demonstration.setup.get("sensed", "").split(",")]
    action = commanded or [name for name in state if name not in sensed] or state
    return {STATE: state, ACTION: action} | ({ENVIRONMENT: sensed} if sensed else {})


def _frames(
    demonstration: Demonstration, names: dict[str, list[str]], number: int, start: int, task: int
) -> Columns:
    signals = dict(zip(demonstration.channels, demonstration.values.T, strict=True))
    steps = np.arange(len(demonstration.values), dtype=np.int64)
    targets = {name: x[np.minimum(steps + 1, steps[-1])] for name, x in signals.items()}
    targets |= {
        name.removesuffix(COMMAND_SUFFIX): x
        for name, x in signals.items()
        if name.endswith(COMMAND_SUFFIX)
    }
    vectors = {
        feature: [(targets if feature == ACTION else signals)[name] for name in channels]
        for feature, channels in names.items()
    }
    return {
        **{feature: np.column_stack(x).astype(np.float32) for feature, x in vectors.items()},
        "timestamp": (steps / (demonstration.rate or 1)).astype(np.float32),
        "frame_index": steps,
        "episode_index": np.full_like(steps, number),
        "index": start + steps,
        "task_index": np.full_like(steps, task),
    }


def _write_v2(
    folder: Path, episodes: list[Columns], summaries: list[dict], tasks: list[dict]
) -> dict:
    for number, frames in enumerate(episodes):
        name = DATA_PATHS["v2.1"].format(episode_chunk=number // CHUNK, episode_index=number)
        _write_table(folder / name, _table(frames))
    statistics = (
        {"episode_index": n, "stats": _statistics(each)} for n, each in enumerate(episodes)
    )
    _write_json(folder / "meta/episodes_stats.jsonl", statistics)
    _write_json(folder / "meta/episodes.jsonl", summaries)
    _write_json(folder / "meta/tasks.jsonl", tasks)
    return {"total_videos": 0, "total_chunks": (len(episodes) - 1) // CHUNK + 1}


def _write_v3(
    folder: Path, episodes: list[Columns], summaries: list[dict], tasks: list[dict]
) -> dict:
    frames = {name: np.concatenate([each[name] for each in episodes]) for name in episodes[0]}
    _write_table(folder / DATA_PATHS["v3.0"].format(chunk_index=0, file_index=0), _table(frames))
    files = {
        f"{part}/{x}_index": 0 for part in ("data", "meta/episodes") for x in ("chunk", "file")
    }
    rows = [
        {
            **summary,
            **files,
            "dataset_from_index": each["index"][0],
            "dataset_to_index": each["index"][-1] + 1,
        }
        | {
            f"stats/{name}/{key}": x
            for name, row in _statistics(each).items()
            for key, x in row.items()
        }
        for summary, each in zip(summaries, episodes, strict=True)
    ]
    _write_table(folder / "meta/episodes/chunk-000/file-000.parquet", pa.Table.from_pylist(rows))
    # This has pandas read the wording of a task as the index of its frame.
    column = {"name": "task", "pandas_type": "unicode", "numpy_type": "object", "metadata": None}
    metadata = {"pandas": json.dumps({"index_columns": ["task"], "columns": [column]})}
    _write_table(folder / "meta/tasks.parquet", pa.Table.from_pylist(tasks, metadata=metadata))
    _write_json(folder / "meta/stats.json", [_statistics(frames)], indent=4)
    return {"data_files_size_in_mb": 100, "video_files_size_in_mb": 200}


def _statistics(frames: Columns) -> dict[str, dict[str, list]]:
    """Return what LeRobot's policies normalise by."""
    found = {}
    for name, values in frames.items():
        rows = values.reshape(len(values), -1).astype(float)
        figures = {key: getattr(rows, key)(axis=0) for key in ("min", "max", "mean", "std")}
        figures |= {f"q{n:02}": np.percentile(rows, n, axis=0) for n in (1, 10, 50, 90, 99)}
        found[name] = {key: x.tolist() for key, x in figures.items()} | {"count": [len(rows)]}
    return found


def _table(frames: Columns) -> pa.Table:
    """LeRobot stores a feature of size 1 as a plain number."""
    return pa.table(
        {
            name: x.ravel()
            if x.size == len(x)
            else pa.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1])
            for name, x in frames.items()
        }
    )


def _write_table(path: Path, table: pa.Table) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path)


def _write_json(path: Path, values: Iterable[Any], *, indent: int | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(value, indent=indent) + "\n" for value in values))
