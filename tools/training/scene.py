"""An image with a known truth, and the noise that generated ones are made of."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Array = NDArray[Any]
Random = np.random.Generator

UNSCORED = -1


class Scene(NamedTuple):
    image: Array  # with the channels last, even where there is one
    objects: Array  # 0 on the background, UNSCORED, or an object's number

    def numbers(self) -> Array:
        return np.flatnonzero(np.bincount(self.objects[self.objects > 0], minlength=1))

    def keeping(self, numbers: Array) -> "Scene":
        """The other objects become background."""
        return Scene(self.image, self.objects * np.isin(self.objects, [UNSCORED, *numbers]))


def smooth_noise(rng: Random, shape: Sequence[int], scale: float) -> Array:
    """Of about unit spread, with bumps `scale` pixels apart."""
    coarse = rng.standard_normal([int(side / scale) + 2 for side in shape], np.float32)
    if len(shape) == 2:
        return np.asarray(cv2.resize(coarse, tuple(shape[::-1]), interpolation=cv2.INTER_CUBIC))
    return np.asarray(1.5 * ndimage.zoom(coarse, np.divide(shape, coarse.shape), order=1))


def blur(image: Array, sigma: float) -> Array:
    """Of a flat image, with or without channels."""
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma)).reshape(image.shape) if sigma else image


def depth_in(mask: Array, border_counts: bool = True) -> Array:
    """Each pixel's distance to the outside of a mask."""
    if mask.ndim == 3:
        return np.asarray(ndimage.distance_transform_edt(mask))
    padded = np.pad(mask, 1, "constant" if border_counts else "edge").astype(np.uint8)
    return np.asarray(np.minimum(cv2.distanceTransform(padded, cv2.DIST_L2, 5)[1:-1, 1:-1], max(mask.shape)))


def either(rng: Random, *choices: float) -> float:
    return choices[rng.integers(len(choices))]


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
