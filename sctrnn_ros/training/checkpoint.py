"""What an interrupted training has done so far.

Training is deterministic, so resuming is starting again, and skipping the steps of each round whose
outcome is stored here.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.files import write_atomically
from sctrnn_ros.network.model import Model


class Snapshot(NamedTuple):
    """A round of descent, as far as it has come."""

    curve: np.ndarray  # (N, 2): step and loss
    memory: list[np.ndarray]


def fingerprint(untrained: Model, demonstrations: Sequence[Demonstration]) -> str:
    """Return a digest of all that decides a training's result."""
    digest = hashlib.sha256(f"{untrained.settings} {untrained.tapping.to_dict()}".encode())
    for demonstration in demonstrations:
        digest.update(demonstration.values.tobytes())
    return digest.hexdigest()


def write_checkpoint(path: Path, rounds: dict[int, Snapshot], digest: str) -> None:
    """Store the latest snapshot of each round."""
    tensors = {
        f"{number}.{index}": array
        for number, snapshot in rounds.items()
        for index, array in enumerate([snapshot.curve, *snapshot.memory])
    }
    write_atomically(path, safetensors.numpy.save(tensors, {"fingerprint": digest}))


def read_checkpoint(path: Path, digest: str) -> dict[int, Snapshot]:
    """Return the rounds stored by a training of the same data and settings."""
    cure = "Leave out --resume to start afresh."
    if not path.is_file():
        raise SctrnnError(f"{path}: there is no checkpoint to resume. {cure}")
    arrays: dict[int, list[np.ndarray]] = {}
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            if file.metadata() != {"fingerprint": digest}:
                raise SctrnnError(f"{path} was made with other data or settings. {cure}")
            for number, index in sorted(tuple(map(int, key.split("."))) for key in file.keys()):  # noqa: SIM118
                arrays.setdefault(number, []).append(file.get_tensor(f"{number}.{index}"))
    except safetensors.SafetensorError as error:
        raise SctrnnError(f"{path} is damaged ({error}). {cure}") from error
    return {number: Snapshot(curve, memory) for number, (curve, *memory) in arrays.items()}
