"""Recipes as a classifier of scikit-learn."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._arrays import doubles, from_tensor, ints, to_samples
from ._calls import translated
from ._estimator import Estimator, Seed
from ._jvm import java, path, sarm

File = str | os.PathLike[str]


class SarmClassifier(ClassifierMixin, Estimator):
    """Classifies images of (n, height, width) or (n, height, width, channels), or dense or sparse rows.

    Parameters
    ----------
    recipe : the name of a built-in recipe, or a recipe as JSON. The default suits the shape of the samples.
    settings : changes to the recipe, as the command's `--set` makes them: ``{"layer3.atoms": 512}``.
    class_weight : "balanced", or a weight for some classes. By default classes count equally only where one
        outnumbers another more than tenfold; an empty dict turns that off.
    random_state : the seed.
    backend : "java", "native" or "cuda". The default is the fastest on the processor.
    threads : the most to use. The default is all cores.
    verbose : whether to show progress. By default a long fit shows it on a terminal or in a notebook.
    """

    def __init__(
        self,
        recipe: str | None = None,
        *,
        settings: Mapping[str, object] | None = None,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        random_state: Seed = 0,
        backend: str | None = None,
        threads: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.class_weight = class_weight
        self.random_state = random_state
        self.backend = backend
        self.threads = threads
        self.verbose = verbose

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", allow_nd=True, ensure_min_samples=2)
        check_classification_targets(y)
        classes, positions = np.unique(y, return_inverse=True)
        weights = self._weights(y, sample_weight)

        def work(options: Any) -> Any:
            names = java("java.util.ArrayList")([_name(each) for each in classes])
            labels = sarm("learn.data.Labels").of(names).at(ints(positions))
            data = sarm("learn.data.Dataset")(to_samples(X), labels)
            if weights is not None:
                data = data.withWeights(doubles(weights))
            return self._recipe(data.samples()).fit(data, options)

        self._model = self._setting(fitting=True).run(work)
        self.classes_ = classes[np.isin([_name(each) for each in classes], self._names())]
        return self

    def _weights(self, y: ArrayLike, sample_weight: ArrayLike | None) -> NDArray[Any] | None:
        if sample_weight is None and self.class_weight is None:
            return None
        weights: NDArray[Any] = compute_sample_weight(self.class_weight, y)
        if sample_weight is None:
            return weights
        factors = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
        check_consistent_length(factors, y)
        if factors.ndim != 1:
            raise ValueError(f"sample_weight needs one number for each sample, but its shape is {factors.shape}")
        if not factors.any():
            raise ValueError("every sample_weight is zero")
        weights *= factors
        return weights

    def _recipe(self, samples: Any) -> Any:
        recipes = sarm("learn.Recipe")
        if self.recipe is None:
            recipe = recipes.defaultFor(samples)
        else:
            recipe = recipes.parse(self.recipe) if self.recipe.lstrip().startswith("{") else recipes.named(self.recipe)
        changes = (self.settings or {}).items()
        return recipe.with_(*(f"{key}={json.dumps(value, default=np.generic.item)}" for key, value in changes))

    def _names(self) -> list[str]:
        return [str(name) for name in self._model.classes()]

    def _answer(self, X: Any, kind: str) -> NDArray[Any]:
        """The scores or probabilities, with their columns in the order of `classes_`."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", allow_nd=True, reset=False)
        found = self._setting().run(lambda on: from_tensor(getattr(self._model.with_(on), kind)(to_samples(X))))
        columns = {name: column for column, name in enumerate(self._names())}
        return found[:, [columns[_name(each)] for each in self.classes_]]

    def predict(self, X: Any) -> NDArray[Any]:
        best = self._answer(X, "scores").argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """Calibrated probabilities: of the answers that are given with 0.9, about 90% are right."""
        return self._answer(X, "probabilities")

    def decision_function(self, X: Any) -> NDArray[Any]:
        """A score for each class, or of two classes the lead of the second."""
        scores = self._answer(X, "scores")
        return np.diff(scores)[:, 0] if len(self.classes_) == 2 else scores

    def save(self, file: File) -> None:
        """Writes a model file, which the command and the Java library read too."""
        check_is_fitted(self)
        with translated():
            sarm("io.ModelFile").save(self._model, path(file))

    @classmethod
    def load(cls, file: File) -> Self:
        """Reads a model file. Its classes are numbers if they all are whole ones, and otherwise texts."""
        with translated():
            model = sarm("io.ModelFile").load(path(file))
        loaded = cls(str(model.recipe().toJson()), random_state=int(model.seed()))
        loaded._model = model
        names = loaded._names()
        whole = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", name) for name in names)
        loaded.classes_ = np.unique([int(name) for name in names] if whole else names)
        loaded.n_features_in_ = int(model.inputShape().extent(0))
        return loaded

    def export(self, file: File) -> list[str]:
        """Writes the model as ONNX, and returns a line for each of its inputs and outputs."""
        check_is_fitted(self)
        with translated():
            return [str(line) for line in sarm("io.OnnxFile").write(self._model, path(file))]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.three_d_array = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_model" in state:
            with tempfile.TemporaryDirectory() as folder:
                self.save(Path(folder, "model"))
                state["_model"] = Path(folder, "model").read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "model").write_bytes(state["_model"])
                self._model = self.load(Path(folder, "model"))._model


def _name(label: object) -> str:
    """As the command names a class that it reads from a file: 3, not 3.0."""
    return str(int(label) if isinstance(label, float | np.floating) else label)
