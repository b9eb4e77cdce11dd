import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ksvdlib as kl
from tests.library import brute_force as brute


@given(brute.problems())
def test_margin_agrees_with_brute_force(problem):
    _, *model = problem
    exact = brute.margin(*model)
    assert kl.margin(*model) == approx(exact, abs=1e-10)
    assert kl.sampled_margin_bound(*model, 5, rng=0) >= exact - 1e-10


def test_enough_samples_find_the_margin():
    model = (brute.unit(np.random.default_rng(0).standard_normal((3, 4))), [5, 3, 1], 2)
    assert kl.sampled_margin_bound(*model, 5000, rng=0) == approx(brute.margin(*model))
    law = kl.uniform_second_term(0, 0.6)
    assert 0.1 <= kl.sampled_margin_bound(np.eye(2), law, 1, 50_000, rng=0) < 0.101


@given(brute.problems())
def test_the_orthonormal_formula_is_exact(problem):
    _, phi, *model = problem
    basis = kl.random_orthonormal(phi.shape[1], rng=0)
    assert kl.orthonormal_margin(basis, *model) == approx(brute.margin(basis, *model), abs=1e-12)


@given(brute.problems(sparsity=1), st.sampled_from([1, 10, 1000]))
def test_the_one_sparse_formula_is_exact_when_positive_and_else_a_lower_bound(problem, lead):
    _, phi, (first, *tail), _ = problem
    sequence = [lead * first, *tail]
    exact, formula = brute.margin(phi, sequence, 1), kl.one_sparse_margin(phi, sequence)
    assert kl.one_sparse_margin_bound(phi, sequence) - 1e-9 <= formula <= exact + 1e-9
    assert formula <= 0 or formula == approx(exact)


def test_the_coherence_bounds_by_hand():
    phi = kl.dirac_hadamard(16)  # μ = 1/4 and B = 2.
    assert kl.one_sparse_margin_bound(phi, [20, 3, 1]) == approx((17 * 3 / 4 - 1 / 2) / 2)
    assert kl.one_sparse_margin_bound(kl.planar(3), [20, 3, 1]) == approx((19 / 2 - 3) / 2)
    # u = 10. For the short tail w is its sum, and for the long one √2 times its norm.
    for tail, w in [([2, 1], 3), ([1] * 8, 4)]:
        sequence = [30, 20, *tail]
        bound = 10 * (10 - 2 * w) / (4 * np.sqrt(2) * np.linalg.norm(sequence))
        assert kl.coherence_margin_bound(phi, sequence, 2) == approx(bound)
    assert kl.coherence_margin_bound(phi, [30, 20, 6], 2) == -np.inf
    assert kl.coherence_margin_bound(phi, [3, 2, 1], 3) == -np.inf


@given(brute.seeds, st.integers(1, 2), st.floats(0.5, 1), st.floats(0, 0.05))
def test_the_coherence_bound_is_a_lower_bound(seed, sparsity, second, tail):
    model = (kl.perturb(kl.simplex(5), 0.03, rng=seed), [*[1, second][:sparsity], tail], sparsity)
    assert 0 < kl.coherence_margin_bound(*model) <= kl.margin(*model)


@pytest.mark.parametrize(
    ("phi", "sparsity", "bound"),
    [
        (np.eye(4), 2, lambda phi, law: kl.orthonormal_margin(phi, law, 2)),
        (kl.simplex(3), 1, kl.one_sparse_margin),
        (kl.simplex(3), 1, kl.one_sparse_margin_bound),
        (kl.simplex(7), 2, lambda phi, law: kl.coherence_margin_bound(phi, law, 2)),
    ],
)
def test_for_a_distribution_the_formulas_bound_every_draw(phi, sparsity, bound):
    law = kl.geometric_decay(3, 0.1, 0.15)
    least = min(kl.margin(phi, sequence, sparsity) for sequence in law.sample(30, rng=0).T)
    assert 0 < bound(phi, law) <= least


def test_a_distribution_is_taken_at_its_least_favourable_bounds():
    assert kl.orthonormal_margin(np.eye(2), kl.uniform_second_term(0.1, 0.6), 1) == approx(0.1)


@given(brute.seeds, st.integers(1, 3), st.sampled_from([0, 0.01, 0.1, 0.5]))
def test_the_bound_from_the_responses_is_below_the_margin_and_exact_for_a_basis(seed, S, move):
    rng = np.random.default_rng(seed)
    phi, sequence = kl.perturb(np.eye(4), move, rng=rng), np.sort(rng.random(4))[::-1]
    bound, exact = kl.response_margin_bound(phi, sequence, S), brute.margin(phi, sequence, S)
    assert bound <= exact + 1e-12
    assert move or bound == approx(exact)


def test_the_bound_from_the_responses_holds_for_every_sequence_of_a_distribution():
    phi, law = kl.simplex(100), kl.geometric_decay(3, 0.48, 0.5)
    each = [kl.response_margin_bound(phi, c, 2) for c in law.sample(200, rng=0).T]
    assert 0 < kl.response_margin_bound(phi, law, 2) <= min(each)
    assert kl.response_margin_bound(phi, brute.unit([1, 1, 0.5]), 2) == approx(0.079964, abs=1e-6)
    assert kl.response_margin_bound(kl.dirac_hadamard(4), [3, 2, 1], 3) == -np.inf
