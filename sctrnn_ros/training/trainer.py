"""From demonstrations to a judged model."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.readout import Readout
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.checkpoint import fingerprint, read_checkpoint, write_checkpoint
from sctrnn_ros.training.initialisation import initial_weights
from sctrnn_ros.training.judge import judge
from sctrnn_ros.training.lesson import Lesson, prepare
from sctrnn_ros.training.recipe import Recipe, candidates, carry_and_span
from sctrnn_ros.training.rounds import Rounds
from sctrnn_ros.training.selection import planned_steps, select
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trial import Trial, train_plainly


def train(
    demonstrations: Sequence[Demonstration],
    settings: Settings,
    *,
    tapping: Tapping | None = None,
    threads: int | None = None,
    progress: bool = False,
    checkpoint: Path | None = None,
    resume: bool = False,
) -> Model:
    """Learn a model of all the demonstrations' channels. The same seed gives the same model.

    Args:
        demonstrations: With the same channels and rate, as `read_demonstrations` returns them.
        settings: Its `joints` and `rate` are for the reader, and are not applied here.
        tapping: What the model reads and predicts. Default: each step from the one before.
        threads: How many cores to use, which changes nothing in the result. Default: all.
        progress: Whether to show a progress bar, and what was trimmed, on standard error.
        checkpoint: Where to keep the work so far on a KeyboardInterrupt.
        resume: Whether to carry on from `checkpoint`.
    """
    lesson = prepare(demonstrations, sensed=settings.sensed, tapping=tapping)
    if progress:
        _report_trimming(demonstrations, lesson)
    digest = fingerprint(lesson, settings)
    snapshots = read_checkpoint(checkpoint, digest) if checkpoint and resume else {}
    entrants = [_entrant(lesson, settings, recipe) for recipe in candidates(lesson, settings)]
    total = settings.epochs or planned_steps(len(entrants))
    try:
        # BLAS's own threads would only compete with the kernel's.
        with (
            threadpool_limits(1),
            np.errstate(over="ignore", invalid="ignore"),
            tqdm(
                total=total, desc="Training", unit="step", mininterval=0.5, disable=not progress
            ) as bar,
        ):
            rounds = Rounds(
                lesson=lesson,
                settings=settings,
                threads=threads or len(os.sched_getaffinity(0)),
                progress=bar,
                snapshots=snapshots,
            )
            if settings.epochs:
                model = train_plainly(entrants[0], rounds, settings.epochs)
            else:
                model = select(entrants, rounds)
            return replace(model, verdict=judge(model, lesson))
    except KeyboardInterrupt:
        if checkpoint:
            write_checkpoint(checkpoint, snapshots, digest)
        raise


def _report_trimming(given: Sequence[Demonstration], lesson: Lesson) -> None:
    for before, after in zip(given, lesson.demonstrations, strict=True):
        for note in after.notes[len(before.notes) :]:
            print(f"{after.source}: {note}", file=sys.stderr)


def _entrant(lesson: Lesson, settings: Settings, recipe: Recipe) -> Trial:
    """Return an untrained model, set up for `recipe`."""
    demonstrations = lesson.demonstrations
    rows = np.concatenate([demonstration.values for demonstration in demonstrations])
    carry, span = carry_and_span(lesson, recipe)
    ones = np.ones_like(span)
    model = Model(
        channels=lesson.channels,
        sensed=lesson.sensed,
        rate=demonstrations[0].rate,
        scaling=lesson.scaling,
        tapping=lesson.tapping,
        weights=initial_weights(lesson, settings),
        readout=Readout(carry=carry, span=span, ceiling=ones, gain=ones, floor=ones),
        starts=np.array([demonstration.values[0] for demonstration in demonstrations]),
        low=rows.min(axis=0),
        high=rows.max(axis=0),
        setup={key: value for each in demonstrations for key, value in each.setup.items()},
        settings=settings.model_dump(mode="json") | recipe._asdict(),
        learning_curve={"step": [], "loss": [], "held_out_step": [], "held_out": []},
    )
    return Trial(recipe, model)
