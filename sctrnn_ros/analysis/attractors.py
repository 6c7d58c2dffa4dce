"""Where a closed loop ends up, and where it could stand still."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import root

from sctrnn_ros.analysis.dynamics import Dynamics

Kind = Literal["fixed point", "limit cycle", "torus", "chaos", "unsettled"]

SAME_STATE = 1e-3
"""The distance within which two states count as one. A context unit spans -1 to 1."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Attractor:
    """What a run settles on.

    Attributes:
        loop: The closed loop that reached it.
        kind: "unsettled" is a run that was still drifting when it was stopped.
        states: The run's last states, shape (T, N).
        exponents: Its two largest Lyapunov exponents, for each step.
        period: A limit cycle's, in steps, which need not be whole. None for the other kinds.
    """

    loop: Dynamics
    kind: Kind
    states: np.ndarray
    exponents: np.ndarray
    period: float | None = None

    @property
    def multiplier(self) -> float | None:
        """The share of an offset that is left after a period of a cycle, or a step at a point.

        For a cycle, it is the largest Floquet multiplier across the cycle: exp(period lambda_2).
        """
        if self.period:
            return math.exp(self.period * self.exponents[-1])
        return math.exp(self.exponents[0]) if self.kind == "fixed point" else None

    def holds(self, states: np.ndarray) -> np.ndarray:
        """Tell for each of `states`, (K, N), whether it is within a tenth of the radius of this."""
        path = self.loop.activations(self.states).astype(float)
        points = self.loop.activations(states).astype(float)
        radius = np.linalg.norm(path.std(axis=0))
        return _distances(points, path) < max(radius / 10, 10 * SAME_STATE)


@dataclass(frozen=True, kw_only=True, eq=False)
class FixedPoint:
    """A state that the closed loop maps to itself.

    Attributes:
        loop: The closed loop.
        state: Shape (N,).
        eigenvalues: Of the Jacobian of the network's step there, the largest in magnitude first.
    """

    loop: Dynamics
    state: np.ndarray
    eigenvalues: np.ndarray

    @property
    def unstable_directions(self) -> int:
        """How many eigenvalues lie outside the unit circle. With none, the point is stable."""
        return int(np.sum(np.abs(self.eigenvalues) > 1))


def find_attractor(loop: Dynamics, *, steps: int = 10_000) -> Attractor:
    """Run the loop from its start for twice `steps`, and tell what the second half is.

    An exponent within 20 / steps of zero counts as zero. A cycle has one such and a torus two. A
    cycle that has locked to a whole number of steps may have none.
    """
    states = loop.orbit(loop.start, 2 * steps)[-steps // 5 :].copy()
    exponents = loop.lyapunov_spectrum(2, steps=steps, transient=steps)
    path, zero = loop.activations(states), 20 / (steps * loop.stride)
    kind: Kind
    period = None
    if np.linalg.norm(np.ptp(path, axis=0)) < SAME_STATE:
        kind, states = "fixed point", states[-2:]
    elif exponents[0] > zero:
        kind = "chaos"
    elif not (returns := _mean_return_time(path)):
        kind = "unsettled"
    elif exponents[-1] > -zero:
        kind = "torus"
    else:
        kind, period = "limit cycle", returns * loop.stride
        states = states[-max(400, math.ceil(2 * returns)) :]
    return Attractor(loop=loop, kind=kind, states=states, exponents=exponents, period=period)


def find_fixed_points(loop: Dynamics, guesses: np.ndarray) -> list[FixedPoint]:
    """Solve next(z) = z from each of `guesses`, (K, N), and return the distinct solutions.

    Newton's method finds unstable points as readily as stable ones, but only those near a guess.
    """
    pace = np.ones(loop.size)  # A slow unit hardly moves even where it is far from rest.
    pace[: loop.units] = loop.network.weights.tau

    def change(state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        following, jacobian = loop.linearise(state)
        return pace * (following - state), pace[:, None] * (jacobian - np.eye(loop.size))

    found: list[FixedPoint] = []
    for guess in guesses:
        solution = root(change, guess, jac=True, options={"xtol": 1e-6, "maxfev": 60})
        is_new = all(np.linalg.norm(each.state - solution.x) > 10 * SAME_STATE for each in found)
        if is_new and np.abs(solution.fun).max() < SAME_STATE / 10:
            eigenvalues = np.linalg.eigvals(loop.linearise(solution.x)[1])
            largest_first = eigenvalues[np.argsort(-np.abs(eigenvalues))]
            found.append(FixedPoint(loop=loop, state=solution.x, eigenvalues=largest_first))
    return found


def _mean_return_time(path: np.ndarray) -> float | None:
    """Return the mean steps between passes through a Poincaré section across the longest step."""
    steps = np.diff(path, axis=0)
    longest = np.linalg.norm(steps, axis=1).argmax()
    centre, normal = path[longest] + steps[longest] / 2, steps[longest]
    height = (path - centre) @ normal
    before = np.flatnonzero((height[:-1] < 0) & (height[1:] >= 0))
    fraction = height[before] / (height[before] - height[before + 1])
    crossings = path[before] + fraction[:, None] * steps[before]
    reach = max(np.linalg.norm(path.std(axis=0)), np.linalg.norm(normal)) / 2
    times = (before + fraction)[np.linalg.norm(crossings - centre, axis=1) < reach]
    return float(np.diff(times).mean()) if len(times) > 1 else None


def _distances(points: np.ndarray, path: np.ndarray) -> np.ndarray:
    """Return each point's distance from the line through the rows of `path`."""
    starts, steps = path[:-1], np.diff(path, axis=0)
    squares = (points**2).sum(axis=1)[:, None] - 2 * points @ starts.T + (starts**2).sum(axis=1)
    along = points @ steps.T - (starts * steps).sum(axis=1)
    lengths = (steps**2).sum(axis=1) + 1e-30
    share = (along / lengths).clip(0, 1)
    return np.sqrt((squares - share * (2 * along - share * lengths)).min(axis=1).clip(min=0))
