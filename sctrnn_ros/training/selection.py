"""Choosing the regularisation and the stopping time, by successive halving on held-out data."""

from operator import attrgetter

import numpy as np

from sctrnn_ros.training.batches import make_batches, stays_whole
from sctrnn_ros.training.calibration import calibrate
from sctrnn_ros.training.candidate import Candidate
from sctrnn_ros.training.descent import Round
from sctrnn_ros.training.holdout import hold_out
from sctrnn_ros.training.regularisation import Regularisation
from sctrnn_ros.training.rounds import Rounds
from sctrnn_ros.training.score import score

HALVING = ((None, 500), (3, 1000), (1, 2000))
"""How many of the best candidates so far train on in each round (None: all), and for how long."""

REFITS = {
    "one-shot blends": Round(steps=8000),
    "cyclic blends": Round(steps=8000),
    "own states": Round(steps=2500),
    "taught rows": Round(steps=900, rate_share=0.3),
}
"""The last round, in which the winner also learns what was held out. On blends it only gains from a
long one. Taught rows it could learn by heart, unless they are of many motions."""


def planned_steps(candidates: int, refit: Round) -> int:
    """Return how many steps `select` and the refit take."""
    return sum(steps * min(kept or candidates, candidates) for kept, steps in HALVING) + refit.steps


def select(
    candidates: list[Candidate], rounds: Rounds, rng: np.random.Generator
) -> list[Candidate]:
    """Train on with ever fewer candidates. Return each at its best round, the best first."""
    settings = rounds.settings
    taught, held_out = hold_out(rounds.training_set, own_states=settings.own_states, rng=rng)
    batches = make_batches(taught, settings, rng)
    whole = stays_whole(taught, settings)

    def scored(candidate: Candidate) -> Candidate:
        model = calibrate(candidate.model(), taught, blended=candidate.blended)
        return candidate.scored(score(model, taught, held_out, whole=whole))

    finished: list[Candidate] = []
    for kept, steps in HALVING:
        candidates = [scored(rounds.run(each, batches, Round(steps))) for each in candidates[:kept]]
        candidates.sort(key=attrgetter("score"))
        finished += candidates
    best: dict[Regularisation, Candidate] = {}
    for each in sorted(finished, key=attrgetter("score")):
        best.setdefault(each.regularisation, each)
    return list(best.values())
