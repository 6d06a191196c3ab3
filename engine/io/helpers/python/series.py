"""One image of a file, in the terms that all formats share."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Index = dict[str, int]
Length = tuple[float, str]


class UnsupportedError(Exception):
    """The file is sound, but of a kind that cannot be read."""


@dataclass
class Series:
    """`sizes` has X and Y, and any of Z, T and S (red, green and blue). Of its other axes, those in
    `channel_axes` count channels, and each place along the rest is a series of its own."""

    title: str
    sizes: dict[str, int]
    dtype: np.dtype[Any]
    read_plane: Callable[[Index], NDArray[Any]]  # [y, x] or [y, x, s], at a place on the other axes
    spacing: dict[str, Length] = field(default_factory=dict)
    interval: float = 0  # in seconds
    channel_axes: tuple[str, ...] = ("C",)
    position: Index = field(default_factory=dict)

    def places(self, axes: list[str]) -> Iterator[Index]:
        axes = [axis for axis in axes if axis in self.sizes]
        for place in itertools.product(*(range(self.sizes[axis]) for axis in axes)):
            yield dict(zip(axes, place, strict=True))

    def split(self) -> Iterator[Series]:
        others = [axis for axis in self.sizes if axis not in (*"XYZTS", *self.channel_axes)]
        for position in self.places(others):
            numbers = [f"{axis}{index + 1}" for axis, index in position.items() if self.sizes[axis] > 1]
            yield replace(self, title=" ".join([self.title, *numbers]).strip(), position=position)

    @property
    def sent_type(self) -> np.dtype[Any]:
        """The nearest type that the engine has."""
        kind, size = self.dtype.kind, self.dtype.itemsize
        if kind == "b":
            return np.dtype("u1")
        if kind == "f":
            return np.dtype("f4" if size <= 4 else "f8")
        if kind in "iu":
            return np.dtype(f"{kind}{size}" if size <= 4 else "f8")
        raise UnsupportedError(f"{self.dtype.name} samples")

    def describe(self) -> dict[str, object]:
        lengths = [self.spacing.get(axis, (0, "")) for axis in "XYZ"]
        planes = math.prod(self.sizes.get(axis, 1) for axis in self.channel_axes)
        return {
            "title": self.title,
            "sizes": [*(self.sizes.get(axis, 1) for axis in "XYZTS"), planes],
            "type": self.sent_type.name,
            "spacing": [tidy(size) for size, _ in lengths],
            **{f"unit_{axis}": unit for axis, (_, unit) in zip("xyz", lengths, strict=True)},
            "interval": tidy(self.interval),
        }

    def planes(self) -> Iterator[NDArray[Any]]:
        shape = [self.sizes.get(axis, 1) for axis in "YXS"]
        for place in self.places(["T", "Z", *self.channel_axes]):
            yield np.ascontiguousarray(self.read_plane(self.position | place), self.sent_type).reshape(shape)


def tidy(size: float) -> float:
    """Without the stray digits of a float32 or a change of unit."""
    return float(f"{abs(size):.7g}") if math.isfinite(size) else 0


def slicer(axes: list[str], load: Callable[[], Any]) -> Callable[[Index], NDArray[Any]]:
    """Reads planes from an array with these axes."""
    kept = [axis for axis in axes if axis in ("Y", "X", "S")]
    order = [kept.index(axis) for axis in "YXS" if axis in kept]
    return lambda index: np.asarray(load()[tuple(index.get(axis, slice(None)) for axis in axes)]).transpose(
        order
    )
