"""A model in closed loop, stepped by the names of its channels."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.rollout import Rollout


class Policy:
    """Gives the next targets from what is sensed now, beginning at the taught start.

    It has none of the controller's guards. Call `step` at the model's rate.
    """

    def __init__(self, model: Model, *, noise: float = 1.0, seed: int | None = None) -> None:
        self._model = model
        self._rollout = Rollout(model, rng=np.random.default_rng(seed), noise=noise)
        self._row = model.start.copy()

    @property
    def done(self) -> bool:
        """Whether a one-shot motion has ended. The targets then stay as they are."""
        return bool(self._rollout.done)

    def step(self, sensed: Mapping[str, float] | None = None) -> dict[str, float]:
        """Take the value of each sensed channel, and return a target for each driven one."""
        model, sensed = self._model, {} if sensed is None else sensed
        if not isinstance(sensed, Mapping):
            raise SctrnnError(
                f"give the sensed values by name: {dict.fromkeys(model.sensed, 0.0)}."
            )
        for name, value in sensed.items():
            if name not in model.sensed:
                raise UnknownNameError("sensed channel", str(name), model.sensed)
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise SctrnnError(f"{name} is {value!r}. Give a finite number.")
        if missing := [name for name in model.sensed if name not in sensed]:
            raise SctrnnError(f"the model senses {', '.join(missing)}. Give a value at each step.")
        row = dict(zip(model.channels, self._row, strict=True)) | dict(sensed)
        self._row = self._rollout.step(np.array(list(row.values()), float))
        return {name: float(self._row[model.channels.index(name)]) for name in model.driven}
