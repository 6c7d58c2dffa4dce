"""The mean motion of any model, also of one that was stored without it."""

from functools import lru_cache

import numpy as np

from sctrnn_ros.data.alignment.alignment import align
from sctrnn_ros.data.alignment.template import Template
from sctrnn_ros.data.motion import is_cyclic
from sctrnn_ros.network.generation import sample
from sctrnn_ros.network.model import Model

RUNS, STEPS = 12, 200


@lru_cache(maxsize=8)
def template_of(model: Model) -> Template:
    """Return the model's template. One of format 1 demonstrates its own motion to get one."""
    if model.template:
        return model.template
    starts = np.resize(model.starts, (RUNS, len(model.channels))).clip(model.low, model.high)
    runs = sample(model, steps=STEPS, rng=np.random.default_rng(0), start=starts).values
    sensed = np.isin(model.channels, model.sensed)
    moving = ~sensed & (np.ptp(runs, axis=1).min(axis=0) > 0)
    cyclic = is_cyclic(list(runs[..., moving]))
    return align(list(runs), cyclic=cyclic, sensed=sensed, moving=moving).template
