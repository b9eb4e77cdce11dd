import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import ksvdlib as kl
from benchmarks.planted import FOUND, KINDS, Planted
from tests.library import brute_force as brute

RECIPE = Planted(24, 32, 3, 2000, 20)
PHI, SIGNALS = RECIPE.draw(np.random.default_rng(0))
FIT = kl.learn(SIGNALS, 32, 3, rng=0)


def diagnosed(signals, n_atoms, sparsity, seed=0):
    fit = kl.learn(signals, n_atoms, sparsity, rng=seed)
    return fit, kl.diagnose(signals, fit, rng=seed)


def text(report):
    return " ".join(repr(report).split())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_atoms", [32, 40])
def test_the_true_atoms_come_back_with_their_errors_and_no_others(n_atoms, kind):
    true, false, ratios = 0, 0, []
    for seed in range(4):
        phi, signals = KINDS[kind](RECIPE, np.random.default_rng(seed))
        fit, report = diagnosed(signals, n_atoms, 3, seed)
        overlaps = abs(phi.T @ fit.dictionary)[:, report.reproduced]
        true += np.sum(overlaps.max(axis=1) > FOUND)
        false += np.sum(overlaps.max(axis=0) <= FOUND)
        ratios += [*np.sqrt(2 - 2 * overlaps.max(axis=0)) / report.errors[report.reproduced]]
        assert report.beats_gaussian
    assert true >= 0.95 * 4 * 32
    assert false < 0.01 * true
    assert 0.8 < np.median(ratios) < 1.25


@pytest.mark.parametrize(
    ("n_atoms", "sparsity", "advice"),
    [
        (32, 3, "No atom is spare"),
        (32, 3, "Keep S = 3"),
        (40, 3, "Try K = 3"),
        (24, 3, "K may be too small"),
        (32, 2, "Try S = 3"),
        (32, 5, "Try S = 3"),
    ],
)
def test_the_advice_points_to_the_true_sizes(n_atoms, sparsity, advice):
    report = diagnosed(SIGNALS, n_atoms, sparsity)[1]
    assert advice in text(report)
    assert advice in report._repr_html_()


@pytest.mark.parametrize("deviation", [0, 1e-3, 0.03])
def test_a_recording_that_is_mostly_quiet_keeps_its_events(deviation):
    quiet = np.random.default_rng(0).normal(0, deviation, (24, 12_000))
    fit, report = diagnosed(1 + np.c_[SIGNALS, quiet], 32, 3)
    assert fit.outliers.mean() < 0.01
    assert fit.unexplained < 0.1
    assert report.beats_gaussian
    assert report.reproduced.sum() >= 31
    assert report.suggested_sparsity == 3


def test_too_large_a_sparsity_is_not_endorsed():
    phi = brute.unit(np.random.default_rng(0).normal(size=(12, 16)))
    for seed in range(4):
        signals = kl.sample_signals(phi, [1, 1], 1000, noise=kl.gaussian_noise(12, 0.02), rng=seed)
        assert "Keep S" not in text(diagnosed(signals, 16, 4)[1])


@given(brute.seeds, st.integers(2, 12), st.sampled_from([1, 0.8, 0.3, 0]), st.integers(1, 3))
def test_gaussian_data_never_beat_the_gaussian(seed, dimension, decay, sparsity):
    rng = np.random.default_rng(seed)
    mixing = kl.random_orthonormal(dimension, rng=rng) * decay ** np.arange(dimension)
    signals = rng.integers(2) + mixing @ rng.normal(size=(dimension, rng.integers(100, 1000)))
    report = diagnosed(signals, dimension + 3, min(sparsity, dimension), seed)[1]
    assert not report.beats_gaussian
    assert "trust no atom" in text(report)
    assert np.isfinite(report.errors).all()


def test_the_blends_of_a_stuck_ksvd_do_not_come_back():
    start = kl.normalize_atoms(
        np.c_[PHI[:, :2].sum(axis=1), PHI[:, 2] + 0.5 * PHI[:, 3], PHI[:, 2:]]
    )
    stuck = kl.ksvd(SIGNALS, 32, 3, init=start, max_iter=1)
    report, true = kl.diagnose(SIGNALS, stuck, rng=0), abs(PHI.T @ stuck.dictionary).max(axis=0)
    assert (true < 0.96).any()
    assert not report.reproduced[true < 0.96].any()
    assert report.errors[true < 0.96].min() > 0.25
    assert report.reproduced[true > 0.999].all()


def test_the_errors_are_shares_of_the_energy_and_the_seed_fixes_them():
    report, again = (kl.diagnose(SIGNALS, FIT, rng=5) for _ in range(2))
    assert_array_equal(report.errors, again.errors)
    assert_allclose([report.held_out[0], report.gaussian[0]], 1)
    assert FIT.unexplained < report.held_out[3] < 1.5 * FIT.unexplained


@pytest.mark.parametrize(
    ("signals", "fit", "error", "message"),
    [
        (SIGNALS.T, FIT, ValueError, r"transpose, signals\.T"),
        (SIGNALS[:, :500], FIT, ValueError, r"shape \(24, 2000\) to match fit"),
        (SIGNALS * np.nan, FIT, ValueError, "signals must be finite"),
        (SIGNALS, FIT.dictionary, TypeError, "result of learn or ksvd"),
        (SIGNALS[:, :99], kl.ksvd(SIGNALS[:, :99], 32, 3, rng=0), ValueError, "4 for each atom"),
    ],
)
def test_bad_arguments_are_refused(signals, fit, error, message):
    with pytest.raises(error, match=message):
        kl.diagnose(signals, fit)
