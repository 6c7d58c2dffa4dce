"""From demonstrations to a judged model."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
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
from sctrnn_ros.training.batches import make_batches
from sctrnn_ros.training.blank import taught_region, untrained
from sctrnn_ros.training.calibration import calibrate
from sctrnn_ros.training.candidate import Candidate
from sctrnn_ros.training.checkpoint import fingerprint, read_checkpoint, write_checkpoint
from sctrnn_ros.training.decimation import REFINEMENT, choose_stride, decimate, refine
from sctrnn_ros.training.descent import Round
from sctrnn_ros.training.regularisation import kind_of_data
from sctrnn_ros.training.rounds import Rounds
from sctrnn_ros.training.screening import screen
from sctrnn_ros.training.selection import REFITS, planned_steps, select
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
    """Calibrate and judge the best network. If it is the network that fails, try the runner-up."""
    training_set, rng = rounds.training_set, np.random.default_rng(rounds.settings.seed)
    for network in _networks(rounds, region, rng):
        model = calibrate(network.model(), training_set, blended=network.blended)
        judgement = judge(model, training_set.motions, rng=rng, fit=training_set.alignment.fit)
        if not judgement.network_at_fault:
            break
    return replace(model, verdict=judgement.verdict)


def _networks(rounds: Rounds, region: Region, rng: np.random.Generator) -> Iterator[Candidate]:
    """Yield selection's winner and then its runner-up, each refitted to all the data."""
    training_set, settings = rounds.training_set, rounds.settings
    batches = make_batches(training_set, settings, rng)
    finalists: Iterable[Candidate]
    if settings.epochs:
        finalists, last = (
            untrained(training_set, settings, batches, region)[:1],
            Round(settings.epochs),
        )
    elif (stride := choose_stride(training_set, settings, batches)) > 1:
        coarse = _networks(
            replace(rounds, training_set=decimate(training_set, stride)), region, rng
        )
        finalists = (refine(each, stride, training_set, settings, batches) for each in coarse)
        last = REFINEMENT
    else:
        candidates = untrained(training_set, settings, batches, region)
        last = REFITS[kind_of_data(training_set, settings, batches)]
        rounds.progress.total = planned_steps(len(candidates), last)
        finalists = select(candidates, rounds, rng)[: 1 if settings.own_states else 2]
    for finalist in finalists:
        rounds.progress.total = rounds.progress.n + last.steps
        yield rounds.run(finalist, batches, last)


def _print_notes(given: Sequence[Demonstration], training_set: TrainingSet) -> None:
    known = {note for each in given for note in each.notes}
    found = ((each.source, note) for each in training_set.demonstrations for note in each.notes)
    trims = [f"{source}: {note}" for source, note in found if note not in known]
    motion = "cyclic: it repeats until it is stopped" if training_set.cyclic else "one-shot"
    other = "once" if training_set.cyclic else "cyclic"
    kind = f"The motion is {motion}. If that is wrong, add --motion {other}."
    print(*trims, *training_set.notes, kind, sep="\n", file=sys.stderr)
