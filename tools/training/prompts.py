"""Draws strokes and masks from a truth, in the ways that people do."""

import cv2
import numpy as np
from scipy import ndimage

from .scene import Array, Random, depth_in, either, smooth_noise

OBJECT, BACKGROUND = 1, 255


def values_along(field: Array, points: Array) -> Array:
    at = np.rint(points).astype(int)
    inside = ((at >= 0) & (at < field.shape)).all(1)
    return np.asarray(field[tuple(np.clip(at, 0, np.array(field.shape) - 1).T)] * inside)


def draw_arc(
    rng: Random, depth: Array, middle: Array, length: float, least_depth: float, width: int
) -> Array:
    """The best of a few bent lines through `middle`, cut where it leaves `least_depth`."""
    along = np.linspace(-0.5, 0.5, 25)
    turns = np.exp(1j * rng.uniform(0, np.pi, (4, 1)))
    arcs = length * turns * (along + 1j * rng.normal(0, 0.35, (4, 1)) * along**2)
    arcs = np.stack([arcs.real, arcs.imag], -1) + middle
    points = max(arcs, key=lambda arc: np.minimum(values_along(depth, arc), 2.5 * least_depth).sum())
    runs = np.cumsum(values_along(depth, points) < least_depth)
    points = points[(runs == runs[12]) & (values_along(depth, points) >= least_depth)]
    drawn = np.zeros(depth.shape, np.uint8)
    cv2.polylines(drawn, [np.rint([*points, *points[-1:]])[:, ::-1].astype(np.int32)], False, [1], width)
    return drawn > 0


def pick(rng: Random, mask: Array) -> Array:
    return np.asarray(rng.choice(np.argwhere(mask)))


def draw_object_strokes(rng: Random, objects: Array, seeds: Array, width: int, dab: bool) -> None:
    share, dab_radius = (
        either(rng, *rng.uniform(0.3, 0.7, 3), rng.uniform(0.7, 1.3)),
        either(rng, 2, 3, 3, 5, 8),
    )
    for number, box in enumerate(ndimage.find_objects(objects), 1):
        if box is None or (depth := depth_in(objects[box] == number)).max() < 2:
            continue
        middle = pick(rng, depth >= either(rng, 0.55, 0.75, 0.9) * depth.max())
        if dab:
            radius = min(dab_radius, depth.max() / 2)
            drawn = np.hypot(*(np.indices(depth.shape) - middle[:, None, None])) <= radius
        else:
            length = np.sqrt((depth > 0).sum()) * share * rng.uniform(0.8, 1.25)
            drawn = draw_arc(rng, depth, middle, length, 0.35 * depth.max(), width)
        seeds[box][drawn & (depth >= min(2, depth.max() / 2))] = OBJECT


def draw_background_strokes(rng: Random, objects: Array, seeds: Array, width: int) -> None:
    depth, side = depth_in(objects == 0, border_counts=False), np.sqrt(objects.size)
    gap = min(0.04 * side, 0.4 * depth.max())
    places = (depth > gap) & (depth < max(either(rng, 0.15, 0.25, 0.4) * side, 2 * gap + 2))
    for _ in range(rng.integers(2, 5) if places.any() else 0):
        drawn = draw_arc(rng, depth, pick(rng, places), side * rng.uniform(0.2, 0.42), 0.7 * gap, width)
        seeds[drawn & (objects == 0)] = BACKGROUND


def draw_strokes(rng: Random, objects: Array, dab: bool, background: bool) -> Array:
    """In a volume, each object is painted on one of its larger slices."""
    seeds = np.zeros(objects.shape, np.uint8)
    if objects.ndim == 3:
        for number in np.unique(objects[objects > 0]):
            areas = (objects == number).sum((1, 2))
            z = pick(rng, areas > 0.7 * areas.max())[0]
            drawn = draw_strokes(rng, objects[z], dab, background)
            seeds[z] = np.where((drawn == BACKGROUND) | (objects[z] == number), drawn, seeds[z])
        return seeds
    width = int(either(rng, 1, 2, 3, 4, 4, 4))
    draw_object_strokes(rng, objects, seeds, width, dab)
    if background:
        draw_background_strokes(rng, objects, seeds, width)
    return seeds


def draw_boxes(rng: Random, objects: Array, round_them: bool = False) -> Array:
    """Round the objects, or else maybe in them."""
    boxes, masks = [box for box in ndimage.find_objects(objects) if box], np.zeros(objects.shape, bool)
    scale = either(rng, rng.uniform(0.25, 0.6), rng.uniform(0.9, 1.3), rng.uniform(1.2, 1.9))
    scale = rng.uniform(0.95, 1.3) if round_them and rng.random() < 0.6 else scale
    for box in boxes:
        sizes = np.array([side.stop - side.start for side in box])
        middle = [side.start for side in box] + sizes * rng.normal(0.5, 0.06, len(box))
        reach = sizes * (scale if len(boxes) < 6 else min(scale, 1.1)) / 2
        masks[
            tuple(map(slice, np.maximum(middle - reach, 0).astype(int), (middle + reach + 1).astype(int)))
        ] = 1
    return masks


def draw_outlines(rng: Random, objects: Array, is_careful: bool) -> Array:
    """The objects with an unsteady outline; unless careful, also moved, and too large or small."""
    wanted = objects > 0
    depth = depth_in(wanted, False) - depth_in(~wanted, False)
    radius = min(objects.ndim * wanted.sum() / max(((depth > 0) & (depth <= 1)).sum(), 1), 2 * depth.max())
    wobble = smooth_noise(rng, objects.shape, max(radius * rng.uniform(0.3, 1.2), 3))
    if is_careful:
        return np.asarray(depth > (wobble + rng.normal(0, 0.5)) * max(radius * rng.uniform(0, 0.07), 0.6))
    moved = np.roll(depth, np.rint(rng.normal(0, 0.12 * radius, depth.ndim)).astype(int), range(depth.ndim))
    offset = min(rng.normal(-0.05, 0.22) * radius, depth.max() / 2)
    return np.asarray(moved > offset + wobble * radius * rng.uniform(0, 0.1))
