"""Choosing the recipe and the stopping time, by held-out likelihood and by rollouts."""

from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.model import Model
from sctrnn_ros.training.calibration import calibrate, ceiling, run_open_loop
from sctrnn_ros.training.descent import Round
from sctrnn_ros.training.judge import penalty
from sctrnn_ros.training.measures import negative_log_likelihood
from sctrnn_ros.training.recipe import Recipe
from sctrnn_ros.training.rounds import Rounds

HEATS = (
    (None, Round(steps=500, hold_out=True)),
    (2, Round(steps=1000, hold_out=True)),
    (1, Round(steps=2000, hold_out=True)),
)
"""How many of the best recipes so far take part in each heat (None: all), and what they run."""

POLISHES = (Round(steps=300, hold_out=False, rate_share=0.3),) * 3
"""Gentle rounds in which the winner also learns the steps that were held out."""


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


def planned_steps(recipes: int) -> int:
    """Return how many steps `select` takes."""
    heats = sum(heat.steps * min(kept or recipes, recipes) for kept, heat in HEATS)
    return heats + sum(polish.steps for polish in POLISHES)


def select(entrants: list[Trial], rounds: Rounds) -> Model:
    """Train on with ever fewer recipes, and polish the best model that any heat ended with."""
    finished: list[Trial] = []
    for kept, heat in HEATS:
        entrants = [_train_on(trial, rounds, heat) for trial in entrants[:kept]]
        entrants.sort(key=attrgetter("score"))
        finished += entrants
    polished = [min(finished, key=attrgetter("score"))]
    for polish in POLISHES:
        polished.append(_train_on(polished[-1], rounds, polish))
    # No unseen steps are left, so the rollouts decide. A tie goes to the longer training.
    return min(reversed(polished), key=attrgetter("penalty")).model


def train_plainly(entrant: Trial, rounds: Rounds, steps: int) -> Model:
    """Train one model on all the data, and calibrate it on the same."""
    model = _descend(entrant, rounds, Round(steps=steps, hold_out=False))
    seen = run_open_loop(model.weights, rounds.lesson)
    return replace(model, readout=calibrate(replace(model.readout, ceiling=ceiling(seen)), seen))


def _train_on(trial: Trial, rounds: Rounds, plan: Round) -> Trial:
    """Run one more round and score its result. Only steps that it never saw may calibrate it."""
    model, lesson, loss = _descend(trial, rounds, plan), rounds.lesson, trial.held_out_loss
    steps = run_open_loop(model.weights, lesson)
    readout = replace(model.readout, ceiling=ceiling(steps))
    if plan.hold_out:
        unseen = steps.select(np.concatenate(lesson.held_out))
        readout = calibrate(readout, unseen)
        loss = negative_log_likelihood(*unseen.errors_and_variances(readout))
        model = _noted(model, held_out_step=model.learning_curve["step"][-1:], held_out=[loss])
    model = replace(model, readout=readout)
    return Trial(trial.recipe, model, loss, penalty(model, lesson))


def _descend(trial: Trial, rounds: Rounds, plan: Round) -> Model:
    model = trial.model
    weights, curve = rounds.run(model.weights, trial.recipe, plan)
    steps = curve[:, 0] + max(model.learning_curve["step"], default=0)
    losses = curve[:, 1] + np.log(model.readout.span).mean()  # In the targets' own scale.
    return _noted(replace(model, weights=weights), step=steps.tolist(), loss=losses.tolist())


def _noted(model: Model, **points: list[float]) -> Model:
    curve = {name: [*old, *points.get(name, [])] for name, old in model.learning_curve.items()}
    return replace(model, learning_curve=curve)
