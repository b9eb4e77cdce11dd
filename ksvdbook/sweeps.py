"""The experiments behind the figures: the theory's quantities as atoms or coefficients move."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._types import Array
from ksvdlib.dictionaries import perturb
from ksvdlib.objectives import captured_energy, expected_criterion
from ksvdlib.theory.decision_table import certify
from ksvdlib.theory.lemmas import oracle_formula
from ksvdlib.theory.margins import margin


def walk(path: Sequence[Array], phi: Array, c: Any, S: int, F: Callable | None = None) -> tuple:
    """Return F(Φ), then F − F(Φ) and F° − F(Φ) along `path`. For a random `c`, supply `F`."""
    F = F or partial(expected_criterion, generator=phi, coefficients=c, sparsity=S)
    start, values = F(phi), np.array([(F(psi), oracle_formula(psi, phi, c, S)) for psi in path])
    return start, *(values.T - start)


def away_from(phi: Array, distances: Array, direction: Array) -> list[Array]:
    """Return the path that leaves Φ in `direction`, at each of the `distances`."""
    return [perturb(phi, distance, direction=direction) for distance in distances]


def first_atom_turned(phi: Array, degrees: ArrayLike) -> list[Array]:
    """Return the path on which the first atom of a planar Φ turns by each of the angles."""
    angles = np.arctan2(phi[1, 0], phi[0, 0]) + np.radians(degrees)
    return [np.column_stack([(np.cos(angle), np.sin(angle)), phi[:, 1:]]) for angle in angles]


def two_coefficients(ratio: float) -> Array:
    """Return the sequence of unit norm whose second and last term is `ratio` times its first."""
    return np.array([1, ratio]) / np.hypot(1, ratio)


def margins_by_ratio(phi: Array, ratios: ArrayLike) -> Array:
    """Return the margin at S = 1 for `two_coefficients` in each ratio."""
    return np.array([margin(phi, two_coefficients(ratio), 1) for ratio in np.ravel(ratios)])


def verdicts_by_ratio(frames: Sequence[Array], ratios: Array, rho: float) -> tuple[Any, Any]:
    """Return the verdicts at S = 1 and their rules, with a row for each frame."""
    found = [[certify(phi, two_coefficients(ratio), 1, rho) for ratio in ratios] for phi in frames]
    return np.vectorize(attrgetter("verdict", "rule"))(found)


def criterion_by_angles(signals: Array, first: Array, second: Array) -> Array:
    """Return the criterion at S = 1 for two planar atoms, with a row for each `first` angle."""
    one, two = (
        np.array([captured_energy([[np.cos(t)], [np.sin(t)]], signals, 1) for t in angles])
        for angles in (first, second)
    )
    return np.array([np.maximum(row, two).mean(axis=1) for row in one])
