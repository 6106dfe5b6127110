"""The estimators against scikit-learn's checks and its own answers."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.decomposition import sparse_encode
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from sarm import NMF, ConvDictionaryLearning, DictionaryLearning, SarmClassifier, SparseCoder

DIGITS = load_digits()
RANDOM = np.random.default_rng(0)
ATOMS = RANDOM.normal(size=(40, 16))
ATOMS /= np.linalg.norm(ATOMS, axis=1, keepdims=True)
SIGNALS = RANDOM.normal(size=(50, 16))


def expected_failures(estimator):
    reason = "weights scale the loss, but the layers, the kernel's scales and the calibration see each sample once"
    names = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return dict.fromkeys(names, reason) if isinstance(estimator, SarmClassifier) else {}


@parametrize_with_checks(
    [SarmClassifier(), SparseCoder(), DictionaryLearning(rounds=3), NMF(rounds=10)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_pipeline_is_searched_in_two_processes():
    steps = make_pipeline(
        NMF(24, rounds=10), DictionaryLearning(20, rounds=3), SparseCoder(np.eye(20)), SarmClassifier("linear")
    )
    search = GridSearchCV(steps, {"dictionarylearning__sparsity": [2, 4]}, cv=2, n_jobs=2, error_score="raise")
    assert search.fit(DIGITS.data[:400], DIGITS.target[:400]).best_score_ > 0.6


def test_codes_are_those_of_scikit_learn():
    codes = SparseCoder(ATOMS, sparsity=4, pursuit="omp").transform(SIGNALS)
    assert sparse.issparse(codes)
    np.testing.assert_allclose(codes.toarray(), sparse_encode(SIGNALS, ATOMS, algorithm="omp", n_nonzero_coefs=4))
    lasso = SparseCoder(ATOMS, alpha=0.5).transform(SIGNALS).toarray()
    np.testing.assert_allclose(lasso, sparse_encode(SIGNALS, ATOMS, alpha=0.5), atol=1e-8)


def read_only(rows):
    rows = rows.copy()
    rows.flags.writeable = False
    return rows


@pytest.mark.parametrize(
    "form",
    [np.asfortranarray, read_only, sparse.coo_array, np.ndarray.tolist, lambda rows: rows.astype(">f8"), np.int8],
)
def test_any_layout_or_type_gives_the_same_codes(form):
    whole = np.rint(5 * SIGNALS)
    coder = SparseCoder(ATOMS, sparsity=3)
    np.testing.assert_allclose(coder.transform(form(whole)).toarray(), coder.transform(whole).toarray())


def test_a_large_array_crosses_whole():
    rows = RANDOM.normal(size=(300_000, 4)).astype(np.float32)
    coder = SparseCoder(np.eye(4), sparsity=4)
    np.testing.assert_allclose(coder.inverse_transform(coder.transform(rows)), rows, atol=1e-5)


def test_nmf_factorises_a_product_of_low_rank():
    product = RANDOM.exponential(size=(200, 3)) ** 2 @ RANDOM.exponential(size=(3, 12)) ** 2
    nmf = NMF(3).fit(product)
    assert nmf.components_.min() >= 0
    assert np.linalg.norm(nmf.inverse_transform(nmf.transform(product)) - product) < 0.02 * np.linalg.norm(product)


@pytest.mark.parametrize(
    ("shape", "size", "filters"), [((6, 8, 8), 3, (4, 3, 3)), ((2, 3, 8, 8), (2, 1, 3), (4, 2, 1, 3))]
)
def test_convolutional_codes_rebuild_their_images(shape, size, filters):
    images = DIGITS.images[:6].astype(np.float32).reshape(shape)
    learner = ConvDictionaryLearning(4, size=size, axes=len(shape) - 1, alpha=0.3, rounds=2)
    model = pickle.loads(pickle.dumps(learner.fit(images)))
    codes = model.transform(images)
    assert model.components_.shape == filters
    assert codes.shape == (len(images), 4 * images[0].size)
    assert np.linalg.norm(model.inverse_transform(codes) - images) < 0.1 * np.linalg.norm(images)


def test_classes_keep_their_type_and_order():
    names = np.array(["b10", "b9", "A", "é"])[DIGITS.target[:200] % 4]
    model = SarmClassifier().fit(DIGITS.data[:200], names)
    assert list(model.classes_) == sorted(set(names))
    assert (model.classes_[model.predict_proba(DIGITS.data[:200]).argmax(axis=1)] == names).mean() > 0.95


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SparseCoder(ATOMS).transform(SIGNALS[:, :5]), "16"),
        (lambda: SparseCoder(ATOMS, sparsity=0).transform(SIGNALS), "sparsity"),
        (lambda: SparseCoder(ATOMS, sparsity=2.5).transform(SIGNALS), "sparsity must be a whole number"),
        (lambda: SparseCoder(ATOMS, sparsity=2**40).transform(SIGNALS), "too large"),
        (lambda: SparseCoder(ATOMS, sparsity=2, alpha=1).transform(SIGNALS), "not both"),
        (lambda: SparseCoder(ATOMS, backend="abacus").transform(SIGNALS), "abacus"),
        (lambda: SparseCoder(ATOMS).transform(SIGNALS * np.inf), "infinity"),
        (lambda: DictionaryLearning(4, method="mod").fit(SIGNALS), "mod"),
        (lambda: SarmClassifier("sarm-fsat").fit(SIGNALS, np.arange(50) % 2), "sarm-fast"),
        (lambda: SarmClassifier(settings={"head.colour": 1}).fit(SIGNALS, np.arange(50) % 2), "colour"),
        (lambda: ConvDictionaryLearning().fit(SIGNALS), "images"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
