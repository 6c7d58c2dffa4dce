"""The map of initial states: where each demonstration's lies, and where those between lead."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.interpolate import RBFInterpolator

from sctrnn_ros.analysis.attractors import Attractor
from sctrnn_ros.analysis.components import Components, principal_components
from sctrnn_ros.network.network import Network


class Basins(NamedTuple):
    """The attractor that is reached from each point of a grid on the map.

    Attributes:
        x: The grid's coordinates along the first component, shape (G,).
        y: And along the second.
        attractor: Its index at [y, x], or -1 where none of the known ones is reached.
    """

    x: np.ndarray
    y: np.ndarray
    attractor: np.ndarray


class InitialStateMap(NamedTuple):
    """The S learned initial states, in the plane of their first two principal components.

    Attributes:
        components: Of the initial states u(0).
        points: Each state's coordinates, shape (S, 2).
        basins: None unless the state alone decides between several attractors.
    """

    components: Components
    points: np.ndarray
    basins: Basins | None


def map_initial_states(
    network: Network, attractors: Sequence[Attractor], *, grid: int = 40, steps: int = 1000
) -> InitialStateMap:
    """Return the map, with the basins of `attractors`.

    The plane itself misses the learned states, which spread along more than two axes. So a point of
    the map stands for a state, and a first row, that are interpolated between the demonstrations'.

    Args:
        network: A model's `network`.
        attractors: The distinct ones that the demonstrations' runs reach.
        grid: How many points each side of the map has.
        steps: How long the run from each is given to settle.
    """
    states = network.weights.initial_states
    components = principal_components(states)
    points, loop = components.project(states), attractors[0].loop
    one_place = all(each.loop.place == loop.place for each in attractors)
    extent = np.ptp(points, axis=0).max()
    if len(attractors) < 2 or not one_place or not extent or network.reads_phase:
        return InitialStateMap(components, points, None)

    x, y = np.linspace(points.min(axis=0) - extent / 8, points.max(axis=0) + extent / 8, grid).T
    starts = np.hstack([states, network.starts])
    between = RBFInterpolator(points, starts, kernel="linear", smoothing=1e-6 * extent)
    chosen = between(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    firsts = loop.states_after(chosen[:, : loop.units], chosen[None, :, loop.units :])[0]
    lasts = np.array([loop.orbit(state, steps)[-1].copy() for state in firsts])
    reached = np.full(len(lasts), -1)
    for index, attractor in enumerate(attractors):
        unknown = np.flatnonzero(reached < 0)
        reached[unknown[attractor.holds(lasts[unknown])]] = index
    return InitialStateMap(components, points, Basins(x, y, reached.reshape(grid, grid)))
