"""Imports files of objects with the engine, in this process."""

import ctypes as c
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from support import files
from support.engine import TYPES, call, checked, take_warnings, to_image


class ObjectInfo(c.Structure):
    _fields_ = [
        ("label", c.c_uint32),
        ("name", c.c_char_p),
        ("class_name", c.c_char_p),
        ("color", c.c_uint32),
        ("hidden", c.c_int),
        ("locked", c.c_int),
        ("parent", c.c_uint32),
        ("end", c.c_int),
    ]


class ObjectList(c.Structure):
    _fields_ = [("items", c.POINTER(ObjectInfo)), ("count", c.c_uint)]


@dataclass
class Imported:
    film: np.ndarray  # [time point, z, y, x]; None where the file has names alone
    names: dict  # these three by number, with every listed object
    classes: dict
    colors: dict
    warnings: list

    @property
    def labels(self):
        """Without the axes of time and depth where they have one step."""
        return self.film.squeeze(tuple(a for a in (0, 1) if self.film.shape[a] == 1))

    def warns(self, text):
        return any(text in warning for warning in self.warnings)

    @property
    def pixels(self):
        return [int((self.film == label).sum()) for label in self.names]


def is_object_file(path):
    return bool(call("lb_probe_is_object_file", bytes(path), returns=c.c_int))


def take_film(image):
    *shape, kind = (
        call(f"lb_image_get_{what}", image, returns=c.c_int)
        for what in ("frames", "depth", "height", "width", "sample_type")
    )
    film = np.empty(shape, TYPES[kind])
    data = call("g_bytes_get_data", call("lb_image_get_samples", image), None)
    c.memmove(film.ctypes.data, data, film.nbytes)
    call("lb_image_unref", image)
    return film


def read(path, image=None, *, name=None, film=False):
    """`image` is a file or a shape; with `film` its slices are time points. `name` stands for its path."""
    with ExitStack() as stack:
        job = call("lb_job_new", checked("lb_device_find", "cpu"))
        stack.callback(call, "g_object_unref", job)
        if isinstance(image, tuple):
            image = to_image(stack, np.zeros(image, np.uint8), len(image) == 3)
        elif image is not None:
            image, name = files.load(stack, image), name or str(image)

        listed = c.POINTER(ObjectList)()
        labels = checked("lb_probe_import", bytes(path), image, film, name, job, c.byref(listed))
        stack.callback(call, "g_array_unref", listed)
        objects = listed.contents.items[: listed.contents.count] if listed.contents.count else []
        return Imported(
            take_film(labels) if labels else None,
            {o.label: o.name and o.name.decode() for o in objects},
            {o.label: o.class_name and o.class_name.decode() for o in objects},
            {o.label: o.color for o in objects},
            take_warnings(job),
        )


def smaller_on_top(masks):
    """The labels that overlapping masks should give, numbered from 1."""
    labels = np.zeros(masks[0].shape, int)
    for index in np.argsort([mask.sum() for mask in masks], kind="stable")[::-1]:
        labels[masks[index]] = index + 1
    return labels
