"""Sparse coders and dictionary learners, as transformers of scikit-learn."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ._arrays import from_codes, from_tensor, to_samples, to_tensor
from ._estimator import Estimator, Seed
from ._jvm import java, sarm

_USUAL_SPARSITY = 8


class Coding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Codes rows in the atoms of `components_`. It computes in float32 for float32 rows, and otherwise in float64."""

    components_: NDArray[Any]

    def _coder(self) -> Any:
        raise NotImplementedError

    def _rows(self, X: Any, *, reset: bool) -> Any:
        # To transform, Java finds NaN and infinity as it reads the rows, which saves a pass over them.
        return validate_data(self, X, accept_sparse="csr", dtype=self._floats, ensure_all_finite=reset, reset=reset)

    def _atoms(self) -> NDArray[Any]:
        check_is_fitted(self, "components_")
        return self.components_

    def transform(self, X: Any) -> "csr_array[Any]":
        """The codes Z, for which X ≈ Z @ components_."""
        atoms = self._atoms()
        X = self._rows(X, reset=False)

        def work(options: Any) -> "csr_array[Any]":
            dictionary = sarm("learn.coding.Dictionary").of(to_tensor(atoms))
            return from_codes(self._coder().encode(dictionary, to_samples(X), options))

        try:
            return self._setting(X.dtype).run(work)
        except ValueError:
            assert_all_finite(X, input_name="X")  # Says it in scikit-learn's words.
            raise

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """The rows that some codes stand for."""
        return np.asarray(check_array(X, accept_sparse="csr") @ self._atoms())

    @property
    def _n_features_out(self) -> int:
        return len(self._atoms())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def learn(builder: Any, atoms: int, rounds: int | None, samples: Any, options: Any) -> NDArray[Any]:
    builder.atoms(atoms).options(options)
    if rounds is not None:
        builder.rounds(rounds)
    return from_tensor(builder.build().fit(to_samples(samples)).atoms())


def _coder(method: str, sparsity: int | None, residual: float | None, alpha: float | None, positive: bool) -> Any:
    if alpha is not None:
        if sparsity is not None or residual is not None:
            raise ValueError("give alpha, or sparsity and residual, but not both")
        lasso = sarm("learn.coding.Lasso").withLambda(float(alpha))
        return lasso.nonNegative() if positive else lasso
    if method not in ("ormp", "omp", "shortlist"):
        raise ValueError(f"pursuit must be 'ormp', 'omp' or 'shortlist', not {method!r}")
    by_lists = positive or method == "shortlist"
    kind = sarm("learn.coding.Shortlists" if by_lists else "learn.coding.Omp")
    if residual is None:
        coder = kind.withSparsity(_USUAL_SPARSITY if sparsity is None else sparsity)
    else:
        coder = kind.withResidual(float(residual))
        coder = coder if sparsity is None else coder.atMost(sparsity)
    if by_lists:
        return coder.nonNegative() if positive else coder
    return coder.orderRecursive() if method == "ormp" else coder


class SparseCoder(Coding):
    """Codes rows in a given dictionary, by pursuit or by the lasso.

    Parameters
    ----------
    dictionary : the atoms as rows, of any norm. With none, the rows that `fit` is given are the atoms.
    sparsity : the most atoms in a code. The default is 8, or no limit with `residual`.
    residual : the norm of a row's residual at which pursuit stops.
    alpha : codes by the lasso, ½ ‖x − z D‖² + alpha ‖z‖₁, in place of pursuit.
    pursuit : "ormp" takes the atom that lowers the residual most, "omp" the best correlated one, and "shortlist" is
        a faster "ormp" for large dictionaries.
    positive_code : allows no negative codes. Pursuit then goes by shortlists.
    backend, threads : as for `SarmClassifier`.
    """

    def __init__(
        self,
        dictionary: ArrayLike | None = None,
        *,
        sparsity: int | None = None,
        residual: float | None = None,
        alpha: float | None = None,
        pursuit: Literal["ormp", "omp", "shortlist"] = "ormp",
        positive_code: bool = False,
        backend: str | None = None,
        threads: int | None = None,
    ) -> None:
        self.dictionary = dictionary
        self.sparsity = sparsity
        self.residual = residual
        self.alpha = alpha
        self.pursuit = pursuit
        self.positive_code = positive_code
        self.backend = backend
        self.threads = threads

    def fit(self, X: Any, y: None = None) -> Self:
        """This is not needed if there is a dictionary."""
        X = self._rows(X, reset=True)
        if self.dictionary is not None:
            self.components_ = self._atoms()
        else:
            self.components_ = X.copy() if isinstance(X, np.ndarray) else X.toarray()
        return self

    def _atoms(self) -> NDArray[Any]:
        if self.dictionary is None:
            return super()._atoms()
        return np.asarray(check_array(self.dictionary, dtype=self._floats, input_name="dictionary"))

    def _coder(self) -> Any:
        return _coder(self.pursuit, self.sparsity, self.residual, self.alpha, self.positive_code)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.dictionary is None
        return tags


