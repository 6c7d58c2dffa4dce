"""Choosing the recipe and the stopping time, by held-out likelihood and by rollouts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.model import Model
from sctrnn_ros.training.calibration import calibrate, ceiling, run_open_loop
from sctrnn_ros.training.judge import penalty
from sctrnn_ros.training.measures import negative_log_likelihood
from sctrnn_ros.training.recipe import Recipe
from sctrnn_ros.training.rounds import Rounds

HEATS = ((600, None), (1200, 2), (2400, 1))
"""Each heat's number of steps, and how many of the best recipes so far take part (None: all)."""

FINAL_STEPS = 1000


class Trial(NamedTuple):
    """A model under one recipe. Of two scores, the lower is better."""

    recipe: Recipe
    model: Model
    score: float


def planned_steps(recipes: int) -> int:
    """Return how many steps `select` takes."""
    return FINAL_STEPS + sum(steps * min(kept or recipes, recipes) for steps, kept in HEATS)


def select(entrants: list[Trial], rounds: Rounds) -> Trial:
    """Train on in heats with ever fewer recipes, then teach the best model the held-out steps."""
    finished: list[Trial] = []
    for steps, kept in HEATS:
        entrants = [
            train_on(trial, rounds, steps=steps, hold_out=True) for trial in entrants[:kept]
        ]
        entrants.sort(key=lambda trial: trial.score)
        finished += entrants
    best = min(finished, key=lambda trial: trial.score)
    return train_on(best, rounds, steps=FINAL_STEPS, hold_out=False)


def train_on(trial: Trial, rounds: Rounds, *, steps: int, hold_out: bool) -> Trial:
    """Train a trial's model for one more round, calibrate it and score it."""
    lesson, model = rounds.lesson, trial.model
    weights, curve = rounds.run(model.weights, trial.recipe, steps=steps, hold_out=hold_out)
    seen = run_open_loop(weights, lesson)
    unseen = seen.select(np.concatenate(lesson.held_out))
    readout = replace(model.readout, ceiling=ceiling(seen))
    if hold_out:
        readout = calibrate(readout, unseen)
    elif not model.learning_curve["step"]:
        readout = calibrate(readout, seen)
    loss = negative_log_likelihood(*unseen.errors_and_variances(readout))
    model = replace(model, weights=weights, readout=readout)
    score = loss + penalty(model, lesson) if hold_out else np.inf
    extended = _extend(model, curve, loss if hold_out else None)
    return Trial(trial.recipe, replace(model, learning_curve=extended), score)


def _extend(model: Model, curve: np.ndarray, held_out: float | None) -> dict[str, list[float]]:
    """Return the model's learning curve with one more round, its loss in scaled units."""
    lists = {name: list(values) for name, values in model.learning_curve.items()}
    lists["step"] += (curve[:, 0] + max(lists["step"], default=0)).tolist()
    lists["loss"] += (curve[:, 1] + np.log(model.readout.span).mean()).tolist()
    if held_out is not None:
        lists["held_out_step"].append(lists["step"][-1])
        lists["held_out"].append(held_out)
    return lists
