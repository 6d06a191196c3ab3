"""Draws strokes and first contours from a truth, in the ways that people do."""

import cv2
import numpy as np
from scipy import ndimage

OBJECT, BACKGROUND = 1, 255


def depth_in(mask, frame_counts=True):
    padded = np.pad(mask, 1, "constant" if frame_counts else "edge").astype(np.uint8)
    return np.minimum(cv2.distanceTransform(padded, cv2.DIST_L2, 5)[1:-1, 1:-1], max(mask.shape))


def values_along(field, points):
    at = np.rint(points).astype(int)
    inside = ((at >= 0) & (at < field.shape)).all(1)
    return field[tuple(np.clip(at, 0, np.array(field.shape) - 1).T)] * inside


def draw_arc(rng, depth, middle, length, least_depth, width):
    """The best of a few bent lines through `middle`, cut where it leaves `least_depth`."""
    along = np.linspace(-0.5, 0.5, 25)
    turns = np.exp(1j * rng.uniform(0, np.pi, (4, 1)))
    arcs = length * turns * (along + 1j * rng.normal(0, 0.35, (4, 1)) * along**2)
    arcs = np.stack([arcs.real, arcs.imag], -1) + middle
    points = max(arcs, key=lambda arc: np.minimum(values_along(depth, arc), 2.5 * least_depth).sum())
    runs = np.cumsum(values_along(depth, points) < least_depth)
    points = points[(runs == runs[12]) & (values_along(depth, points) >= least_depth)]
    drawn = np.zeros(depth.shape, np.uint8)
    cv2.polylines(drawn, [np.rint([*points, *points[-1:]])[:, ::-1].astype(np.int32)], False, 1, width)
    return drawn > 0


def pick(rng, mask):
    return rng.choice(np.argwhere(mask))


def draw_object_strokes(rng, truth, seeds, width, dab):
    wanted = truth == 255
    # Thin unscored cracks do not part an object.
    parts, _ = ndimage.label(truth > 0 if (truth == 128).sum() < 0.1 * wanted.sum() else wanted)
    depths, share = depth_in(wanted), rng.uniform(0.3, 0.7)
    for number, box in enumerate(ndimage.find_objects(parts), 1):
        depth = depths[box] * (parts[box] == number)
        if depth.max() < 2:
            continue
        middle = pick(rng, depth >= rng.choice([0.55, 0.75, 0.9]) * depth.max())
        if dab:
            radius = min(rng.integers(2, 9), depth.max() / 2)
            drawn = np.hypot(*(np.indices(depth.shape) - middle[:, None, None])) <= radius
        else:
            length = np.sqrt((depth > 0).sum()) * share * rng.uniform(0.8, 1.25)
            drawn = draw_arc(rng, depth, middle, length, 0.35 * depth.max(), width)
        seeds[box][drawn & (depth >= min(2, depth.max() / 2))] = OBJECT


def draw_background_strokes(rng, truth, seeds, width):
    depth, side = depth_in(truth == 0, frame_counts=False), np.sqrt(truth.size)
    gap = min(0.04 * side, 0.4 * depth.max())
    places = (depth > gap) & (depth < max(rng.choice([0.15, 0.25, 0.4]) * side, 2 * gap + 2))
    for _ in range(rng.integers(2, 5) if places.any() else 0):
        drawn = draw_arc(rng, depth, pick(rng, places), side * rng.uniform(0.2, 0.42), 0.7 * gap, width)
        seeds[drawn & (truth == 0)] = BACKGROUND


def draw_strokes(rng, truth, dab=False, background=True):
    """In a volume, each object is painted on one of its larger slices."""
    seeds = np.zeros(truth.shape, np.uint8)
    if truth.ndim == 3:
        parts, count = ndimage.label(truth == 255)
        for number in range(1, count + 1):
            areas = (parts == number).sum((1, 2))
            z = pick(rng, areas > 0.7 * areas.max())[0]
            drawn = draw_strokes(rng, truth[z], dab, background)
            seeds[z] = np.where((drawn == BACKGROUND) | (parts[z] == number), drawn, seeds[z])
        return seeds
    width = int(rng.choice([1, 2, 3, 4, 4, 4]))
    draw_object_strokes(rng, truth, seeds, width, dab)
    if background:
        draw_background_strokes(rng, truth, seeds, width)
    return seeds


def draw_start(rng, truth):
    """Boxes round or in the objects, or their mask, moved and too large or too small."""
    wanted, start = truth == 255, np.zeros(truth.shape, bool)
    parts, count = ndimage.label(wanted)
    if rng.random() < 0.5:
        scale = rng.choice([rng.uniform(0.25, 0.6), rng.uniform(0.9, 1.3), rng.uniform(1.2, 1.9)])
        for box in ndimage.find_objects(parts):
            sizes = np.array([side.stop - side.start for side in box])
            middle = [side.start for side in box] + sizes * rng.normal(0.5, 0.06, len(box))
            reach = sizes * (scale if count < 6 else min(scale, 1.1)) / 2
            start[
                tuple(map(slice, np.maximum(middle - reach, 0).astype(int), (middle + reach + 1).astype(int)))
            ] = 1
        return start
    radius = (wanted.sum() / count) ** (1 / truth.ndim) / 2
    signed = ndimage.distance_transform_edt(wanted) - ndimage.distance_transform_edt(~wanted)
    moved = ndimage.shift(signed, rng.normal(0, 0.1 * radius, truth.ndim), order=0, mode="nearest")
    return moved > min(rng.normal(0, 0.15 * radius), signed.max() / 2)
