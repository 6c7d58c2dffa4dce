"""The S-CTRNN, and the same network trained on squared error, as policies."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

import sctrnn_ros
from benchmarks.compare.player import Player, Policy
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.model import Model

LOSSES = {"S-CTRNN": "likelihood", "Squared error": "squared_error"}


def networks(
    demonstrations: Sequence[Demonstration],
    *,
    rng: np.random.Generator,
    names: Sequence[str] = ("S-CTRNN",),
    **settings: Any,
) -> Iterator[tuple[str, Policy]]:
    """Train those of LOSSES that are named, and run each with and without noise."""
    for name in names:
        settings["loss"] = LOSSES[name]
        model = sctrnn_ros.train(demonstrations, threads=1, **settings)
        yield name, partial(_player, model, rng, noise=1.0)
        yield f"{name}, no noise", partial(_player, model, rng, noise=0.0)


def _player(model: Model, rng: np.random.Generator, *, noise: float) -> Player:
    """Return a player with one of the model's policies for each run, begun at its first row."""
    policies: list[Any] = []

    def step(rows: np.ndarray) -> np.ndarray:
        ahead = []
        for run, row in enumerate(rows.tolist()):
            values = dict(zip(model.channels, row, strict=True))
            if run == len(policies):
                start = {name: values[name] for name in model.driven}
                seed = int(rng.integers(2**31))
                policies.append(model.policy(noise=noise, seed=seed, start=start))
            values |= policies[run].step({name: values[name] for name in model.sensed})
            ahead.append(list(values.values()))
        return np.array(ahead)

    return step
