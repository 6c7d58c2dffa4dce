"""Pick and place from nine demonstrations, with the cube at places that were not taught."""

from functools import partial

import numpy as np

from benchmarks.compare.networks import networks
from benchmarks.compare.player import Policy, best
from benchmarks.compare.rivals import RIVALS
from benchmarks.tasks import pick

TUNING_PLACES, PLACES = 4, 30
HEADER = ("Median miss (mm)", "95th percentile")


def contest(seed: int) -> dict[str, np.ndarray]:
    """Return each method's misses at closing. Rivals are tuned on the true miss at other places."""
    rng = np.random.default_rng(seed)
    cubes = pick.places(rng)
    shown = [pick.demonstrate(cube, rng) for cube in cubes]
    strokes = [each.values for each in shown]
    period = round(np.mean([len(rows) for rows in strokes]))
    misses = partial(_misses, np.mean([rows[0] for rows in strokes], axis=0), period)
    corners = cubes[rng.integers(len(cubes), size=(TUNING_PLACES + PLACES, 3))]
    between = np.einsum("pc,pcx->px", rng.dirichlet(np.full(3, 0.7), len(corners)), corners)
    tuning, test = np.split(between, [TUNING_PLACES])
    policies = dict(networks(shown, rng=rng, seed=seed, sensed=pick.SENSED))
    for name, candidates in RIVALS.items():
        fitted = (each.fit(strokes, period=period, sensed=len(pick.SENSED)) for each in candidates)
        policies[name] = best(fitted, lambda policy: misses(policy, tuning).mean())
    return {name: misses(policy, test) for name, policy in policies.items()}


def cells(misses: np.ndarray) -> list[str]:
    """Return a method's row."""
    return [f"{1000 * x:.1f}" for x in np.percentile(misses, (50, 95), method="higher")]


def _misses(start: np.ndarray, period: int, policy: Policy, cubes: np.ndarray) -> np.ndarray:
    player, rows = policy(), [np.tile(start, (len(cubes), 1))]
    for _ in range(period // 2):  # The gripper closes about a third of the way through.
        rows.append(player(np.hstack([cubes, rows[-1][:, 2:]])))
        rows[-1][:, :2] = cubes
    return pick.misses(np.stack(rows[1:], axis=1))
