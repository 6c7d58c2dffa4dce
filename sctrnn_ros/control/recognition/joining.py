"""Where on a skill's motion the arm is, and the rows that bring a network to that point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.control.recognition.path import least_spread
from sctrnn_ros.control.recognition.templates import template_of
from sctrnn_ros.data.alignment.regression import draw_places
from sctrnn_ros.data.alignment.template import at_phases
from sctrnn_ros.data.channels import nearest, project, switch_mask
from sctrnn_ros.network.model import Model

ON_THE_MOTION = 4.0
"""Standard deviations, as a root mean square over the channels."""
JOINED_WITHIN = 3.0
"""The network is given a pose within so many of the teacher's own, and the arm is taken there."""
SENSED_SPREAD = 0.15
"""As a share of half a sensed channel's range. It allows for the gaps between the places tried."""
BEHIND, AHEAD = 0.04, 0.12
"""How far the phase may be from the last known one, which tells the way out from the way back."""
LEAD_IN = 1.5
"""Cycles that a network is shown before it carries a cyclic motion on."""
PLACES, MOST_PHASES = 150, 200


class Entry(NamedTuple):
    """A point at which to join a motion.

    Attributes:
        rows: Shape (steps, C): the teacher's mean motion up to there, bent to end at the arm.
    """

    phase: float
    rows: np.ndarray


class Joining:
    """Compares rows with a model's template, at the place that suits what is sensed."""

    def __init__(self, model: Model) -> None:
        self._model, self._template = model, template_of(model)
        template, self._sensed = self._template, self._template.sensed
        self._places = np.empty((0, 0))
        if self._sensed.any():
            self._places = draw_places(template.regression.places, PLACES, np.random.default_rng(0))
        count = len(template.spread)
        self._points = np.unique(np.linspace(0, count - 1, MOST_PHASES).astype(int))
        self._phases = self._points / (count - (not template.cyclic))

        is_switch = switch_mask(model.channels, model.kinds)
        least = least_spread(template) * template.sizes() / np.sqrt(len(model.driven))
        self._spread = np.hypot(template.spread[self._points], least / 2) * ~is_switch
        deviation = np.hypot(template.spread[self._points], least)
        deviation[:, is_switch] = (model.high - model.low)[is_switch] / 10
        deviation[:, self._sensed] = SENSED_SPREAD * abs(model.scaling.half_range[self._sensed])
        shares = np.where(self._sensed, 1, len(model.driven))
        self._precision = 1 / (shares * deviation**2 + 1e-300)

    def phase_after(self, rows: Sequence[np.ndarray]) -> float:
        """Return the phase that the network's own last rows have come to."""
        lags = np.linspace(0, self._template.steps / 3, 5).round().astype(int)
        recent = np.array([rows[max(len(rows) - 1 - lag, 0)] for lag in lags])
        motions, costs = self._motions(recent[0])[:, self._points], np.zeros(1)
        for lag, row in zip(lags, recent, strict=True):
            earlier = self._phases - lag / self._template.steps
            points = self._phases.searchsorted(earlier % 1 if self._template.cyclic else earlier)
            costs = costs + np.log1p(self._squares(motions, row)).take(points, 1, mode="clip")
        return float(self._phases[costs.min(axis=0).argmin()])

    def entry(self, row: np.ndarray, *, near: float) -> Entry | None:
        """Return where `row` is on the motion, near a phase if that is in doubt, or else None."""
        model, template = self._model, self._template
        row = nearest(row, (model.low + model.high) / 2, model.channels, model.kinds)
        motions = self._motions(row)
        squares = self._squares(motions[:, self._points], row)
        if squares.min() > ON_THE_MOTION**2:
            return None
        apart = (self._phases - near + 0.5) % 1 - 0.5 if template.cyclic else self._phases - near
        costs = squares + 3 * np.log1p((apart / np.where(apart < 0, BEHIND, AHEAD)) ** 2)
        costs[squares > ON_THE_MOTION**2] = np.inf
        place, point = np.unravel_index(costs.argmin(), costs.shape)

        phase = float(self._phases[point])
        length = LEAD_IN if template.cyclic else phase
        phases = np.linspace(phase - length, phase, 1 + round(length * template.steps))
        rows = at_phases(motions[place], phases, cyclic=template.cyclic)
        most = np.where(self._sensed, np.inf, JOINED_WITHIN * self._spread[point])
        shares = np.where(self._sensed, 1, np.linspace(1, 0, len(rows))[::-1, None] ** 2)
        rows += shares * (row - rows[-1]).clip(-most, most)
        levels = model.low, model.high
        rows[-1] = project(rows[-1], model.channels, model.kinds, levels=levels)
        return Entry(phase, rows)

    def _motions(self, row: np.ndarray) -> np.ndarray:
        """What is sensed now is the place itself, unless the arm moves it. So try others too."""
        places = self._places.reshape(len(self._places), self._sensed.sum())
        return self._template.at(np.vstack([row[self._sensed], places]))

    def _squares(self, motions: np.ndarray, row: np.ndarray) -> np.ndarray:
        return np.einsum("pnc,nc->pn", (motions - row) ** 2, self._precision)
