import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

import ksvdlib as kl
from benchmarks.planted import KINDS, SIX, Planted, count_found
from benchmarks.problems import patches
from ksvdlib.learning.learn import informative
from tests.library import brute_force as brute

AHARON = SIX[0]
PHI, SIGNALS = AHARON.draw(np.random.default_rng(0))


def counts(draw, n_atoms, sparsity, fit=kl.learn, runs=20):
    problems = (draw(np.random.default_rng(seed)) for seed in range(runs))
    found = [count_found(phi, fit(y, n_atoms, sparsity, rng=1).dictionary) for phi, y in problems]
    return np.array(found)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("recipe", SIX[:3], ids=str)
def test_it_finds_every_atom_where_ksvd_seldom_does(recipe, kind):
    problem = lambda rng: KINDS[kind](recipe, rng), recipe.n_atoms, recipe.sparsity
    assert np.sum(counts(*problem) == recipe.n_atoms) >= 17
    assert np.sum(counts(*problem, kl.ksvd, runs=10) == recipe.n_atoms) <= 5


def test_the_readmes_frame_is_found_from_every_seed():
    frame = kl.dirac_hadamard(4)
    for seed in range(100):
        fit = kl.learn(kl.sample_signals(frame, [7, 1], 2000, rng=seed), 8, 1, rng=seed)
        assert kl.distance(kl.align(fit.dictionary, frame), frame) < 0.05


def test_close_pairs_of_true_atoms_are_told_apart():
    assert counts(Planted(32, 48, 4, 4000, 20, "near-flat", close_pairs=5).draw, 48, 4).mean() >= 46


def spectra(rng):
    phi = kl.normalize_atoms(rng.random((40, 30)) ** 6)
    codes = abs(kl.sample_coefficients(30, [1, 1, 1], 3000, rng=rng)) * rng.random((30, 3000))
    return phi, rng.normal(phi @ codes, 0.01)


def centred(rng):
    phi, signals = replace(AHARON, non_negative=True).draw(rng)
    return phi, signals - signals.mean(axis=1, keepdims=True)


def mostly_blank(rng):
    phi, signals = AHARON.draw(rng)
    return phi, np.c_[signals, rng.normal(0, 0.02, (20, 6000))]


def coded_as_missing(rng):
    phi, signals = AHARON.draw(rng)
    signals[:, ::100] = 9999
    return phi, signals


@pytest.mark.parametrize(
    ("draw", "n_atoms"), [(spectra, 30), (centred, 50), (mostly_blank, 50), (coded_as_missing, 50)]
)
def test_untidy_data_do_not_mislead_it(draw, n_atoms):
    assert np.sum(counts(draw, n_atoms, 3, runs=10) == n_atoms) >= 7


@pytest.mark.parametrize(
    ("signals", "n_atoms"), [(load_digits().data.T, 50), (patches(8000).signals, 64)]
)
def test_on_real_data_the_held_out_error_is_no_worse_than_that_of_ksvd(signals, n_atoms):
    def error(psi, y):
        return np.sum((y - psi @ kl.omp(psi, y, 3)) ** 2)

    ratios = []
    for seed in range(4):
        seen, unseen = np.array_split(
            np.random.default_rng(seed).permutation(signals, axis=1), 2, 1
        )
        ours, plain = (fit(seen, n_atoms, 3, rng=seed) for fit in (kl.learn, kl.ksvd))
        moved = unseen - ours.offset[:, None]
        ratios.append(error(ours.dictionary, moved) / error(plain.dictionary, unseen))
    assert np.mean(ratios) < 1


def test_the_offset_and_the_outliers_are_reported():
    offset, signals = np.linspace(-3, 9, 20), SIGNALS.copy()
    signals[:, ::100] = np.random.default_rng(1).normal(0, 50, (20, 15))
    fit = kl.learn(signals + offset[:, None], 50, 3, rng=0)
    assert_allclose(fit.offset, offset, atol=0.02)
    assert fit.outliers[::100].all()
    assert fit.outliers.sum() < 20
    assert 0.005 < fit.unexplained < 0.03  # The noise is 1 % of the energy.
    assert f"{fit.outliers.sum()} of 1,500" in repr(fit)
    assert f"{fit.outliers.sum()} of 1,500" in fit._repr_html_()
    assert not any(kl.learn(SIGNALS, 50, 3, rng=seed).offset.any() for seed in range(20))


