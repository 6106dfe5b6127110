"""Convolutional dictionaries of images and volumes."""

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

    With `axes=3` the samples are volumes, which have a depth before the height, and so do their filters and codes.

    Codes Z minimise ½ ‖x − F Z‖² + alpha ‖Z‖₁. Take the low frequencies off the images first.

    Parameters
    ----------
    n_components : the number of filters.
    size : the side of each, or a side for each axis.
    axes : 2 for images, or 3 for volumes and video.
    alpha : the penalty. The default is the root mean square of the pixels that `fit` is given.
    positive_code : allows no negative codes.
    rounds : the batches to learn from. By default the learner decides.
    random_state, backend, threads, verbose : as for `SarmClassifier`.
    """

    def __init__(
        self,
        n_components: int = 32,
        *,
        size: int | tuple[int, ...] = 8,
        axes: int = 2,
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
        self.axes = axes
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
        sides = np.atleast_1d(self.size)
        if self.axes not in (2, 3):
            raise ValueError(f"axes must be 2 or 3, not {self.axes}")
        if sides.ndim > 1 or sides.dtype.kind not in "iu" or np.any(sides >= 2**31):
            raise ValueError(f"size must be a whole number below 2³¹, or one for each axis, not {self.size}")
        alpha = float(np.linalg.norm(images) / np.sqrt(images.size) if self.alpha is None else self.alpha)

        def work(options: Any) -> NDArray[Any]:
            builder = sarm("learn.dictionary.ConvLearner").builder().axes(self.axes).lambda_(alpha)
            builder.size(*sides.tolist())
            if self.positive_code:
                builder.nonNegative()
            return learn(builder, self.n_components, self.rounds, images, options)

        self.components_ = setting.run(work)
        self.alpha_ = alpha
        self.image_size_ = images.shape[1 : 1 + self.axes]
        return self

    def transform(self, X: ArrayLike) -> "csr_array[Any]":
        """A row for each image, with its codes in the order (height, width, filters)."""
        check_is_fitted(self)
        images = check_array(X, allow_nd=True, dtype=self._floats)
        setting = self._setting(images.dtype)
        return setting.run(lambda on: from_codes(self._coder().encode(self._filters(), to_samples(images), on)))

    def inverse_transform(self, X: Any, size: tuple[int, ...] | None = None) -> NDArray[Any]:
        """The images that some codes stand for. Their sides are by default those of the images in `fit`."""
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
        lasso = sarm("learn.coding.ConvLasso").withLambda(self.alpha_).axes(len(self.image_size_))
        return lasso.nonNegative() if self.positive_code else lasso

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
