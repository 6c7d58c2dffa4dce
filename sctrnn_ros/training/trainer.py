"""From demonstrations to a judged model: read, align, augment, fit, calibrate, judge."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.selection import as_list
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.causes import has_loose_goals, is_explained_by_places
from sctrnn_ros.evaluation.verdict import judge
from sctrnn_ros.motion.alignment import Alignment, refit
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.stepper import why_open
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.augmentation import augment
from sctrnn_ros.training.calibration import calibrate, hold_out, widening
from sctrnn_ros.training.checkpoint import fingerprint, read_checkpoint, write_checkpoint
from sctrnn_ros.training.correction import correct, split_corrections
from sctrnn_ros.training.fitting import ABREAST, Fitter, with_span
from sctrnn_ros.training.reading import prepare
from sctrnn_ros.training.recipe import choose_recipe
from sctrnn_ros.training.screening import screen
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.untrained import untrained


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
    """Learn one motion, and judge the result. The same seed gives the same model.

    Args:
        demonstrations: As `read_demonstrations` returns them. Corrections are learned last.
        settings: Its `joints` choose among their channels, and its `rate` resamples them.
        tapping: What the model reads and predicts. Default: each step from the one before.
        threads: How many cores to use, which changes nothing in the result. Default: all.
        progress: Whether to show a progress bar, and what is left out, on standard error.
        checkpoint: Where to keep the work so far on a KeyboardInterrupt.
        resume: Whether to carry on from `checkpoint`.
    """
    demonstrations, corrections = split_corrections(as_list(demonstrations))
    if not demonstrations:
        raise SctrnnError(f"{corrections[0].source} is a correction. Give the demonstrations too.")
    if not isinstance(settings, Settings):
        raise SctrnnError("give the settings as a Settings, such as Settings(units=30).")
    # BLAS's own threads would only compete with the kernel's.
    with threadpool_limits(1), np.errstate(over="ignore", invalid="ignore"):
        alignment = _read_and_align(demonstrations, settings, tapping)
        motions = alignment.motions
        can_close = not (tapping and why_open(tapping, motions.space.channels, settings.sensed))
        recipe = choose_recipe(alignment, settings, can_close=can_close)
        model = untrained(demonstrations, alignment, recipe, settings, tapping)
        digest = fingerprint(model, motions.demonstrations)
        fitter = Fitter(
            settings=settings,
            recipe=recipe,
            time_scale=motions.time_scale,
            threads=threads or len(os.sched_getaffinity(0)),
            snapshots=read_checkpoint(checkpoint, digest) if checkpoint and resume else {},
            progress=tqdm(
                desc="Training", total=sum(recipe.steps), unit="step", disable=not progress or None
            ),
        )
        try:
            if progress:
                _print_notes(demonstrations, alignment, model)
            with fitter.progress:
                model = _fit(model, alignment, fitter)
        except KeyboardInterrupt:
            if checkpoint:
                write_checkpoint(checkpoint, fitter.snapshots, digest)
            raise
        judgement = judge(model, alignment, rng=np.random.default_rng(settings.seed))
        model = correct(replace(model, verdict=judgement.verdict), corrections)
        return model.with_precision_offset(settings.precision_offset)


def _read_and_align(
    demonstrations: Sequence[Demonstration], settings: Settings, tapping: Tapping | None
) -> Alignment:
    """Positions that explain the goals as task parameters, but not as frames, are in other axes."""
    motions = prepare(demonstrations, settings, tapping)
    alignment = screen(
        motions, strays=not settings.own_states, use_frames=not (tapping or settings.as_taught)
    )
    if settings.objects is None and motions.space.objects and has_loose_goals(alignment):
        other = _read_and_align(demonstrations, settings.model_copy(update={"objects": {}}), None)
        if is_explained_by_places(other):
            note = "The objects give no frames in the hand's axes, and count as task parameters."
            return replace(
                other, motions=replace(other.motions, notes=(*other.motions.notes, note))
            )
    return alignment


def _fit(model: Model, alignment: Alignment, fitter: Fitter) -> Model:
    """Learn without some demonstrations, try the intervals on those, and then learn all."""
    recipe, rng = fitter.recipe, np.random.default_rng(fitter.settings.seed)
    count = ABREAST * int(np.clip(400_000 // (ABREAST * max(recipe.pieces, 1)), 1, 32))
    pieces = augment(alignment, recipe, count, rng)
    network, widened = with_span(model.network, pieces), 1.0
    first, last = recipe.steps
    kept = hold_out(alignment, rng)
    if first and recipe.pieces and sum(kept.values()) < sum(map(len, alignment.sequences)):
        network = fitter.fit(network, augment(refit(alignment, kept), recipe, count, rng), first)
        widened = widening(replace(model, network=network), alignment, recipe, kept)
    else:
        last += first
    network = fitter.fit(network, pieces, last)
    model = replace(
        model, network=network, history=replace(model.history, learning_curve=fitter.curve)
    )
    return calibrate(model, alignment, recipe, widened=widened)


def _print_notes(given: Sequence[Demonstration], alignment: Alignment, model: Model) -> None:
    known = {note for each in given for note in each.notes}
    for each in alignment.motions.demonstrations:
        for note in each.notes:
            if note not in known:
                print(f"{each.source}: {note}", file=sys.stderr)
    kinds = {"cyclic": "cyclic: it repeats until it is stopped", "once": "one-shot"}
    (other,) = kinds.keys() - {model.motion}
    kind = f"The motion is {kinds[model.motion]}. If that is wrong, add --motion {other}."
    print(*model.notes, kind, sep="\n", file=sys.stderr)
