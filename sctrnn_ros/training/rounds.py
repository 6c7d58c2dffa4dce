"""Running rounds of descent, with progress shown and the means to resume them."""

from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from sctrnn_ros.network.weights import Weights
from sctrnn_ros.training.checkpoint import Snapshot
from sctrnn_ros.training.descent import Descent, Round
from sctrnn_ros.training.lesson import Lesson
from sctrnn_ros.training.recipe import Recipe
from sctrnn_ros.training.settings import Settings

STRIDE = 50
"""Steps between snapshots, and between points of the learning curve."""

CURVE_POINTS = 400


@dataclass(kw_only=True)
class Rounds:
    """The rounds of one training, in order.

    Attributes:
        snapshots: The latest of each round. A round that is found here carries on from there.
    """

    lesson: Lesson
    settings: Settings
    threads: int
    progress: tqdm
    snapshots: dict[int, Snapshot] = field(default_factory=dict)
    begun: int = 0

    def run(self, weights: Weights, recipe: Recipe, plan: Round) -> tuple[Weights, np.ndarray]:
        """Descend from `weights`, and return the result and its curve of (step, loss)."""
        number, self.begun = self.begun, self.begun + 1
        rng = np.random.default_rng([self.settings.seed, number])
        descent = Descent(
            weights, self.lesson, recipe, self.settings, plan, rng=rng, threads=self.threads
        )
        curve, done = np.empty((0, 2)), 0
        if number in self.snapshots:
            curve, memory = self.snapshots[number]
            for array, stored in zip(descent.memory, memory, strict=True):
                array[:] = stored
            done = int(curve[-1, 0])
            self.progress.update(done)

        stride = max(STRIDE, plan.steps // CURVE_POINTS)
        for first in range(done, plan.steps, stride):
            last = min(first + stride, plan.steps)
            loss = np.mean([descent.step(step) for step in range(first + 1, last + 1)])
            curve = np.vstack([curve, np.array([last, loss])])
            self.snapshots[number] = Snapshot(curve, [array.copy() for array in descent.memory])
            self.progress.set_postfix_str(f"loss {loss:.3f}", refresh=False)
            self.progress.update(last - first)
        return descent.weights(), curve
