"""What :func:`certify` returns, and how it reads as a report."""

from dataclasses import dataclass
from enum import IntEnum
from math import inf
from typing import Literal, TypeAlias

from ksvdlib._report import Report, Row
from ksvdlib._tolerances import ROUNDING
from ksvdlib._types import Array
from ksvdlib.theory._setting import Setting
from ksvdlib.theory.radii import oracle_radius_of
from ksvdlib.theory.sample_sizes import Bound, samples_needed_of

Verdict: TypeAlias = Literal["identifiable", "not identifiable", "undecided"]


class Rule(IntEnum):
    """The rows of the decision table of Proposition 6A. Each is equal to its number."""

    TOO_SPARSE = 1
    TIE = 2
    NO_MARGIN = 3
    TIGHT_FRAME = 4
    EXACTLY_SPARSE = 5
    NON_ZERO_GRADIENT = 6
    UNION_OF_TIGHT_FRAMES = 7
    ANYTHING_ELSE = 8


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(Report):
    r"""What the theorems say about one dictionary and signal model. It prints as a report.

    Every number is for coefficients scaled to unit norm.

    Attributes
    ----------
    verdict : {"identifiable", "not identifiable", "undecided"}
        Whether Φ is proved to be, or proved not to be, a strict local maximum of F.
    reason : str
    rule : Rule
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
    rule: Rule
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
        return samples_needed_of(self._setting, radius, failure, bound)

    def _rows(self) -> list[Row]:
        radius = self.worst_case_radius
        radii = {"Worst-case": radius, "Concentration": self.concentration_radius}
        return [
            ("Identifiable?", _opening(self)),
            ("Verdict", self.verdict),
            ("Reason", f"Row {self.rule:d} of Proposition 6A. {self.reason}"),
            *_hypotheses(self._setting),
            *_bias(self),
            *((f"{name} radius", f"{value:.6g}") for name, value in radii.items() if value),
            *([("Samples needed", _samples(self, radius))] if radius else []),
            *_assumptions(self),
        ]


def _opening(certificate: Certificate) -> str:
    radius = max(certificate.worst_case_radius or 0, certificate.concentration_radius or 0)
    if radius:
        return f"Yes: every other dictionary within {radius:.3g} is proved to score less."
    if certificate.rule == Rule.TOO_SPARSE:
        return "No: S is too large, so dictionaries as near as you like score just as much."
    if certificate.rule == Rule.NON_ZERO_GRADIENT and _bias_is_proved(certificate):
        far = f"{certificate.bias:.2g}" if certificate.bias else f"at most {ROUNDING}"
        return f"Not exactly, but a local optimum is proved to lie {far} away."
    start = "The theorems do not say" if certificate.verdict == "undecided" else "Not exactly"
    return f"{start}. K-SVD may still end very close to it: ksvdlib.forecast simulates how close."


def _bias_is_proved(certificate: Certificate) -> bool:
    setting, bias = certificate._setting, certificate.bias
    return bias is not None and setting.has_margin and bias + ROUNDING < oracle_radius_of(setting)


def _hypotheses(setting: Setting) -> list[Row]:
    value, exact, method = setting.margin
    size = f"{'exactly' if exact else 'at least'} {value:.6g}, " if value > -inf else ""
    sizes = f"d = {setting.dimension}, K = {setting.n_atoms}, S = {setting.sparsity}"
    frame = f"A = {setting.A:.6g}, B = {setting.B:.6g}"
    if not setting.tight:
        excess = setting.frame_ratio - 1
        frame += f", B/A = 1 + {excess:.2g}" if excess < 1e-3 else f", B/A = {excess + 1:.6g}"
    delta = f"δ {'=' if setting.delta_is_exact else '≤'} {setting.delta:.6g}"
    independent = _answer(1 - setting.delta > ROUNDING, setting.delta_is_exact)
    decay = "not known: the mean of γ² is not stated"
    if (weights := setting.weights) is not None:
        decay = (
            f"γ² = {weights.gamma_squared:.6g}, β = {weights.beta:.6g}, λ = {weights.lambda_:.6g}"
        )
    return [
        ("Model", f"{sizes}, ρ = {setting.rho:.6g}, with c scaled to unit norm"),
        ("Decay", decay),
        ("Tight frame", f"{_answer(setting.tight, True)}: {frame}"),
        ("Independent supports", f"{independent}: {delta}"),
        ("Margin κ − ρ > 0", f"{_answer(setting.has_margin, exact)}: {size}{method}"),
    ]


def _answer(holds: bool, exact: bool) -> str:
    return "yes" if holds else "no" if exact else "not proved"


def _bias(certificate: Certificate) -> list[Row]:
    setting, bias, rows = certificate._setting, certificate.bias, []
    if certificate.gradient_norm is not None:
        of = "F" if setting.has_margin else "the oracle objective F°"
        rows.append(("Gradient norm", f"{certificate.gradient_norm:.6g}, for {of}"))
    if bias is not None:
        status = "which is" if _bias_is_proved(certificate) else "which is not proved to be"
        rows.append(("Bias", f"{bias:.6g}, to the maximiser of F°, {status} a local maximum of F"))
    if certificate.bias_bound is not None:
        rows.append(("Bias bound", f"{certificate.bias_bound:.6g}"))
    return rows


def _samples(certificate: Certificate, radius: float) -> str:
    setting = certificate._setting
    if not setting.tight:
        return "none: Theorem 4.1 needs a tight frame"
    if setting.drop_constant <= ROUNDING:
        return f"none: Theorem 4.1 needs C_S > 0, and C_S = {setting.drop_constant:.3g}"
    if setting.weights is None:
        return "none: Theorem 4.1 needs the mean of γ²"
    centred = certificate.samples_needed(radius, failure=0.01, bound="centred")
    direct = certificate.samples_needed(radius, failure=0.01, bound="direct")
    return (
        f"{centred:.3g} (centred bound) or {direct:.3g} (direct bound), for a local maximum "
        "within the worst-case radius with probability 0.99"
    )


def _assumptions(certificate: Certificate) -> list[Row]:
    setting, notes = certificate._setting, []
    if setting.rho:
        notes.append("The noise is independent of the coefficients, centred and white.")
    if setting.bounded and not setting.fixed:
        notes.append("The distribution's stated bounds and means are right.")
    if ((setting.greatest > 0) & (setting.greatest <= ROUNDING)).any():
        notes.append(f"Coefficients below {ROUNDING} of the norm are zero.")
    if certificate.rule == Rule.TIE:  # Even if they look equal: scaling c can round them to a tie.
        notes.append(f"Coefficients within a relative {ROUNDING} of each other count as tied.")
    return [("Assumes", " ".join(notes))] if notes else []
