"""Least squares that grows as flexible as the data supports: splines and their products."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import chdtri

LADDERS = {1: (34, 130), 2: (1, 3, 10), 3: (1, 3)}
"""For a product of 1, 2 or 3 variables, how many functions of each to try, coarsest first."""

CHANCE = 1e-3
"""A block of functions joins the fit if noise would improve it as much with this probability."""


def curves(variable: np.ndarray, count: int) -> np.ndarray:
    """Return functions of a standardised variable (N,), shape (N, about `count`).

    Up to 3 they are its powers. Beyond, they are cubic B-splines, with half of the knots at
    quantiles and half evenly spaced, to resolve both the bulk and the tails.
    """
    if count <= 3:
        return np.vander(variable, count + 1, increasing=True)[:, 1:]
    shares = np.linspace(0, 1, count // 2)[1:-1]
    low, high = variable.min() - 1e-6, variable.max() + 1e-6
    inner = np.unique([np.quantile(variable, shares), low + shares * (high - low)])
    return BSpline.design_matrix(variable, [*[low] * 4, *inner, *[high] * 4], 3).toarray()


def remove(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return what an orthonormal basis (N, P) leaves unexplained of `columns`, (N,) or (N, K)."""
    return columns - basis @ (basis.T @ columns)


def new_directions(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of what `columns` add to `basis`, beyond rounding errors."""
    rest = remove(basis, columns)
    energies, axes = np.linalg.eigh(rest.T @ rest)
    real = energies > 1e-9 * np.vdot(columns, columns)
    return rest @ (axes[:, real] / np.sqrt(energies[real]))


def extend(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis that begins with `basis` and also spans `columns`."""
    return np.hstack([basis, new_directions(basis, columns)])


def grow(basis: np.ndarray, variables: Sequence[np.ndarray], target: np.ndarray) -> np.ndarray:
    """Extend a basis by finer splines and by products of `variables`, while they explain `target`.

    Each term climbs its ladder for as long as each rung helps. The basis stays below N / 4 columns.
    """
    terms = [term for order in LADDERS for term in combinations(variables, order)]
    rungs = [list(LADDERS[len(term)]) for term in terms]
    residual = remove(basis, target)
    size = 0
    while size < basis.shape[1]:
        size = basis.shape[1]
        for term, ladder in zip(terms, rungs, strict=True):
            if not ladder or basis.shape[1] + ladder[0] ** len(term) > len(target) / 4:
                continue
            block = reduce(_products, [curves(variable, ladder[0]) for variable in term])
            added = new_directions(basis, block)
            if _helps(added, residual, freedom=len(target) - basis.shape[1]):
                basis, residual = np.hstack([basis, added]), remove(added, residual)
                ladder.pop(0)
    return basis


def _products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (left[:, :, np.newaxis] * right[:, np.newaxis, :]).reshape(len(left), -1)


def _helps(added: np.ndarray, residual: np.ndarray, *, freedom: int) -> bool:
    explained = np.sum((residual @ added) ** 2)
    return explained * freedom > chdtri(added.shape[1], CHANCE) * (residual @ residual)
