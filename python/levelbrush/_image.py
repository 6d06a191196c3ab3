"""Images from files, which know where their pixels lie."""

import operator
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arrays
from ._calls import Error, job, public
from ._engine import Levelbrush

Path = str | os.PathLike[str]
Region = tuple[int, int, int, int]


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(size for axis, size in enumerate(shape) if size > 1 or axis in (2, 3))


class Image:
    """What open() gives. numpy.asarray() takes it, as [time][z] y x [channel] without the axes of size 1."""

    def __init__(self, path: str, series: int, region: Region | None, level: int, running: Any) -> None:
        self.path = os.path.abspath(path)
        self._choice = (series, region, level)
        self._segmentation = _read(path, series, region, level, running)
        scale, *box = self._segmentation.get_region()
        self.region: Region = tuple(box)
        """(x, y, width, height) of what it covers, in full-size pixels."""
        self.scale: int = scale or 1
        """How many full-size pixels lie along the side of one of its own."""
        # A slide stays in its file until its pixels are asked for. One pixel tells the rest.
        self._is_slide = scale == 0
        self._image = (
            _read(path, series, (0, 0, 1, 1), 0, running) if scale == 0 else self._segmentation
        ).get_image()

    def _whole(self) -> Any:
        """The segmentation with all its pixels, which is an Error for a slide beyond the memory."""
        if not self._is_slide:
            return self._segmentation
        return Levelbrush.Segmentation.open_region(self.path, self._choice[0], 0, 0, 0, 0, 0, None)

    @property
    def _is_part(self) -> bool:
        """Whether its path alone would stand for other pixels."""
        return self._choice not in ((0, None, 0), (1, None, 0))

    def _as_map(self) -> Any:
        """A project's labels, or else the pixels."""
        if self.path.lower().endswith(".levelbrush"):
            return self._whole().get_labels()
        if self.scale > 1:
            raise Error(f"{self.path} was opened at a smaller level, which averages its objects' numbers")
        return self._whole().get_image()

    def _full_shape(self) -> tuple[int, ...]:
        shape = tuple(_arrays.full_shape(self._image))
        return (1, 1, self.region[3], self.region[2], shape[4]) if self._is_slide else shape

    @public
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(_arrays.to_array(self._whole().get_image()).reshape(self.shape), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process reads the file for itself."""
        return _reopen, (self.path, *self._choice)

    def __repr__(self) -> str:
        return f"<levelbrush.Image {self.path!r}: {self.shape} of {self.dtype}>"

    @property
    def shape(self) -> tuple[int, ...]:
        return _squeezed(self._full_shape())

    @property
    def dtype(self) -> np.dtype[Any]:
        return _arrays.TYPES[int(self._image.get_sample_type())]

    @property
    def axes(self) -> str:
        """Such as "yx", "yxc" or "tzyx"."""
        sizes = zip("tzyxc", self._full_shape(), strict=True)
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
    @public
    def labels(self) -> NDArray[Any]:
        """A project's objects, in the image's shape without its channels; all 0 for a plain image."""
        labels = _arrays.to_array(self._whole().get_labels())
        return labels.reshape(_squeezed(labels.shape))


def _read(path: str, series: int, region: Region | None, level: int, running: Any) -> Any:
    if region is None and level == 0:
        segmentation = Levelbrush.Segmentation.open(path, series, running)
    else:
        box = region or (0, 0, 0, 0)
        segmentation = Levelbrush.Segmentation.open_region(path, series, *box, level, running)
    if segmentation.get_image() is None:
        raise Error(" ".join(running.take_warnings()))
    return segmentation


@public
def open(
    path: Path, *, series: int | None = None, region: Sequence[int] | None = None, level: int = 0
) -> Image:
    """An image file, a folder of slices, or a project. `series` picks one of several images, from 1.

    `region` is (x, y, width, height) in full-size pixels, and `level` one of the pyramid's. Labels then have
    the region's size, while tables and outlines are in the whole image's coordinates.
    """
    if series is not None and series < 1:
        raise Error("series counts from 1")
    box = None if region is None else tuple(map(operator.index, region))
    if box is not None and not (len(box) == 4 and min(box) >= 0 and min(box[2:]) > 0 and max(box) < 2**31):
        raise Error("region must be (x, y, width, height), in pixels of the image")
    if not 0 <= operator.index(level) < 2**31:
        raise Error("level counts from 0")
    with job() as running:
        return Image(os.fspath(path), series or 0, box, level, running)


def _reopen(path: str, series: int, region: Region | None, level: int) -> Image:
    return open(path, series=series or None, region=region, level=level)
