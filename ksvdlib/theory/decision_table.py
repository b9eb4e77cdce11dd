"""Is a dictionary a strict local maximum of the expected criterion? Proposition 6A decides."""

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._exact.supports import operations
from ksvdlib._limits import CHEAP_OPERATIONS, CHEAP_SUPPORTS
from ksvdlib._tolerances import CLEARLY_NOT_ZERO, ROUNDING, snap_to_zero
from ksvdlib.distributions import Coefficients
from ksvdlib.geometry import distance
from ksvdlib.theory._setting import Setting
from ksvdlib.theory.bias import bias_bound_of, gradient_over_beta, maximiser_of
from ksvdlib.theory.certificate import Certificate, Rule, Verdict
from ksvdlib.theory.radii import concentration_radius_of, oracle_radius_of


def certify(
    dictionary: ArrayLike, coefficients: Coefficients, sparsity: int, noise_bound: float = 0.0
) -> Certificate:
    r"""Decide whether the theorems make `dictionary` a strict local maximum of F.

    It enumerates where that is cheap, and otherwise uses the formulas and bounds of
    Remark 3.2(a) and Proposition 6B. "Tight", "equal" and "zero" mean within 1e-12, relative.
    Neither "undecided" nor "not identifiable" says that K-SVD ends far away: see :func:`forecast`.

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
        bias_bound = bias_bound_of(weights, setting.B - setting.A)
        maximiser = maximiser_of(setting.phi, weights)
    concentrates = rule == Rule.TIGHT_FRAME and weights is not None
    return Certificate(
        verdict=verdict,
        reason=reason,
        rule=rule,
        margin=setting.margin.value,
        margin_is_exact=setting.margin.exact,
        worst_case_radius=oracle_radius_of(setting) if verdict == "identifiable" else None,
        concentration_radius=concentration_radius_of(setting) if concentrates else None,
        frame_ratio=setting.frame_ratio,
        gradient_norm=None if slope is None or weights is None else weights.beta * slope,
        predicted_maximiser=maximiser,
        bias=None if maximiser is None else snap_to_zero(distance(setting.phi, maximiser)),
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
    return float(np.linalg.norm(gradient_over_beta(setting.phi, setting.sparsity)))


def _decide(setting: Setting, slope: float | None) -> tuple[Rule, Verdict, str]:
    """Return the first row of the table that applies, with its verdict and reason."""
    if not setting.bounded:
        reason = "A sampler alone proves nothing: state lower and upper bounds on c."
        return Rule.NO_MARGIN, "undecided", reason
    last_kept, first_left = setting.greatest[setting.sparsity - 1 : setting.sparsity + 1]
    if setting.rho == 0 and last_kept <= ROUNDING:
        reason = "c_S = 0, so a small tilt of one atom leaves every signal exactly represented."
        return Rule.TOO_SPARSE, "not identifiable", reason
    least_left = setting.least[setting.sparsity]
    if setting.rho == 0 and setting.orthonormal and least_left >= last_kept * (1 - ROUNDING):
        reason = "The basis is orthonormal and c_S = c_(S+1), so a tilt ascends (Remark 3.2(b))."
        return Rule.TIE, "not identifiable", reason
    if not setting.has_margin:
        refuted = setting.margin.exact and setting.margin.value <= 0
        state = "is not" if refuted else "could not be proved"
        reason = f"The margin {state} positive. Condition (7) is sufficient, not necessary."
        return Rule.NO_MARGIN, "undecided", reason
    if setting.tight:
        theorem = "3.4" if setting.rho else "3.1" if setting.fixed else "3.3"
        reason = f"The frame is tight and the margin is positive (Theorem {theorem})."
        return Rule.TIGHT_FRAME, "identifiable", reason
    if first_left <= ROUNDING:
        reason = "The margin is positive and c_(S+1) = 0, so tightness is not needed (Lemma A.1)."
        return Rule.EXACTLY_SPARSE, "identifiable", reason
    return _decide_by_gradient(setting, slope)


def _decide_by_gradient(setting: Setting, slope: float | None) -> tuple[Rule, Verdict, str]:
    weights = setting.weights
    if slope is None:  # By Proposition 3F, the gradient is zero at this S only if it is at S = 1.
        slope = float(np.linalg.norm(gradient_over_beta(setting.phi, 1)))
    has_tail = setting.least[setting.sparsity] > ROUNDING or (
        weights is not None and weights.beta > ROUNDING
    )
    if setting.frame_ratio - 1 <= CLEARLY_NOT_ZERO and slope > ROUNDING * setting.B:
        reason = (
            "The frame is nearly tight, and rounding may be all that is wrong with it. "
            "Certify ksvdlib.nearest_tight_frame(dictionary) instead."
        )
    elif slope > CLEARLY_NOT_ZERO:
        if has_tail:
            reason = "The frame is not tight, and the gradient of F is not zero (Remark 3.2(c))."
            return Rule.NON_ZERO_GRADIENT, "not identifiable", reason
        reason = "The frame is not tight, and what is stated about c does not show that β > 0."
    elif slope > ROUNDING * setting.B:
        reason = "The frame is not tight, and the gradient is too small to tell from rounding."
    elif weights is not None and (
        weights.lambda_ * (1 - setting.delta) > weights.beta * (setting.B - setting.A) + ROUNDING
    ):
        reason = "Φ is a union of tight frames, and λ(1 − δ) > β(B − A) (Proposition 3G)."
        return Rule.UNION_OF_TIGHT_FRAMES, "identifiable", reason
    else:
        reason = "The gradient is zero, but λ(1 − δ) > β(B − A) is not known to hold."
    return Rule.ANYTHING_ELSE, "undecided", reason
