import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import ksvdlib as kl
from tests.library import brute_force as brute


@given(brute.problems())
def test_measurements_agree_with_their_definitions(problem):
    psi, phi, _, sparsity = problem
    pairs = brute.supports(phi, 2)
    assert kl.coherence(phi) == approx(max(abs(phi[:, i] @ phi[:, j]) for i, j in pairs))
    assert kl.frame_bounds(phi) == approx(
        (np.linalg.norm(phi, -2) ** 2, np.linalg.norm(phi, 2) ** 2)
    )
    least = min(np.linalg.norm(phi[:, support], -2) for support in brute.supports(phi, sparsity))
    assert kl.isometry_constant(phi, sparsity) == approx(1 - least**2)
    assert kl.distance(phi, psi) == approx(max(map(np.linalg.norm, (phi - psi).T)))
    assert_allclose(kl.projection(phi, [1, 0]), brute.projector(phi[:, :2]), atol=1e-10)


def test_isometry_constant_is_the_lower_one():
    # Three atoms with overlaps 1/3 have Gram eigenvalues 2/3, 2/3 and 5/3. Two-sided gives 2/3.
    basis = np.linalg.cholesky(np.full((3, 3), 1 / 3) + np.eye(3) * 2 / 3).T
    assert kl.isometry_constant(basis, 3) == approx(1 / 3)
    assert kl.isometry_constant(kl.simplex(3), 3) == approx(2 / 3)


def test_the_cost_of_the_isometry_constant_does_not_depend_on_the_dimension():
    assert kl.isometry_constant(np.eye(5000, 45), 3) == approx(0)


@pytest.mark.parametrize("dimension", [4, 200])
def test_the_isometry_constant_misses_no_support_in_a_later_chunk(dimension):
    phi = brute.unit(np.random.default_rng(0).standard_normal((dimension, 70)))
    least = np.linalg.norm(phi.T[brute.supports(phi, 3)], -2, axis=(1, 2)).min()
    for order in (phi, np.fliplr(phi), np.roll(phi, 35, axis=1)):
        assert kl.isometry_constant(order, 3) == approx(1 - least**2, abs=1e-13)


def test_frame_bounds_of_a_few_long_atoms():
    phi = brute.unit(np.random.default_rng(0).standard_normal((100_000, 3)))
    assert kl.frame_bounds(phi) == (0, approx(np.linalg.norm(phi, 2) ** 2))


def test_coherence_finds_a_pair_that_lies_far_apart():
    phi = brute.unit(np.random.default_rng(0).standard_normal((40, 700)))
    phi[:, 650] = brute.unit(phi[:, 300] + 0.2 * phi[:, 0])
    assert kl.coherence(phi) == approx(phi[:, 650] @ phi[:, 300])
    assert kl.coherence([[1], [0]]) == 0


def test_dependent_atoms():
    phi = kl.random_orthonormal(3, rng=0) @ np.vstack([kl.planar(3), np.zeros(3)])
    assert_allclose(kl.projection(phi, [0, 1, 2]), brute.projector(phi[:, :2]), atol=1e-14)
    assert_allclose(kl.projection(phi[:, [1, 1]], [0, 1]), np.outer(phi[:, 1], phi[:, 1]))
    assert kl.isometry_constant(phi, 3) == approx(1)
    assert kl.frame_bounds(phi) == (0, approx(1.5))


def test_nearly_parallel_atoms_still_span_a_plane():
    assert_allclose(kl.projection(kl.oblique_basis(1e-9), [0, 1]), np.eye(2), atol=1e-14)


@given(brute.seeds)
def test_align_undoes_order_and_signs(seed):
    rng, phi = np.random.default_rng(seed), kl.dirac_hadamard(4)
    psi = kl.perturb(phi, 0.2, rng=rng)
    assert_allclose(kl.align(rng.permutation(psi, axis=1) * rng.choice([-1, 1], 8), phi), psi)


def test_align_is_optimal_where_a_greedy_match_is_not():
    reference, learned = ([np.cos(a), np.sin(a)] for a in ([0, 0.5], [0.2, -0.4]))
    assert_allclose(kl.align(learned, reference), np.fliplr(learned))


@given(brute.seeds, st.integers(1, 5))
def test_alignment_leaves_out_spare_atoms_and_repeats_the_nearest_for_missing_ones(seed, count):
    rng = np.random.default_rng(seed)
    larger = brute.unit(rng.standard_normal((6, 8)))
    places = rng.permutation(8)[:count]
    smaller = (larger * rng.choice([-1, 1], 8))[:, places]
    assert_allclose(kl.align(larger, smaller), smaller)
    filled = kl.align(smaller, larger)
    assert_allclose(filled[:, places], larger[:, places])
    assert_allclose(np.sum(filled * larger, axis=0), abs(smaller.T @ larger).max(axis=0))
