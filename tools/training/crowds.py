"""Generated crowds: many objects of one kind, which touch."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage

from .scene import Array, Random, Scene, blur, either, log_uniform, smooth_noise
from .scenes import add_noise, make_texture


def pack(rng: Random, shape: Sequence[int], radius: float) -> Array:
    """Numbered rods, ellipses or polygons, loose or packed, all over or in colonies."""
    kind = rng.choice(["rod", "ellipse", "ellipse", "polygon"])
    length = rng.uniform(2.5, 6) if kind == "rod" else log_uniform(rng, 1, 2)
    radius = max(radius / np.sqrt(length), 2.2)
    variety, gap = either(rng, 0.05, 0.15, 0.4), either(rng, 0, 0, 1)
    ground = smooth_noise(rng, shape, rng.uniform(5, 12) * radius) > either(rng, -9, -0.3, 0.4)
    heading = 1.2 * smooth_noise(rng, shape, 10 * radius)
    cores, count = np.zeros(shape, np.int32), 0
    turns = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    for _ in range(int(min(either(rng, 0.15, 1, 3, 3) * cores.size / (radius**2 * length), 1500)) + 4):
        y, x = rng.integers(shape[0]), rng.integers(shape[1])
        if cores[y, x] or not ground[y, x]:
            continue
        size = 0.8 * radius * np.exp(variety * rng.normal())
        if kind == "rod":
            ring = np.exp(1j * turns) + np.sign(np.cos(turns)) * (length - 1) * rng.uniform(0.5, 1.2)
        else:
            corners = turns[::3] + rng.normal(0, 0.25, 7) if kind == "polygon" else turns
            ring = np.cos(corners) * length ** rng.uniform(0.5, 1.3) + 1j * np.sin(corners)
        ring *= size * np.exp(1j * (heading[y, x] + rng.normal(0, 0.15 if kind == "rod" else 2)))
        points = np.rint([ring.real + x, ring.imag + y]).T.astype(np.int32)
        corner = np.maximum(points.min(0), 0)
        part = cores[corner[1] : points[:, 1].max() + 1, corner[0] : points[:, 0].max() + 1]
        drawn = cv2.fillPoly(np.zeros(part.shape, np.uint8), [points - corner], [1]) > 0
        if not part[drawn].any():
            count += 1
            part[drawn] = count
    # The cores swell until they meet.
    away, nearest = ndimage.distance_transform_edt(cores == 0, return_indices=True)
    swelling = radius * (
        either(rng, 0.2, 0.3, 0.6) + either(rng, 0, 0.1, 0.2) * smooth_noise(rng, shape, radius)
    )
    objects = cores[tuple(nearest)] * (away <= np.maximum(swelling, 0) + gap)
    return np.asarray(objects * ~find_rims(objects, 2) if gap else objects)


def find_rims(objects: Array, size: int) -> Array:
    return np.asarray(ndimage.maximum_filter(objects, size) != ndimage.minimum_filter(objects, size))


def make_crowd(rng: Random) -> Scene:
    """Flat, domed, rimmed or mottled objects, lit from the side or with halos."""
    radius = log_uniform(rng, 4, 28)
    shape = tuple(map(int, np.clip(radius * rng.uniform(12, 30, 2), 110, 300)))
    objects, channels = pack(rng, shape, radius), int(either(rng, 1, 1, 3))
    inside, count = objects > 0, objects.max() + 1
    depth = cv2.distanceTransform((inside & ~find_rims(objects, 3)).astype(np.uint8), cv2.DIST_L2, 3) + 0.5
    deepest = np.ones(count, np.float32)
    np.maximum.at(deepest, objects, depth)
    inwards = np.minimum(depth / deepest[objects], 1)
    dome = inside * np.sqrt(inwards * (2 - inwards))

    # At least one of these shows where two objects meet.
    domed, rimmed, lit, varied = rng.permutation([1, *(rng.random(3) < 0.3)]) * rng.uniform(0.4, 1, 4)
    level = either(rng, 1, 1, 1, rng.uniform(0, 0.6)) if rimmed or lit else 1
    relief = inside * level * (1 - domed + domed * dome)
    relief += inside * rimmed * either(rng, -1, 1) * np.exp(-depth / rng.uniform(1, 1.5 + radius / 6))
    slopes = np.gradient(blur((dome * deepest[objects]).astype(np.float32), 1))
    relief += 0.5 * lit * (rng.normal() * slopes[0] + rng.normal() * slopes[1])
    relief += (
        inside * either(rng, 0.03, 0.12, 0.25) * smooth_noise(rng, shape, rng.uniform(1.5, 2 + radius / 3))
    )
    relief = relief.astype(np.float32)
    relief -= either(rng, 0, 0, 0.8, 1.2) * blur(relief, rng.uniform(2, 2 + radius / 2))

    color = rng.normal(1, 0.4, channels) * either(rng, -1, 1)
    tints = (0.05 + 0.3 * varied) * (rng.normal(size=(count, 1)) + 0.4 * rng.normal(size=(count, channels)))
    ground = make_texture(rng, shape, 0 * color, either(rng, 0, 0.08, 0.2, 0.35))
    image = relief[..., None] * color + np.where(inside[..., None], tints[objects], ground)
    image = blur(image.astype(np.float32), either(rng, 0.5, 0.8, min(1.3, radius / 5)))
    return Scene(add_noise(rng, image, either(rng, 0.01, 0.03, 0.06, 0.12)), objects)
