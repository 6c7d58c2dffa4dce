"""One model under one recipe: a round of training, its calibration and its score."""

from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.model import Model
from sctrnn_ros.training.calibration import (
    OpenLoop,
    calibrate,
    ceiling,
    fit_tempo,
    held_out_loss,
    keep_level,
    run_open_loop,
    wary_coverage,
)
from sctrnn_ros.training.descent import VARIANCE_FLOOR, Round
from sctrnn_ros.training.judge import penalty, rehearse, why_open
from sctrnn_ros.training.lesson import Lesson
from sctrnn_ros.training.recipe import Recipe
from sctrnn_ros.training.rounds import Rounds

COVERAGES = (None, 0.94, 0.88)
SHAKING = 1.2
LEAST_COVERAGE = 0.94
"""A stop-and-go motion needs wide intervals for its onsets, and their noise shakes it at rest.
While rollouts take steps SHAKING times the teacher's, narrower intervals are tried, for as long as
`predict`, which widens them where it has to, still has LEAST_COVERAGE."""

GENTLY = 0.3
"""The share of the learning rate at which a model is polished."""

NOISELESS_HANDICAP = 0.25
"""Nats. A network that was never pushed may fail more rarely than a rehearsal can show."""


class Trial(NamedTuple):
    """A model under one recipe, with what counts against it, in nats."""

    recipe: Recipe
    model: Model
    held_out_loss: float = np.inf
    penalty: float = np.inf

    @property
    def score(self) -> float:
        """The lower, the better."""
        return self.held_out_loss + self.penalty


def compete(trial: Trial, rounds: Rounds, steps: int) -> Trial:
    """Train on without the held-out steps, and calibrate and score the result on them."""
    lesson, options = rounds.lesson, []
    model, everything = _descend(trial, rounds, Round(steps=steps, hold_out=True))
    unseen = everything.select(np.concatenate(lesson.held_out))
    # The paper's own readout, with no carry, wins when the held-out steps are too few to tell.
    handicap = 0.5 / np.sqrt(unseen.targets.size) if trial.recipe.carry else 0.0
    handicap += 0.0 if trial.recipe.input_noise else NOISELESS_HANDICAP
    for aim in COVERAGES:
        model = _calibrated(model, unseen, aim=aim)
        if aim and wary_coverage(model.readout, unseen) < LEAST_COVERAGE:
            break
        loss, (cost, shaking) = held_out_loss(model.readout, unseen), _rehearsed(model, lesson)
        noted = _noted(model, held_out_step=model.learning_curve["step"][-1:], held_out=[loss])
        options.append(Trial(trial.recipe, noted, loss + handicap, cost))
        if not shaking:
            break
    return min(options, key=attrgetter("score"))


def polish(trial: Trial, rounds: Rounds, steps: int) -> Trial:
    """Train on gently with all the data. No unseen steps are left, so only the penalty is new."""
    model, after = _descend(trial, rounds, Round(steps=steps, hold_out=False, rate_share=GENTLY))
    before = run_open_loop(trial.model.weights, rounds.lesson)
    model = replace(model, readout=keep_level(model.readout, before, after))
    return trial._replace(model=model, penalty=_rehearsed(model, rounds.lesson)[0])


def train_plainly(entrant: Trial, rounds: Rounds, steps: int) -> Model:
    """Train one model on all the data, and calibrate it on the same."""
    return _calibrated(*_descend(entrant, rounds, Round(steps=steps, hold_out=False)))


def _rehearsed(model: Model, lesson: Lesson) -> tuple[float, bool]:
    """Return the penalty of the model's rollouts, and whether they shake."""
    if why_open(model):
        return 0.0, False
    views = list(rehearse(model, lesson, own_states=True))
    cost = sum(penalty(view, lesson) for view in views) / len(views)
    return cost, any(view.loop.step > SHAKING for view in views)


def _descend(trial: Trial, rounds: Rounds, plan: Round) -> tuple[Model, OpenLoop]:
    """Return the model after one more round, its variance capped, and its run over the lesson."""
    model = trial.model
    weights, curve = rounds.run(model.weights, trial.recipe, plan)
    run = run_open_loop(weights, rounds.lesson)
    model = replace(model, weights=weights, readout=replace(model.readout, ceiling=ceiling(run)))
    steps = curve[:, 0] + max(model.learning_curve["step"], default=0)
    losses = curve[:, 1] + np.log(model.readout.span).mean()  # In the targets' own scale.
    return _noted(model, step=steps.tolist(), loss=losses.tolist()), run


def _calibrated(model: Model, steps: OpenLoop, *, aim: float | None = None) -> Model:
    span, floor = model.readout.span, VARIANCE_FLOOR[model.settings["loss"]]
    as_trained = replace(model.readout, gain=np.ones_like(span), floor=floor * span**2)
    readout = calibrate(as_trained, steps, aim=aim)
    return replace(model, readout=readout, tempo=fit_tempo(readout, steps))


def _noted(model: Model, **points: list[float]) -> Model:
    curve = {name: [*old, *points.get(name, [])] for name, old in model.learning_curve.items()}
    return replace(model, learning_curve=curve)
