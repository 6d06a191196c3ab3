"""Calls the engine in this process through ctypes, so that a GPU starts once for the whole suite.

Arrays are [y, x] or [y, x, channel]; with volume=True, [z, y, x] or [z, y, x, channel].
"""

import ctypes as c
import os
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from support.paths import BUILD, ROOT

TYPES = [np.dtype(name) for name in ("u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8")]


NETWORK_USES = ["usual", "off", "auto", "on"]


class EngineError(Exception):
    pass


@dataclass
class Result:
    array: np.ndarray
    device: str
    device_bytes: int
    warnings: list
    wall_seconds: float
    phi: np.ndarray = None
    steps: int = 0
    seconds: float = 0
    run_seconds: float = 0


class GError(c.Structure):
    _fields_ = [("domain", c.c_uint32), ("code", c.c_int), ("message", c.c_char_p)]


class GPtrArray(c.Structure):
    _fields_ = [("items", c.POINTER(c.c_void_p)), ("count", c.c_uint)]


def child_environment():
    """For another Python process that loads the engine."""
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    if preload := env.get("LEVELBRUSH_PRELOAD"):
        env |= {"LD_PRELOAD": preload, "ASAN_OPTIONS": "detect_leaks=0"}
    return env


@cache
def library():
    return c.CDLL(str(BUILD / "tests" / "libprobe.so"))


def call(name, *arguments, returns=c.c_void_p):
    function = library()[name]
    function.restype = returns
    result = function(*(a.encode() if isinstance(a, str) else a for a in arguments))
    if returns is c.c_void_p:
        return c.c_void_p(result)
    return result.decode() if returns is c.c_char_p else result


def checked(name, *arguments):
    error = c.POINTER(GError)()
    result = call(name, *arguments, c.byref(error))
    if error:
        raise EngineError(error.contents.message.decode())
    return result


@cache
def devices():
    found = call("lb_device_list", returns=c.POINTER(GPtrArray)).contents
    return [call("lb_device_get_id", c.c_void_p(d), returns=c.c_char_p) for d in found.items[: found.count]]


@contextmanager
def threads(count):
    """The engine's CPU threads."""
    call("lb_probe_set_threads", count)
    try:
        yield
    finally:
        call("lb_probe_set_threads", 0)


def to_image(stack, array, volume, spacing=None):
    array = np.ascontiguousarray(array, np.uint8 if array.dtype == bool else None)
    depth, height, width, channels = (*(() if volume else (1,)), *array.shape, 1)[:4]
    samples = call("g_bytes_new", c.c_void_p(array.ctypes.data), c.c_size_t(array.nbytes))
    stack.callback(call, "g_bytes_unref", samples)
    image = checked("lb_image_new", width, height, depth, channels, TYPES.index(array.dtype), samples)
    stack.callback(call, "lb_image_unref", image)
    if spacing is not None:
        image = call("lb_image_with_spacing", image, *map(c.c_double, spacing), "mm")
        stack.callback(call, "lb_image_unref", image)
    return image


class Opened(NamedTuple):
    image: c.c_void_p
    cache: c.c_void_p


@contextmanager
def opened(array):
    """A flat image for `run`, of which a model keeps what it has found, as in the window."""
    with ExitStack() as stack:
        kept = call("g_object_new", call("g_object_get_type"), None)
        stack.callback(call, "g_object_unref", kept)
        yield Opened(to_image(stack, array, False), kept)


def to_array(image, volume):
    *shape, kind = (
        call(f"lb_image_get_{what}", image, returns=c.c_int)
        for what in ("depth", "height", "width", "channels", "sample_type")
    )
    array = np.empty(shape, TYPES[kind])
    c.memmove(
        array.ctypes.data, call("g_bytes_get_data", call("lb_image_get_samples", image), None), array.nbytes
    )
    call("lb_image_unref", image)
    array = array if volume else array[0]
    return array[..., 0] if shape[3] == 1 else array


def take_warnings(job):
    texts, warnings = call("lb_job_take_warnings", job, returns=c.POINTER(c.c_char_p)), []
    while text := texts[len(warnings)]:
        warnings.append(text.decode())
    call("g_strfreev", texts)
    return warnings


def run(
    name,
    image,
    *,
    device="cpu",
    volume=False,
    spacing=None,
    memory=0,
    correcting=(),
    network=None,
    **parameters,
):
    """Array parameters are passed as images. A trailing underscore is dropped, for lambda_.

    `correcting` is the labels that a model has found before, and the seeds that it found them from.
    """
    with ExitStack() as stack:
        operation = checked("lb_operation_new", name)
        stack.callback(call, "g_object_unref", operation)
        for key, value in parameters.items():
            if isinstance(value, np.ndarray):
                call("lb_probe_set_image", operation, key, to_image(stack, value, volume and key != "colors"))
            elif value is not None:
                checked("lb_operation_set", operation, key.rstrip("_"), str(value))

        job = call("lb_job_new", checked("lb_device_find", device))
        stack.callback(call, "g_object_unref", job)
        call("lb_job_set_memory_limit", job, c.c_uint64(memory))
        if network is not None:
            call("lb_job_set_network_use", job, NETWORK_USES.index(network))
        source, kept = image if isinstance(image, Opened) else (to_image(stack, image, volume, spacing), None)

        phi, steps, seconds = c.c_void_p(), c.c_int64(), (c.c_double * 2)()
        began = time.perf_counter()
        if name in ("auto", "drlse"):
            before = [to_image(stack, array, volume) for array in correcting] or [None, None]
            output = checked(
                "lb_probe_evolve", job, operation, source, *before, kept, *map(c.byref, (phi, steps, seconds))
            )
        else:
            output = checked("lb_job_run", job, operation, source)
        wall_seconds = time.perf_counter() - began

        return Result(
            to_array(output, volume),
            call("lb_device_get_id", call("lb_job_get_device", job), returns=c.c_char_p),
            call("lb_probe_device_bytes", job, returns=c.c_uint64),
            take_warnings(job),
            wall_seconds,
            to_array(phi, volume) if phi else None,
            steps.value,
            *seconds,
        )


class Watched(NamedTuple):
    first: np.ndarray
    last: np.ndarray
    seconds_to_first: float
    seconds_to_rest: float


def watch(volume, seeds, device="cpu"):
    """Runs `auto` without the network as the window does, which takes snapshots and paces the growth."""
    with ExitStack() as stack:
        model, job = (
            checked("lb_operation_new", "auto"),
            call("lb_job_new", checked("lb_device_find", device)),
        )
        for owned in model, job:
            stack.callback(call, "g_object_unref", owned)
        call("lb_probe_set_image", model, "seeds", to_image(stack, seeds, True))
        call("lb_job_set_network_use", job, NETWORK_USES.index("off"))
        first, seconds = c.c_void_p(), (c.c_double * 2)()
        last = checked("lb_probe_watch", job, model, to_image(stack, volume, True), c.byref(first), seconds)
        return Watched(to_array(first, True), to_array(last, True), *seconds)
