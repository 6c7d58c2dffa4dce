"""The S-CTRNN, and the same network trained on squared error, as policies."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.compare.player import Policy
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.rollout import Rollout
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

LOSSES = {"S-CTRNN": "likelihood", "Squared error": "squared_error"}


def networks(
    demonstrations: Sequence[Demonstration],
    settings: Settings,
    *,
    rng: np.random.Generator,
    names: Sequence[str] = ("S-CTRNN",),
) -> Iterator[tuple[str, Policy]]:
    """Train those of LOSSES that are named, and run each with and without noise."""
    for name in names:
        model = train(demonstrations, settings.model_copy(update={"loss": LOSSES[name]}), threads=1)
        yield name, _policy(model, rng, noise=1.0)
        yield f"{name}, no noise", _policy(model, rng, noise=0.0)


def _policy(model: Model, rng: np.random.Generator, *, noise: float) -> Policy:
    return lambda: Rollout(model, rng=rng, noise=noise).step
