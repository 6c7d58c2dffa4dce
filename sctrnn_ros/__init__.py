"""Teach a robot by hand; a stochastic CTRNN learns the motion and how much it varies.

    model = sctrnn_ros.train(sctrnn_ros.read("bags"), sensed=["HeadYaw", "HeadPitch"])
    model.save("reach.safetensors")
    policy = sctrnn_ros.load("reach.safetensors").policy(noise=0)
    targets = policy.step({"HeadYaw": -0.3, "HeadPitch": -0.1})

Nothing here needs ROS, and nothing heavy is imported until it is used.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from sctrnn_ros.errors import SctrnnError

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from pathlib import Path

    from sctrnn_ros.control.recognition.recogniser import Recognition
    from sctrnn_ros.data.channels import Kinds
    from sctrnn_ros.data.demonstration import Demonstration
    from sctrnn_ros.data.sources import Paths
    from sctrnn_ros.network.model import Model
    from sctrnn_ros.network.skills import Skills
    from sctrnn_ros.tapping.tapping import Tapping

    Trained: TypeAlias = Model | Any  # Or Skills, which every caller would else have to rule out.

__all__ = ["Demonstration", "SctrnnError", "analyse", "load", "read", "recognise", "train"]


def read(
    paths: Paths,
    *,
    joints: Sequence[str] | None = None,
    rate: float | None = None,
    topics: Sequence[str] | None = None,
    kinds: Kinds | None = None,
) -> list[Demonstration]:
    """Read demonstrations. The `notes` of each say what was repaired or left out.

    Args:
        paths: One or more bags, CSV files, LeRobot data sets or folders of them.
        joints: The channels to read, in this order. Default: all.
        rate: Steps a second. Default: the slowest recording's own.
        topics: The JointState topics of a bag. Default: /joint_states, or the only one.
        kinds: The kinds of some channels. Those of the others are told from their readings.
    """
    from sctrnn_ros.data.reader import read_demonstrations

    return read_demonstrations(paths, channels=joints, rate=rate, topics=topics, kinds=kinds)


def train(
    demonstrations: Iterable[Demonstration] | Demonstration,
    *,
    tapping: Tapping | Path | str | None = None,
    threads: int | None = None,
    progress: bool = False,
    skill: str | None = None,
    **settings: Any,
) -> Trained:
    """Learn a model as `sctrnn train` does. Read its `verdict` before you trust it.

    Demonstrations with several labels give `Skills`: a model for each, by name.

    Args:
        demonstrations: What `read` returned, or your own arrays, each in a `Demonstration`.
        tapping: What the model reads and predicts, or its file. Default: each step from the last.
        threads: How many cores to use, which changes nothing in the result. Default: all.
        progress: Whether to show a progress bar, and what is left out, on standard error.
        skill: A name for the one skill to learn. Default: each label in the data.
        **settings: Any key of a training config, such as `sensed`, `urdf`, `hand` or `rate`.
    """
    from dataclasses import replace

    from sctrnn_ros.data.labels import label, label_for
    from sctrnn_ros.data.selection import as_list
    from sctrnn_ros.network.skills import Skills
    from sctrnn_ros.tapping.tapping import Tapping, read_tapping
    from sctrnn_ros.training import trainer
    from sctrnn_ros.training.correction import split_corrections
    from sctrnn_ros.training.task import choose_settings

    given = as_list(demonstrations)
    if tapping is not None:
        tapping = tapping if isinstance(tapping, Tapping) else read_tapping(tapping)
        settings = {"joints": tapping.channels, **settings}
    labels = {label(each.setup): label(each.setup) for each in given}
    models = []
    for name, wanted in ({skill: label_for(skill, labels)} if skill else labels).items():
        own = [each for each in given if label(each.setup) == wanted]
        chosen = choose_settings(split_corrections(own)[0] or own, settings)
        model = trainer.train(own, chosen, tapping=tapping, threads=threads, progress=progress)
        models.append(replace(model, skill=name))
    return Skills(models) if len(models) > 1 else models[0]


def load(path: Path | str, *, skill: str | None = None) -> Trained:
    """Read a model file, refusing one that is damaged or of a newer format.

    A file with several skills gives `Skills`, a model for each name, unless `skill` chooses one.
    """
    from sctrnn_ros.network.skills import Skills

    skills = Skills.load(path)
    return skills if len(skills) > 1 and not skill else skills.choose(skill)


def recognise(model: Model | Skills, demonstration: Demonstration) -> list[Recognition]:
    """Return, for each step, the likeliest `skill` or None, and each skill's `probabilities`."""
    from sctrnn_ros.control.recognition.recogniser import Recogniser

    return Recogniser(model).follow(demonstration)


def analyse(model: Model, demonstrations: Sequence[Demonstration] = (), **options: Any) -> Any:
    """Return what `sctrnn analyse` finds: the exponents, the attractors and the initial states."""
    from sctrnn_ros.analysis.survey import analyse

    return analyse(model, demonstrations, **options)


if not TYPE_CHECKING:  # A type checker would accept any name.

    def __getattr__(name: str) -> type:
        if name != "Demonstration":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from sctrnn_ros.data.demonstration import Demonstration

        return Demonstration
