"""From demonstrations and settings to the motions that are learned."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.motion import extent
from sctrnn_ros.data.selection import select
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.motion.grouping import find_task_space
from sctrnn_ros.motion.preparation import Motions, choose_stride, isolate_motions
from sctrnn_ros.motion.rhythm import is_cyclic
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.motion.trajectory import Trajectory
from sctrnn_ros.robot.urdf import Urdf, read_urdf
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.settings import Settings

MIN_STEPS = 5
MAX_NUMBERS = 20_000_000
"""The most inputs and targets, over all steps, that one model is trained on."""


def prepare(
    demonstrations: Sequence[Demonstration], settings: Settings, tapping: Tapping | None = None
) -> Motions:
    """Take the settings' joints at their rate, and find the motion in them.

    A tapping speaks of the channels and their steps, so with one those are learned as they are.
    """
    channels = settings.joints or demonstrations[0].channels
    for name in (*settings.sensed, *settings.loose):
        if name not in channels:
            raise UnknownNameError(
                "sensed channel" if name in settings.sensed else "channel", name, channels
            )
    if set(channels) <= set(settings.sensed):
        raise SctrnnError("every channel is sensed, so none is left to drive. Name fewer.")
    demonstrations = select(
        demonstrations,
        channels=settings.joints,
        rate=settings.rate,
        kinds=settings.kinds,
        sensed=settings.sensed,
    )
    taps = tapping or Tapping.one_step(channels)
    taps.check_channels(channels)
    _check_sizes(demonstrations, taps)
    demonstrations = list(map(_in_range, demonstrations))

    if urdf := _robot(demonstrations, settings):
        demonstrations = [replace(x, setup={**x.setup, "urdf": urdf.text}) for x in demonstrations]
    if tapping:
        space = TaskSpace(
            channels=channels, sensed=settings.sensed, kinds=dict(demonstrations[0].kinds)
        )
    else:
        space = find_task_space(
            demonstrations,
            sensed=settings.sensed,
            urdf=urdf,
            hand=settings.hand or _noted_hands(demonstrations),
            objects={} if settings.as_taught else settings.objects,
        )
    motions = isolate_motions(demonstrations, space, motion=settings.motion)
    _check_sizes(motions.demonstrations, taps)
    if settings.motion == "cyclic":
        motions = replace(
            motions, trajectories=[_repeated(x, motions.moving) for x in motions.trajectories]
        )
    in_steps = (
        tapping or settings.as_taught or settings.tau is not None or settings.carry is not None
    )
    return motions if in_steps else motions.strided(choose_stride(motions))


def _robot(demonstrations: Sequence[Demonstration], settings: Settings) -> Urdf | None:
    """Return the URDF of the settings, which is a file or its text, or else the recorder's."""
    given = settings.urdf or demonstrations[0].setup.get("urdf")
    if isinstance(given, str) and given.lstrip().startswith("<"):
        return Urdf(given, source="the URDF")
    if given and not Path(given).is_file():
        raise SctrnnError(f"{given}: no such URDF file.")
    return read_urdf(Path(given)) if given else None


def _noted_hands(demonstrations: Sequence[Demonstration]) -> tuple[str, ...]:
    setup = demonstrations[0].setup
    return tuple(filter(None, setup.get("hand", "").split(","))) if "urdf" in setup else ()


def _repeated(trajectory: Trajectory, moving: np.ndarray, times: int = 4) -> Trajectory:
    """Repeat a demonstration of one closed cycle, which does not show how one leads to the next."""
    values = trajectory.values
    poses = values[:, moving] / (np.ptp(values[:, moving], axis=0) + np.finfo(float).tiny)
    if np.linalg.norm(poses[-1] - poses[0]) > extent([poses]) or is_cyclic([values[:, moving]]):
        return trajectory
    closed = values - np.linspace(0, 1, len(values))[:, None] * (values[-1] - values[0]) * moving
    steps = np.tile(np.arange(len(values) - 1), times)
    return replace(replace(trajectory, values=closed).at(steps), lead_in=0)


def _in_range(demonstration: Demonstration, largest: float = 1e12) -> Demonstration:
    """Keep variances within single precision: refuse huge values, and round tiny ones to zero."""
    values = demonstration.values
    for name, signal in zip(demonstration.channels, values.T, strict=True):
        if (size := np.abs(signal).max()) > largest:
            raise SctrnnError(
                f"{demonstration.source}: {name} reaches {size:.3g}, past the limit of "
                f"{largest:g}. Convert it to a larger unit, or leave it out with --joints."
            )
    return replace(demonstration, values=np.where(np.abs(values) < 1e-30, 0, values))


def _check_sizes(demonstrations: Sequence[Demonstration], tapping: Tapping) -> None:
    """A recording that was cut short may stay, if the tapping fits in it and another is longer."""
    longest = max(demonstrations, key=lambda demonstration: len(demonstration.values))
    for demonstration in demonstrations:
        needed = len(tapping.window) + (MIN_STEPS - 1) * (demonstration is longest)
        if len(demonstration.values) < needed:
            raise SctrnnError(
                f"{demonstration.source} has {len(demonstration.values)} steps, and training with "
                f"this tapping needs {needed}. Record for longer, or raise --rate."
            )
    steps = sum(len(demonstration.values) for demonstration in demonstrations)
    taps = len(tapping.inputs) + len(tapping.targets)
    if steps * taps > MAX_NUMBERS:
        raise SctrnnError(
            f"{steps:,} steps of {taps} taps are past the limit of {MAX_NUMBERS:,} numbers. "
            "Lower --rate, or choose fewer --joints."
        )
