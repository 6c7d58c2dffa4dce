"""Reading a LeRobot data set, v2 or v3, from a local folder. Its videos are passed over."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sctrnn_ros.data.formats.table import Table
from sctrnn_ros.data.recording import COMMAND_SUFFIX, MAX_VALUES
from sctrnn_ros.data.sources import LEROBOT_INFO
from sctrnn_ros.errors import SctrnnError, UnknownNameError

STATE = "observation.state"
ACTION = "action"
UNSEEN = "unseen"
"""A feature of our own, beside the state: true where an object was hidden."""

INDICES = ("episode_index", "frame_index", "task_index")


def read_lerobot(
    path: Path, *, channels: Sequence[str] | None = None, commands: bool = False
) -> list[Table]:
    """Read each episode, with its task as the skill.

    Args:
        path: The folder that holds `meta` and `data`.
        channels: What to read. The default is the state. Other vectors, such as
            `observation.environment_state`, can be asked for by the names that they list.
        commands: Whether to add the action, as channels named `<joint>_command`.
    """
    damage = (LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError)
    try:
        return list(_episodes(path, channels, commands))
    except (pa.ArrowException, *damage) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:120]
        raise SctrnnError(
            f"{path} is not a whole LeRobot data set ({cause.rstrip('.')}). Download it again; "
            "after a git clone, run 'git lfs pull'."
        ) from None


def _episodes(path: Path, channels: Sequence[str] | None, commands: bool) -> Iterator[Table]:
    info = json.loads((path / LEROBOT_INFO).read_bytes())
    if not str(info["codebase_version"]).startswith(("v2.", "v3.")):
        raise SctrnnError(f"{path} is LeRobot {info['codebase_version']}. Convert it to v3.0.")
    if not 1e-6 < (fps := float(info["fps"])) < 1e6:
        raise ValueError(f"its fps is {fps}")
    states, actions, others = _roles(info["features"])
    places = _places(info["features"], states, actions, others)
    default = [*states, *actions] if commands else states
    if not (names := channels or [x for x, (feature, _) in places.items() if feature in default]):
        raise SctrnnError(f"{path} holds no vector of numbers. Give a data set with a state.")
    if missing := [name for name in names if name not in places]:
        raise UnknownNameError("channel", missing[0], places, where=path)
    features = sorted({places[name][0] for name in names})
    has_unseen = UNSEEN in info["features"] and STATE in features
    vectors = _read_columns(path, features + [UNSEEN] * has_unseen, len(names))
    if has_unseen:
        vectors[STATE] = np.where(vectors[UNSEEN], np.nan, vectors[STATE])

    episodes, frames, task_numbers = (vectors[name][:, 0].astype(int) for name in INDICES)
    if ((np.diff(episodes) < 0) | ((np.diff(episodes) == 0) & (np.diff(frames) <= 0))).any():
        order = np.lexsort((frames, episodes))
        episodes, frames, task_numbers = episodes[order], frames[order], task_numbers[order]
        vectors = {feature: vectors[feature][order] for feature in features}
        if (twice := (np.diff(episodes) == 0) & (np.diff(frames) == 0)).any():
            raise ValueError(f"episode {episodes[twice.argmax()]} is stored twice")
    columns = {name: vectors[places[name][0]][:, places[name][1]] for name in names}
    ends = [*(np.flatnonzero(np.diff(episodes)) + 1).tolist(), len(episodes)]
    tasks, total = _tasks(path), info.get("total_episodes", 0)
    notes = [f"Only {len(ends)} of {total} episodes are there."] if len(ends) < total else []
    for first, end in zip([0, *ends], ends, strict=False):
        setup = {"robot": info.get("robot_type"), "skill": tasks[task_numbers[first]]}
        yield Table(
            columns={name: values[first:end] for name, values in columns.items()},
            length=end - first,
            label=str(episodes[first]),
            rate=fps,
            frames=frames[first:end],
            raw_rate=True,
            setup={key: str(value) for key, value in setup.items() if value},
            notes=notes if first == 0 else [],
        )


def _roles(features: dict[str, Any]) -> tuple[list[str], list[str], list[str]]:
    """Sort the vectors into states, actions and others. A long one is a scan or an embedding."""
    vectors = [
        name
        for name, feature in features.items()
        if name not in (*INDICES, "index", "timestamp", UNSEEN)
        if len(feature["shape"]) == 1 and feature["shape"][0] <= 1000
        if feature["dtype"].startswith(("float", "int", "uint", "bool"))
    ]
    actions = [name for name in vectors if re.match(r"actions?($|[._/])", name)]
    observed = [x for x in vectors if x not in actions and not re.match(r"next\.|is_|reward", x)]
    states = observed or actions
    for pattern in (
        r"(observations?[./])?(states?|qpos|proprio)",
        r"(?!.*(vel|effort|torque|environment)).*(state|joint|pos|gripper).*",
    ):
        if matching := [name for name in observed if re.fullmatch(pattern, name)]:
            states = [STATE] if STATE in matching else matching
            break
    actions = [ACTION] if ACTION in actions else actions
    actions = [name for name in actions if name not in states]
    return states, actions, [name for name in vectors if name not in (*states, *actions)]


def _places(
    features: dict[str, Any], states: list[str], actions: list[str], others: list[str]
) -> dict[str, tuple[str, int]]:
    """Return the feature that holds each channel, and the channel's index in it."""
    places: dict[str, tuple[str, int]] = {}
    for feature in (*states, *actions, *others):
        (size,), names = features[feature]["shape"], _flat(features[feature].get("names"))
        short = re.sub(r"^observations?[./]", "", feature)
        if not len(set(names)) == len(names) == size:
            is_like_state = actions == [feature] and len(places) == size
            names = list(places) if is_like_state else [f"{short}_{n}" for n in range(size)]
        suffix = COMMAND_SUFFIX * (feature in actions)
        for index, name in enumerate(names):
            places[f"{short}." * (name + suffix in places) + name + suffix] = (feature, index)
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
    names, tables, size = [*INDICES, *features], [], 0
    for file in files:
        with pq.ParquetFile(file) as parquet:
            if (size := size + width * parquet.metadata.num_rows) > MAX_VALUES:
                raise SctrnnError(
                    f"{path} holds over {MAX_VALUES:,} values. Choose fewer with --joints."
                )
            tables.append(parquet.read(names))
    whole = pa.concat_tables(tables, promote_options="permissive")
    return {name: _matrix(whole[name].combine_chunks()) for name in names}


def _matrix(column: pa.Array) -> np.ndarray:
    if not pa.types.is_nested(column.type):
        return column.to_numpy(zero_copy_only=False)[:, None]
    if column.null_count or np.ptp(column.value_lengths().to_numpy()):
        raise ValueError("its vectors differ in length")
    return column.flatten().to_numpy(zero_copy_only=False).reshape(len(column), -1)


def _tasks(path: Path) -> dict[int, str]:
    """Version 3 keeps the wording of a task as the index of a pandas frame."""
    if (file := path / "meta/tasks.parquet").exists():
        rows = pq.ParquetFile(file).read().to_pylist()
    else:
        lines = (path / "meta/tasks.jsonl").read_bytes().splitlines()
        rows = [json.loads(line) for line in lines if line.strip()]
    return {row["task_index"]: row.get("task", row.get("__index_level_0__")) for row in rows}
