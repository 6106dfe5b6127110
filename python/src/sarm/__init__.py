"""Sparse coding with scikit-learn's interface. The work is done by sarm's jars, in a JVM within this process."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._restoration import denoise, inpaint

if TYPE_CHECKING:
    from ._classifier import SarmClassifier
    from ._convolutional import ConvDictionaryLearning
    from ._dictionaries import NMF, DictionaryLearning, SparseCoder

__all__ = ["NMF", "ConvDictionaryLearning", "DictionaryLearning", "SarmClassifier", "SparseCoder", "denoise", "inpaint"]

# Importing scikit-learn takes a second, which the command and the functions need not wait for.
_MODULES = {
    "SarmClassifier": "._classifier",
    "ConvDictionaryLearning": "._convolutional",
    "DictionaryLearning": "._dictionaries",
    "NMF": "._dictionaries",
    "SparseCoder": "._dictionaries",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'sarm' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
