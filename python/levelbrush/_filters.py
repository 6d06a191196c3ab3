"""Filters: an image in, an array out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._calls import Error, job, operation, public
from ._image import Image


@public
def mean(
    image: ArrayLike,
    radius: int,
    mask: ArrayLike | None = None,
    *,
    volume: bool | None = None,
    device: str = "auto",
) -> NDArray[Any]:
    """The mean over a square window, of the pixels in `mask` alone; the others keep their values."""
    pixels = image if isinstance(image, Image) else np.asarray(image)
    inputs = {}
    if mask is not None:
        inside = np.asarray(mask, bool)
        volume = inside.ndim == 3 if volume is None else volume
        inputs["mask"] = _arrays.to_image("mask", inside, volume)
    with job(device) as running:
        result = _run(running, operation("mean", {"radius": radius}), pixels, volume, inputs)
    return result.reshape(pixels.shape).astype(pixels.dtype, copy=False)


@public
def noise(image: ArrayLike, *, volume: bool | None = None, device: str = "auto") -> NDArray[np.float64]:
    """The standard deviation of the noise (Immerkær's estimate), for each channel of the first time point."""
    with job(device) as running:
        return _run(running, operation("noise", {}), image, volume, {})[0, 0, 0, 0, :]


@public
def classify(
    image: ArrayLike, samples: ArrayLike, tolerance: int = 0, *, device: str = "auto"
) -> NDArray[np.uint8]:
    """255 where an 8-bit RGB pixel is within `tolerance` of one of the (r, g, b) `samples`; else 0."""
    pixels = image if isinstance(image, Image) else np.asarray(image)
    colors = np.asarray(samples)
    if colors.size == 0 or colors.shape[-1:] != (3,) or not np.isin(colors, range(256)).all():
        raise Error("samples must be rows of r, g, b, each a whole number from 0 to 255")
    inputs = {"colors": _arrays.to_image("colors", colors.astype(np.uint8).reshape(1, -1, 3), False)}
    with job(device) as running:
        made = operation("classify", {"tolerance": tolerance})
        return _run(running, made, pixels, len(pixels.shape) == 4, inputs).reshape(pixels.shape[:-1])


def _run(
    running: Any, made: Any, image: ArrayLike, volume: bool | None, inputs: Mapping[str, Any]
) -> NDArray[Any]:
    for key, value in inputs.items():
        made.set_property(key, value)
    if isinstance(image, Image):
        return _arrays.to_array(running.run(made, image._image))
    pixels = np.asarray(image)
    volume = _arrays.is_volume(pixels.shape) if volume is None else volume
    return _arrays.to_array(running.run(made, _arrays.to_image("image", pixels, volume)))
