"""The certificate: is a dictionary a strict local maximum of the expected criterion?"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._supports import operations
from ksvdlib._validation import ROUNDING, Array
from ksvdlib.distributions import Coefficients
from ksvdlib.geometry import _distance
from ksvdlib.theory import _report
from ksvdlib.theory._setting import CHEAP_OPERATIONS, CHEAP_SUPPORTS, Setting
from ksvdlib.theory.bias import _bias_bound, _gradient_over_beta, _predicted_maximiser
from ksvdlib.theory.finite_sample import Bound, _samples_needed
from ksvdlib.theory.margins import _snap
from ksvdlib.theory.radii import _concentration_radius, _oracle_radius

Verdict: TypeAlias = Literal["identifiable", "not identifiable", "undecided"]

CLEARLY_NOT_ZERO = 1e-4
"""Smaller defects of tightness could come from saving a tight frame to a few digits."""


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    r"""What the theorems say about one dictionary and signal model. It prints as a report.

    Every number is for coefficients scaled to unit norm.

    Attributes
    ----------
    verdict : {"identifiable", "not identifiable", "undecided"}
        Whether Φ is proved to be, or proved not to be, a strict local maximum of F.
    reason : str
    rule : int
        The row of the book's decision table that applied, from 1 to 8.
    margin : float
        :math:`\kappa - \rho`, or a lower bound on it, which is ``-inf`` if none applies.
    margin_is_exact : bool
    worst_case_radius, concentration_radius : float or None
        Within these distances :math:`F(\Psi) < F(\Phi)`. None where the table gives none.
    frame_ratio : float
        B/A, which is infinite if the atoms do not span.
    gradient_norm : float or None
        The Frobenius norm of :func:`~ksvdlib.oracle_gradient`, for a frame that is not tight.
    predicted_maximiser : ndarray or None
        The maximiser of :math:`F^\circ`, for such a frame at S = 1.
    bias, bias_bound : float or None
        Its distance from Φ, and :func:`~ksvdlib.bias_bound`. These last four are also None when
        the mean of :math:`\gamma^2` is not known, and the gradient when it is too costly.
    """

    verdict: Verdict
    reason: str
    rule: int
    margin: float
    margin_is_exact: bool
    worst_case_radius: float | None
    concentration_radius: float | None
    frame_ratio: float
    gradient_norm: float | None
    predicted_maximiser: Array | None
    bias: float | None
    bias_bound: float | None
    _setting: Setting

    def samples_needed(self, radius: float, failure: float = 0.01, bound: Bound = "centred") -> int:
        """Return :func:`~ksvdlib.samples_needed`, or raise, naming the hypothesis that fails."""
        return _samples_needed(self._setting, radius, failure, bound)

    def __repr__(self) -> str:
        return _report.as_text(self)

    def _repr_html_(self) -> str:
        return _report.as_html(self)


def certify(
    dictionary: ArrayLike, coefficients: Coefficients, sparsity: int, noise_bound: float = 0.0
) -> Certificate:
    r"""Decide whether the theorems make `dictionary` a strict local maximum of F.

    It enumerates where that is cheap, and otherwise uses the formulas and bounds of
    Remark 3.2(a). "Tight", "equal" and "zero" mean within 1e-12, relative. "Undecided" is not a
    negative answer: the theorems' conditions are sufficient, not necessary.

    Parameters
    ----------
    dictionary : array_like, shape (d, K)
    coefficients : array_like of at most K entries, or CoefficientDistribution
    sparsity : int
        S, with :math:`1 \le S < d \le K`.
    noise_bound : float
        :math:`\rho`, on the scale of the coefficients; both are divided by :math:`\|c\|`. The
        noise is assumed to be centred, white and independent of the coefficients.

    Examples
    --------
    >>> from ksvdlib import dirac_hadamard
    >>> certificate = certify(dirac_hadamard(4), [7, 1], sparsity=1)
    >>> certificate.verdict, round(certificate.worst_case_radius, 12)
    ('identifiable', 0.15)
    >>> certify(dirac_hadamard(4), [10, 9, 1], sparsity=2).verdict
    'undecided'
    """
    setting = Setting(dictionary, coefficients, sparsity, noise_bound)
    slope, weights = _gradient_norm_over_beta(setting), setting.weights
    rule, verdict, reason = _decide(setting, slope)
    maximiser = bias_bound = None
    if weights is not None and setting.sparsity == 1 and not setting.tight:
        bias_bound = _bias_bound(weights, setting.B - setting.A)
        maximiser = _predicted_maximiser(setting.phi, weights)
    concentrates = rule == 4 and weights is not None
    return Certificate(
        verdict=verdict,
        reason=reason,
        rule=rule,
        margin=setting.margin.value,
        margin_is_exact=setting.margin.exact,
        worst_case_radius=_oracle_radius(setting) if verdict == "identifiable" else None,
        concentration_radius=_concentration_radius(setting) if concentrates else None,
        frame_ratio=setting.frame_ratio,
        gradient_norm=None if slope is None or weights is None else weights.beta * slope,
        predicted_maximiser=maximiser,
        bias=None if maximiser is None else _snap(_distance(setting.phi, maximiser)),
        bias_bound=bias_bound,
        _setting=setting,
    )


def _gradient_norm_over_beta(setting: Setting) -> float | None:
    """Return None for a tight frame, and where the gradient is undefined or too costly."""
    cheap = setting.sparsity == 1 or (
        setting.n_supports <= CHEAP_SUPPORTS
        and operations(setting.phi.shape, setting.sparsity) <= CHEAP_OPERATIONS
    )
    if setting.tight or not cheap or 1 - setting.delta <= ROUNDING:
        return None
    return float(np.linalg.norm(_gradient_over_beta(setting.phi, setting.sparsity)))


def _decide(setting: Setting, slope: float | None) -> tuple[int, Verdict, str]:
    """Return the first row of the table that applies, with its verdict and reason."""
    if not setting.bounded:
        return 3, "undecided", "A sampler alone proves nothing: state lower and upper bounds on c."
    last_kept, first_left = setting.greatest[setting.sparsity - 1 : setting.sparsity + 1]
    if setting.rho == 0 and last_kept <= ROUNDING:
        reason = "c_S = 0, so a small tilt of one atom leaves every signal exactly represented."
        return 1, "not identifiable", reason
    least_left = setting.least[setting.sparsity]
    if setting.rho == 0 and setting.orthonormal and least_left >= last_kept * (1 - ROUNDING):
        reason = "The basis is orthonormal and c_S = c_(S+1), so a tilt ascends (Remark 3.2(b))."
        return 2, "not identifiable", reason
    if not setting.has_margin:
        state = (
            "is not"
            if setting.margin.exact and setting.margin.value <= 0
            else "could not be proved"
        )
        reason = f"The margin {state} positive. Condition (7) is sufficient, not necessary."
        return 3, "undecided", reason
    if setting.tight:
        theorem = "3.4" if setting.rho else "3.1" if setting.fixed else "3.3"
        reason = f"The frame is tight and the margin is positive (Theorem {theorem})."
        return 4, "identifiable", reason
    if first_left <= ROUNDING:
        reason = "The margin is positive and c_(S+1) = 0, so tightness is not needed (Lemma A.1)."
        return 5, "identifiable", reason
    return _decide_by_gradient(setting, slope)


def _decide_by_gradient(setting: Setting, slope: float | None) -> tuple[int, Verdict, str]:
    weights = setting.weights
    has_tail = setting.least[setting.sparsity] > ROUNDING or (
        weights is not None and weights.beta > ROUNDING
    )
    if setting.frame_ratio - 1 <= CLEARLY_NOT_ZERO:
        reason = (
            "The frame is nearly tight, and rounding may be all that is wrong with it. "
            "Certify ksvdlib.nearest_tight_frame(dictionary) instead."
        )
    elif slope is None:
        reason = "The frame is not tight, and there are too many supports to find the gradient."
    elif slope > CLEARLY_NOT_ZERO:
        if has_tail:
            reason = "The frame is not tight, and the gradient of F is not zero (Remark 3.2(c))."
            return 6, "not identifiable", reason
        reason = "The frame is not tight, and what is stated about c does not show that β > 0."
    elif slope > ROUNDING * setting.B:
        reason = "The frame is not tight, and the gradient is too small to tell from rounding."
    elif setting.sparsity > 1:
        reason = (
            "The gradient is zero, so Φ is a union of tight frames (Proposition 3F). The decision "
            "table has no row for that at S > 1, but by Proposition 3G it is identifiable if "
            "λ(1 − δ) > β(B − A)."
        )
    elif weights is not None and _bias_bound(weights, setting.B - setting.A) is not None:
        reason = "Φ is a union of tight frames, and λ > β(B − A) at S = 1 (Remark 3.2(c))."
        return 7, "identifiable", reason
    else:
        reason = "The gradient is zero, but λ > β(B − A) is not known to hold."
    return 8, "undecided", reason
