"""Running rounds of descent, with progress shown and the means to resume them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import numpy as np
from tqdm import tqdm

from sctrnn_ros.network.fused.objective import Objective
from sctrnn_ros.training.batches import Batches
from sctrnn_ros.training.candidate import Candidate
from sctrnn_ros.training.checkpoint import Snapshot
from sctrnn_ros.training.descent import Descent, Round
from sctrnn_ros.training.regularisation import input_noise
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.training_set import TrainingSet

VARIANCE_FLOOR = {"likelihood": 1e-5, "squared_error": 0.03}
"""Added to the variance units while training. Under squared error it is the whole variance."""

STRIDE = 50
"""Steps between snapshots, and between points of the learning curve."""

CURVE_POINTS = 400


@dataclass(kw_only=True)
class Rounds:
    """The rounds of one training, in order.

    Attributes:
        snapshots: The latest of each round. A round that is found here carries on from there.
    """

    training_set: TrainingSet
    settings: Settings
    threads: int
    progress: tqdm
    snapshots: dict[int, Snapshot] = field(default_factory=dict)
    numbers: Iterator[int] = field(default_factory=count)

    def run(self, candidate: Candidate, batches: Batches, plan: Round) -> Candidate:
        """Return the candidate after one more round on `batches`."""
        number = next(self.numbers)
        rng = np.random.default_rng([self.settings.seed, number])
        descent = self.descent(candidate, batches, plan, rng)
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
        return replace(candidate.with_curve(curve), weights=descent.objective.weights())

    def descent(
        self, candidate: Candidate, batches: Batches, plan: Round, rng: np.random.Generator
    ) -> Descent:
        """Return a round's optimiser, at the candidate's weights."""
        objective = Objective(
            candidate.weights,
            candidate.own_targets(batches),
            initial_variance=self.settings.initial_variance,
            variance_floor=VARIANCE_FLOOR[self.settings.loss],
            noise=partial(input_noise, self.training_set, candidate.regularisation, rng),
            rng=rng,
            learn_tau=self.settings.learn_tau,
            threads=self.threads,
        )
        return Descent(objective, self.settings, plan, candidate.regularisation.weight_decay)
