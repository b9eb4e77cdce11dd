"""One iteration of K-SVD: code the signals, replace poor atoms, refit each atom."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.sparse import csc_array

from ksvdlib._codes import empty_codes, to_sparse
from ksvdlib._kernels import update
from ksvdlib._kernels.codes import compress
from ksvdlib._kernels.rows import as_rows, zero_rows
from ksvdlib._kernels.simd import RUN
from ksvdlib._threads import map_spans
from ksvdlib._tolerances import ROUNDING
from ksvdlib._types import Array, Indices
from ksvdlib.learning._encoding import encoder


@dataclass(frozen=True)
class Rules:
    """The arguments of `ksvd` that govern an iteration."""

    sparsity: int
    coder: str = "omp"
    min_usage: int = 1
    max_coherence: float = 0.99


class Learner:
    """The atoms, the signals, their codes and their residuals, all as rows."""

    def __init__(self, dictionary: Array, signals: Array, rules: Rules) -> None:
        self.dimension, self.rules = len(dictionary), rules
        self.atoms, self.signals = as_rows(dictionary), as_rows(signals)
        self._room = zero_rows(len(self.signals), self.dimension, RUN)

    def iterate(self, subset: Indices | None = None) -> int:
        """Run one iteration, on these signals or on all. Return how many atoms were replaced."""
        signals = self.signals if subset is None else self.signals[subset]
        self.residuals = self._room[: len(signals)]
        usage = self._code(signals)
        if replaced := self._replace(signals, usage):
            usage = self._code(signals)
        supports, values = self.codes
        update.update_atoms(self.atoms, self.residuals, supports, values, usage, self.dimension)
        return replaced

    def dictionary(self) -> Array:
        return self.atoms.T[: self.dimension].copy()

    def sparse_codes(self) -> csc_array:
        return to_sparse([compress(*self.codes)], len(self.atoms))

    def error(self) -> float:
        return update.sum_of_squares(self.residuals)

    def _code(self, signals: Array) -> Indices:
        """Find the codes and the residuals, and return how many signals use each atom."""
        rules = self.rules
        encode, cost = encoder(rules.coder, self.dictionary(), rules.sparsity, len(signals))
        self.codes = supports, values = empty_codes(len(signals), rules.sparsity)

        def code_span(span: slice) -> Indices:
            codes = supports[span], values[span]
            encode(signals[span, : self.dimension], *codes)
            return update.subtract(self.atoms, signals[span], *codes, self.residuals[span])

        return reduce(np.add, map_spans(code_span, signals.T.shape, cost))

    def _replace(self, signals: Array, usage: Indices) -> int:
        """Replace unused and near-duplicate atoms by the worst-represented signals."""
        limit, n_used = self.rules.max_coherence, np.count_nonzero(usage >= self.rules.min_usage)
        kept = update.atoms_to_keep(self.atoms, (-usage).argsort(kind="stable")[:n_used], limit)
        if kept.all():
            return 0
        misfits = update.misfits(self.residuals, signals)
        worst_first = np.argsort(-misfits)[: np.count_nonzero(misfits)]
        limit = min(limit, 1 - ROUNDING)  # a copy of an atom is never a replacement
        return update.replace_atoms(self.atoms, kept, signals, worst_first, limit)
