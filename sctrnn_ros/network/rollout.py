"""The noisy closed loop (equations 19b, 20 and 32), which every use of a model shares."""

import numpy as np

from sctrnn_ros.data.channels import nearest, project, switch_mask
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.stepper import Prediction, Stepper

RANGE_MARGIN = 0.03
"""How far past the taught range a drawn value may go, as a share of that range's width."""

DONE = 1.1
"""The progress at which a one-shot motion is done. It comes to rest at 1."""

FADE = (0.9, 1.0)
"""The progress over which the variation dies away, so that the motion settles on its goal."""

TRUNCATION = 2.0
"""A one-shot motion's variation is cut off at so many standard deviations. A rare large draw could
throw the network out of the motion, and only a cyclic one comes round again."""

MAX_NOISE = 10.0


class Rollout:
    """Draws each next row from the network's prediction. Rows may have leading axes.

    A switch gets no noise. The network is fed its own soft value of it, which rises smoothly past
    the midpoint; fed the rounded one, it would wait for ever for the switch to begin to move.

    Attributes:
        prediction: What the last row was drawn from.
        done: Whether a one-shot motion has ended, for each run. It then stays as it is.
    """

    prediction: Prediction
    _shock: np.ndarray

    def __init__(
        self,
        model: Model,
        *,
        rng: np.random.Generator,
        noise: float = 1.0,
        sequence: int | np.ndarray | None = None,
    ) -> None:
        """`noise` scales the variation: 1 is as learned, and 0 feeds back the mean."""
        if not 0 <= noise <= MAX_NOISE:
            raise SctrnnError(f"the noise is {noise:g}. Give 0 to {MAX_NOISE:g}; 1 is as learned.")
        self._model, self._rng = model, rng
        self.stepper = Stepper(model, sequence=sequence)
        self._is_sensed = np.isin(model.channels, model.sensed)
        self._is_switch = switch_mask(model.channels, model.kinds)
        self._noise = noise * ~self._is_switch
        self._truncation = TRUNCATION * max(1, noise) if model.motion == "once" else None
        self._is_still = _still_channels(model)
        self._range = allowed_range(model)
        self._drawn: np.ndarray | None = None
        self.done = np.array(False)

    def step(self, row: np.ndarray, *, guided: bool | np.ndarray = False) -> np.ndarray:
        """Take the newest row, shape (..., C), and return the next, with its sensed values kept.

        Args:
            row: The sensed channels as they are read, and the driven ones as they were sent.
            guided: Whether a teacher made this row rather than the loop, for each run.
        """
        model, given = self._model, row
        if self._drawn is None:
            row = drawn = nearest(row, model.start, model.channels, model.kinds)
            shock = None
        else:
            row = nearest(row, self._drawn, model.channels, model.kinds)
            is_given = self._is_sensed | np.expand_dims(guided, -1)
            drawn = np.where(is_given, row, self._drawn)
            shock = np.where(is_given, row - self.stepper.prediction.mean, self._shock)
        fed = np.where(self._is_switch, drawn.clip(*self._range), row)
        mean, variance, shared = self.stepper.step(fed, drawn=drawn, shock=shock)

        noise = np.sqrt(variance - shared**2) * self._rng.standard_normal(mean.shape)
        noise += shared * self._rng.standard_normal((*mean.shape[:-1], 1))
        # The variance follows the noise before it is scaled, or more noise would feed on itself.
        self._shock = np.where(self._noise, noise, np.sqrt(variance))
        progress = model.progress(self.stepper.context)
        fade = np.interp(progress, FADE, (1, 0))[..., None]
        variation = self.stepper.trend + self._noise * noise
        if self._truncation:
            bound = self._truncation * self.stepper.spread
            variation = variation.clip(-bound, bound)
        self._drawn = mean - self.stepper.trend + fade * variation
        self.done = self.done | (progress >= DONE)
        self._drawn = np.where(self._is_still, row, self._drawn)
        resting = self.done[..., None] | self._is_still
        self.prediction = Prediction(np.where(resting, row, mean), variance, shared)
        following = np.where(resting, row, self._drawn.clip(*self._range))
        valid = project(following, model.channels, model.kinds, levels=(model.low, model.high))
        return np.where(self._is_sensed, given, valid)


def allowed_range(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Return the taught range of each channel, widened by RANGE_MARGIN."""
    margin = RANGE_MARGIN * (model.high - model.low)
    return model.low - margin, model.high + margin


def _still_channels(model: Model) -> np.ndarray:
    """Return the driven channels that no demonstration moves, unless the place may decide them.

    They stay where they start. The network would draw them to the demonstrations' mean.
    """
    template = model.template
    if not template or template.regression.inverse_lengths.any():
        return np.zeros(len(model.channels), bool)
    free = [model.kinds.get(name) != "quaternion" for name in model.channels]
    return (template.weights[: len(free)] == 0) & ~template.sensed & free
