"""Signals made from a known dictionary, and the ways in which real ones are less tidy."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.fft import idct

import ksvdlib as kl
from ksvdlib._types import Array

Rng = np.random.Generator
FOUND = 0.99  # the overlap at which Aharon, Elad and Bruckstein call an atom found


@dataclass(frozen=True)
class Planted:
    """A recipe for a dictionary and its signals."""

    dimension: int
    n_atoms: int
    sparsity: int
    n_signals: int
    decibels: float
    coefficients: str = "Gaussian"
    atoms: str = "Gaussian"
    non_negative: bool = False
    close_pairs: int = 0

    def __str__(self) -> str:
        sizes = f"{self.dimension} × {self.n_atoms}, {self.sparsity}, {self.n_signals:,}"
        return f"{sizes}; {self.coefficients}, {self.decibels:.0f} dB"

    def draw(self, rng: Rng) -> tuple[Array, Array]:
        """Return a dictionary and its signals."""
        phi, size = self._dictionary(rng), (self.n_signals, self.sparsity)
        weights = {
            "uniform": rng.uniform(size=size),
            "Gaussian": abs(rng.standard_normal(size)),
            "near-flat": kl.geometric_decay(self.sparsity, 0.9, 1).sample(size[0], rng=rng).T,
        }[self.coefficients] * (1 if self.non_negative else rng.choice([-1, 1], size))
        places = rng.random((self.n_signals, self.n_atoms)).argsort()[:, : self.sparsity]
        clean = np.einsum("ns,dns->dn", weights, phi[:, places])
        return phi, rng.normal(clean, clean.std() * 10 ** (-self.decibels / 20))

    def _dictionary(self, rng: Rng) -> Array:
        shape, identity = (self.dimension, self.n_atoms), np.eye(self.dimension)
        phi = kl.normalize_atoms(
            {
                "uniform": rng.uniform(-1, 1, shape),
                "Gaussian": rng.standard_normal(shape),
                "Dirac–DCT": np.hstack([identity, idct(identity, norm="ortho", axis=0)]),
            }[self.atoms][:, : self.n_atoms]
        )
        for k in range(0, 2 * self.close_pairs, 2):
            plane = np.linalg.qr(phi[:, k : k + 2]).Q
            phi[:, k : k + 2] = plane @ [[1, 0.9], [0, np.sqrt(1 - 0.9**2)]]
        return phi


SIX = (
    Planted(20, 50, 3, 1500, 20, "uniform", "uniform"),
    Planted(20, 50, 3, 1500, 10, "uniform", "uniform"),
    Planted(32, 48, 4, 4000, 12, "near-flat", "Dirac–DCT"),
    Planted(64, 128, 4, 6000, 20),
    Planted(64, 128, 6, 6000, 20, "near-flat"),
    Planted(128, 192, 6, 10_000, 12, "near-flat"),
)


def random_recipe(rng: Rng) -> Planted:
    """Draw sizes at which each atom is in 150 to 400 signals."""
    dimension = round(16 * 6 ** rng.random())
    n_atoms = round(dimension * rng.uniform(1, 2.5))
    sparsity = int(rng.integers(1, min(dimension // 8, 6), endpoint=True))
    n_signals = round(rng.uniform(150, 400) * n_atoms / sparsity)
    law = str(rng.choice(["uniform", "Gaussian", "near-flat"]))
    return Planted(dimension, n_atoms, sparsity, n_signals, rng.uniform(12, 30), law)


def with_offset(recipe: Planted, rng: Rng) -> tuple[Array, Array]:
    """Add one constant to every entry, of 1 to 100 times their standard deviation."""
    phi, signals = recipe.draw(rng)
    return phi, signals + signals.std() * 100 ** rng.random()


def with_outliers(recipe: Planted, rng: Rng) -> tuple[Array, Array]:
    """Replace 1 % of the signals by Gaussian ones, 3 to 300 times as long."""
    phi, signals = recipe.draw(rng)
    wild = signals[:, ::100]
    wild[:] = rng.normal(0, signals.std() * 3 * 100 ** rng.random(), wild.shape)
    return phi, signals


KINDS: dict[str, Callable[[Planted, Rng], tuple[Array, Array]]] = {
    "plain": Planted.draw,
    "offset": with_offset,
    "1 % outliers": with_outliers,
    "non-negative": lambda recipe, rng: replace(recipe, non_negative=True).draw(rng),
}


def count_found(phi: Array, psi: Array) -> int:
    """Count the atoms of Φ that some atom of Ψ matches."""
    return int(np.count_nonzero(abs(phi.T @ psi).max(axis=1) > FOUND))
