"""Denoising and inpainting."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import from_tensor, to_tensor
from ._calls import Setting
from ._jvm import sarm


def denoise(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    effort: Literal["normal", "best"] = "normal",
    backend: str | None = None,
    threads: int | None = None,
    verbose: bool | None = None,
) -> NDArray[Any]:
    """Removes the noise of an image of (height, width) or (height, width, channels).

    `sigma` is the deviation of white noise, in the image's own units. Without it, the noise is estimated. An image of
    whole numbers comes back in its own type, and any other as float32.
    """
    if effort not in ("normal", "best"):
        raise ValueError(f"effort must be 'normal' or 'best', not {effort!r}")
    pixels = np.asarray(image)

    def work(options: Any) -> NDArray[Any]:
        denoisers = sarm("learn.restore.Denoiser")
        denoiser = denoisers.estimatingSigma() if sigma is None else denoisers.withSigma(float(sigma))
        denoiser = denoiser.withEffort(denoisers.Effort.valueOf(effort.upper()))
        return from_tensor(denoiser.denoise(to_tensor(pixels), options).image())

    return _like(pixels, Setting(backend, threads, verbose).run(work))


def inpaint(
    image: ArrayLike,
    mask: ArrayLike,
    *,
    backend: str | None = None,
    threads: int | None = None,
    verbose: bool | None = None,
) -> NDArray[Any]:
    """Fills in the pixels at which a mask of (height, width) is not zero. Shapes and types are as for `denoise`."""
    pixels = np.asarray(image)

    def work(options: Any) -> NDArray[Any]:
        missing = to_tensor(np.asarray(mask))
        return from_tensor(sarm("learn.restore.Inpainter").inpaint(to_tensor(pixels), missing, options))

    return _like(pixels, Setting(backend, threads, verbose).run(work))


def _like(original: NDArray[Any], restored: NDArray[Any]) -> NDArray[Any]:
    if original.dtype.kind not in "ui":
        return restored
    limits = np.iinfo(original.dtype)
    whole: NDArray[Any] = np.clip(np.rint(restored), limits.min, limits.max).astype(original.dtype)
    return whole
