""":func:`~ksvdlib.learn` as a scikit-learn transformer. Here signals, atoms and codes are rows."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._extras import require_extra
from ksvdlib._types import Array
from ksvdlib._validation import as_integer, as_matrix
from ksvdlib.learning.coders import omp
from ksvdlib.learning.learn import fit_of

require_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, check_random_state, validate_data

Size = int | None


class KSVD(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learn atoms, the rows of `components_`, so that ``X ≈ offset_ + codes @ components_``.

    Parameters
    ----------
    n_components, n_nonzero_coefs : int, optional
        K and S. By default K is d, the number of features, and S is min(d, K) // 10, or else 1.
    random_state : int or numpy.random.RandomState, optional
    """

    def __init__(
        self, n_components: Size = None, *, n_nonzero_coefs: Size = None, random_state: Any = None
    ) -> None:
        self.n_components, self.n_nonzero_coefs = n_components, n_nonzero_coefs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Learn the dictionary from the rows of X."""
        rows = as_matrix("X", validate_data(self, X, ensure_min_samples=2), moderate=True)
        dimension, K, S = rows.shape[1], self.n_components, self.n_nonzero_coefs
        K = as_integer("n_components", dimension if K is None else K, 1, len(rows) - 1, "N - 1")
        most, why = min(dimension, K), f"n_features = {dimension} and n_components = {K}"
        S = as_integer("n_nonzero_coefs", max(most // 10, 1) if S is None else S, 1, most, why)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        fit = fit_of(rows.T, K, S, rng)
        self.components_, self.offset_, self.n_iter_ = fit.dictionary.T, fit.offset, fit.n_iter
        self.n_nonzero_coefs_, self._n_features_out = S, K
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the codes that OMP finds, as dense rows."""
        check_is_fitted(self)
        moved = validate_data(self, X, reset=False) - self.offset_
        return omp(self.components_.T, moved.T, self.n_nonzero_coefs_).T.toarray()

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Return the signals that the codes X stand for."""
        check_is_fitted(self)
        return self.offset_ + check_array(X, accept_sparse=True) @ self.components_

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Return minus the mean squared error of X. It tends to rise with K and S, true or not."""
        return -float(np.mean((self.inverse_transform(self.transform(X)) - np.asarray(X)) ** 2))
