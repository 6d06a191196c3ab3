"""Levelbrush's engine on NumPy arrays.

Images are [y, x], [y, x, channel], [z, y, x] or [z, y, x, channel]. Every function releases the
interpreter lock while it works, and may be called from several threads at once.
"""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._engine import GLib, Levelbrush

__all__ = ["Error", "classify", "devices", "mean", "noise", "segment"]

# In the order of LbSampleType.
_TYPES = [np.dtype(code) for code in ("u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8")]


class Error(ValueError):
    """The input makes no sense, or the work failed."""


def devices() -> list[str]:
    """The ids of the devices found, the fastest first."""
    return [device.get_id() for device in Levelbrush.Device.list()]


def segment(
    image: ArrayLike,
    seeds: ArrayLike | None = None,
    *,
    init: ArrayLike | None = None,
    model: str = "auto",
    spacing: Sequence[float] | None = None,
    device: str = "auto",
    **settings: float | bool,
) -> NDArray[Any]:
    """Labels for the objects under `seeds`: 0 for the background, then the seeds' numbers.

    In `seeds`, 0 is unpainted, 1 and up are objects, and 255 (65535 in uint16) or a negative number is
    background. `init` is a first contour. `spacing` is (x, y) or (x, y, z). `settings` are those of
    `levelbrush-cli segment`, such as split=True or smooth=2; write lambda as lambda_.
    """
    if model not in ("auto", "drlse"):
        raise Error(f"model must be 'auto' or 'drlse', not {model!r}")
    inputs = {}
    if seeds is not None:
        inputs["seeds"] = _strokes(np.asarray(seeds))
    if init is not None:
        inputs["init"] = np.asarray(init)
    if not inputs:
        raise Error("give seeds, a first contour (init), or both")
    volume = all(array.ndim == 3 for array in inputs.values())
    return _run(model, np.asarray(image), volume, device, settings, inputs, spacing)[..., 0]


def mean(
    image: ArrayLike,
    radius: int,
    mask: ArrayLike | None = None,
    *,
    volume: bool | None = None,
    device: str = "auto",
) -> NDArray[Any]:
    """The mean over a square window, of the pixels in `mask` alone; the others keep their values."""
    pixels = np.asarray(image)
    inputs = {} if mask is None else {"mask": np.asarray(mask) != 0}
    if volume is None:
        volume = inputs["mask"].ndim == 3 if inputs else _is_volume(pixels)
    result = _run("mean", pixels, volume, device, {"radius": radius}, inputs)
    return result.reshape(pixels.shape).astype(pixels.dtype, copy=False)


def noise(image: ArrayLike, *, volume: bool | None = None, device: str = "auto") -> NDArray[np.float64]:
    """The standard deviation of the noise (Immerkær's estimate), one value for each channel."""
    pixels = np.asarray(image)
    return _run("noise", pixels, _is_volume(pixels) if volume is None else volume, device, {}, {}).ravel()


def classify(
    image: ArrayLike, samples: ArrayLike, tolerance: int = 0, *, device: str = "auto"
) -> NDArray[np.uint8]:
    """255 where an 8-bit RGB pixel is within `tolerance` of one of the (r, g, b) `samples`; else 0."""
    pixels, colors = np.asarray(image), np.asarray(samples)
    if colors.size == 0 or colors.shape[-1:] != (3,) or not np.isin(colors, range(256)).all():
        raise Error("samples must be rows of r, g, b, each a whole number from 0 to 255")
    inputs = {"colors": colors.astype(np.uint8).reshape(1, -1, 3)}
    return _run("classify", pixels, pixels.ndim == 4, device, {"tolerance": tolerance}, inputs)[..., 0]


def _is_volume(array: NDArray[Any]) -> bool:
    """Of three axes, a last one of up to 4 is taken for channels."""
    return array.ndim == 4 or (array.ndim == 3 and array.shape[-1] > 4)


def _strokes(seeds: NDArray[Any]) -> NDArray[Any]:
    """Gives other types than uint8, uint16 and uint32 the background mark that the engine knows."""
    if seeds.dtype.kind not in "iuf" or (seeds.dtype.kind == "u" and seeds.dtype.itemsize <= 4):
        return seeds
    if not ((seeds == np.floor(seeds)) & (seeds < 2**32 - 1)).all():
        raise Error("seeds must be whole numbers")
    # With 254 in use as well, 255 is just the next object of a long count.
    if seeds.size and seeds.min() >= 0 and seeds.max() == 255 and not (seeds == 254).any():
        return seeds.astype(np.uint8)
    return np.where(seeds < 0, 2**32 - 1, seeds.astype(np.int64)).astype(np.uint32)


def _storable(array: NDArray[Any]) -> NDArray[Any]:
    """The same values in one of the engine's sample types."""
    native = array.dtype.newbyteorder("=")
    if native in _TYPES:
        return array.astype(native, copy=False)
    if native.kind not in "biuf":
        raise Error(f"arrays must hold real numbers, not {array.dtype}")
    if native.kind == "b":
        return array.astype(np.uint8)
    fits_int32 = native.kind in "iu" and (array == array.astype(np.int32)).all()
    return array.astype(np.int32 if fits_int32 else np.float64)


def _to_image(name: str, array: NDArray[Any], volume: bool) -> Any:
    if array.ndim - volume not in (2, 3):
        raise Error(f"{name} cannot be {'a volume' if volume else 'a picture'}: its shape is {array.shape}")
    stored = _storable(array)
    depth, height, width, channels = (*([] if volume else [1]), *array.shape, 1)[:4]
    samples = GLib.Bytes.new(stored.tobytes())
    return Levelbrush.Image.new(width, height, depth, channels, _TYPES.index(stored.dtype), samples)


def _with_spacing(image: Any, spacing: Sequence[float]) -> Any:
    if len(spacing) not in (2, 3) or not all(0 < size < math.inf for size in spacing):
        raise Error("spacing must be two or three positive numbers")
    return image.with_spacing(*(*spacing, 1)[:3], "px")


def _run(
    name: str,
    pixels: NDArray[Any],
    volume: bool,
    device: str,
    settings: Mapping[str, float | bool],
    inputs: Mapping[str, NDArray[Any]],
    spacing: Sequence[float] | None = None,
) -> NDArray[Any]:
    """The result always has a channel axis."""
    try:
        operation = Levelbrush.Operation.new(name)
        for key, value in settings.items():
            operation.set(key.rstrip("_"), str(value))
        for key, array in inputs.items():
            operation.set_property(key, _to_image(key, array, volume and key != "colors"))
        image = _to_image("image", pixels, volume)
        job = Levelbrush.Job.new(Levelbrush.Device.find(device))
        result = job.run(operation, image if spacing is None else _with_spacing(image, spacing))
    except GLib.Error as error:
        raise Error(error.message) from None

    for message in job.take_warnings():
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    shape = (result.get_depth(), result.get_height(), result.get_width(), result.get_channels())
    samples = np.frombuffer(result.get_samples().get_data(), _TYPES[result.get_sample_type()])
    return samples.reshape(shape if volume else shape[1:]).copy()
