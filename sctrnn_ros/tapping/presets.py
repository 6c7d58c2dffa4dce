"""The paper's catalogue of tappings, over groups that the user fills with channels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.tapping.tapping import MAX_OFFSET, Tapping

DEFAULT_STEPS = 3


class Preset(NamedTuple):
    """A tapping whose keys are the names of groups."""

    summary: str
    inputs: Mapping[str, Sequence[int]]
    targets: Mapping[str, Sequence[int]]

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups that the user fills."""
        return tuple({**self.inputs, **self.targets})


def catalogue(*, steps: int = DEFAULT_STEPS) -> dict[str, Preset]:
    """Return the presets by name. `steps` is the multi-step predictor's reach in each direction.

    A temporal-difference learner has no recorded target. Its inputs here are the arguments of the
    value that it updates, and its targets are the samples from which it computes the new estimate.
    """
    if not 1 <= steps <= MAX_OFFSET:
        raise SctrnnError(f"a window of {steps} steps is out of range. Use 1 to {MAX_OFFSET}.")
    return {
        "temporal": Preset(
            "one modality, from itself a step ago", {"sensor": [-1]}, {"sensor": [0]}
        ),
        "intermodal": Preset(
            "one modality, from another at the same step", {"proprio": [0]}, {"extero": [0]}
        ),
        "forward": Preset("the effect of a command", {"motor": [-1]}, {"sensor": [0]}),
        "inverse": Preset("the command behind an effect", {"sensor": [0]}, {"motor": [-1]}),
        "multi-step": Preset(
            "the next steps, from the last ones",
            {"state": range(-steps, 0)},
            {"state": range(steps)},
        ),
        "autoencoder": Preset("the whole state, from itself", {"state": [0]}, {"state": [0]}),
        "autopredictive": Preset(
            "the whole state, from itself a step ago", {"state": [-1]}, {"state": [0]}
        ),
        "td0": Preset(
            "V(s) moves to r + gamma V(s')", {"state": [-1]}, {"reward": [0], "state": [0]}
        ),
        "q-learning": Preset(
            "Q(s, a) moves to r + gamma max Q(s', .)",
            {"state": [-1], "action": [-1]},
            {"reward": [0], "state": [0]},
        ),
        "sarsa": Preset(
            "Q(s, a) moves to r + gamma Q(s', a')",
            {"state": [-1], "action": [-1]},
            {"reward": [0], "state": [0], "action": [0]},
        ),
        "conditioning": Preset(
            "the unconditioned stimulus, from the conditioned", {"cs": [-1]}, {"us": [0]}
        ),
    }


def preset(
    name: str, groups: Mapping[str, Sequence[str]], *, steps: int = DEFAULT_STEPS
) -> Tapping:
    """Return a preset over the given channels. A group that is left out is a channel's name."""
    presets = catalogue(steps=steps)
    if name not in presets:
        raise UnknownNameError("preset", name, presets)
    chosen = presets[name]
    for group in groups:
        if group not in chosen.groups:
            raise UnknownNameError("group", group, chosen.groups, where=name)
    return Tapping.from_dict({"groups": groups, "inputs": chosen.inputs, "targets": chosen.targets})
