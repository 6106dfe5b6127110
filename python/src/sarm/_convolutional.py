"""Convolutional dictionaries of images."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from ._arrays import from_codes, from_tensor, to_samples, to_tensor
from ._dictionaries import learn
from ._estimator import Estimator, Seed
from ._jvm import sarm


class ConvDictionaryLearning(TransformerMixin, Estimator):
    """Learns filters F for images of (n, height, width) or (n, height, width, channels).

    Codes Z minimise ½ ‖x − F Z‖² + alpha ‖Z‖₁. Take the low frequencies off the images first.

    Parameters
    ----------
    n_components : the number of filters.
    size : the side of each.
    alpha : the penalty. The default is the root mean square of the pixels that `fit` is given.
    positive_code : allows no negative codes.
    rounds : the batches to learn from. By default the learner decides.
    random_state, backend, threads, verbose : as for `SarmClassifier`.
    """

    def __init__(
        self,
        n_components: int = 32,
        *,
        size: int = 8,
        alpha: float | None = None,
        positive_code: bool = False,
        rounds: int | None = None,
        random_state: Seed = 0,
        backend: str | None = None,
        threads: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.n_components = n_components
        self.size = size
        self.alpha = alpha
        self.positive_code = positive_code
        self.rounds = rounds
        self.random_state = random_state
        self.backend = backend
        self.threads = threads
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        images = check_array(X, allow_nd=True, dtype=self._floats)
        setting = self._setting(images.dtype, fitting=True)
        alpha = float(np.linalg.norm(images) / np.sqrt(images.size) if self.alpha is None else self.alpha)

        def work(options: Any) -> NDArray[Any]:
            builder = sarm("learn.dictionary.ConvLearner").builder().size(self.size).lambda_(alpha)
            if self.positive_code:
                builder.nonNegative()
            return learn(builder, self.n_components, self.rounds, images, options)

        self.components_ = setting.run(work)
        self.alpha_ = alpha
        self.image_size_ = images.shape[1:3]
        return self

    def transform(self, X: ArrayLike) -> "csr_array[Any]":
        """A row for each image, with its codes in the order (height, width, filters)."""
        check_is_fitted(self)
        images = check_array(X, allow_nd=True, dtype=self._floats)
        setting = self._setting(images.dtype)
        return setting.run(lambda on: from_codes(self._coder().encode(self._filters(), to_samples(images), on)))

    def inverse_transform(self, X: Any, size: tuple[int, int] | None = None) -> NDArray[Any]:
        """The images that some codes stand for. Their (height, width) is by default that of the images in `fit`."""
        check_is_fitted(self)
        rows = csr_array(check_array(X, accept_sparse="csr", dtype=self._floats))
        shape = (1, *(size or self.image_size_), len(self.components_))

        def work(options: Any) -> NDArray[Any]:
            maps = (to_tensor(rows[[row]].toarray().reshape(shape)) for row in range(rows.shape[0]))
            return np.concatenate([from_tensor(self._coder().reconstruct(self._filters(), z, options)) for z in maps])

        return self._setting(rows.dtype).run(work)

    def _filters(self) -> Any:
        return sarm("learn.coding.Dictionary").of(to_tensor(self.components_))

    def _coder(self) -> Any:
        lasso = sarm("learn.coding.ConvLasso").withLambda(self.alpha_)
        return lasso.nonNegative() if self.positive_code else lasso

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
