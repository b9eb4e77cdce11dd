"""What the base modules and the theory accept and refuse, and what importing them loads."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ksvdlib as kl

PHI = np.eye(3)
GOOD = {
    **dict.fromkeys(["dictionary", "generator", "first", "second", "learned", "reference"], PHI),
    **dict.fromkeys(["signals", "matrix", "vectors"], np.arange(12.0).reshape(3, 4) * 20),
    **dict.fromkeys(["epsilon", "distance", "radius", "shift", "bound", "deviation"], 0.0625),
    **dict.fromkeys(["angle", "a", "b", "threshold"], 1.0),
    **dict.fromkeys(["dimension", "n_terms"], 2),
    **dict.fromkeys(["low", "high"], 0.5**0.5),
    "coefficients": np.array([200.0, 20.0]),
    "sparsity": 1,
    "support": [0],
    "n_atoms": 3,
    "n_signals": 5,
}
OPTIONAL = {"rng": 0, "noise_bound": 0.5, "failure": 0.1, "direction": GOOD["signals"][:, :3]}
FUNCTIONS = [
    function
    for function in (getattr(kl, name) for name in kl.__all__)
    if inspect.isfunction(function)
    and function.__module__.split(".")[1] not in ("learning", "baselines")
]


def good_arguments(function):
    parameters = inspect.signature(function).parameters
    required = {name: GOOD[name] for name, p in parameters.items() if p.default is p.empty}
    return required | {name: OPTIONAL[name] for name in parameters.keys() & OPTIONAL.keys()}


def spoiled(name, value):
    """Yield bad versions of an argument, each with a word that its error must contain."""
    if isinstance(value, np.ndarray):
        yield value + np.nan, "finite"
        yield value + np.inf, "finite"
        yield value + 0j, "complex"
        yield value[:0], "empty"
        yield value[None, None], "shape"
        yield "text", "real numbers"
        yield (hidden := np.ma.masked_equal(value, value.max())), "masked"
        if value.ndim == 2:
            yield list(hidden), "masked"
            yield (*value[:-1], np.ma.array(value[-1], mask=True)), "masked"
        yield [[1, 2], [3]], "rectangular"
    if value is PHI:
        yield PHI * [1, 1.001, 1], r"column 1 .*normalize_atoms"
    if isinstance(value, float):
        yield np.nan, "finite"
        yield 1j, "real"
    if isinstance(value, int):
        yield -1, "not -1"
        yield 1.5, "integer|real" if name != "n_signals" else None
    if name == "sparsity":
        yield from [(0, "between"), (4, "between"), (True, "integer"), (1.0, "integer")]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_argument_is_checked_and_named(function):
    arguments = good_arguments(function)
    for name, value in arguments.items():
        if function is kl.perturb and name == "rng":  # It is not used beside a direction.
            continue
        for bad, cause in spoiled(name, value):
            if cause:
                with pytest.raises((ValueError, TypeError), match=f"^{name} .*({cause})"):
                    function(**arguments | {name: bad})


def read_only(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


@pytest.mark.parametrize("function", FUNCTIONS)
def test_array_types_do_not_matter_and_inputs_are_not_modified(function):
    arguments = good_arguments(function)
    expected = function(**arguments)
    for convert in (
        np.ndarray.tolist,
        np.asfortranarray,
        read_only,
        np.ma.array,
        lambda array: array.astype(int),
        lambda array: array.astype(np.uint8),
        lambda array: array.astype(np.float32),
    ):
        converted = {n: convert(v) for n, v in arguments.items() if isinstance(v, np.ndarray)}
        result = function(**arguments | converted)
        if isinstance(expected, np.ndarray | float | int | tuple):
            assert_allclose(result, expected, rtol=1e-13)
        else:
            assert repr(result) == repr(expected)


def test_atoms_near_unit_norm_are_rescaled():
    assert kl.criterion(PHI * (1 + 9e-6), [1, 0, 0], 1) == 1
    assert kl.certify(PHI * [1, 1 + 9e-6, 1], [2, 1], 1).verdict == "identifiable"


WIDE, BIG, OBLIQUE = kl.simplex(3), kl.dirac_hadamard(64), kl.oblique_basis(1)
DOUBLED, LAW = np.tile(PHI, 2), kl.uniform_second_term(0, 0.5)
BARE = kl.CoefficientDistribution(LAW.sampler)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (kl.coherence, (WIDE.T,), r"transpose, dictionary\.T"),
        (kl.criterion, (PHI, np.ones((5, 3)), 1), r"transpose, signals\.T"),
        (kl.criterion, (PHI, np.ones((2, 5)), 1), "signals must have 3 rows"),
        (kl.distance, (PHI, WIDE), "second must have shape"),
        (kl.align, (np.eye(2), WIDE), "learned must have shape"),
        (kl.expected_criterion, (np.eye(2), PHI, [1], 1), "to match generator"),
        (kl.oracle_objective, (WIDE, PHI, [1], 1), "to match generator"),
        (kl.expected_criterion, (PHI, PHI, LAW, 1), "coefficients .*CoefficientDistribution"),
        (kl.margin, (PHI, [4, 3, 2, 1], 1), "at most 3 entries"),
        (kl.sample_coefficients, (1, LAW, 5), "at most 1 entries"),
        (kl.margin, (PHI, [0, 0], 1), "all are zero"),
        (kl.certify, (WIDE, [1], 3), "S < d"),
        (kl.certify, (PHI[:, :2], [1], 1), "d ≤ K"),
        (kl.certify, (PHI, [1], 1, -0.1), "noise_bound must be at least 0"),
        (kl.projection, (PHI, [0, 3]), "support .* between 0 and 2"),
        (kl.projection, (PHI, [-1]), "support .* between 0 and 2"),
        (kl.projection, (PHI, [1, 1]), "support must hold distinct"),
        (kl.projection, (PHI, [True, False, True]), "support must hold integer"),
        (kl.dirac_hadamard, (6,), "power of two"),
        (kl.oblique_basis, (60,), "radians"),
        (kl.shifted_basis, (4, -0.25), "dependent"),
        (kl.random_tight_frame, (3, 2), "n_atoms must be at least 3"),
        (kl.nearest_tight_frame, (PHI[:, [0, 0, 1, 1]],), "must span"),
        (kl.normalize_atoms, ([[1, 0], [1, 0]],), "column 1 is zero"),
        (kl.tilt, (PHI[:, [0, 0]], -1), "cancels"),
        (kl.perturb, (PHI, 2.1), "distance must be between 0 and 2"),
        (lambda: kl.perturb(WIDE, 0.1, direction=WIDE), (), "moves no atom"),
        (lambda: kl.perturb(WIDE, 0.1, direction=WIDE.T), (), r"transpose, direction\.T"),
        (lambda: kl.sample_signals(PHI, [1], 5, noise=0.1), (), "noise must be a law"),
        (lambda: kl.sample_signals(PHI, [1], 5, noise=kl.ball_noise(2, 1)), (), "dimension, 3"),
        (kl.uniform_first_term, (0.5, 1), "low must be between"),
        (kl.geometric_decay, (3, 0.5, 0.4), "high must be between"),
        (kl.criterion, (BIG, np.ones(64), 6), r"5.42e\+9 supports.*limit.*ksvdlib\.omp"),
        (kl.criterion, (BIG, np.ones((64, 29_999)), 4), "each of 29,999 signals"),
        (kl.isometry_constant, (BIG, 60), r"e\+37 supports.*coherence"),
        (kl.expected_criterion, (BIG, BIG, np.arange(128), 1), r"e\+253 signals.*sample_signals"),
        (kl.oracle_objective, (BIG, BIG, np.arange(9), 1), "signals.*oracle_formula"),
        (kl.margin, (BIG, np.arange(9), 2), "signals.*limit.*certify"),
        (kl.enumerate_signals, (BIG, [3, 2, 1]), "16,386,048 signals.*sample_signals"),
        (kl.one_sparse_margin, (kl.planar(3000), [1]), "one_sparse_margin_bound"),
        (kl.orthonormal_margin, (WIDE, [1], 1), "orthonormal basis"),
        (kl.orthonormal_margin, (OBLIQUE, [1], 1), "orthonormal basis"),
        (kl.one_sparse_margin, (PHI, BARE), "sampler alone"),
        (kl.decay_weights, (3, BARE, 1), "mean_squares"),
        (kl.worst_case_radius, (PHI, BARE, 1), "sampler alone"),
        (kl.worst_case_radius, (OBLIQUE, [9, 1], 1), "tight frame"),
        (kl.concentration_radius, (OBLIQUE, [9, 1], 1), "tight frame"),
        (kl.drop_constant, (OBLIQUE, 1), "tight frame"),
        (kl.central_limit_constant, (OBLIQUE, [9, 1]), "tight frame"),
        (kl.lipschitz_constant, (PHI, [1, 1], 1), r"condition \(7\)"),
        (kl.oracle_peak, (OBLIQUE, [9, 1], 1), "generator must be a tight frame"),
        (kl.oracle_drop, (OBLIQUE, OBLIQUE, [9, 1], 1), "generator must be a tight frame"),
        (kl.oracle_peak, (DOUBLED, [9, 1], 2), "generator must have δ < 1"),
        (kl.tight_oracle_formula, (PHI[:, [0, 0, 1]], PHI, [1], 2), "dictionary must have δ < 1"),
        (kl.oracle_gradient, (DOUBLED, [9, 1], 2), "δ < 1"),
        (kl.span_change, (PHI[:, [0, 0, 1]], PHI, [0, 1]), "independent atoms"),
        (kl.span_expansion, (-PHI, PHI, [0]), "within √2"),
        (kl.span_expansion, (kl.tilt(PHI, 1.1), PHI, [0]), "m must be below 1"),
        (kl.xi_star, (0, 1), "a must be positive"),
        (kl.sign_sum_tail_bound, (PHI, -1), "threshold must be at least 0"),
        (kl.sign_sum_tail_bound, (0 * PHI, 1), "vectors must not all be zero"),
        (kl.bias_bound, (OBLIQUE, [10, 9]), r"β\(B − A\) < λ"),
        (kl.oblique_angle_limit, (1, [1, 1]), "must decay"),
        (kl.samples_needed, (PHI, [1], 1, 0), "radius must be at least"),
        (lambda: kl.samples_needed(PHI, [1], 1, 0.1, failure=1), (), "failure must be"),
        (lambda: kl.samples_needed(PHI, [1], 1, 0.1, bound="centered"), (), "'centred' or"),
    ],
)
def test_refusals_give_the_cause(function, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(*arguments)
