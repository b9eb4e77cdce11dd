import numpy as np
import pytest
from pytest import approx

import ksvdlib as kl

HADAMARD = kl.dirac_hadamard(4)


def test_the_distance_is_that_of_ksvd_run_by_hand_and_falls_like_the_root_of_n():
    noise, rng = kl.gaussian_noise(4, 0.3), np.random.default_rng(1)
    few, many = (kl.forecast(HADAMARD, [7, 1], 1, n, noise, rng=0) for n in (500, 8000))
    samples = (kl.sample_signals(HADAMARD, [7, 1], 500, noise=noise, rng=rng) for _ in range(200))
    by_hand = [kl.distance(kl.ksvd(y, 8, 1, init=HADAMARD).dictionary, HADAMARD) for y in samples]
    assert few.distance == approx(np.mean(by_hand), abs=4 * few.standard_error)
    assert few.standard_error == approx(np.std(by_hand) / np.sqrt(few.n_samples), rel=0.4)
    assert many.quarter_distance / many.distance == approx(2, rel=0.2)
    assert "more signals help" in repr(many)
    assert few.distance / many.distance == approx(4, rel=0.2)


@pytest.mark.parametrize("phi", [kl.oblique_basis(1), kl.tilt(kl.simplex(3), 0.3)])
def test_the_bias_is_the_one_that_is_proved_for_one_atom(phi):
    outlook = kl.forecast(phi, [10, 2], 1, rng=0)
    assert outlook.bias == approx(kl.certify(phi, [10, 2], 1).bias, abs=4 * outlook.bias_error)
    assert outlook.bias_error < outlook.bias / 10
    assert "more signals will not remove" in repr(outlook)


@pytest.mark.parametrize("deviation", [0, 1])
def test_chance_is_not_taken_for_bias(deviation):
    noise = kl.gaussian_noise(4, deviation)
    for seed in range(10):
        outlook = kl.forecast(HADAMARD, [7, 1], 1, 100, noise, rng=seed)
        assert "not clearly above zero" in outlook._repr_html_()


@pytest.mark.parametrize(
    "arguments",
    [
        (HADAMARD, [1], 1),
        (HADAMARD, [1, 1], 1, 200),
        (HADAMARD, [1], 4, 1),
        (HADAMARD[:, :2], kl.uniform_second_term(0, 0.6), 1, 50),
        (np.tile(np.eye(2), 2), [2, 1], 2, 50),
        ([[1]], [1], 1, 9, kl.gaussian_noise(1, 100)),
    ],
)
def test_it_answers_where_no_theorem_does(arguments):
    outlook = kl.forecast(*arguments, rng=0)
    assert 0 <= outlook.distance <= 2**0.5 + 1e-12
    assert np.isfinite([outlook.standard_error, outlook.bias, outlook.bias_error]).all()
    assert repr(outlook).startswith("Observed")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dictionary": 2 * HADAMARD}, "unit norm"),
        ({"coefficients": [1] * 9}, "at most 8 entries"),
        ({"sparsity": 5}, "sparsity must be between"),
        ({"n_signals": 10**11}, "at most 100,000,000 numbers"),
        ({"noise": 0.1}, "noise must be a law"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kl.forecast(**{"dictionary": HADAMARD, "coefficients": [7, 1], "sparsity": 1, **change})


def test_atoms_that_are_very_close_are_not_thrown_away():
    phi = np.eye(5)
    phi[:2, 1] = np.cos(0.12), np.sin(0.12)
    assert kl.forecast(phi, [10, 2], 1, 2000, rng=0).distance < 0.03


def test_at_a_tie_the_report_says_that_more_signals_hardly_help():
    outlook = kl.forecast(np.eye(3), [1, 1], 1, 2000, kl.gaussian_noise(3, 0.05), rng=0)
    assert outlook.distance > 0.5
    assert "hardly help" in repr(outlook)
