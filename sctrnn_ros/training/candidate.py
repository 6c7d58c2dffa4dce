"""A network in training, under one regularisation."""

from dataclasses import dataclass, replace

import numpy as np

from sctrnn_ros.network.model import Model
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.training.batches import Batches
from sctrnn_ros.training.regularisation import Regularisation


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidate:
    """One of the networks that selection chooses among.

    Attributes:
        weights: The newest. A one-shot motion's progress is their last target.
        blank: All of its model but the weights and the calibration.
        blended: Whether it learns from blends that are no one demonstration's.
        score: On the held-out data; lower is better.
    """

    regularisation: Regularisation
    weights: Weights
    blank: Model
    blended: bool
    score: float = np.inf

    def model(self) -> Model:
        """Return the model with these weights, not yet calibrated."""
        return replace(self.blank, **split_progress(self.weights, len(self.blank.readout.span)))

    def own_targets(self, batches: Batches) -> Batches:
        """Return the batches with what the readout leaves to the output units as their targets."""
        readout = self.blank.readout
        more = (0, batches[0][0].targets.shape[1] - len(readout.span))
        carry, span = (
            np.pad(readout.carry, ((0, 0), more)),
            np.pad(readout.span, more, constant_values=1),
        )
        return [
            [each._replace(targets=(each.targets - each.inputs @ carry) / span) for each in batch]
            for batch in batches
        ]

    def with_curve(self, curve: np.ndarray) -> "Candidate":
        """Add a round's points, (step, loss), to the learning curve."""
        steps = curve[:, 0] + max(self.blank.learning_curve["step"], default=0)
        losses = curve[:, 1] + np.log(self.blank.readout.span).mean()  # In the targets' own scale.
        return self._noted(step=steps.tolist(), loss=losses.tolist())

    def scored(self, score: float) -> "Candidate":
        """Note how the newest weights did on the held-out data."""
        noted = self._noted(held_out_step=self.blank.learning_curve["step"][-1:], held_out=[score])
        return replace(noted, score=score)

    def _noted(self, **points: list[float]) -> "Candidate":
        old = self.blank.learning_curve
        curve = {name: [*old[name], *points.get(name, [])] for name in old}
        return replace(self, blank=replace(self.blank, learning_curve=curve))


def split_progress(weights: Weights, targets: int) -> dict:
    """Return a model's `weights` and `progress_unit`, from weights that may hold both."""
    both = np.vstack([weights.output, weights.output_bias]).reshape(len(weights.tau) + 1, 2, -1)
    own = both[..., :targets].reshape(len(both), -1)
    return {
        "weights": replace(weights, output=own[:-1], output_bias=own[-1]),
        "progress_unit": both[:, 0, targets] if both.shape[-1] > targets else None,
    }
