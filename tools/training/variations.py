"""More scenes from one real one."""

import cv2
import numpy as np

from .scene import Random, Scene, smooth_noise


def turn(rng: Random, scene: Scene) -> Scene:
    order = rng.permutation(scene.objects.ndim)
    image, objects = scene.image.transpose(*order, -1), scene.objects.transpose(order)
    return Scene(image[::-1], objects[::-1]) if rng.random() < 0.5 else Scene(image, objects)


def crop(rng: Random, scene: Scene, side: float) -> Scene:
    """About `side` pixels round one of the objects."""
    middle = rng.choice(np.argwhere(scene.objects == rng.choice(scene.numbers())))
    before, after = side * rng.uniform(0.3, 0.7, (2, len(middle)))
    box = tuple(map(slice, np.maximum(middle - before, 0).astype(int), (middle + after).astype(int)))
    return Scene(scene.image[box], scene.objects[box])


def add_fill(rng: Random, scene: Scene) -> Scene:
    """A flat scene inside a border of no data."""
    margins = rng.integers(0, 30, (2, 2))
    fill = scene.image.min() - 10 * np.ptp(scene.image)
    return Scene(
        np.pad(scene.image, [*margins, (0, 0)], constant_values=fill), np.pad(scene.objects, margins)
    )


def distort(rng: Random, scene: Scene, zoom: float) -> Scene:
    """A flat scene rescaled and warped, in other colours and grain."""
    shape = [int(side * zoom * rng.uniform(0.9, 1.1)) for side in scene.objects.shape]
    places = np.indices(shape) * np.divide(scene.objects.shape, shape)[:, None, None]
    warp = rng.uniform(0, 0.03) * min(scene.objects.shape)
    y, x = ((axis + warp * smooth_noise(rng, shape, min(shape) / 3)).astype(np.float32) for axis in places)
    image, objects = (
        cv2.remap(np.ascontiguousarray(array, np.float32), x, y, how, borderMode=cv2.BORDER_REFLECT)
        for array, how in zip(scene, (cv2.INTER_LINEAR, cv2.INTER_NEAREST), strict=True)
    )
    image = np.atleast_3d((image - image.min()) / (np.ptp(image) + 1e-9)) ** rng.uniform(0.7, 1.4)
    if image.shape[2] == 3 and rng.random() < 0.3:
        image = image @ rng.dirichlet([1] * 3)[:, None].astype(np.float32)
    for size in (2, min(shape) / 2) if rng.random() < 0.5 else ():
        image = image + smooth_noise(rng, shape, size)[..., None] * rng.uniform(0, 0.2) * image.std()
    return Scene(image * np.float32(rng.choice([-1, 1])), objects.astype(np.int32))
