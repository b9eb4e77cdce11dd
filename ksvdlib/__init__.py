"""When does the K-SVD criterion identify a dictionary? The objects, theorems and algorithms.

Signals and atoms are columns. Use ``import ksvdlib as kl``, and start with :func:`learn` and
:func:`diagnose` if you have signals, or :func:`certify` and :func:`forecast` if you have a
dictionary. To see how K-SVD works, read :mod:`ksvdlib.textbook`.
"""

# fmt: off
# isort: skip_file
from ksvdlib import textbook as textbook
from ksvdlib.baselines.basis_pursuit import basis_pursuit
from ksvdlib.baselines.er_spud import SpudResult, er_spud
from ksvdlib.baselines.l1 import L1Result, l1_criterion, l1_dictionary
from ksvdlib.dictionaries import (
    dirac_hadamard, identity, nearest_tight_frame, normalize_atoms, oblique_basis, perturb, planar,
    random_orthonormal, random_tight_frame, shifted_basis, simplex, tilt,
)
from ksvdlib.distributions import (
    CoefficientDistribution, geometric_decay, uniform_first_term, uniform_second_term,
)
from ksvdlib.geometry import align, coherence, distance, frame_bounds, isometry_constant, projection
from ksvdlib.learning.coders import best_support, omp, thresholding
from ksvdlib.learning.diagnosis import Diagnosis, diagnose
from ksvdlib.learning.forecast import Forecast, forecast
from ksvdlib.learning.ksvd import KSVDResult, ksvd
from ksvdlib.learning.learn import Fit, learn
from ksvdlib.noise import WhiteNoise, ball_noise, gaussian_noise, sign_noise, sphere_noise
from ksvdlib.objectives import captured_energy, criterion, expected_criterion, oracle_objective
from ksvdlib.signals import enumerate_signals, sample_coefficients, sample_signals
from ksvdlib.theory.bias import (
    bias_bound, oblique_angle_limit, oracle_gradient, predicted_maximiser,
)
from ksvdlib.theory.certificate import Certificate, Rule
from ksvdlib.theory.decision_table import certify
from ksvdlib.theory.lemmas import (
    DecayWeights, decay_weights, mean_span_loss, oracle_drop, oracle_formula, oracle_peak,
    sign_sum_tail_bound, tight_oracle_formula, xi_star,
)
from ksvdlib.theory.margins import (
    coherence_margin_bound, margin, one_sparse_margin, one_sparse_margin_bound, orthonormal_margin,
    response_margin_bound, sampled_margin_bound,
)
from ksvdlib.theory.projections import SpanChange, SpanExpansion, span_change, span_expansion
from ksvdlib.theory.radii import (
    concentration_radius, drop_constant, guaranteed_drop, oracle_radius, worst_case_radius,
)
from ksvdlib.theory.sample_sizes import (
    central_limit_constant, lipschitz_constant, log_failure_bound, log_net_size, samples_needed,
)

__version__ = "0.2.0"

__all__ = [
    "Certificate", "CoefficientDistribution", "DecayWeights", "Diagnosis", "Fit", "Forecast",
    "KSVDResult", "L1Result", "Rule", "SpanChange", "SpanExpansion", "SpudResult", "WhiteNoise",
    "align", "ball_noise", "basis_pursuit", "best_support", "bias_bound", "captured_energy",
    "central_limit_constant", "certify", "coherence", "coherence_margin_bound",
    "concentration_radius", "criterion", "decay_weights", "diagnose", "dirac_hadamard", "distance",
    "drop_constant", "enumerate_signals", "er_spud", "expected_criterion", "forecast",
    "frame_bounds", "gaussian_noise", "geometric_decay", "guaranteed_drop", "identity",
    "isometry_constant", "ksvd", "l1_criterion", "l1_dictionary", "learn", "lipschitz_constant",
    "log_failure_bound", "log_net_size", "margin", "mean_span_loss", "nearest_tight_frame",
    "normalize_atoms", "oblique_angle_limit", "oblique_basis", "omp", "one_sparse_margin",
    "one_sparse_margin_bound", "oracle_drop", "oracle_formula", "oracle_gradient",
    "oracle_objective", "oracle_peak", "oracle_radius", "orthonormal_margin", "perturb", "planar",
    "predicted_maximiser", "projection", "random_orthonormal", "random_tight_frame",
    "response_margin_bound", "sample_coefficients", "sample_signals", "sampled_margin_bound",
    "samples_needed", "shifted_basis", "sign_noise", "sign_sum_tail_bound", "simplex",
    "span_change", "span_expansion", "sphere_noise", "thresholding", "tight_oracle_formula", "tilt",
    "uniform_first_term", "uniform_second_term", "worst_case_radius", "xi_star",
]
