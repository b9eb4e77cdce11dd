import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.decomposition import SparseCoder
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import ksvdlib as kl
from ksvdlib.sklearn import KSVD

PHI = kl.dirac_hadamard(8)
ROWS = 4 + kl.sample_signals(PHI, [10, 1], 900, rng=0).T


@parametrize_with_checks([KSVD()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_it_finds_the_atoms_as_rows_and_codes_as_scikit_learn_would():
    model = pickle.loads(pickle.dumps(KSVD(16, n_nonzero_coefs=1, random_state=0).fit(ROWS)))
    assert kl.distance(kl.align(model.components_.T, PHI), PHI) < 0.05
    coder = SparseCoder(model.components_, transform_n_nonzero_coefs=1)
    codes = model.transform(ROWS)
    assert_allclose(codes, coder.transform(ROWS - model.offset_), atol=1e-9)
    assert np.linalg.norm(model.inverse_transform(codes) - ROWS, axis=1).max() < 1.2
    assert_array_equal(codes, KSVD(16, n_nonzero_coefs=1, random_state=0).fit_transform(ROWS))


def test_a_grid_search_works_alone_and_in_a_pipeline():
    alone = GridSearchCV(KSVD(random_state=0), {"n_components": [4, 8, 16]}, cv=2, n_jobs=2)
    assert alone.fit(ROWS).best_params_ == {"n_components": 16}
    pipeline = make_pipeline(KSVD(40, random_state=0), RidgeClassifier())
    search = GridSearchCV(pipeline, {"ksvd__n_nonzero_coefs": [1, 3]}, cv=2)
    assert search.fit(*load_digits(return_X_y=True)).best_score_ > 0.7


@pytest.mark.parametrize(
    ("model", "message"),
    [(KSVD(900), "n_components must be"), (KSVD(4, n_nonzero_coefs=5), "n_nonzero_coefs must be")],
)
def test_errors_use_the_estimators_names(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(ROWS)


def test_without_scikit_learn_the_import_names_the_extra():
    script = "import sys; sys.modules['sklearn'] = None; import ksvdlib.sklearn"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "'sklearn' extra" in run.stderr


def test_the_example_of_chapter_8_runs():
    page = (Path(__file__).parents[2] / "book" / "8-your-own.md").read_text("utf-8")
    (example,) = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    exec(example, names := {"signals": ROWS.T, "N_ATOMS": 16, "SPARSITY": 1})
    assert (names["codes"].shape, names["atoms"].shape) == ((900, 16), (16, 8))
