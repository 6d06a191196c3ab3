"""Between NumPy's arrays and the engine's images."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._calls import Error
from ._engine import GLib, Levelbrush

# In the order of LbSampleType.
TYPES = [np.dtype(code) for code in ("u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8")]


def is_volume(shape: tuple[int, ...]) -> bool:
    """Of three axes, a last one of up to 4 is taken for channels."""
    return len(shape) == 4 or (len(shape) == 3 and shape[-1] > 4)


def strokes(seeds: NDArray[Any]) -> NDArray[Any]:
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
    if native in TYPES:
        return array.astype(native, copy=False)
    if native.kind not in "biuf":
        raise Error(f"arrays must hold real numbers, not {array.dtype}")
    if native.kind == "b":
        return array.astype(np.uint8)
    fits_int32 = native.kind in "iu" and (array == array.astype(np.int32)).all()
    return array.astype(np.int32 if fits_int32 else np.float64)


def to_image(name: str, array: NDArray[Any], volume: bool, film: bool = False) -> Any:
    """The axes of `array` are [time][z] y x [channel]."""
    if array.ndim - volume - film not in (2, 3):
        kind = "a film" if film else "a volume" if volume else "a picture"
        raise Error(f"{name} cannot be {kind}: its shape is {array.shape}")
    stored = _storable(array)
    planes = int(np.prod(array.shape[: film + volume]))
    height, width, channels = (*array.shape[film + volume :], 1)[:3]
    samples = GLib.Bytes.new(stored.tobytes())
    image = Levelbrush.Image.new(width, height, planes, channels, TYPES.index(stored.dtype), samples)
    return image.with_frames(len(array)) if film else image


def full_shape(image: Any) -> tuple[int, ...]:
    return (
        image.get_frames(),
        image.get_depth(),
        image.get_height(),
        image.get_width(),
        image.get_channels(),
    )


def to_array(image: Any) -> NDArray[Any]:
    """With all five axes: time, z, y, x and channel."""
    samples = np.frombuffer(image.get_samples().get_data(), TYPES[image.get_sample_type()])
    return samples.reshape(full_shape(image)).copy()
