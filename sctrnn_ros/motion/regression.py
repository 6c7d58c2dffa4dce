"""Gaussian-process regression of an aligned motion on the place that it was taught at.

Each phase of each channel gets its own ratio of noise to signal, by marginal likelihood. So the fit
interpolates where the teacher followed the place exactly, and averages where they ignored it.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from sctrnn_ros.motion.template import Regression, kernel

LENGTH = 10.0
"""The kernel's length scale, in standard deviations of the places. An arm's kinematics bend gently,
and so long a kernel fits a polynomial of as high a degree as the places support."""

RIDGES = np.geomspace(1e-9, 1e2, 23)
"""The noise variances tried, relative to the kernel's largest eigenvalue."""

TILT = 0.4
"""A ridge's prior is its size to the power of minus this. To follow noise costs less than to
flatten a curve, so the fit interpolates until the places are enough to show that it should not."""

POOLING = 0.03
"""The share of the motion over which neighbouring phases pool their evidence."""


class Fit(NamedTuple):
    """A regression, with what its own data says of it.

    Attributes:
        residuals: Shaped like the values. They are studentised, so they have the noise's variance.
        left_out: Shaped like the values: the error of each, if it is predicted from the others.
        basis: Shape (S, S - 1): the eigenvectors of the centred kernel matrix.
        eigenvalues: Shape (S - 1,).
        amplitude: Shape (phases, channels): the variance of the prior.
    """

    regression: Regression
    residuals: np.ndarray
    left_out: np.ndarray
    basis: np.ndarray
    eigenvalues: np.ndarray
    amplitude: np.ndarray

    def unexplored(self, places: np.ndarray) -> np.ndarray:
        """Return the share of the prior's variance that exact demonstrations would leave at places.

        It is 0 at a taught place, and depends on the places alone (the kernel's power function).
        """
        taught, scale = self.regression.places, self.regression.inverse_lengths
        among, between = kernel(taught, taught, scale), kernel(places, taught, scale)
        prior = 1 - 2 * between.mean(axis=1) + among.mean()
        shared = (between - among.mean(axis=0)) @ self.basis
        least = RIDGES[0] * self.eigenvalues.max()
        return (prior - shared**2 @ (1 / (self.eigenvalues + least))).clip(0)


def regress(
    places: np.ndarray,
    values: np.ndarray,
    *,
    varied: np.ndarray,
    is_switch: np.ndarray | bool = False,
) -> Fit:
    """Fit `values`, (S, phases, channels), on the `varied` coordinates of `places`, (S, K).

    A switch is only averaged. Where it changes, a step early or late would pass for a steep slope.
    """
    used = _coordinates(places, varied)
    inverse_lengths = np.divide(1 / LENGTH, places.std(axis=0), np.zeros(len(used)), where=used)
    among, contrasts = kernel(places, places, inverse_lengths), helmert(len(places)).T
    eigenvalues, vectors = np.linalg.eigh(contrasts.T @ among @ contrasts)
    eigenvalues, basis = eigenvalues.clip(0) * used.any(), contrasts @ vectors
    projected = np.tensordot(basis.T, values - values[0], 1)

    variances = eigenvalues + RIDGES[:, None] * (eigenvalues.max(initial=0) or 1)
    squares = np.tensordot(1 / variances, projected**2, 1) + np.finfo(float).tiny
    log_determinants = np.log(variances).sum(axis=1) + 2 * TILT * np.log(RIDGES)
    evidence = -(len(eigenvalues) * np.log(squares) + log_determinants[:, None, None]) / 2
    pooled = gaussian_filter1d(evidence, POOLING * values.shape[1], axis=1, mode="nearest")
    precisions = np.tensordot(1 / variances.T, softmax(pooled, axis=0), 1)
    precisions *= used.any() & np.logical_not(is_switch)

    coefficients = np.tensordot(basis, precisions * projected, 1)
    fitted = np.tensordot(among, coefficients, 1)
    offset = (values - fitted).mean(axis=0)
    unexplained = np.tensordot(basis**2, 1 - eigenvalues[:, None, None] * precisions, 1)
    return Fit(
        regression=Regression(
            places=places, inverse_lengths=inverse_lengths, coefficients=coefficients, offset=offset
        ),
        residuals=(values - fitted - offset) / np.sqrt(unexplained.clip(1e-6)),
        left_out=(values - fitted - offset) / unexplained.clip(1e-6),
        basis=basis,
        eigenvalues=eigenvalues,
        amplitude=(precisions * projected**2).sum(axis=0) / max(len(projected), 1),
    )


def _coordinates(places: np.ndarray, varied: np.ndarray) -> np.ndarray:
    """Return which coordinates to use. Places along one gentle curve need only the widest.

    With more, the fit would put the motion's curvature down to the curve's own slight bend, and the
    least step off the curve would throw the hand far off.
    """
    ranges = np.ptp(places, axis=0) * varied
    if np.count_nonzero(ranges) < 2:
        return ranges > 0
    along = (places[:, ranges.argmax()] - places[0, ranges.argmax()]) / ranges.max()
    others = places[:, ranges > 0]

    def unexplained(degree: int) -> float:
        powers = np.vander(along, degree + 1)
        left = others - powers @ np.linalg.lstsq(powers, others, rcond=None)[0]
        return (left.var(axis=0) / others.var(axis=0)).max()

    on_a_curve = unexplained(1) < 0.2 and unexplained(2) < 0.01
    return np.arange(len(ranges)) == ranges.argmax() if on_a_curve else ranges > 0
