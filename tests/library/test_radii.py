"""The reference values, the radii, and Theorem 4.1."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ksvdlib as kl
from tests.library import brute_force as brute

# fmt: off
REFERENCE = [  # Φ, c, S, then δ, λ, κ, F(Φ), r_w, r_c
    (kl.identity(3), [3, 2, 1], 1,
     (0, 0.464285714286, 0.133630620956, 0.642857142857, 0.133630620956, 0.033126797742)),
    (kl.identity(4), [4, 3, 2, 1], 2,
     (0, 0.333333333333, 0.048187174124, 0.833333333333, 0.034073477589, 0.007226945134)),
    (kl.planar(3), [10, 1], 1,
     (0, 0.985148514851, 0.199007438042, 0.992574257426, 0.162488892740, 0.052020399306)),
    (kl.simplex(3), [8, 6, 1], 2,
     (1 / 3, 0.490099009901, 0.005682183613, 0.993399339934, 0.002841091807, 0.000625657329)),
    (kl.dirac_hadamard(4), [7, 1], 1,
     (0, 0.977142857143, 0.212132034356, 0.982857142857, 0.15, 0.048119485447)),
    (kl.dirac_hadamard(8), [10, 9, 1], 2,
     (0.353553390593, 0.496860282575, 0.069685448533, 0.995290423862, 0.028014213558,
      0.006618310078)),
]
# fmt: on
WORKED = (kl.dirac_hadamard(4), brute.unit([7, 1]), 1)


@pytest.mark.parametrize(("phi", "sequence", "sparsity", "values"), REFERENCE)
def test_reference_values(phi, sequence, sparsity, values):
    model = (phi, brute.unit(sequence), sparsity)
    computed = (
        kl.isometry_constant(phi, sparsity),
        kl.decay_weights(phi.shape[1], *model[1:]).lambda_,
        kl.margin(*model),
        kl.expected_criterion(phi, *model),
        kl.worst_case_radius(*model),
        kl.concentration_radius(*model),
    )
    assert computed == approx(values, abs=1e-10)


@given(brute.seeds)
def test_the_reference_row_with_no_margin_however_it_is_rotated(seed):
    phi = kl.random_orthonormal(4, rng=seed) @ kl.dirac_hadamard(4)
    model = (phi, brute.unit([10, 9, 1]), 2)
    assert kl.expected_criterion(phi, *model) == approx(0.996336996337, abs=1e-10)
    assert kl.margin(*model) == 0
    assert kl.certify(*model).verdict == "undecided"
    for radius in (kl.worst_case_radius, kl.concentration_radius, kl.oracle_radius):
        with pytest.raises(ValueError, match=r"condition \(7\)"):
            radius(*model)


def test_the_worked_numbers_of_theorem_4_1():
    assert kl.certify(*WORKED, 0.05).margin == approx(0.162132034356, abs=1e-10)
    assert kl.worst_case_radius(*WORKED, 0.05) == approx(0.110729772297, abs=1e-10)
    assert kl.concentration_radius(*WORKED, 0.05) == approx(0.035455150870, abs=1e-10)
    assert kl.samples_needed(*WORKED, 0.05, 0.05, bound="direct") == approx(1.11189e11, rel=5e-6)
    assert kl.samples_needed(*WORKED, 0.05, 0.05) == approx(2.77288e8, rel=2e-6)


@pytest.mark.parametrize("bound", ["centred", "direct"])
def test_samples_needed_is_the_least_that_reaches_the_failure_probability(bound):
    needed = kl.samples_needed(*WORKED, 0.1, 0.05, failure=0.2, bound=bound)
    fewer, enough = (
        kl.log_failure_bound(*WORKED, 0.1, n, 0.05, bound=bound) for n in (needed - 1, needed)
    )
    assert enough <= np.log(0.2) < fewer


def test_the_ingredients_of_theorem_4_1_by_hand_at_sparsity_two():
    # The simplex in R³ has δ = 1/3 and R² = A = 4/3. With c = (0.8, 0.6), λ = 1/2.
    model, epsilon = (kl.simplex(3), [0.8, 0.6], 2), 0.002
    drop, lipschitz = epsilon**2 * (1 - epsilon**2 / 4) / 18, 8 / np.sqrt(3)
    log_net = 12 * np.log(1 + 8 * epsilon * lipschitz / drop)
    assert kl.drop_constant(kl.simplex(3), 2) == approx(1 / 3)
    assert kl.guaranteed_drop(*model, epsilon) == approx(drop, rel=1e-10, abs=0)
    assert kl.lipschitz_constant(*model) == approx(lipschitz)
    assert kl.log_net_size(*model, epsilon) == approx(log_net, rel=1e-10)
    direct = kl.log_failure_bound(*model, epsilon, 1e16, bound="direct")
    assert direct == approx(np.log(2) + log_net - 1e16 * drop**2 * 9 / 128)
    centred = kl.log_failure_bound(*model, epsilon, 1e11)
    assert centred == approx(log_net - 1e11 * drop**2 * 3 / (128 * epsilon**2))


def test_the_guaranteed_drop_is_attained_when_one_atom_moves():
    phi, direction = WORKED[0], np.outer([1, 2, 3, 4], np.eye(8)[5])
    psi = kl.perturb(phi, 0.15, direction=direction)
    drop = brute.expected(phi, *WORKED) - brute.expected(psi, *WORKED)
    assert kl.guaranteed_drop(*WORKED, 0.15) == approx(drop, rel=1e-9)


@given(st.sampled_from(REFERENCE[:5]), st.floats(0.1, 1), brute.seeds)
def test_within_the_worst_case_radius(row, fraction, seed):
    model = phi, sequence, sparsity = row[:3]
    radius = fraction * kl.worst_case_radius(*model)
    psi, other = (kl.perturb(phi, radius, rng=[seed, n]) for n in range(2))
    value = brute.expected(psi, *model)
    assert value == approx(brute.oracle(psi, *model), rel=1e-13)
    assert brute.expected(phi, *model) - value >= kl.guaranteed_drop(*model, radius)
    signals = kl.enumerate_signals(phi, sequence)
    change = kl.captured_energy(psi, signals, sparsity) - kl.captured_energy(
        other, signals, sparsity
    )
    assert abs(change).max() <= kl.lipschitz_constant(*model) * kl.distance(psi, other)


def test_the_oracle_radius_uses_the_upper_frame_bound():
    phi = kl.oblique_basis(np.pi / 3)  # B = 3/2, and 2κ = (c_1 - c_2)/2.
    assert kl.oracle_radius(phi, [4, 3], 1, 0.1) == approx(0.03 / (np.sqrt(1.5) + 0.02))


def test_a_distribution_enters_through_its_bounds_and_its_mean():
    model = (np.eye(2), kl.uniform_second_term(0, 0.6), 1)
    assert kl.worst_case_radius(*model) == approx(0.1)
    assert kl.concentration_radius(*model) == approx(kl.xi_star(16 / 0.76, 0.1 / np.sqrt(2)))
    assert kl.guaranteed_drop(*model, 0.1) == approx(0.76 / 2 * 0.01 * 0.9975)


@pytest.mark.parametrize(
    ("phi", "sequence"),
    [
        (np.eye(2), [3, 1]),
        (kl.planar(3), [9, 2, 1]),
        (kl.random_tight_frame(3, 5, rng=0), [90, 3, 2, 1]),
    ],
)
def test_the_central_limit_constant_against_its_definition(phi, sequence):
    signals, leading = brute.orbit(phi, brute.unit(sequence), 1)
    along = (phi[:, leading] * signals).sum(axis=0) ** 2
    moment = np.mean(along * ((signals**2).sum(axis=0) - along))
    lambda_ = kl.decay_weights(phi.shape[1], brute.unit(sequence), 1).lambda_
    constant = phi.shape[1] ** 2 * moment / lambda_**2
    assert kl.central_limit_constant(phi, sequence) == approx(constant, rel=1e-9)


def test_the_central_limit_constant_of_many_atoms():
    phi, (first, second) = kl.dirac_hadamard(256), brute.unit([9, 1])
    overlaps = (phi.T @ phi)[~np.eye(512, dtype=bool)]
    moment = np.mean((first**2 + (second * overlaps) ** 2) * second**2 * (1 - overlaps**2))
    constant = 512**2 * moment / (first**2 - second**2 / 511) ** 2
    assert kl.central_limit_constant(phi, [9, 1]) == approx(constant, rel=1e-9)


def test_the_central_limit_constant_of_figure_3():
    constant = kl.central_limit_constant(WORKED[0], kl.uniform_first_term(0.99, 1), rng=0)
    assert constant == approx(0.553, abs=0.002)  # Rounding, and five standard errors of 0.0003.