def test_exactly_sparse_signals_give_their_dictionary_to_rounding():
    phi = kl.dirac_hadamard(16)
    fit = kl.learn(3 + kl.sample_signals(phi, [3, 2], 3000, rng=0), 32, 2, rng=0)
    assert kl.distance(kl.align(fit.dictionary, phi), phi) < 1e-8


@given(
    brute.seeds,
    st.integers(1, 6),
    st.integers(1, 9),
    st.sampled_from(["normal", "few values", "zeros", "one line"]),
    st.sampled_from([1e-80, 1, 1e80]),
)
def test_any_small_problem_gives_a_consistent_fit(seed, dimension, n_atoms, kind, scale):
    rng = np.random.default_rng(seed)
    noise, sparsity = rng.normal(size=(dimension, 60)), rng.integers(min(dimension, n_atoms)) + 1
    signals = scale * {
        "normal": noise,
        "few values": np.where(noise > 0, 1.0, 2.0),
        "zeros": noise * (np.arange(60) % 4 == 0),
        "one line": np.outer(noise[:, 0], noise[0]),
    }[kind]  # fmt: skip
    signals.flags.writeable = False
    fit = kl.learn(signals, n_atoms, sparsity, rng=seed)
    moved = signals - fit.offset[:, None]
    assert_allclose(np.linalg.norm(fit.dictionary, axis=0), np.ones(n_atoms))
    assert fit.codes.count_nonzero(axis=0).max() <= sparsity
    counted = informative(signals) & ~fit.outliers
    missed = (moved - fit.dictionary @ fit.codes)[:, counted]
    assert fit.unexplained == pytest.approx(np.sum(missed**2) / np.sum(moved[:, counted] ** 2))


def test_columns_of_zeros_change_nothing():
    plain, padded = (kl.learn(y, 50, 3, rng=0) for y in (SIGNALS + 9, np.c_[SIGNALS + 9, 0 * PHI]))
    assert_allclose(padded.dictionary, plain.dictionary)
    assert padded.unexplained == pytest.approx(plain.unexplained)


def test_the_result_depends_on_the_seed_alone():
    _, signals = SIX[3].draw(np.random.default_rng(0))
    with threadpool_limits(1):
        alone = kl.learn(signals, 128, 4, rng=3)
    shared = pickle.loads(pickle.dumps(kl.learn(np.asfortranarray(signals), 128, 4, rng=3)))
    assert_array_equal(alone.dictionary, shared.dictionary)


def test_the_callback_sees_each_iteration():
    seen = []
    fit = kl.learn(SIGNALS, 50, 3, callback=seen.append, rng=0)
    assert len(seen) == fit.n_iter
    assert {psi.shape for psi in seen} == {(20, 50), (20, 56)}


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"signals": load_digits().data}, ValueError, r"only 64 signals.*transpose, signals\.T"),
        ({"signals": SIGNALS * np.nan}, ValueError, "signals must be finite"),
        ({"signals": SIGNALS * 1j}, TypeError, "signals must be real"),
        ({"signals": SIGNALS[0]}, ValueError, "signals must be a matrix"),
        ({"signals": SIGNALS * 1e200}, ValueError, "Rescale"),
        ({"signals": SIGNALS[:, :40]}, ValueError, "more than n_atoms=50"),
        ({"signals": np.ones((20, 99))}, ValueError, "not all alike"),
        ({"n_atoms": 0}, ValueError, "n_atoms must be at least 1"),
        ({"sparsity": 21}, ValueError, "sparsity must be between 1 and 20"),
        ({"callback": 3}, TypeError, "callback must be a function"),
        ({"rng": "seed"}, TypeError, "rng must be"),
    ],
)
def test_bad_arguments_are_refused(change, error, message):
    with pytest.raises(error, match=message):
        kl.learn(**{"signals": SIGNALS, "n_atoms": 50, "sparsity": 3, **change})


def test_a_tall_matrix_with_enough_signals_is_fitted_with_a_warning():
    with pytest.warns(UserWarning, match="transpose"):
        assert kl.learn(SIGNALS[:, :100].T, 3, 1, rng=0).dictionary.shape == (100, 3)
