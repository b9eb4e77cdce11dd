"""Remark 3.2(c)."""

import numpy as np
import pytest
from hypothesis import assume, given
from numpy.testing import assert_allclose
from pytest import approx

import ksvdlib as kl
from tests.library import brute_force as brute


def slope(psi, direction, *model, step=1e-6):
    ahead, behind = (brute.oracle(psi + t * direction, *model) for t in (step, -step))
    return (ahead - behind) / (2 * step)


@given(brute.problems())
def test_the_gradient_agrees_with_finite_differences(problem):
    direction, phi, *model = problem
    assume(kl.isometry_constant(phi, model[1]) < 0.999)
    derivative = np.vdot(kl.oracle_gradient(phi, *model), direction)
    assert derivative == approx(slope(phi, direction, phi, *model), abs=1e-5)


def test_a_zero_gradient_does_not_force_tightness():
    union = brute.direct_sum(kl.simplex(3), np.eye(1))
    assert kl.frame_bounds(union) == approx((1, 4 / 3))
    assert_allclose(kl.oracle_gradient(union, [3, 2, 1], 2), 0, atol=1e-14)


@given(brute.problems(sparsity=1))
def test_the_predicted_maximiser_maximises_the_oracle_objective(problem):
    other, phi, sequence, _ = problem
    best = kl.predicted_maximiser(phi, sequence)
    assert slope(best, other, phi, sequence, 1) == approx(0, abs=1e-6)
    value = brute.oracle(best, phi, sequence, 1)
    assert value >= max(brute.oracle(rival, phi, sequence, 1) for rival in (phi, other)) - 1e-10
    assert (best * phi).sum(axis=0).min() >= 0


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize("tail", [0, 0.1, 0.5, 0.999, 1])
@pytest.mark.parametrize(
    "phi",
    [
        brute.unit(np.random.default_rng(0).standard_normal((20, 30))),
        kl.dirac_hadamard(4),
        # The last atom is orthogonal to the top eigenvectors of ΦΦᵀ, exactly and then to rounding.
        brute.direct_sum(kl.planar(7), np.eye(1)),
        kl.random_orthonormal(3, rng=0) @ brute.direct_sum(kl.planar(7), np.eye(1)),
    ],
)
def test_each_predicted_atom_is_a_top_eigenvector(phi, tail, scale):
    sequence = np.array([1] + [tail] * (phi.shape[1] - 1))
    for atom, found in zip(phi.T, kl.predicted_maximiser(phi, scale * sequence).T, strict=True):
        form = (1 - tail**2) * np.outer(atom, atom) + tail**2 * phi @ phi.T
        assert np.linalg.norm(found) == approx(1, abs=1e-14)
        assert_allclose(form @ found, np.linalg.eigvalsh(form)[-1] * found, rtol=0, atol=1e-13)


@given(brute.problems(sparsity=1))
def test_the_bias_stays_within_its_bound(problem):
    _, phi, (first, *tail), _ = problem
    sequence = [2 * first, *tail]
    bias = kl.distance(phi, kl.predicted_maximiser(phi, sequence))
    assert bias <= kl.bias_bound(phi, sequence) + 1e-12


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_the_bias_bound_by_hand(scale):
    # B - A = 3/2, β = 1 and λ = 3, so sin 2θ = 1/2.
    phi = kl.oblique_basis(np.arccos(0.75))
    assert kl.bias_bound(phi, [2 * scale, scale]) == approx(2 * np.sin(np.radians(7.5)))


@pytest.mark.parametrize(
    ("degrees", "limit"), [(90, 90), (75, 70.579), (60, 52.777), (45, 37.235), (120, 127.223)]
)
def test_the_angles_of_figure_2(degrees, limit):
    law, angle = kl.uniform_second_term(0, 0.6), np.radians(degrees)
    found = kl.oblique_angle_limit(angle, law)
    assert np.degrees(found) == approx(limit, abs=5e-4)
    predicted = kl.predicted_maximiser(kl.oblique_basis(angle), law)
    assert_allclose(predicted, kl.oblique_basis(found), atol=1e-12)


def test_the_angle_limit_ignores_the_scale():
    assert np.tan(kl.oblique_angle_limit(np.pi / 4, [30, 10])) == approx(0.8)
