"""Public recordings of one-shot tasks, as arrays of shape (demonstrations, steps, channels)."""

from pathlib import Path

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration

RECORDED_RATE = 100
"""The files have 1,000 steps and no clock. We take a demonstration to last ten seconds."""


def read_task(path: Path, *, rate: int = 10, return_home: bool = False) -> np.ndarray:
    """Return the positions, in cm. The way home is the next demonstration's way out, reversed."""
    task = np.load(path)[:, :: RECORDED_RATE // rate, :3]
    if not return_home:
        return task
    back = np.roll(task, 1, axis=0)[:, ::-1]
    s = np.linspace(0, 1, task.shape[1])[:, None]
    blend = s**3 * (10 - 15 * s + 6 * s**2)
    home = task[:, 0].mean(axis=0)
    back = back + (1 - blend) * (task[:, -1:] - back[:, :1]) + blend * (home - back[:, -1:])
    return np.concatenate([task, back], axis=1)


def demonstrations(task: np.ndarray, *, rate: float = 10) -> list[Demonstration]:
    """Return a task's array as demonstrations."""
    channels = tuple("xyz"[: task.shape[-1]])
    return [
        Demonstration(source=f"demonstration {number}", channels=channels, values=rows, rate=rate)
        for number, rows in enumerate(task, start=1)
    ]
