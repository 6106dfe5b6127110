"""Carries arrays between NumPy and Java's heap, with at most one copy."""

import ctypes
from typing import TYPE_CHECKING, Any

import jpype.nio
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._jvm import java, sarm

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Another type or layout is converted in pieces of about this size, which stay in the cache.
_PIECE_VALUES = 1 << 20
_MOST_BUFFER_BYTES = 1 << 31


def precision(dtype: DTypeLike) -> type[np.float32] | type[np.float64]:
    """float32 if that holds every value of the type."""
    return np.float32 if np.can_cast(dtype, np.float32) else np.float64


def java_dtype(dtype: DTypeLike) -> Any:
    types = sarm("tensor.DType")
    return types.FLOAT32 if precision(dtype) is np.float32 else types.FLOAT64


def _buffer(array: NDArray[Any]) -> Any:
    """Java's view of a contiguous array, which the caller keeps alive. It goes by address, to take read-only arrays."""
    memory = (ctypes.c_char * array.nbytes).from_address(array.ctypes.data)
    raw = jpype.nio.convertToDirectBuffer(memory).order(java("java.nio.ByteOrder").nativeOrder())
    return raw.asIntBuffer() if array.dtype == np.int32 else java_dtype(array.dtype).view(raw)


def to_tensor(array: NDArray[Any]) -> Any:
    if array.dtype.kind not in "buif" or array.ndim == 0:
        raise ValueError(f"expected an array of real numbers, not one of {array.dtype} with shape {array.shape}")

    def write(values: Any) -> None:
        row = array.size // max(1, len(array))
        step = max(1, _PIECE_VALUES // max(1, row))
        for first in range(0, len(array) if row else 0, step):
            piece = np.ascontiguousarray(array[first : first + step], precision(array.dtype))
            sarm("tensor.Buffers").copy(_buffer(piece), 0, values, first * row, piece.size)

    return sarm("tensor.Tensor").build(java_dtype(array.dtype), sarm("tensor.Shape").of(*array.shape), write)


def _read(source: Any, dtype: DTypeLike) -> NDArray[Any]:
    values = np.empty(source.limit(), dtype)
    for first in range(0, len(values), _PIECE_VALUES):
        piece = values[first : first + _PIECE_VALUES]
        sarm("tensor.Buffers").copy(source, first, _buffer(piece), 0, len(piece))
    return values


def from_tensor(tensor: Any) -> NDArray[Any]:
    return _read(tensor.values(), str(tensor.dtype().toString())).reshape(tuple(tensor.shape().extents()))


def ints(values: NDArray[Any]) -> Any:
    return jpype.JArray(jpype.JInt)(np.ascontiguousarray(values, np.int32))


def doubles(values: NDArray[Any]) -> Any:
    return jpype.JArray(jpype.JDouble)(np.ascontiguousarray(values, np.float64))


def to_samples(rows: Any) -> Any:
    """Of an array, or of compressed sparse rows, which stay sparse. The caller must keep the rows alive."""
    if isinstance(rows, np.ndarray):
        if rows.flags.c_contiguous and rows.dtype in (np.float32, np.float64) and 0 < rows.nbytes < _MOST_BUFFER_BYTES:
            return sarm("learn.data.Samples").viewing(_buffer(rows), sarm("tensor.Shape").of(*rows.shape))
        return sarm("learn.data.Samples").of(to_tensor(rows))
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    matrix = sarm("tensor.SparseMatrix").of(rows.shape[1], ints(rows.indptr), ints(rows.indices), to_tensor(rows.data))
    return sarm("learn.data.Samples").of(matrix)


def from_codes(codes: Any) -> "csr_array[Any]":
    from scipy.sparse import csr_array

    matrix = codes.coefficients()
    parts = from_tensor(matrix.values()), _read(matrix.indices(), np.int32), _read(matrix.starts(), np.int32)
    return csr_array(parts, shape=(int(matrix.rows()), int(matrix.columns())))
