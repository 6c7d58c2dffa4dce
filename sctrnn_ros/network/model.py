"""A trained model and its file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from sctrnn_ros.data.scaling import Scaling
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.files import write_atomically
from sctrnn_ros.network.readout import Readout
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.tapping.tapping import Tapping

FORMAT_VERSION = 1
METADATA_KEY = "sctrnn"
"""The metadata is one JSON text: safetensors writes several keys in an order that varies."""


class Verdict(NamedTuple):
    """Whether the closed-loop rollouts stayed on the taught motion, and why in plain words."""

    passed: bool
    summary: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """Everything needed to predict, sample and drive a robot.

    Attributes:
        channels: The name of each column of a row.
        sensed: The channels that are always read from the robot. The rest are driven.
        rate: Steps a second, or None if the data had no clock.
        tempo: The standard deviation of a step's length, as a share of it. 0 draws each channel's
            noise independently, as the paper does.
        starts: Each demonstration's first row, shape (S, C), in the data's units.
        low: The least value taught on each channel, in the data's units.
        high: The greatest.
        setup: What the recorder noted about the demonstrations, such as `robot`.
        settings: The training settings, seed included.
        learning_curve: The training `loss` at each `step`, and the `held_out` loss at each
            `held_out_step`, in nats for each scaled target.
    """

    channels: tuple[str, ...]
    sensed: tuple[str, ...] = ()
    rate: float | None = None
    scaling: Scaling
    tapping: Tapping
    weights: Weights
    readout: Readout
    tempo: float = 0.0
    starts: np.ndarray
    low: np.ndarray
    high: np.ndarray
    setup: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    learning_curve: Mapping[str, list[float]] = field(default_factory=dict)
    verdict: Verdict = field(default=Verdict(passed=False, summary="It has not been judged."))

    def __post_init__(self) -> None:
        self.tapping.check_channels(self.channels)
        inputs, targets = len(self.tapping.inputs), len(self.tapping.targets)
        per_channel = (self.low, self.high, self.start, *vars(self.scaling).values())
        carry, *per_target = vars(self.readout).values()
        if (
            any(array.shape != (len(self.channels),) for array in per_channel)
            or any(array.shape != (targets,) for array in per_target)
            or carry.shape != (inputs, targets)
            or (len(self.weights.input), len(self.weights.output_bias)) != (inputs, 2 * targets)
            or len(self.starts) != len(self.weights.initial_states)
        ):
            raise ValueError("its arrays do not fit its channels")
        if not all(np.isfinite(array).all() for array in self._tensors().values()):
            raise ValueError("it holds NaN or infinite numbers")
        positive = (self.weights.tau, self.scaling.half_range, *per_target)
        if any((array <= 0).any() for array in positive):
            raise ValueError("a time constant, scale or variance is not positive")
        if self.rate is not None and not 0 < self.rate < np.inf:
            raise ValueError("its rate is not a positive number")
        if not 0 <= self.tempo < np.inf:
            raise ValueError("its tempo is negative or not finite")

    @property
    def driven(self) -> tuple[str, ...]:
        """The channels whose noisy prediction is commanded and fed back."""
        return tuple(name for name in self.channels if name not in self.sensed)

    @property
    def start(self) -> np.ndarray:
        """The taught start: of the demonstrations' first rows, the one nearest their mean."""
        scaled = self.scaling.scale(self.starts)
        return self.starts[np.linalg.norm(scaled - scaled.mean(axis=0), axis=1).argmin()]

    def taught_start(self, sequence: int | None) -> np.ndarray:
        """Return the first row of the demonstration `sequence`, or `start` for None."""
        return self.start if sequence is None else self.starts[self._checked(sequence)]

    def initial_state(self, sequence: int | np.ndarray | None) -> np.ndarray:
        """Return the initial state learned for the demonstration `sequence`, or the mean of all."""
        if sequence is None:
            return self.weights.initial_mean
        return self.weights.initial_states[self._checked(sequence)]

    def foretell(self, state: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the targets' scaled mean and variance, from the state that `inputs` led to."""
        return self.readout(inputs, *self.weights.read_out(state))

    def save(self, path: Path | str) -> None:
        """Write the model as one safetensors file, atomically."""
        description = {
            "format_version": FORMAT_VERSION,
            "channels": self.channels,
            "sensed": self.sensed,
            "rate": self.rate,
            "tempo": self.tempo,
            "tapping": self.tapping.to_dict(),
            "setup": dict(self.setup),
            "settings": dict(self.settings),
            "learning_curve": dict(self.learning_curve),
            "verdict": self.verdict._asdict(),
        }
        tensors = {
            name: np.array(array, float, order="C") for name, array in self._tensors().items()
        }
        content = safetensors.numpy.save(tensors, {METADATA_KEY: json.dumps(description)})
        write_atomically(Path(path), content)

    @classmethod
    def load(cls, path: Path | str) -> "Model":
        """Read a model file, refusing one that is damaged or of a newer format."""
        if not Path(path).is_file():
            raise SctrnnError(f"{path}: no such model file. Make one with 'sctrnn train'.")
        try:
            with safetensors.safe_open(path, framework="numpy") as file:
                description = json.loads((file.metadata() or {})[METADATA_KEY])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if description["format_version"] > FORMAT_VERSION:
                raise SctrnnError(
                    f"{path}: model format {description['format_version']} is newer than this "
                    f"release's, {FORMAT_VERSION}. Upgrade sctrnn_ros."
                )
            return cls._assemble(description, tensors)
        except (safetensors.SafetensorError, LookupError, TypeError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise SctrnnError(
                f"{path}: not a whole S-CTRNN model ({cause}). Copy it again, or train it again."
            ) from error

    def _checked(self, sequence: int | np.ndarray) -> int | np.ndarray:
        last = len(self.starts) - 1
        if not np.isin(sequence, range(last + 1)).all():
            raise SctrnnError(f"the model has no sequence {sequence}. Choose from 0 to {last}.")
        return sequence

    def _tensors(self) -> dict[str, np.ndarray]:
        tensors = {"starts": self.starts, "low": self.low, "high": self.high}
        for part in ("scaling", "weights", "readout"):
            tensors |= {f"{part}.{name}": x for name, x in vars(getattr(self, part)).items()}
        return tensors

    @classmethod
    def _assemble(cls, description: dict[str, Any], tensors: dict[str, np.ndarray]) -> "Model":
        def part(prefix: str, kind: type) -> Any:
            return kind(**{each.name: tensors[f"{prefix}.{each.name}"] for each in fields(kind)})

        return cls(
            channels=tuple(description["channels"]),
            sensed=tuple(description["sensed"]),
            rate=description["rate"],
            scaling=part("scaling", Scaling),
            tapping=Tapping.from_dict(description["tapping"]),
            weights=part("weights", Weights),
            readout=part("readout", Readout),
            tempo=description["tempo"],
            starts=tensors["starts"],
            low=tensors["low"],
            high=tensors["high"],
            setup=description["setup"],
            settings=description["settings"],
            learning_curve=description["learning_curve"],
            verdict=Verdict(**description["verdict"]),
        )
