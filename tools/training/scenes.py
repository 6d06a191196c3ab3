"""Generated scenes of one object or a few."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage

from .scene import Array, Random, Scene, blur, depth_in, either, log_uniform, smooth_noise


def make_blob(rng: Random, shape: Sequence[int], radius: float, is_solid: bool = False) -> Array:
    """An ellipse or a box, sometimes lobed; unless solid, sometimes a band or hollow."""
    axes = len(shape)
    places = [
        np.float32(axis - rng.uniform(0.7 * radius, axis.size - 0.7 * radius))
        for axis in np.ogrid[tuple(map(slice, shape))]
    ]
    stretch = np.exp(rng.normal(0, either(rng, 0, 0.2, 0.5), (axes, 1)))
    turn = np.linalg.qr(rng.normal(size=(axes, axes)))[0] * stretch / radius
    place = np.array([sum(float(t) * p for t, p in zip(row, places, strict=True)) for row in turn])
    distance = np.abs(place).max(0) if rng.random() < 0.15 else np.sqrt((place**2).sum(0))
    mask = distance + either(rng, 0, 0.1, 0.25) * smooth_noise(rng, shape, 0.6 * radius) < 1
    if not is_solid and rng.random() < 0.2:
        mask = np.abs(place[0] + smooth_noise(rng, shape, 2 * radius) / 2) < rng.uniform(0.1, 0.6)
        mask &= (place[1:] ** 2).sum(0) < either(rng, rng.uniform(2, 6), 20) ** 2
        mask &= np.abs(place[-1]) < 0.6 if axes == 3 else True
    elif not is_solid and rng.random() < 0.1:
        mask &= distance > rng.uniform(0.3, 0.6)
    parts, _ = ndimage.label(mask)
    return np.asarray(parts == np.bincount(parts.ravel(), minlength=2)[1:].argmax() + 1)


def make_texture(rng: Random, shape: Sequence[int], color: Array, roughness: float) -> Array:
    paper = np.zeros((*shape, len(color)), np.float32) + color.astype(np.float32)
    for scale in (rng.uniform(1.5, 5), rng.uniform(6, 25), 80) if roughness else ():
        tint = rng.uniform(0, roughness) * rng.normal(1, 0.3, len(color))
        paper += smooth_noise(rng, shape, scale)[..., None] * tint.astype(np.float32)
    return paper


def pick_color(rng: Random, channels: int) -> Array:
    color = rng.normal(size=channels)
    return np.asarray(color * np.sqrt(channels) / np.linalg.norm(color))


def add_noise(rng: Random, image: Array, spread: float) -> Array:
    return image + spread * rng.standard_normal(image.shape, np.float32)


def drill_pores(rng: Random, mask: Array) -> Array:
    depth, pores = depth_in(mask), np.zeros(mask.shape, np.uint8)
    for _ in range(rng.integers(1, 7) if depth.max() > 14 else 0):
        radius = int(rng.uniform(2, depth.max() / 4))
        y, x = rng.choice(np.argwhere(depth > radius + 4))
        cv2.circle(pores, (int(x), int(y)), radius, [1], -1)
    return np.asarray(mask & (pores == 0))


def make_shapes(rng: Random, axes: int) -> Scene:
    """Objects among clutter and unmarked look-alikes; plain or textured, sharp or blurred, clean or noisy."""
    shape = tuple(map(int, rng.integers(100, 300, 2) if axes == 2 else rng.integers(36, 56, 3)))
    channels, roughness = int(either(rng, 1, 1, 3)) if axes == 2 else 1, either(rng, 0, 0.22)
    color = pick_color(rng, channels)

    def paint(level: float) -> Array:
        return make_texture(rng, shape, color * level, roughness)

    image, ink, truth = paint(0), paint(1), np.zeros(shape, bool)
    for _ in range(rng.integers(3) if axes == 3 else 0):
        folds = np.abs(smooth_noise(rng, shape, rng.uniform(6, 16))) < rng.uniform(0.2, 0.7)
        image[folds] = paint(either(rng, rng.uniform(-1, 0.5), rng.uniform(1.6, 2.5)))[folds]
    for _ in range(int(either(rng, 0, 0, 3, 6))):
        clutter = make_blob(rng, shape, min(shape) * rng.uniform(0.05, 0.3))
        image[clutter] = paint(rng.uniform(-1.5, 0.5) if rng.random() < 0.7 else 2.2)[clutter]
    count = int(either(rng, 1, 1, 1, 2, 6 if axes == 2 else 1))
    radius = min(shape) * rng.uniform(0.06 if axes == 2 else 0.1, 0.48) / np.sqrt(count)
    for _ in range(count):
        truth |= make_blob(rng, shape, radius * rng.uniform(0.7, 1.1))
    for _ in range(int(either(rng, 0, 0, 4))):
        alike = make_blob(rng, shape, max(radius, 5) * rng.uniform(0.4, 1))
        if not (ndimage.binary_dilation(alike, iterations=4) & truth).any():
            image[alike] = ink[alike]
    if axes == 2 and rng.random() < 0.3:
        truth = drill_pores(rng, truth)
    image[truth] = ink[truth]
    image = ndimage.gaussian_filter(image, [either(rng, 0, 0, 0.7, 1.5)] * axes + [0])
    return Scene(add_noise(rng, image, either(rng, 0, 0.03, 0.1, 0.2, 0.4)), ndimage.label(truth)[0])


def scatter_leaves(rng: Random, image: Array, count: int, radius: float, color: Array, spread: float) -> None:
    """Ellipses of all sizes that hide each other, which have the statistics of a photograph."""
    for size in 2 / rng.uniform(2 / radius, either(rng, 0.3, 1), count):
        middle = [*rng.uniform(0, 1, 2) * image.shape[1::-1]]
        sides = 2 * size * np.exp(rng.normal(0, 0.6, 2))
        shade = color + spread * (rng.normal() + 0.2 * rng.normal(size=len(color)))
        cv2.ellipse(image, (middle, sides, rng.uniform(0, 180)), shade.tolist(), -1)


def make_photograph(rng: Random) -> Scene:
    """A shaded thing of several parts, with limbs and markings, before a cluttered background."""
    shape, channels = tuple(map(int, rng.integers(170, 320, 2))), int(either(rng, 3, 3, 3, 1))

    def material(color: Array) -> Array:
        paper = make_texture(rng, shape, color, either(rng, 0.1, 0.25, 0.4))
        if rng.random() < 0.7:
            count = int(log_uniform(rng, 30, 900))
            scatter_leaves(rng, paper, count, log_uniform(rng, 8, 60), color, log_uniform(rng, 0.15, 0.7))
        return paper

    def any_color() -> Array:
        return np.asarray(0.55 * rng.normal() + 0.2 * rng.normal(size=channels))

    image = material(any_color())
    for _ in range(rng.integers(4)):
        ground = smooth_noise(rng, shape, rng.uniform(60, 300)) > rng.uniform(0, 1)
        image[ground] = material(any_color())[ground]
    image = blur(image, either(rng, 0, 0, 1, 2.5))

    radius, color = min(shape) * rng.uniform(0.14, 0.33), any_color()
    truth, ink = make_blob(rng, shape, radius, is_solid=True), material(color)
    for _ in range(rng.integers(5) if truth.any() else 0):
        part = np.zeros(shape, np.uint8)
        sides = radius * rng.uniform(0.7, 2), radius * rng.uniform(0.2, 0.8)
        cv2.ellipse(part, (rng.choice(np.argwhere(truth))[::-1] * 1.0, sides, rng.uniform(0, 180)), [1], -1)
        truth |= part > 0
        if rng.random() < 0.5:
            ink[part > 0] = material(color + either(rng, 0.3, 0.8) * any_color())[part > 0]
    height, light = blur(np.sqrt(depth_in(truth) * radius, dtype=np.float32), 2), rng.normal(0, 0.12, 2)
    ink += np.tensordot(light, np.gradient(height), 1)[..., None]
    image[truth] = ink[truth]
    return Scene(add_noise(rng, blur(image, 0.7), either(rng, 0.01, 0.03, 0.06)), ndimage.label(truth)[0])


def make_tissue(rng: Random) -> Scene:
    """A rounded thing in layered, speckled surroundings, whose edge fades in places or is only a wall."""
    shape, channels = tuple(map(int, rng.integers(140, 300, 2))), int(either(rng, 1, 1, 1, 3))
    color = rng.normal(1, 0.25, channels) * either(rng, -1, 1)
    image = make_texture(rng, shape, 0 * color, rng.uniform(0.1, 0.45))
    for _ in range(rng.integers(4)):
        folds = np.abs(smooth_noise(rng, shape, rng.uniform(20, 90))) < log_uniform(rng, 0.04, 0.5)
        image += blur(folds.astype(np.float32), rng.uniform(0.7, 3))[..., None] * rng.normal(0, 0.6)

    radius = min(shape) * rng.uniform(0.08, 0.36)
    truth = make_blob(rng, shape, radius, is_solid=True)
    depth = depth_in(truth, False) - depth_in(~truth, False)
    softness = log_uniform(rng, 0.7, 1 + radius / 12) * np.exp(0.6 * smooth_noise(rng, shape, radius))
    seen = depth + either(rng, 0, 0.03, 0.05) * radius * smooth_noise(rng, shape, radius / 2)
    inside = (0.5 + 0.5 * np.tanh(seen / softness))[..., None]
    has_wall = rng.random() < 0.4
    level = rng.uniform(-0.3, 0.8) if has_wall else rng.uniform(0.5, 1.2)
    ink = make_texture(rng, shape, color * level, rng.uniform(0.05, 0.35))
    image += inside * (ink - image * either(rng, 1, 1, 0.5))
    if has_wall:
        width = rng.uniform(1, 1.5 + radius / 20)
        wall = np.exp(-(((seen - width * rng.uniform(-1, 1)) / width) ** 2))
        wall *= np.clip(1 + either(rng, 0.2, 0.7) * smooth_noise(rng, shape, radius), 0, 2)
        image += wall[..., None] * (color * either(rng, -1, 1) * rng.uniform(0.6, 1.5)).astype(np.float32)
    speckle = smooth_noise(rng, shape, rng.uniform(1.5, 4))[..., None] * rng.uniform(0, 0.25)
    image += speckle * np.exp(either(rng, 0, 0.5, -0.5) * image)
    return Scene(add_noise(rng, image, either(rng, 0.01, 0.05)), truth.astype(np.int32))
