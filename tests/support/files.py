"""Reads and writes image files with the engine, in this process."""

import ctypes as c
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from support.engine import TYPES, call, checked, take_warnings, to_image


@dataclass
class Picture:
    samples: np.ndarray  # [frame, z, y, x, channel]
    is_color: bool
    inverted: bool
    is_ct: bool
    window: tuple
    spacing: tuple
    affine: np.ndarray  # from voxels to RAS, as nibabel has it
    has_orientation: bool
    frame_interval: float
    unit: str
    warnings: list

    @property
    def array(self):
        return self.samples.squeeze()


def take_text(pointer):
    text = c.string_at(pointer).decode()
    call("g_free", pointer)
    return text


def load(stack, path, how="image", series=None, job=None):
    image = checked("lb_probe_read", bytes(path), how, series, job)
    stack.callback(call, "lb_image_unref", image)
    return image


def read(path, how="image", series=None):
    """`how` is image, bytes (from memory), labels, seeds or mask."""
    with ExitStack() as stack:
        job = call("lb_job_new", checked("lb_device_find", "cpu"))
        stack.callback(call, "g_object_unref", job)
        image = load(stack, path, how, series, job)
        *shape, kind = (
            call(f"lb_image_get_{what}", image, returns=c.c_int)
            for what in ("frames", "depth", "height", "width", "channels", "sample_type")
        )
        samples = np.empty(shape, TYPES[kind])
        data = call("g_bytes_get_data", call("lb_image_get_samples", image), None)
        c.memmove(samples.ctypes.data, data, samples.nbytes)

        facts = [float(word) for word in take_text(call("lb_probe_describe", image)).split()[:-1]]
        spacing, origin, directions = facts[5:8], facts[8:11], np.reshape(facts[11:20], (3, 3))
        affine = np.eye(4)
        affine[:3] = np.column_stack([directions.T * spacing, origin]) * [[-1], [-1], [1]]
        return Picture(
            samples,
            *map(bool, facts[:3]),
            window=tuple(facts[3:5]),
            spacing=tuple(spacing),
            affine=affine,
            has_orientation=bool(facts[20]),
            frame_interval=facts[22],
            unit=call("lb_image_get_unit", image, returns=c.c_char_p),
            warnings=take_warnings(job),
        )


def write(path, array, volume=False, spacing=None):
    with ExitStack() as stack:
        checked("lb_image_save", to_image(stack, array, volume, spacing), bytes(path))


def convert(source, target):
    with ExitStack() as stack:
        checked("lb_image_save", load(stack, source), bytes(target))


def write_labels(path, labels, source=None):
    """With the geometry of the file `source`."""
    with ExitStack() as stack:
        image = to_image(stack, labels, labels.ndim == 3)
        checked("lb_probe_write_labels", image, load(stack, source) if source else image, bytes(path))


def list_shapes(path):
    """The id, title and shape of each series, as `Picture.samples` will have it."""
    lines = take_text(checked("lb_probe_list_series", bytes(path))).split("\n")[:-1]
    rows = (line.split("\t") for line in lines)
    return [(key, title, tuple(map(int, shape.split()))) for key, title, shape in rows]


def list_series(path):
    """The id, depth and title of each."""
    return [(key, shape[1], title) for key, title, shape in list_shapes(path)]


def read_all(path):
    """Every series, each of which must have the shape that was listed, and no word of the others."""
    pictures = []
    for key, _, shape in list_shapes(path):
        pictures.append(read(path, series=key))
        assert pictures[-1].samples.shape == shape
        assert not any("several series" in warning for warning in pictures[-1].warnings)
    return pictures


def install_readers():
    """Returns their interpreter."""
    return take_text(checked("lb_probe_install_readers", None))
