"""Least squares that grows as flexible as the data supports: splines and their products."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import chdtri

FEW_VARIABLES = 4
"""With more variables than this, only products of pairs are tried, to bound the time."""

SIGNIFICANCE = 1e-3
"""A block of functions joins the fit if noise would improve it as much with this probability."""

Block = tuple[tuple[np.ndarray, ...], int]
"""The products of so many functions of each of some variables."""


def basis_functions(variable: np.ndarray, count: int) -> np.ndarray:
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


def project_out(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return what an orthonormal basis (N, P) leaves unexplained of `columns`, (N,) or (N, K)."""
    return columns - basis @ (basis.T @ columns)


def orthonormal(columns: np.ndarray, *, energy: float) -> np.ndarray:
    """Return an orthonormal basis of `columns`, less the rounding errors of so much `energy`."""
    energies, axes = np.linalg.eigh(columns.T @ columns)
    real = energies > 1e-9 * energy
    return columns @ (axes[:, real] / np.sqrt(energies[real]))


def new_directions(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of what `columns` add to `basis`."""
    return orthonormal(project_out(basis, columns), energy=np.einsum("ij,ij", columns, columns))


def extend(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis that begins with `basis` and also spans `columns`."""
    return np.hstack([basis, new_directions(basis, columns)])


def add_significant_terms(
    basis: np.ndarray, variables: Sequence[np.ndarray], target: np.ndarray
) -> np.ndarray:
    """Extend a basis by each block of functions of `variables` that helps to explain `target`.

    The basis stays below N / 4 columns.
    """
    basis = _with_useful_products(basis, variables, target)
    residual = project_out(basis, target)
    for refinements in _refinements(variables) if len(variables) <= FEW_VARIABLES else ():
        for factors, count in refinements:
            if basis.shape[1] + count ** len(factors) > len(target) / 4:
                break
            block = reduce(_products, [basis_functions(factor, count) for factor in factors])
            added = new_directions(basis, block)
            if not _is_significant(added, residual, freedom=len(target) - basis.shape[1]):
                break
            basis, residual = np.hstack([basis, added]), project_out(added, residual)
    return basis


def _with_useful_products(
    basis: np.ndarray, variables: Sequence[np.ndarray], target: np.ndarray
) -> np.ndarray:
    if len(variables) < 2:
        return basis
    products = project_out(basis, np.column_stack([a * b for a, b in combinations(variables, 2)]))
    residual, freedom = project_out(basis, target), len(target) - basis.shape[1]
    explained = (residual @ products) ** 2 / (np.sum(products**2, axis=0) + 1e-12)
    useful = explained * freedom > chdtri(1, SIGNIFICANCE) * (residual @ residual)
    return extend(basis, products[:, useful][:, : freedom // 8])


def _refinements(variables: Sequence[np.ndarray]) -> Iterator[Sequence[Block]]:
    """Yield runs of ever finer blocks. A run is followed only for as long as it helps."""
    pairs = list(combinations(variables, 2))
    yield from ([(triple, 1), (triple, 3)] for triple in combinations(variables, 3))
    for a, b in pairs:
        yield from ([((mix,), 10), ((mix,), 34)] for mix in (a * b, a + b, a - b))
    yield from ([(pair, 3), (pair, 10)] for pair in pairs)
    yield from ([((variable,), 34), ((variable,), 130)] for variable in variables)


def _products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (left[:, :, np.newaxis] * right[:, np.newaxis, :]).reshape(len(left), -1)


def _is_significant(added: np.ndarray, residual: np.ndarray, *, freedom: int) -> bool:
    explained = np.sum((residual @ added) ** 2)
    return explained * freedom > chdtri(added.shape[1], SIGNIFICANCE) * (residual @ residual)
