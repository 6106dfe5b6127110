"""Stages of Spark ML for PySpark, which must be installed. They run in Spark's own JVMs, which need `jars()`."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self, TypedDict, TypeVar, Unpack

from pyspark import SparkContext
from pyspark.ml.param import Param, TypeConverters
from pyspark.ml.util import JavaMLReadable, JavaMLReader, JavaMLWritable
from pyspark.ml.wrapper import JavaEstimator, JavaModel, JavaParams

from ._jvm import HOME

__all__ = ["DictionaryLearning", "SarmClassifier", "SarmModel", "SdsnClassifier", "SparseCoding", "jars"]

_PACKAGE = "dev.sarm.spark"
_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "Param": TypeConverters.toString,
    "BooleanParam": TypeConverters.toBoolean,
    "IntParam": TypeConverters.toInt,
    "LongParam": TypeConverters.toInt,
    "DoubleParam": TypeConverters.toFloat,
    "IntArrayParam": TypeConverters.toListInt,
    "StringArrayParam": TypeConverters.toListString,
}

# PySpark finds the wrapper of a loaded stage by importing the name of its Java class.
sys.modules[_PACKAGE] = sys.modules[__name__]

_S = TypeVar("_S", bound="_Stage")
File = str | os.PathLike[str]


def jars() -> str:
    """The value for `spark.jars`, which must be set before the first session starts."""
    return ",".join(jar.as_uri() for jar in sorted(HOME.glob("*/*.jar")))


def _java(name: str) -> Any:
    """A class in the driver's JVM."""
    if SparkContext._active_spark_context is None:
        raise RuntimeError("sarm's stages need a running SparkSession, and not one of Spark Connect")
    found = getattr(SparkContext._jvm, name)
    if type(found).__name__ == "JavaPackage":
        raise RuntimeError("Spark lacks sarm's jars; start it with .config('spark.jars', sarm.spark.jars())")
    return found


def _path(file: File) -> Any:
    return _java("java.io.File")(os.path.abspath(file)).toPath()


class _Reader(JavaMLReader[_S]):
    @classmethod
    def _load_java_obj(cls, clazz: Any) -> Any:
        return _java(clazz._java_class)


class _Stage(JavaParams, JavaMLReadable[Any], JavaMLWritable):
    """Takes its parameters, with their descriptions and defaults, from its Java class."""

    _java_class: ClassVar[str]

    featuresCol: Param[str]
    backend: Param[str]

    def __init__(self, java_stage: Any = None) -> None:
        super().__init__()
        stage = self._java_obj = java_stage or _java(self._java_class)(self.uid)
        self._resetUid(stage.uid())
        for param in stage.params():
            convert = _CONVERTERS[param.getClass().getSimpleName()]
            setattr(self, param.name(), Param(self, param.name(), param.doc(), convert))
            self._params = None
            default = stage.getDefault(param).get()
            self._setDefault(**{param.name(): list(default) if convert.__name__.startswith("toList") else default})
        self._transfer_params_from_java()

    def setParams(self, **params: Any) -> Self:
        """Sets parameters by name. `lambda` is a keyword of Python, so it is `lambda_` here."""
        for name, value in params.items():
            if not hasattr(self, name.rstrip("_")):
                raise TypeError(f"{type(self).__name__} has no parameter '{name}'; explainParams() lists them")
            self._set(**{name.rstrip("_"): value})
        return self

    @classmethod
    def read(cls) -> JavaMLReader[Self]:
        return _Reader(cls)

    @classmethod
    def load(cls, path: str) -> Self:
        return cls.read().load(path)


class SarmModel(_Stage, JavaModel):
    """Adds `prediction` and `scores`, and calibrated probabilities if `probabilityCol` names a column."""

    _java_class = f"{_PACKAGE}.SarmModel"

    @classmethod
    def fromFile(cls, file: File) -> Self:
        """Wraps a model that the command or `sarm.SarmClassifier` saved on the driver."""
        return cls(_java(cls._java_class).of(_java("dev.sarm.io.ModelFile").load(_path(file))))

    def toFile(self, file: File) -> None:
        """Writes an ordinary model file on the driver."""
        stage: Any = self._java_obj
        _java("dev.sarm.io.ModelFile").save(stage.classifier(), _path(file))

    @property
    def classes(self) -> list[str]:
        """The names of the classes, in the order of the scores."""
        stage: Any = self._java_obj
        return list(stage.classifier().classes().toArray())


class SparseCoding(_Stage, JavaModel):
    """Adds sparse `codes`."""

    _java_class = f"{_PACKAGE}.SparseCoding"

    @classmethod
    def fromFile(cls, file: File) -> Self:
        """Wraps a dictionary on the driver, such as an `.npy` with one atom in each row."""
        atoms = _java("dev.sarm.io.DataFiles").readTensor(_path(file))
        return cls(_java(cls._java_class).of(_java("dev.sarm.learn.coding.Dictionary").of(atoms)))

    def toFile(self, file: File) -> None:
        """Writes the atoms as an `.npy` on the driver."""
        stage: Any = self._java_obj
        _java("dev.sarm.io.DataFiles").writeNpy(stage.dictionary().atoms(), _path(file))


class _FitParams(TypedDict, total=False):
    featuresCol: str
    backend: str
    shape: Sequence[int]
    seed: int
    parts: int
    sampleSize: int


class _ClassifierParams(_FitParams, total=False):
    recipe: str
    changes: Sequence[str]
    balanceClasses: bool
    labelCol: str
    predictionCol: str
    scoresCol: str
    probabilityCol: str


class _DictionaryParams(_FitParams, total=False):
    atoms: int
    sparsity: int
    lambda_: float
    passes: int
    codesCol: str


class SarmClassifier(_Stage, JavaEstimator[SarmModel]):
    """Fits a recipe: its layers on the driver's sample of the rows, and its head on all of them."""

    _java_class = f"{_PACKAGE}.SarmClassifier"

    recipe: Param[str]
    changes: Param[list[str]]

    def __init__(self, **params: Unpack[_ClassifierParams]) -> None:
        super().__init__()
        self.setParams(**params)

    def _create_model(self, java_model: Any) -> SarmModel:
        return SarmModel(java_model)


class SdsnClassifier(SarmClassifier):
    """A `SarmClassifier` whose recipe is `sdsn-sigmoid`, for rows that are not images."""

    _java_class = f"{_PACKAGE}.SdsnClassifier"


class DictionaryLearning(_Stage, JavaEstimator[SparseCoding]):
    """Learns a dictionary: online on the driver's sample of the rows, and then in passes over all of them."""

    _java_class = f"{_PACKAGE}.DictionaryLearning"

    atoms: Param[int]
    sparsity: Param[int]

    def __init__(self, **params: Unpack[_DictionaryParams]) -> None:
        super().__init__()
        self.setParams(**params)

    def _create_model(self, java_model: Any) -> SparseCoding:
        return SparseCoding(java_model)
