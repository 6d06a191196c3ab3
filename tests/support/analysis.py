"""Edits, thresholds and exports in this process. Labels are [y, x] or [z, y, x]; spacing is x, y, z."""

import csv
import ctypes as c
from contextlib import ExitStack

import numpy as np
from scipy import ndimage

from support.engine import checked, to_array, to_image


class EditRequest(c.Structure):
    _fields_ = [
        ("objects", c.POINTER(c.c_uint32)),
        ("locked", c.POINTER(c.c_uint32)),
        ("region", c.c_int * 6),
        ("amount", c.c_double),
        ("axis", c.c_int),
        ("n_points", c.c_int),
        ("points", c.POINTER(c.c_double)),
    ]


class Threshold(c.Structure):
    _fields_ = [
        ("polarity", c.c_int),
        ("has_level", c.c_int),
        ("level", c.c_double),
        ("min_pixels", c.c_uint64),
        ("keep_whole", c.c_int),
    ]


class Style(c.Structure):
    _fields_ = [
        ("label", c.c_uint32),
        ("name", c.c_char_p),
        ("class_name", c.c_char_p),
        ("color", c.c_uint32),
    ]


def array_of(kind, values):
    return (kind * len(values))(*values)


def edit(name, labels, amount=0, *, objects=None, locked=(), region=(), spacing=None, axis=2, line=()):
    """`region` is x, y, z, width, height, depth; `line` is a list of (x, y, z)."""
    request = EditRequest(
        None if objects is None else array_of(c.c_uint32, [*objects, 0]),
        array_of(c.c_uint32, [*locked, 0]),
        region,
        amount,
        axis,
        len(line),
        array_of(c.c_double, np.ravel(line)),
    )
    volume = labels.ndim == 3
    with ExitStack() as stack:
        image = to_image(stack, labels, volume, spacing)
        return to_array(checked("lb_probe_edit", image, name, c.byref(request)), volume)


def threshold(
    image, objects="auto", level=None, min_pixels=0, whole=False, volume=False, spacing=None, strokes=False
):
    polarity = ["auto", "bright", "dark"].index(objects)
    settings = Threshold(polarity, level is not None, level or 0, min_pixels, whole)
    with ExitStack() as stack:
        source = to_image(stack, image, volume, spacing)
        return to_array(checked("lb_probe_threshold", source, c.byref(settings), strokes), volume)


def export(labels, *paths, image=None, spacing=None, names=None, classes=None, series=False, outline=False):
    """`image` is the source's file, and `series="stack"` a film that it holds as slices.

    Objects with a name or a class are coloured 0x123456. Returns the first path.
    """
    names, classes = names or {}, classes or {}
    styles = [
        Style(label, names.get(label, "").encode(), classes.get(label, "").encode(), 0x123456)
        for label in names | classes
    ]
    with ExitStack() as stack:
        checked(
            "lb_probe_export",
            to_image(stack, labels, labels.ndim == 3, spacing),
            [False, True, "stack"].index(series),
            bytes(image) if image else None,
            array_of(Style, styles),
            len(styles),
            array_of(c.c_char_p, [*map(bytes, paths), None]),
            outline,
        )
    return paths[0]


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def ball(shape, centre, radius, spacing=None):
    """The arguments are in the array's order, and all but `shape` in units of the spacing."""
    axes = np.ogrid[tuple(slice(n) for n in shape)]
    steps = spacing or [1] * len(shape)
    return sum(((a + 0.5) * s - m) ** 2 for a, s, m in zip(axes, steps, centre, strict=True)) < radius**2


def random_labels(seed, shape, sigma, numbers=(1, 2, 70000)):
    """Objects with holes, islands and corner contacts, which touch each other and the border."""
    fields = np.random.default_rng(seed).normal(size=(len(numbers) + 1, *shape))
    fields = ndimage.gaussian_filter(fields, (0, *[sigma] * len(shape)))
    fields[:2] += 0.5 * fields.std()
    return np.array([0, *numbers], np.uint32)[fields.argmax(0)]
