"""How a network is trained, for each kind of data.

A network that has only seen the taught path does not know what to do beside it, and in closed loop
it is always beside it. So training adds noise to the driven inputs, and asks for a prediction that
heads back. The noise fades by the factor `carry` at each step. That is also the share of each input
that `Readout` carries over, so the network's own target, `target - carry * input`, is the same with
the noise as without.
"""

from dataclasses import dataclass, replace

import numpy as np

from sctrnn_ros.motion.alignment import Alignment
from sctrnn_ros.motion.phase import Line
from sctrnn_ros.training.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The choices of one training.

    Attributes:
        pieces: The steps in a piece that the network learns from, or 0 for whole demonstrations.
        drawn: The share of the pieces that are drawn from the template. The rest are the teacher's.
        phase_steps: The network reads a Gaussian of its phase for so many steps. With 0 it keeps
            its own time.
        carry: See above.
        input_noise: Its standard deviation, in scaled units.
        weight_decay: Drawn pieces cannot be learned by heart, and need little.
        steps: Of the optimiser: without the held-out data, and then with it.
    """

    pieces: int = 0
    drawn: float = 0.0
    phase_steps: float = 0
    carry: float = 0.0
    input_noise: float
    weight_decay: float = 3e-3
    steps: tuple[int, int]

    @property
    def reads_phase(self) -> bool:
        """Whether the network is given its phase."""
        return self.phase_steps > 0


def choose_recipe(alignment: Alignment, settings: Settings, *, can_close: bool) -> Recipe:
    """Return the recipe for some data. What the user has set is kept.

    Args:
        alignment: The data.
        settings: The user's.
        can_close: Whether the tapping lets the network run in closed loop.
    """
    template, time_scale = alignment.template, alignment.motions.time_scale
    is_line = isinstance(template.phase, Line)

    def cycles(count: float) -> int:
        """One outlasts any pause. Of short ones, only several show that they go on for good."""
        return max(60, round(count * template.steps))

    def carry(firmness: float) -> float:
        """An offset from the path fades `firmness` times while the motion covers its extent."""
        return max(0.0, 1 - firmness / time_scale)

    if settings.own_states:  # Noise on the inputs would blur which motion is which.
        recipe = Recipe(carry=carry(1), input_noise=0, steps=(2000, 3500))
    elif settings.as_taught or (is_line and not can_close):
        recipe = Recipe(input_noise=0.025, steps=(2000, 3500))
    elif is_line:
        steps = (300, 3000 if template.regression.inverse_lengths.any() else 1200)
        recipe = Recipe(
            pieces=40, drawn=1, phase_steps=4, input_noise=0.05, weight_decay=2e-5, steps=steps
        )
    elif _is_smooth(alignment):
        recipe = Recipe(
            pieces=min(cycles(2.6), max(cycles(1.3), 160)),
            drawn=0.85,
            carry=carry(3.5),
            input_noise=0.055,
            weight_decay=1e-4,
            steps=(500, 6000),
        )
    else:
        recipe = Recipe(pieces=cycles(1.3), carry=carry(1.1), input_noise=0.05, steps=(1500, 1500))
    fixed = settings.model_dump(include={"carry", "input_noise", "weight_decay"}, exclude_none=True)
    return replace(recipe, **fixed, steps=(0, settings.epochs) if settings.epochs else recipe.steps)


def _is_smooth(alignment: Alignment) -> bool:
    """Tell whether the cycles are a clear mean with a smooth scatter about it.

    White noise, as in the paper's experiments, is not drawn anew: no network learns it by heart.
    """
    motions, template = alignment.motions, alignment.template
    moving = motions.moving & ~motions.space.is_switch
    means = template.at(template.places(alignment.sequences))
    scatter, poses = [], []
    for number, each in enumerate(motions.trajectories):
        values, phases = alignment.sequences[number], alignment.phases[number]
        scatter.append((values - template.phase.curve(means[number], phases))[each.lead_in :])
        poses.append(values - values.mean(axis=0))
    left = np.vstack(scatter)[:, moving] / np.vstack(poses)[:, moving].std(axis=0)
    is_correlated = np.sum(left[1:] * left[:-1]) > 0.5 * np.square(left).sum()
    cycles = sum(map(len, alignment.repetitions))
    return bool(cycles > 2 and is_correlated and np.square(left).mean(axis=0).min(initial=1) < 0.25)
