"""K-SVD, against the textbook's, and on dictionaries it should find."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hadamard

from ksvdlib import textbook
from ksvdlib.learning import coders
from ksvdlib.learning.ksvd import ksvd

NO_REPLACEMENT = {"min_usage": 0, "max_coherence": None}
CODERS = ["omp", "thresholding", "best_support"]
seeds = st.integers(0, 2**32)


def unit(matrix):
    return matrix / np.linalg.norm(matrix, axis=0)


def dirac_hadamard(dimension):
    return unit(np.c_[np.eye(dimension), hadamard(dimension)])


def mix(dictionary, magnitudes, rng):
    """Put each column of `magnitudes` on random atoms, with random signs."""
    codes = np.zeros((dictionary.shape[1], magnitudes.shape[1]))
    codes[: len(magnitudes)] = magnitudes
    return dictionary @ (rng.permuted(codes, axis=0) * rng.choice([-1, 1], codes.shape))


def overlaps(truth, fit):
    return abs(truth.T @ fit.dictionary).max(axis=1)


@pytest.mark.parametrize("coder", CODERS)
@pytest.mark.parametrize(
    ("dimension", "n_atoms", "n_signals", "sparsity"),
    [
        (4, 8, 300, 1),
        (30, 8, 40, 1),
        (6, 10, 200, 3),
        (40, 12, 50, 2),
        (24, 6, 900, 2),
        (90, 5, 401, 2),
    ],
)
def test_agrees_with_the_textbook(coder, dimension, n_atoms, n_signals, sparsity):
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(dimension, n_signals))
    dictionary = unit(rng.normal(size=(dimension, n_atoms)))
    options = {"init": dictionary, "max_iter": 3, "tol": 0, "coder": coder, **NO_REPLACEMENT}
    fit = ksvd(signals, n_atoms, sparsity, **options)
    code = textbook.omp if coder == "omp" else getattr(coders, coder)
    for error in fit.errors:
        dictionary, codes = textbook.ksvd(signals, dictionary, sparsity, 1, coder=code)
        assert error == pytest.approx(np.sum((signals - dictionary @ codes) ** 2), rel=1e-11)
    assert_allclose(fit.dictionary, dictionary, rtol=0, atol=1e-10)
    assert_allclose(fit.codes.toarray(), codes, rtol=0, atol=1e-10)


@given(seeds, st.integers(2, 40), st.integers(2, 40), st.floats(0, 30))
def test_one_atom_becomes_the_top_singular_vector_on_its_own_side(seed, dimension, count, spike):
    rng = np.random.default_rng(seed)
    start = unit(rng.normal(size=(dimension, 1)))
    signals = rng.normal(size=(dimension, count))
    signals += spike * unit(rng.normal(size=(dimension, 1))) * rng.normal(size=count)
    top = np.linalg.svd(signals)[0][:, :1]
    fit = ksvd(signals, 1, 1, init=start, max_iter=1)
    assert_allclose(fit.dictionary, top * np.sign(top.T @ start), rtol=0, atol=1e-11)


@pytest.mark.parametrize("dimension", [2, 9, 20])
@pytest.mark.parametrize("excess", [10, 0.2, 0.01, 1e-6, 1e-10])
def test_the_update_leaves_a_start_that_is_the_second_singular_vector(dimension, excess):
    signals = np.zeros((dimension, 2))
    signals[:2] = [[1, 1], [1 + excess, -1 - excess]]
    fit = ksvd(signals, 1, 1, init=np.eye(dimension, 1), max_iter=1)
    # A singular vector is determined only up to rounding over the gap.
    assert_allclose(abs(fit.dictionary[:, 0]), np.eye(dimension)[1], atol=1e-14 / excess)


@pytest.mark.parametrize("copies", [1, 50])
def test_the_update_keeps_an_atom_that_ties_for_best(copies):
    start = [[0.6], [0.8]]
    assert_allclose(ksvd(np.tile(np.eye(2), copies), 1, 1, init=start).dictionary, start)


@given(seeds, st.integers(2, 20), st.floats(-16, 0))
def test_the_update_is_optimal_however_close_the_singular_values(seed, dimension, log_gap):
    rng = np.random.default_rng(seed)
    left, right = np.linalg.qr(rng.normal(size=(2, dimension, dimension)))[0]
    values = 1 - 10**log_gap * np.arange(dimension) / dimension
    fit = ksvd(left * values @ right, 1, 1, init=left[:, -1:], max_iter=1)
    assert fit.errors[0] == pytest.approx(np.sum(values[1:] ** 2), abs=1e-11)


@given(seeds, st.integers(2, 5), st.integers(2, 7), st.integers(1, 3))
def test_the_error_never_rises_with_the_exact_coder(seed, dimension, n_atoms, sparsity):
    signals = np.random.default_rng(seed).normal(size=(dimension, 40))
    options = {"coder": "best_support", "max_iter": 8, "rng": seed, **NO_REPLACEMENT}
    fit = ksvd(signals, n_atoms, min(sparsity, dimension, n_atoms), **options)
    assert np.all(np.diff(fit.errors) <= 1e-12 * np.sum(signals**2))


@given(seeds, st.integers(1, 5), st.integers(1, 7), st.integers(1, 3), st.sampled_from(CODERS))
def test_every_state_is_consistent_on_degenerate_data(seed, dimension, n_atoms, sparsity, coder):
    signals = np.random.default_rng(seed).integers(-1, 2, (dimension, 30))
    sparsity, states = min(sparsity, dimension, n_atoms), []
    options = {"coder": coder, "min_usage": 3, "max_iter": 5, "callback": states.append}
    states.append(ksvd(signals, n_atoms, sparsity, rng=seed, **options))
    for state in states:
        assert_allclose(np.linalg.norm(state.dictionary, axis=0), 1, rtol=1e-14)
        assert np.diff(state.codes.indptr).max() <= sparsity
        error = np.sum((signals - state.dictionary @ state.codes) ** 2)
        assert state.errors[-1] == pytest.approx(error, abs=1e-10)


@pytest.mark.parametrize(("dimension", "sparsity"), [(4, 1), (16, 2)])
def test_a_near_start_recovers_dirac_hadamard(dimension, sparsity):
    rng, truth = np.random.default_rng(0), dirac_hadamard(dimension)
    signals = mix(truth, rng.uniform(0.5, 1, (sparsity, 1000)), rng)
    start = unit(truth + 0.1 * unit(rng.normal(size=truth.shape)))
    fit = ksvd(signals, 2 * dimension, sparsity, init=start)
    assert fit.stop_reason == "converged"
    assert_allclose(fit.dictionary, truth, atol=1e-7)


def test_random_starts_need_replacement_to_find_dirac_hadamard():
    rng, truth = np.random.default_rng(0), dirac_hadamard(4)
    leading = rng.uniform(0.99, 1, 1024)
    signals = mix(truth, np.array([leading, np.sqrt(1 - leading**2)]), rng)

    def successes(**options):
        fits = (ksvd(signals, 8, 1, rng=seed, **options) for seed in range(40))
        return sum(overlaps(truth, fit).min() > 0.999 for fit in fits)

    assert successes() >= 37
    assert successes(**NO_REPLACEMENT) <= 24


def test_finds_most_atoms_in_the_experiment_of_aharon_elad_and_bruckstein():
    rng, found = np.random.default_rng(0), []
    for _ in range(5):
        truth = unit(rng.uniform(-1, 1, (20, 50)))
        signals = mix(truth, rng.uniform(0, 1, (3, 1500)), rng)
        fit = ksvd(signals, 50, 3, max_iter=80, min_usage=4, max_coherence=0.9, rng=rng)
        found.append(np.sum(overlaps(truth, fit) > 0.99))
    assert np.mean(found) > 45  # they report 47.8, and a mean of five varies by about 0.8


class TestReplacement:
    # Along e_1 there are three signals; along e_2, two large ones; along e_3 and e_4, one each.
    signals = np.eye(5)[:, [0, 0, 0, 1, 1, 2, 3]] * [1, 1, 1, 9, -8, 7, 2]

    def first_iteration(self, start, **options):
        return ksvd(self.signals, start.shape[1], 1, init=start, max_iter=1, **options)

    def test_unused_atoms_become_the_worst_signals_that_are_not_parallel(self):
        fit = self.first_iteration(np.eye(5)[:, [0, 4, 4]], max_coherence=None)
        assert_allclose(fit.dictionary, np.eye(5, 3), atol=1e-14)
        assert fit.replacements.tolist() == [2]
        assert fit.errors[-1] == pytest.approx(2**2)
        assert_allclose(fit.dictionary @ fit.codes[:, :6], self.signals[:, :6], atol=1e-14)

    def test_the_less_used_of_two_near_duplicates_goes(self):
        start = unit(np.array([[1, 0, 0, 0.1, 0], [1, 0, 0, 0, 0]]).T)
        assert_allclose(self.first_iteration(start).dictionary, np.eye(5)[:, [1, 0]], atol=1e-14)
        assert not self.first_iteration(start, max_coherence=0.999).replacements.any()
        assert not self.first_iteration(start, max_coherence=None).replacements.any()

    def test_min_usage_sets_what_counts_as_unused(self):
        counts = [
            self.first_iteration(np.eye(5)[:, [0, 3, 4]], min_usage=least).replacements[0]
            for least in (0, 1, 2)
        ]
        assert counts == [0, 1, 2]

    def test_nothing_is_replaced_once_every_signal_is_explained(self):
        fit = ksvd(self.signals, 7, 2, max_iter=1000, rng=0)
        assert (fit.stop_reason, fit.n_iter, fit.replacements.sum()) == ("converged", 1, 0)

    def test_spare_atoms_are_not_replaced_for_ever_on_slightly_noisy_data(self):
        noise = 1e-3 * np.random.default_rng(0).normal(size=(5, 70))
        assert ksvd(np.tile(self.signals, 10) + noise, 7, 1, rng=0).stop_reason == "converged"


class TestWarmUp:
    rng, truth = np.random.default_rng(0), dirac_hadamard(16)
    signals = mix(truth, rng.uniform(0.5, 1, (2, 8000)), rng)

    def run(self, **options):
        return ksvd(self.signals, 32, 2, **{"rng": 0, "tol": 0, **options})

    @given(seeds)
    def test_it_leaves_less_error_after_one_iteration(self, seed):
        warm, cold = (self.run(warm_up=count, max_iter=1, rng=seed) for count in (20, 0))
        assert warm.errors[0] < cold.errors[0]

    def test_only_iterations_on_every_signal_are_reported(self):
        states = []
        fit = self.run(warm_up=5, max_iter=2, callback=states.append)
        assert (fit.n_iter, len(states), fit.codes.shape) == (2, 2, (32, 8000))
        error = np.sum((self.signals - fit.dictionary @ fit.codes) ** 2)
        assert fit.errors[-1] == pytest.approx(error)

    def test_continuing_equals_one_longer_run(self):
        continued = self.run(warm_up=3, max_iter=2, init=self.run(warm_up=3, max_iter=1))
        assert_array_equal(continued.dictionary, self.run(warm_up=3, max_iter=3).dictionary)

    def test_with_few_signals_every_subset_is_all_of_them(self):
        few = self.signals[:, :100]
        warm = ksvd(few, 32, 2, warm_up=3, max_iter=1, rng=0)
        assert_allclose(warm.dictionary, ksvd(few, 32, 2, max_iter=4, rng=0).dictionary)


class TestControl:
    signals = np.random.default_rng(0).normal(size=(6, 120))

    def run(self, **options):
        return ksvd(self.signals, 20, 2, **{"max_coherence": 0.7, "rng": 0, **options})

    def test_a_rising_error_does_not_stop_the_run(self):
        fit = self.run(max_iter=30)
        assert np.any(np.diff(fit.errors)[:-1] > 0)
        assert (fit.stop_reason, len(fit.errors)) == ("max_iter", 30)

    def test_tol_bounds_the_last_move_and_no_earlier_one(self):
        states = []
        fit = self.run(tol=1e-3, callback=states.append, coder="best_support", **NO_REPLACEMENT)
        moves = np.linalg.norm(np.diff([s.dictionary for s in states], axis=0), axis=1).max(axis=1)
        assert fit.stop_reason == "converged"
        assert moves[-1] < 1e-3 <= moves[:-1].min()

    def test_tol_zero_runs_on_at_a_fixed_point(self):
        assert ksvd(np.eye(2), 2, 1, init=np.eye(2), max_iter=4, tol=0).n_iter == 4

    @pytest.mark.parametrize("pause", [1, 2, 3])
    def test_continuing_equals_one_longer_run(self, pause):
        first = self.run(max_iter=pause)
        paused_at = first.dictionary.copy()
        continued, longer = self.run(init=first, max_iter=8 - pause), self.run(max_iter=8)
        assert longer.replacements[pause:].any()
        for field in ("dictionary", "errors", "replacements", "stop_reason"):
            assert_array_equal(getattr(continued, field), getattr(longer, field))
        assert_array_equal(continued.codes.toarray(), longer.codes.toarray())
        assert_array_equal(first.dictionary, paused_at)

    def test_the_callback_may_keep_each_state(self):
        states = []
        self.run(max_iter=3, callback=states.append)
        assert [state.stop_reason for state in states] == [None, None, "max_iter"]
        for count, state in enumerate(states, 1):
            shorter = self.run(max_iter=count)
            assert_array_equal(state.dictionary, shorter.dictionary)
            assert_array_equal(state.codes.toarray(), shorter.codes.toarray())
            assert_array_equal(state.errors, shorter.errors)

    def test_the_callback_cannot_disturb_the_run(self):
        def scribble(state):
            state.dictionary[:] = state.codes.data[:] = state.errors[:] = 0

        disturbed, quiet = self.run(max_iter=3, callback=scribble), self.run(max_iter=3)
        assert_array_equal(disturbed.errors, quiet.errors)
        assert_array_equal(disturbed.codes.toarray(), quiet.codes.toarray())

    def test_the_callback_can_stop_the_run(self):
        fit = self.run(callback=lambda state: state.n_iter == 2)
        assert (fit.stop_reason, fit.n_iter) == ("callback", 2)

    def test_a_seed_reproduces_a_run(self):
        first, again, other = (self.run(max_iter=2, rng=seed).dictionary for seed in (1, 1, 2))
        assert_array_equal(first, again)
        assert not np.allclose(first, other)

    def test_prints_only_when_asked(self, capsys):
        self.run(max_iter=3)
        assert capsys.readouterr() == ("", "")
        self.run(max_iter=3, progress=True)
        assert "100%" in capsys.readouterr().err

    def test_a_run_that_ends_early_fills_its_bar(self, capsys):
        self.run(max_iter=100, progress=True, callback=lambda state: state.n_iter == 2)
        assert "100%" in capsys.readouterr().err.split("\r")[-1]

    def test_the_result_is_frozen_and_prints_briefly(self):
        fit = self.run(max_iter=2)
        assert "6 × 20 dictionary, n_iter=2" in repr(fit)
        with pytest.raises(dataclasses.FrozenInstanceError):
            fit.stop_reason = "converged"
