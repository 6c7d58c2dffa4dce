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
from sctrnn_ros.data.region import Region
from sctrnn_ros.data.selection import as_list
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.verdict import judge
from sctrnn_ros.network.model import Model
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.batches import is_synthetic, make_batches
from sctrnn_ros.training.blank import taught_region, untrained
from sctrnn_ros.training.calibration import calibrate, temper, widen
from sctrnn_ros.training.checkpoint import fingerprint, read_checkpoint, write_checkpoint
from sctrnn_ros.training.descent import Round
from sctrnn_ros.training.rounds import Rounds
from sctrnn_ros.training.screening import screen
from sctrnn_ros.training.selection import GENTLE_REFIT, REFIT, planned_steps, select
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.training_set import TrainingSet, prepare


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
        demonstrations: As `read_demonstrations` returns them.
        settings: Its `joints` choose among their channels, and its `rate` resamples them.
        tapping: What the model reads and predicts. Default: each step from the one before.
        threads: How many cores to use, which changes nothing in the result. Default: all.
        progress: Whether to show a progress bar, and what is left out, on standard error.
        checkpoint: Where to keep the work so far on a KeyboardInterrupt.
        resume: Whether to carry on from `checkpoint`.
    """
    demonstrations = as_list(demonstrations)
    if not isinstance(settings, Settings):
        raise SctrnnError("give the settings as a Settings, such as Settings(units=30).")
    # BLAS's own threads would only compete with the kernel's.
    with threadpool_limits(1), np.errstate(over="ignore", invalid="ignore"):
        training_set = prepare(demonstrations, settings, tapping)
        training_set = screen(training_set, strays=not settings.own_states)
        digest = fingerprint(training_set, settings)
        snapshots = read_checkpoint(checkpoint, digest) if checkpoint and resume else {}
        try:
            if progress:
                _print_notes(demonstrations, training_set)
            with tqdm(desc="Training", unit="step", disable=not progress or None) as bar:
                rounds = Rounds(
                    training_set=training_set,
                    settings=settings,
                    threads=threads or len(os.sched_getaffinity(0)),
                    progress=bar,
                    snapshots=snapshots,
                )
                return _fit(rounds, taught_region(demonstrations, training_set))
        except KeyboardInterrupt:
            if checkpoint:
                write_checkpoint(checkpoint, snapshots, digest)
            raise


def _fit(rounds: Rounds, region: Region) -> Model:
    """Select, refit, calibrate and judge. If the winner's network fails, try the runner-up."""
    training_set, settings = rounds.training_set, rounds.settings
    rng = np.random.default_rng(settings.seed)
    batches = make_batches(training_set, settings, rng)
    candidates = untrained(training_set, settings, batches, region)
    if settings.epochs:
        rounds.progress.total, last, finalists = (
            settings.epochs,
            Round(settings.epochs),
            candidates[:1],
        )
    else:
        last = REFIT if is_synthetic(batches) else GENTLE_REFIT
        rounds.progress.total = planned_steps(len(candidates), last)
        finalists = select(candidates, rounds, rng)[: 1 if settings.own_states else 2]
    for finalist in finalists:
        rounds.progress.total = max(rounds.progress.total, rounds.progress.n + last.steps)
        kept = rounds.run(finalist, batches, last)
        model = widen(calibrate(kept.model(), training_set), kept.optimism)
        model = model if settings.own_states else temper(model, training_set, rng)
        judgement = judge(model, training_set.motions, rng=rng, fit=training_set.alignment.fit)
        if not judgement.network_at_fault:
            break
    return replace(model, verdict=judgement.verdict)


def _print_notes(given: Sequence[Demonstration], training_set: TrainingSet) -> None:
    known = {note for each in given for note in each.notes}
    found = ((each.source, note) for each in training_set.demonstrations for note in each.notes)
    trims = [f"{source}: {note}" for source, note in found if note not in known]
    motion = "cyclic: it repeats until it is stopped" if training_set.cyclic else "one-shot"
    other = "once" if training_set.cyclic else "cyclic"
    kind = f"The motion is {motion}. If that is wrong, add --motion {other}."
    print(*trims, *training_set.notes, kind, sep="\n", file=sys.stderr)
