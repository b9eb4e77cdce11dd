"""The three coders, against scikit-learn and against plain least squares."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csc_array
from sklearn.linear_model import orthogonal_mp
from threadpoolctl import threadpool_limits

from ksvdlib.learning.coders import best_support, omp, thresholding
from ksvdlib.objectives import captured_energy

every_coder = pytest.mark.parametrize("coder", [thresholding, omp, best_support])


def gaussian_problem(dimension, n_atoms, n_signals, seed=0):
    rng = np.random.default_rng(seed)
    dictionary = rng.normal(size=(dimension, n_atoms))
    return dictionary / np.linalg.norm(dictionary, axis=0), rng.normal(size=(dimension, n_signals))


@st.composite
def degenerate_problems(draw):
    """Small integer problems, full of ties, duplicate atoms, dependent atoms and zero signals."""
    dimension, n_atoms = draw(st.integers(1, 5)), draw(st.integers(1, 7))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    dictionary = rng.integers(-1, 2, (dimension, n_atoms)).astype(float)
    dictionary[0, ~dictionary.any(axis=0)] = 1
    dictionary /= np.linalg.norm(dictionary, axis=0)
    signals = rng.integers(-2, 3, (dimension, 12)).astype(float)
    return dictionary, signals, draw(st.integers(1, min(dimension, n_atoms)))


def misfits(dictionary, signals, codes):
    return np.linalg.norm(signals - dictionary @ codes, axis=0)


def least_misfits(atoms, signals):
    return misfits(atoms, signals, np.linalg.lstsq(atoms, signals, rcond=1e-10)[0])


@pytest.mark.parametrize(
    ("dimension", "n_atoms", "n_signals", "sparsity"),
    [(20, 50, 200, 1), (20, 50, 200, 7), (12, 12, 30, 11), (30, 600, 300, 13), (30, 600, 3, 5)],
)
def test_omp_agrees_with_scikit_learn(dimension, n_atoms, n_signals, sparsity):
    dictionary, signals = gaussian_problem(dimension, n_atoms, n_signals)
    expected = orthogonal_mp(dictionary, signals, n_nonzero_coefs=sparsity)
    assert_allclose(omp(dictionary, signals, sparsity).toarray(), expected, rtol=0, atol=1e-9)


def test_the_error_target_is_a_norm_where_scikit_learn_takes_its_square():
    dictionary, signals = gaussian_problem(20, 50, 100)
    codes = omp(dictionary, signals, 20, max_residual=1.5)
    assert_allclose(codes.toarray(), orthogonal_mp(dictionary, signals, tol=1.5**2), atol=1e-9)


def test_omp_stops_at_the_target_or_the_sparsity_whichever_comes_first():
    signals = np.array([[4, 3, 2, 1], [4, 0.5, 0.5, 0], [0.5, 0, 0.5, 0]]).T
    codes = omp(np.eye(4), signals, 2, max_residual=1)
    assert_array_equal(np.diff(codes.indptr), [2, 1, 0])


def test_a_residual_exactly_on_the_target_meets_it():
    assert omp(np.eye(2), [4, 3], 2, max_residual=3).nnz == 1
    assert omp(np.eye(2), [4, 3], 2, max_residual=5).nnz == 0


def test_a_target_whose_square_is_lost_in_rounding_is_still_met():
    signal = [1, 1e-9, 1e-11]
    assert_allclose(omp(np.eye(3), signal, 3, max_residual=1e-12).toarray().ravel(), signal)


def test_thresholding_takes_the_largest_correlations():
    dictionary, signals = gaussian_problem(10, 300, 500)
    expected = np.sort(np.argsort(-abs(signals.T @ dictionary))[:, :4])
    assert_array_equal(thresholding(dictionary, signals, 4).indices.reshape(-1, 4), expected)


def test_thresholding_fills_its_support_with_uncorrelated_atoms_if_it_must():
    dictionary = np.array([[0.6, 0.8], [0, 1]]).T
    assert_allclose(dictionary @ thresholding(dictionary, [1, 0], 2), [[1], [0]], atol=1e-12)


@pytest.mark.parametrize("coder", [thresholding, omp])
def test_ties_go_to_the_earlier_atom(coder):
    assert coder(np.eye(4), [0, -1, 1, 1], 2).indices.tolist() == [1, 2]


@given(degenerate_problems())
def test_best_support_attains_the_least_residual_of_any_support(problem):
    dictionary, signals, sparsity = problem
    supports = combinations(range(dictionary.shape[1]), sparsity)
    least = np.min([least_misfits(dictionary[:, s], signals) for s in supports], axis=0)
    assert_allclose(misfits(dictionary, signals, best_support(*problem)), least, atol=1e-9)


@pytest.mark.parametrize("gap", [1e-4, 1e-6, 1e-8, 1e-15])
@pytest.mark.parametrize("sparsity", [2, 4])
def test_best_support_attains_the_criterion_with_nearly_equal_atoms(gap, sparsity):
    atoms, signals = gaussian_problem(4, 3, 100)
    dictionary = np.c_[atoms, atoms + gap * gaussian_problem(4, 3, 1, seed=1)[0]]
    dictionary /= np.linalg.norm(dictionary, axis=0)
    errors = misfits(dictionary, signals, best_support(dictionary, signals, sparsity)) ** 2
    captured = captured_energy(dictionary, signals, sparsity)
    assert_allclose(errors, np.sum(signals**2, axis=0) - captured, atol=1e-5)


def test_best_support_beats_the_greedy_coders_in_every_block():
    dictionary, signals = gaussian_problem(4, 8, 20_000)
    best = misfits(dictionary, signals, best_support(dictionary, signals, 2))
    for coder in (omp, thresholding):
        gain = misfits(dictionary, signals, coder(dictionary, signals, 2)) - best
        assert gain.min() > -1e-9
        assert gain.max() > 0.1


@every_coder
@given(degenerate_problems())
def test_codes_are_sparse_least_squares_fits(coder, problem):
    dictionary, signals, sparsity = problem
    codes = coder(*problem)
    assert isinstance(codes, csc_array)
    assert codes.shape == (dictionary.shape[1], signals.shape[1])
    assert codes.has_canonical_format
    assert codes.data.all()
    used = codes.toarray() != 0
    assert used.sum(axis=0).max() <= sparsity
    assert_allclose((dictionary.T @ (signals - dictionary @ codes))[used], 0, atol=1e-10)


@every_coder
def test_an_atom_is_coded_by_itself_and_zero_by_nothing(coder):
    dictionary, _ = gaussian_problem(6, 9, 1)
    codes = coder(dictionary, np.c_[-3 * dictionary, np.zeros(6)], 3)
    assert codes.nnz == 9
    assert_allclose(codes.toarray(), -3 * np.eye(9, 10))


def test_omp_is_not_misled_by_duplicate_atoms():
    dictionary, signals = gaussian_problem(6, 9, 50)
    doubled = np.c_[dictionary, -dictionary]
    assert_allclose(
        doubled @ omp(doubled, signals, 4), dictionary @ omp(dictionary, signals, 4), atol=1e-12
    )


@every_coder
def test_atoms_that_span_too_little_give_the_projection_on_their_span(coder):
    plane, signals = gaussian_problem(5, 2, 40)
    dictionary = plane @ gaussian_problem(2, 6, 1)[0]
    dictionary /= np.linalg.norm(dictionary, axis=0)
    codes = coder(dictionary, signals, 4)
    assert np.diff(codes.indptr).max() == 2
    assert_allclose(misfits(dictionary, signals, codes), least_misfits(plane, signals))


@every_coder
@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_codes_scale_with_the_signals(coder, scale):
    dictionary, signals = gaussian_problem(6, 9, 50)
    scaled = coder(dictionary, scale * signals, 3).toarray()
    assert_allclose(scaled / scale, coder(dictionary, signals, 3).toarray(), rtol=1e-9)


@pytest.mark.parametrize("function", [omp, thresholding, best_support, captured_energy])
def test_signals_of_another_dtype_are_never_converted_whole(function):
    dictionary, signals = gaussian_problem(200, 6, 100_000)
    pixels = (10 * signals).astype(np.int8)
    function(dictionary, pixels[:, :9], 2)  # compiling is not counted
    tracemalloc.start()
    with threadpool_limits(1):  # each thread holds a span
        function(dictionary, pixels, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < signals.nbytes / 4


def test_omp_holds_no_array_of_atoms_by_signals():
    dictionary, signals = gaussian_problem(4, 500, 20_000)
    omp(dictionary, signals[:, 0], 2)  # compiling is not counted
    tracemalloc.start()
    with threadpool_limits(2):
        omp(dictionary, signals, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 20_000 * 8 / 10
