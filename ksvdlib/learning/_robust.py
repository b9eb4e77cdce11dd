"""K-SVD's iteration on signals that are moved by an offset, and shortened if they are outliers."""

from collections.abc import Callable

import numpy as np

from ksvdlib._types import Array, Mask
from ksvdlib.learning._ksvd_iteration import Learner, Rules
from ksvdlib.learning.ksvd import random_start


class RobustLearner(Learner):
    """Its `signals` are the rows w_n (y_n − m), for the `weights` w and the `offset` m."""

    def __init__(
        self, rows: Array, n_atoms: int, sparsity: int, rng: np.random.Generator, watch: Callable
    ) -> None:
        """Start from the mean. If that is clear of zero, start from zero too: keep the better."""
        self._given, self._watch, self.n_iter = rows, watch, 0
        sizes = lengths(rows - np.median(rows[:: len(rows) // 1000 + 1], axis=0))
        self.weights = np.minimum(2 * np.median(sizes[_not_blank(sizes)]), sizes) / sizes
        mean = np.einsum("n,ni->i", self.weights**2, rows) / np.sum(self.weights**2)
        clear = len(rows) * np.sum(mean**2) > 4 * np.mean((self.weights * sizes) ** 2)
        tried = []
        for offset in [mean, 0 * mean][: 1 + int(clear)]:
            super().__init__(random_start((rows - offset).T, n_atoms, rng), rows.T, Rules(sparsity))
            self.move_to(offset)
            for _ in range(3):
                error = self.run(3)
                self.move_to(self.offset + self._mean_residual())
            tried.append((error, self.offset, self.atoms))
        _, offset, self.atoms = min(tried, key=lambda start: start[0])
        self.move_to(offset)
        self.run(2)
        self.adapt()

    def run(self, count: int) -> float:
        """Run some iterations, and return the error."""
        for _ in range(count):
            self.iterate()
            self.n_iter += 1
            self._watch(self)
        return self.error()

    def move_to(self, offset: Array) -> None:
        self.offset, rows = offset, self.signals[:, : self.dimension]
        np.subtract(self._given, offset, out=rows)
        rows *= self.weights[:, None]

    def adapt(self, *, move: bool = True) -> None:
        """After an iteration, move the offset by the mean residual and weigh the signals again.

        Length alone does not make an outlier: a photograph's edges are long, and well fitted. So
        the better fitted half of the signals sets the limit. A longer signal is cut to it if it
        belongs to that half, and to the median length if not.
        """
        step, shortened = move * self._mean_residual(), lengths(self.signals)
        sizes, misses = shortened / self.weights, lengths(self.residuals) / shortened
        real = _not_blank(sizes)
        fitted, median = misses <= np.median(misses[real]), np.median(sizes[real])
        limit = 1.25 * np.clip(np.quantile(sizes[fitted & real], 0.98), median, 8 * median)
        cut = np.where(sizes > limit, np.where(fitted, limit, median), sizes)
        # Rows of 9999 for "missing" are alike, so they would earn an atom and be well fitted.
        wild = sizes > 10 * np.quantile(sizes, 0.98)
        cut[wild] = median / 10
        self.weights, self.outliers = cut / sizes, (wild | ~fitted) & (cut < sizes / 2)
        self.move_to(self.offset + step)

    def _mean_residual(self) -> Array:
        total = np.einsum("n,ni->i", self.weights, self.residuals[:, : self.dimension])
        return total / np.sum(self.weights**2)


def lengths(rows: Array) -> Array:
    """Return the norms of the rows, with a tiny one in place of zero."""
    return np.maximum(np.sqrt(np.einsum("ni,ni->n", rows, rows)), 1e-200)


def _not_blank(sizes: Array) -> Mask:
    return sizes > max(np.quantile(sizes, 0.8) / 30, 1e-150)
