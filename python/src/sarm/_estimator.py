"""What all estimators share."""

from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from ._calls import Setting

Seed = int | np.random.RandomState | None

# Java checks the ranges. Only the types are checked here, since its methods would not be found for others.
_TYPES = [
    (Integral, "a whole number", ("n_components", "sparsity", "rounds", "axes", "threads")),
    (Real, "a number", ("alpha", "residual", "seconds")),
    (str, "a text", ("backend", "recipe")),
]


class Estimator(BaseEstimator):
    """An estimator with the parameters `backend` and `threads`, and perhaps `verbose` and `random_state`."""

    backend: str | None
    threads: int | None
    _floats: ClassVar[list[type]] = [np.float64, np.float32]

    def _setting(self, dtype: DTypeLike = np.float32, *, fitting: bool = False) -> Setting:
        for kind, noun, names in _TYPES:
            for name in names:
                value = getattr(self, name, None)
                if value is not None and not isinstance(value, kind):
                    raise ValueError(f"{name} must be {noun}, not {value!r}")
        if not fitting:
            return Setting(self.backend, self.threads, False, dtype)
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(1 << 31)
        return Setting(self.backend, self.threads, self.verbose, dtype, int(seed))