class DictionaryLearning(Coding):
    """Learns unit atoms in which rows have sparse codes.

    Parameters
    ----------
    n_components : the number of atoms. The default is the number of features.
    sparsity, residual, alpha, positive_code : as for `SparseCoder`, both to learn and to transform.
    positive_dict : allows no negative values in the atoms.
    method : "ksvd", "online" or "minibatch". The default is chosen from the sizes, as by `sarm learn`.
    rounds : passes for "ksvd", and otherwise batches. By default the learner decides.
    seconds : ends the fit within about this time.
    random_state, backend, threads, verbose : as for `SarmClassifier`.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        sparsity: int | None = None,
        residual: float | None = None,
        alpha: float | None = None,
        positive_code: bool = False,
        positive_dict: bool = False,
        method: Literal["ksvd", "online", "minibatch"] | None = None,
        rounds: int | None = None,
        seconds: float | None = None,
        random_state: Seed = 0,
        backend: str | None = None,
        threads: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.n_components = n_components
        self.sparsity = sparsity
        self.residual = residual
        self.alpha = alpha
        self.positive_code = positive_code
        self.positive_dict = positive_dict
        self.method = method
        self.rounds = rounds
        self.seconds = seconds
        self.random_state = random_state
        self.backend = backend
        self.threads = threads
        self.verbose = verbose

    def fit(self, X: Any, y: None = None) -> Self:
        X = self._rows(X, reset=True)
        atoms = X.shape[1] if self.n_components is None else self.n_components

        def work(options: Any) -> NDArray[Any]:
            builder = self._builder(atoms, X.shape[0])
            if self.positive_dict:
                builder.nonNegativeAtoms()
            if self.seconds is not None:
                builder.timeLimit(java("java.time.Duration").ofNanos(round(1e9 * self.seconds)))
            return learn(builder, atoms, self.rounds, X, options)

        self.components_ = self._setting(X.dtype, fitting=True).run(work)
        return self

    def _builder(self, atoms: int, samples: int) -> Any:
        large = sarm("learn.dictionary.MiniBatchLearner")
        signed_pursuit = self.alpha is None and not self.positive_code
        match self.method or ("minibatch" if large.suits(atoms, samples) else "ksvd" if signed_pursuit else "online"):
            case "ksvd" if signed_pursuit:
                return sarm("learn.dictionary.KSvd").builder().coder(self._coder())
            case "ksvd":
                raise ValueError("method 'ksvd' takes neither alpha nor positive_code")
            case "online":
                return sarm("learn.dictionary.OnlineLearner").builder().coder(self._coder())
            case "minibatch" if signed_pursuit and self.residual is None:
                return large.builder().sparsity(_USUAL_SPARSITY if self.sparsity is None else self.sparsity)
            case "minibatch":
                return large.builder().coder(self._coder())
        raise ValueError(f"method must be 'ksvd', 'online' or 'minibatch', not {self.method!r}")

    def _coder(self) -> Any:
        return _coder("ormp", self.sparsity, self.residual, self.alpha, self.positive_code)


class NMF(Coding):
    """Non-negative matrix factorisation: X ≈ Z @ components_, with unit atoms and no negative value in either.

    Parameters
    ----------
    n_components : the rank. The default is the number of features.
    alpha : a penalty on the sum of the codes.
    sparsity : the most atoms in a code, in place of that penalty.
    rounds : the passes. By default they go on while the error falls.
    random_state, backend, threads, verbose : as for `SarmClassifier`.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        alpha: float = 0.0,
        sparsity: int | None = None,
        rounds: int | None = None,
        random_state: Seed = 0,
        backend: str | None = None,
        threads: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.sparsity = sparsity
        self.rounds = rounds
        self.random_state = random_state
        self.backend = backend
        self.threads = threads
        self.verbose = verbose

    def fit(self, X: Any, y: None = None) -> Self:
        X = self._rows(X, reset=True)
        check_non_negative(X, "NMF")
        atoms = X.shape[1] if self.n_components is None else self.n_components
        setting = self._setting(X.dtype, fitting=True)
        self.components_ = setting.run(lambda options: learn(self._builder(), atoms, self.rounds, X, options))
        return self

    def _builder(self) -> Any:
        builder = sarm("learn.dictionary.Nmf").builder()
        if self.sparsity is None:
            return builder.lambda_(float(self.alpha))
        if self.alpha:
            raise ValueError("give alpha or sparsity, but not both")
        return builder.sparsity(self.sparsity)

    def _coder(self) -> Any:
        return self._builder().atoms(len(self.components_)).build().coder()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
