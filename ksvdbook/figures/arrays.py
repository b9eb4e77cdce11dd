"""Arrays that the figures of several chapters plot."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

import ksvdlib as kl

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


def unit_vectors(degrees: ArrayLike) -> Array:
    """Return the unit vectors of the plane at these angles, as columns."""
    angles = np.radians(degrees)
    return np.array([np.cos(angles), np.sin(angles)])


def two_coefficients(ratio: float) -> Array:
    """Return the sequence of unit norm whose second and last term is `ratio` times its first."""
    return np.array([1, ratio]) / np.hypot(1, ratio)


def criterion_by_angles(signals: Array, first: Array, second: Array) -> Array:
    """Return the criterion at S = 1 for two planar atoms, with a row for each `first` angle."""
    one, two = (
        np.array(
            [kl.captured_energy([[np.cos(angle)], [np.sin(angle)]], signals, 1) for angle in angles]
        )
        for angles in (first, second)
    )
    return np.array([np.maximum(row, two).mean(axis=1) for row in one])


def standard_errors(runs: NDArray[np.number | np.bool_]) -> Array:
    """Return the standard error of each row's mean."""
    return runs.std(axis=1, ddof=1) / np.sqrt(runs.shape[1])
