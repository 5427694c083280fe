import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, decomposition, discriminant_analysis
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import facespace


@pytest.fixture(scope="module")
def wine():
    return datasets.load_wine(return_X_y=True)


@parametrize_with_checks([facespace.PCA(), facespace.LDA()])
def test_scikit_learn_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(40, 300), (300, 40)])
@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("n_components", [7, 0.6])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.uint8, 1e-7), (np.float32, 1e-3), (np.float64, 1e-7)])
def test_pca_equals_the_exact_one_of_scikit_learn(shape, whiten, n_components, dtype, tolerance):
    x = np.random.default_rng(1).uniform(0, 255, shape).astype(dtype)
    ours = facespace.PCA(n_components, whiten=whiten).fit(x)
    theirs = decomposition.PCA(n_components, whiten=whiten, svd_solver="full").fit(x.astype(float))
    for name in vars(theirs):
        if name.endswith("_") and not name.startswith("_"):
            assert_allclose(getattr(ours, name), getattr(theirs, name), tolerance, tolerance, err_msg=name)
    coefficients = theirs.transform(x)
    assert_allclose(ours.transform(x), coefficients, atol=255 * tolerance)
    assert_allclose(ours.inverse_transform(coefficients), theirs.inverse_transform(coefficients), atol=255 * tolerance)


def test_pca_keeps_no_more_than_the_rank_and_says_so():
    x = np.random.default_rng(2).normal(size=(10, 50))
    with pytest.warns(facespace.FacespaceWarning, match="only 9 axes"):
        assert facespace.PCA(30).fit(x).components_.shape == (9, 50)


@pytest.mark.parametrize("classes", [2, 3])
def test_unshrunk_lda_equals_that_of_scikit_learn(wine, classes):
    x, y = (part[wine[1] < classes] for part in wine)
    ours = facespace.LDA(shrinkage=0).fit(x, y)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(solver="eigen").fit(x, y)
    assert_array_equal(ours.predict(x), theirs.predict(x))
    assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-3)
    for name in ("means_", "priors_", "explained_variance_ratio_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-3)
    assert_allclose(ours.decision_function(x), (x @ ours.coef_.T + ours.intercept_).squeeze(), atol=1e-8)


def test_grid_search_over_a_pipeline_finds_the_better_size():  # Case 55.
    x, y = datasets.load_digits(return_X_y=True)
    pipeline = make_pipeline(facespace.PCA(), facespace.LDA())
    search = GridSearchCV(pipeline, {"pca__n_components": [2, 30], "lda__shrinkage": [0, 0.1]}, cv=3).fit(x, y)
    assert search.best_params_["pca__n_components"] == 30
    assert search.best_score_ > 0.9


@pytest.mark.parametrize(
    "estimator",
    [
        facespace.PCA(0),
        facespace.PCA(1.5),
        facespace.PCA("many"),
        facespace.LDA(-1),
        facespace.LDA(shrinkage="much"),
        facespace.LDA(shrinkage=1),
        facespace.LDA(class_weights="big"),
    ],
    ids=repr,
)
def test_bad_options_are_refused(wine, estimator):
    with pytest.raises(facespace.OptionError):
        estimator.fit(*wine)


@pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")
def test_whitening_drops_null_axes():  # Case 40.
    random = np.random.default_rng(3)
    x = random.normal(size=(50, 3)) @ random.normal(size=(3, 20))
    pca = facespace.PCA(10, whiten=True).fit(x)
    assert_allclose(pca.transform(x).var(axis=0, ddof=1), np.ones(3))
    assert np.abs(pca.transform(random.normal(size=(50, 20)))).max() < 10


@pytest.mark.parametrize("shape", [(700, 900), (900, 700)])
def test_signs_follow_one_rule_under_any_solver_order_or_batching(shape):  # Cases 41 and 43.
    x = np.random.default_rng(4).normal(size=shape) * 0.99 ** np.arange(shape[1])
    # A few axes come from Lanczos, and all of them from the dense solver.
    few, full = facespace.PCA(4).fit(x), facespace.PCA().fit(x)
    batched = facespace.PCA(4).partial_fit(x[:300]).partial_fit(x[300:])
    for other in (full, batched, facespace.PCA(4).fit(x[::-1])):
        assert_allclose(other.components_[:4], few.components_, atol=1e-6)
    assert (full.components_.max(axis=1) > -full.components_.min(axis=1)).all()
    assert_array_equal(facespace.PCA(4).fit_transform(x), few.transform(x))
    assert_allclose(few.explained_variance_ratio_, few.explained_variance_ / x.var(axis=0, ddof=1).sum())
    assert full.explained_variance_ratio_.sum() <= 1 + 1e-12


@pytest.mark.parametrize("call", [facespace.PCA().transform, facespace.LDA().predict])
def test_use_before_fitting_says_so(wine, call):  # Case 55.
    with pytest.raises(NotFittedError, match="not fitted"):
        call(wine[0])


@pytest.mark.parametrize("model", ["facespace.LDA()", "facespace.Recognizer('fisherfaces')"])
def test_discriminants_of_large_pictures_need_no_square_matrix(run_python, model):  # Case 45.
    run_python(f"""
import re, numpy as np, facespace
x = np.random.default_rng(0).integers(0, 256, (2000, 49152), np.uint8)
{model}.fit(x, np.arange(2000) % 20)
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
assert peak < 3 * 4 * x.size, peak
""")
