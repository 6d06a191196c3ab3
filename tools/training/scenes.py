"""Generated images with a known truth, and variations of real ones."""

import cv2
import numpy as np
from scipy import ndimage


def smooth_noise(rng, shape, scale):
    coarse = rng.normal(size=[int(side / scale) + 2 for side in shape]).astype(np.float32)
    if len(shape) == 2:
        return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return 1.5 * ndimage.zoom(coarse, np.divide(shape, coarse.shape), order=1)


def make_blob(rng, shape, radius):
    """An ellipse or a box, sometimes lobed, sometimes hollow."""
    axes = len(shape)
    middle = np.float32([rng.uniform(0.7 * radius, side - 0.7 * radius) for side in shape])
    stretch = np.exp(rng.normal(0, rng.choice([0, 0.2, 0.5]), (axes, 1)))
    turn = np.float32(np.linalg.qr(rng.normal(size=(axes, axes)))[0] * stretch / radius)
    place = np.tensordot(turn, np.indices(shape, np.float32) - middle.reshape(-1, *[1] * axes), 1)
    distance = np.abs(place).max(0) if rng.random() < 0.15 else np.sqrt((place**2).sum(0))
    mask = distance + rng.choice([0, 0.1, 0.25]) * smooth_noise(rng, shape, 0.6 * radius) < 1
    if rng.random() < 0.12:
        mask = np.abs(place[0] + smooth_noise(rng, shape, 2 * radius) / 2) < rng.uniform(0.15, 0.6)
        mask &= (place[1:] ** 2).sum(0) < rng.uniform(2, 6) ** 2
        mask &= np.abs(place[-1]) < 0.6 if axes == 3 else True
    elif rng.random() < 0.1:
        mask &= distance > rng.uniform(0.3, 0.6)
    parts, _ = ndimage.label(mask)
    return parts == np.bincount(parts.ravel(), minlength=2)[1:].argmax() + 1


def make_scene(rng, axes):
    """Objects among clutter and unmarked look-alikes; plain or textured, sharp or blurred, clean or noisy."""
    shape = tuple(map(int, rng.integers(100, 340, 2) if axes == 2 else rng.integers(36, 60, 3)))
    channels, plain = rng.choice([1, 1, 3]) if axes == 2 else 1, rng.random() < 0.5

    def paint(color):
        paper = np.zeros((*shape, channels), np.float32) + np.float32(color)
        for scale in () if plain else (rng.uniform(1.5, 5), rng.uniform(6, 25), 80):
            tint = rng.uniform(0, 0.22) * rng.normal(1, 0.5, channels)
            paper += smooth_noise(rng, shape, scale)[..., None] * np.float32(tint)
        return paper

    color = rng.normal(size=channels)
    color *= np.sqrt(channels) / np.linalg.norm(color)
    image, ink, truth = paint(0), paint(color), np.zeros(shape, bool)
    for _ in range(rng.choice([0, 1, 2]) if axes == 3 else 0):
        folds = np.abs(smooth_noise(rng, shape, rng.uniform(6, 16))) < rng.uniform(0.2, 0.7)
        image[folds] = paint(color * rng.choice([rng.uniform(-1, 0.5), rng.uniform(1.6, 2.5)]))[folds]
    for _ in range(rng.choice([0, 0, 3, 8])):
        clutter = make_blob(rng, shape, min(shape) * rng.uniform(0.05, 0.3))
        image[clutter] = paint(color * (rng.uniform(-1.5, 0.5) if rng.random() < 0.7 else 2.2))[clutter]
    count = rng.choice([1, 1, 1, 2, 6 if axes == 2 else 1])
    radius = min(shape) * rng.uniform(0.06 if axes == 2 else 0.1, 0.48) / np.sqrt(count)
    for _ in range(count):
        truth |= make_blob(rng, shape, radius * rng.uniform(0.7, 1.1))
    for _ in range(rng.choice([0, 0, 4])):
        alike = make_blob(rng, shape, max(radius, 5) * rng.uniform(0.4, 1))
        if not (ndimage.binary_dilation(alike, iterations=4) & truth).any():
            image[alike] = ink[alike]
    image[truth] = ink[truth]
    image = ndimage.gaussian_filter(image, [rng.choice([0, 0, 0.7, 1.5])] * axes + [0])
    image += rng.normal(0, rng.choice([0, 0.03, 0.1, 0.2, 0.4]), image.shape)
    return image, truth.astype(np.uint8) * 255


def vary(rng, image, truth):
    """Turned and flipped; if flat, also cropped, rescaled and with another gamma."""
    order = rng.permutation(truth.ndim)
    image, truth = image.transpose(*order, *range(truth.ndim, image.ndim)), truth.transpose(order)
    if rng.random() < 0.5:
        image, truth = image[::-1], truth[::-1]
    if truth.ndim == 3:
        return image, np.ascontiguousarray(truth)
    crop = tuple(slice(rng.integers(side // 8), side - rng.integers(side // 8)) for side in truth.shape)
    if (truth[crop] == 255).sum() > 0.7 * (truth == 255).sum():
        image, truth = image[crop], truth[crop]
    size = (truth.shape[::-1] * rng.uniform(0.93, 1.07, 2) * rng.uniform(0.75, 1.2)).astype(int)
    image = cv2.resize(np.ascontiguousarray(image, np.float32), size)
    truth = cv2.resize(np.ascontiguousarray(truth), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.uint8(255 * ((image - image.min()) / np.ptp(image)) ** rng.uniform(0.7, 1.4)), truth


def distort(rng, image, truth):
    """Another task from the same picture: fewer objects or a closer view, in other colours and grain."""
    parts, count = ndimage.label(truth == 255)
    if count > 2:
        left_out = (parts > 0) & (rng.random(count + 1) > rng.uniform(0.1, 0.7))[parts]
        truth = truth if (left_out == (parts > 0)).all() else np.where(left_out, 0, truth).astype(np.uint8)
    middle, reach = rng.choice(np.argwhere(truth == 255)), np.array(truth.shape) * rng.uniform(0.25, 0.7, 2)
    crop = tuple(map(slice, np.maximum(middle - reach, 0).astype(int), (middle + reach).astype(int)))
    if (truth[crop] == 0).mean() > 0.35:
        image, truth = image[crop], truth[crop]

    image = np.atleast_3d(image).astype(np.float32) / 255
    if image.shape[2] == 3 and rng.random() < 0.5:
        image = image @ np.float32(rng.dirichlet([1] * 3)[:, None])
    shape, scale = truth.shape, min(truth.shape)
    shift = [smooth_noise(rng, shape, scale / 3) * scale * 0.035 for _ in shape]
    y, x = np.float32(np.indices(shape) + shift)
    image = np.atleast_3d(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))
    truth = cv2.remap(np.ascontiguousarray(truth), x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT)
    for size in 2, scale / 2:
        image = image + smooth_noise(rng, shape, size)[..., None] * rng.uniform(0, 0.2) * image.std()
    return image, truth
