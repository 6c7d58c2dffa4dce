"""A network that is fed its own mean, as a map from one state to the next."""

import numpy as np

from sctrnn_ros.analysis.tangents import Map, iterate
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.closed_loop import ClosedLoop
from sctrnn_ros.network.fused.packed import aligned_zeros
from sctrnn_ros.network.fused.simd import padded
from sctrnn_ros.network.network import Network
from sctrnn_ros.network.stepper import next_row
from sctrnn_ros.tapping.stream import Stream


class Dynamics:
    """The noise-free closed loop (equations 19b and 32), with the sensed channels held still.

    Its state is the M context units' internal state u, and then those earlier values of the driven
    channels, scaled, that the readout carries over or the tapping will read again. The paper's
    network has none of those. Unlike a policy, it keeps to no range and never ends.

    A one-shot network reads its phase, so it is no fixed map until its motion has ended. It is led
    through the motion first, and its phase is then held at the end.

    Attributes:
        size: How many numbers a state has, N.
        start: The state after the first row has been read, or after that motion.
        place: The value of each sensed coordinate, by name.
    """

    def __init__(self, network: Network, sequence: int | None = None, *, stride: int = 1) -> None:
        """Fold the network into one map.

        Args:
            network: A model's `network`.
            sequence: The demonstration whose initial state, first row and place to start from.
                Default: the mean initial state, and the network's own start.
            stride: How many of the model's steps one of the network's lasts. Exponents and periods
                are given in the model's.
        """
        network.tapping.check_causal()
        self.network, self.units, self.stride = network, len(network.weights.tau), stride
        self._columns, self._targets = next_row(network.tapping, network.channels, network.sensed)
        self._tapped = [network.channels.index(tap.channel) for tap in network.tapping.inputs]
        self._led_rows = _led_rows(network, sequence)
        self._row = self._led_rows[-1]
        self.place = {x: value for x, value in self.named(self._row).items() if x in network.sensed}
        self._map = self._fold()
        self.size = len(self._map.matrix)
        self._led_states = self.states_after(network.initial_state(sequence), self._led_rows)
        self.start = self._led_states[-1]

    def states_after(self, initial_state: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the states, (T, ..., N), as `initial_state`, (..., M), reads rows, (T, ..., C)."""
        network, states = self.network, []
        stream, state = Stream(network.tapping, network.channels), initial_state
        scaled = network.scaling.scale(rows)
        for step, row in enumerate(scaled):
            state = network.weights.advance(state, stream.push(row))
            past = [scaled[max(step - age, 0)][..., [column]] for column, age in self._remembered]
            states.append(np.concatenate([state, *past], axis=-1))
        return np.array(states)

    def run(self, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows that are read, (T, C), and the state after each, (T, N).

        They begin with the first row, and go on for `steps` after `start`.
        """
        orbit = self.orbit(self.start, steps + 1)
        rows = np.vstack([self._led_rows, self.rows(orbit[:-1])])
        return rows, np.vstack([self._led_states, orbit[1:]])

    def orbit(self, state: np.ndarray, steps: int) -> np.ndarray:
        """Return `state` and those that follow it, shape (steps, N)."""
        orbit = np.empty((steps, len(self._map.bias)), np.float32)
        self._iterate(self._rows(state), orbit)
        return orbit[:, : self.size]

    def linearise(self, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the next state, and the Jacobian: d next[i] / d state[j] at [i, j]."""
        rows = self._rows(state, *np.eye(self.size))
        self._iterate(rows, np.empty((1, 0), np.float32))
        return rows[0, : self.size].astype(float), rows[1:, : self.size].T.astype(float)

    def lyapunov_spectrum(
        self, count: int | None = None, *, steps: int = 10_000, transient: int = 1000
    ) -> np.ndarray:
        """Return the Lyapunov exponents of the orbit from `start`, the largest first.

        Each is the mean of ln |R_ii| over the steps, where J Q = Q' R carries an orthonormal basis
        Q through the Jacobian J of each step. So it is in nats for each step.

        Args:
            count: How many of the largest. Default: all N.
            steps: How many to average over. The error is a few times 1 / steps on a cycle.
            transient: Steps before those, in which the orbit settles and the basis aligns.
        """
        count = self.size if count is None else min(count, self.size)
        if min(count, steps) < 1 or transient < 0:
            raise SctrnnError("give a count and steps of 1 or more, and a transient of 0 or more.")
        rows = self._rows(self.start, *np.random.default_rng(0).normal(size=(count, self.size)))
        for length in (transient + 1, steps):
            growth = np.zeros(count)
            self._iterate(rows, np.empty((length, 0), np.float32), growth)
        return -np.sort(-growth / (steps * self.stride))

    def activations(self, states: np.ndarray) -> np.ndarray:
        """Return the states with the context, tanh(u), in place of u. Distances are taken there."""
        return np.concatenate([self.context(states), states[..., self.units :]], axis=-1)

    def context(self, states: np.ndarray) -> np.ndarray:
        """Return the context units' activations, shape (..., M)."""
        return np.tanh(states[..., : self.units])

    def rows(self, states: np.ndarray) -> np.ndarray:
        """Return the row that each state predicts, shape (..., C), in the channels' own units."""
        network = self.network
        inputs = states[..., self.units :] @ self._recall + self._held
        means, _ = network.readout(inputs, *network.weights.read_out(states[..., : self.units]))
        scaled = np.zeros((*states.shape[:-1], len(network.channels)))
        scaled[..., self._columns] = means[..., self._targets]
        return np.where(network.is_sensed, self._row, network.scaling.unscale(scaled))

    def named(self, row: np.ndarray) -> dict[str, float]:
        """Return a row's coordinates by name, without its phase."""
        return dict(
            zip(self.network.channels, row[: self.network.coordinates].tolist(), strict=False)
        )

    def _rows(self, *vectors: np.ndarray) -> np.ndarray:
        rows = aligned_zeros((len(vectors), len(self._map.bias)), np.float32)
        rows[:, : self.size] = vectors
        return rows

    def _iterate(
        self, rows: np.ndarray, orbit: np.ndarray, growth: np.ndarray | None = None
    ) -> None:
        scratch = aligned_zeros((2, *rows.shape), np.float32)
        iterate(self._map, rows, scratch, orbit, np.empty(0) if growth is None else growth)

    def _fold(self) -> Map:
        """Fold the tapping, the readout and the time constants into the weights.

        The past h holds the driven channels at each age. With outputs y, a step is

            x = h recall + held        h' = h shift + (x carry + span y) newest
        """
        network, units = self.network, self.units
        weights, readout = network.weights, network.readout
        slots, recall, shift, newest = _past(network)
        inputs = network.scaling.scale(self._row)[self._tapped]
        self._held = np.where(recall.any(axis=0), 0, inputs)
        carried = recall @ readout.carry
        kept = shift.any(axis=1) | carried.any(axis=1)
        self._recall, self._remembered = recall[kept], slots[kept]

        # Each source's effect on h' goes on to the context units, and to the kept part of h'.
        onward = np.hstack([recall @ weights.input / weights.tau, np.eye(len(slots))[:, kept]])
        size, outputs = onward.shape[1], len(readout.span)
        blank = aligned_zeros((size + outputs + 4, padded(size + outputs)), np.float32)
        step = Map(blank[:size], blank[size:-4], *blank[-4:])
        step.matrix[:units, :units] = weights.recurrent / weights.tau
        step.matrix[:units, size : size + outputs] = weights.output[:, :outputs]
        step.matrix[units:, :size] = (shift + carried @ newest)[kept] @ onward
        step.feedback[:, :size] = readout.span[:, None] * newest @ onward
        step.bias[:size] = self._held @ readout.carry @ newest @ onward
        step.bias[:units] += (weights.bias + self._held @ weights.input) / weights.tau
        step.bias[size : size + outputs] = weights.output_bias[:outputs]
        step.leak[:units] = 1 - 1 / weights.tau
        step.is_context[:units] = step.is_state[:size] = 1
        return step


def _led_rows(network: Network, sequence: int | None) -> np.ndarray:
    """Return the first row, or all the rows of the motion if the network reads its phase."""
    first = network.taught_start(sequence)
    if not network.reads_phase:
        return first[None]
    loop = ClosedLoop(network, rng=np.random.default_rng(0), noise=0, sequence=sequence)
    steps, values = max(round(network.steps), 1), [first[: network.coordinates]]
    for _ in range(steps - 1):
        values.append(loop.step(values[-1]))
    return network.with_phase(np.array(values), np.arange(1, steps + 1) / steps)


def _past(network: Network) -> tuple[np.ndarray, ...]:
    """Lay out the H past values of driven channels that lie within the tapping's reach.

    Returns:
        The column and age of each, (H, 2). Then matrices of 0 and 1 that take them to the inputs,
        (H, I), and to their places a step later, (H, H), and the targets to theirs, (D, H).
    """
    tapping = network.tapping
    now = tapping.targets[0].offset
    slots: dict[tuple[str, int], int] = {}
    for channel, oldest in tapping.inputs:
        if channel not in network.sensed:
            for offset in range(oldest, now):
                slots.setdefault((channel, offset), len(slots))
    recall = np.zeros((len(slots), len(tapping.inputs)))
    shift = np.zeros((len(slots), len(slots)))
    newest = np.zeros((len(tapping.targets), len(slots)))
    for (channel, offset), slot in slots.items():
        recall[slot] = [tap == (channel, offset) for tap in tapping.inputs]
        if offset + 1 == now:
            newest[:, slot] = [tap == (channel, now) for tap in tapping.targets]
        else:
            shift[slots[channel, offset + 1], slot] = 1
    places = [(network.channels.index(channel), now - 1 - offset) for channel, offset in slots]
    return np.array(places, int), recall, shift, newest
