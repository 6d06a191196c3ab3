"""Images from files, which know where their pixels lie."""

import os
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arrays
from ._calls import Error, job, public
from ._engine import Levelbrush

Path = str | os.PathLike[str]


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(size for axis, size in enumerate(shape) if size > 1 or axis in (2, 3))


class Image:
    """What open() gives. numpy.asarray() takes it, as [time][z] y x [channel] without the axes of size 1."""

    def __init__(self, path: str, series: int, segmentation: Any) -> None:
        self.path = path
        self._series = series
        self._segmentation = segmentation
        self._image = segmentation.get_image()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(_arrays.to_array(self._image).reshape(self.shape), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process reads the file for itself."""
        return _reopen, (self.path, self._series)

    def __repr__(self) -> str:
        return f"<levelbrush.Image {self.path!r}: {self.shape} of {self.dtype}>"

    @property
    def shape(self) -> tuple[int, ...]:
        return _squeezed(_arrays.full_shape(self._image))

    @property
    def dtype(self) -> np.dtype[Any]:
        return _arrays.TYPES[int(self._image.get_sample_type())]

    @property
    def axes(self) -> str:
        """Such as "yx", "yxc" or "tzyx"."""
        sizes = zip("tzyxc", _arrays.full_shape(self._image), strict=True)
        return "".join(axis for axis, size in sizes if size > 1 or axis in "yx")

    @property
    def spacing(self) -> tuple[float, ...]:
        """The size of a pixel along x, y and z; 1 where unknown."""
        return tuple(self._image.get_spacing())

    @property
    def unit(self) -> str:
        """Of spacing and affine; "px" where unknown."""
        return str(self._image.get_unit())

    @property
    def affine(self) -> NDArray[np.float64]:
        """4×4, from (x, y, z, 1) to DICOM's patient system (LPS). Whole numbers are pixels' centres."""
        return np.vstack([np.reshape(self._image.get_affine(), (3, 4)), [0, 0, 0, 1]])

    @property
    def frame_interval(self) -> float:
        """The seconds between time points; 0 where unknown."""
        return float(self._image.get_frame_interval())

    @property
    def labels(self) -> NDArray[Any]:
        """A project's objects, in the image's shape without its channels; all 0 for a plain image."""
        labels = _arrays.to_array(self._segmentation.get_labels())
        return labels.reshape(_squeezed(labels.shape))


@public
def open(path: Path, *, series: int | None = None) -> Image:
    """An image file, a folder of slices, or a project. `series` picks one of several images, from 1."""
    if series is not None and series < 1:
        raise Error("series counts from 1")
    with job() as running:
        segmentation = Levelbrush.Segmentation.open(os.fspath(path), series or 0, running)
        if segmentation.get_image() is None:
            raise Error(" ".join(running.take_warnings()))
    return Image(os.path.abspath(path), series or 0, segmentation)


def _reopen(path: str, series: int) -> Image:
    return open(path, series=series or None)
