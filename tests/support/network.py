"""Calls engine/network in this process through ctypes."""

import ctypes as c
import os
import subprocess
import weakref
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np

from support.engine import EngineError, GError, library
from support.paths import ROOT

FLOATS = c.POINTER(c.c_float)
PROGRESS = c.CFUNCTYPE(None, c.c_uint64, c.c_uint64, c.c_void_p)


def structure(**fields):
    return type("Structure", (c.Structure,), {"_fields_": list(fields.items())})


Location = structure(name=c.c_char_p, path=c.c_char_p, present=c.c_int, chosen=c.c_int, size=c.c_uint64)
HubFile = structure(name=c.c_char_p, blob=c.c_char_p, sha256=c.c_char_p, size=c.c_uint64)
HubModel = structure(repository=c.c_char_p, revision=c.c_char_p, files=HubFile * 2)
View = structure(rgb=FLOATS, width=c.c_int, height=c.c_int, size=c.c_int)
Point = structure(x=c.c_float, y=c.c_float, is_background=c.c_int)
Prompt = structure(points=c.POINTER(Point), n_points=c.c_int, has_box=c.c_int, box=c.c_float * 4, mask=FLOATS)
RawPrediction = structure(side=c.c_int, masks=FLOATS * 4, iou=c.c_float * 4, object_score=c.c_float)


def call(name, *arguments, returns=c.c_void_p):
    try:
        address = c.c_void_p.in_dll(library(), f"probe_{name}").value
    except ValueError:
        address = c.cast(library()[name], c.c_void_p).value
    result = c.CFUNCTYPE(returns)(address)(*arguments)
    return c.c_void_p(result) if returns is c.c_void_p else result


def checked(name, *arguments, **options):
    error = c.POINTER(GError)()
    result = call(name, *arguments, c.byref(error), **options)
    assert bool(result) != bool(error)
    if error:
        raise EngineError(error.contents.message.decode())
    return result


def floats(array):
    return np.ascontiguousarray(array, np.float32).ctypes.data_as(FLOATS)


def encoded(path):
    return path and os.fsencode(path)


class Owner:
    def own(self, pointer, free):
        self._as_parameter_ = pointer
        weakref.finalize(self, call, free, pointer).atexit = False


class Cancellable(Owner):
    def __init__(self):
        self.own(call("g_cancellable_new"), "g_object_unref")

    def cancel(self):
        call("g_cancellable_cancel", self)


def locate(folder=None):
    return call("lb_network_locate", encoded(folder), returns=c.POINTER(Location)).contents


def fetch(model=None, progress=None, cancellable=None):
    model = c.byref(model) if model else c.c_void_p.in_dll(library(), "probe_default_network")
    callback = progress and PROGRESS(lambda done, total, _: progress(done, total))
    checked("lb_hub_fetch", model, callback, None, cancellable, returns=c.c_int)


@cache
def default_folder():
    """The real weights, which are downloaded if need be."""
    with mock.patch.dict(os.environ):
        os.environ["HF_HUB_CACHE"] = os.environ.get(
            "LEVELBRUSH_TEST_HUB_CACHE", os.environ.get("HF_HUB_CACHE", "")
        )
        if not locate().present:
            fetch()
        return Path(os.fsdecode(locate().path))


def run_reference(*arguments):
    """Runs tests/network/reference.py in a Python that has PyTorch and transformers, and gives its output."""
    python = (
        os.environ.get("LEVELBRUSH_REFERENCE_PYTHON")
        or subprocess.check_output([ROOT / "scripts" / "setup-reference", "network"], text=True).strip()
    )
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    return subprocess.check_output(
        [python, ROOT / "tests" / "network" / "reference.py", *map(str, arguments)],
        env=environment | {"PYTHONPATH": str(ROOT / "tests"), "HF_HUB_OFFLINE": "1"},
        text=True,
    )


@dataclass
class Prediction:
    masks: np.ndarray
    iou: np.ndarray
    object_score: float

    @classmethod
    def copy_of(cls, raw):
        masks = np.ctypeslib.as_array(raw.masks[0], (4, raw.side, raw.side))
        return cls(masks.copy(), np.array(raw.iou), raw.object_score)

    def stretch(self, mask, width, height):
        raw = RawPrediction(self.masks.shape[-1], (FLOATS * 4)(*map(floats, self.masks)))
        logits = np.empty((height, width), np.float32)
        call("lb_prediction_stretch", c.byref(raw), int(mask), floats(logits), width, height)
        return logits


def to_prompt(points=(), box=None, mask=None):
    """Points are (x, y), or (x, y, True) on the background."""
    array = (Point * len(points))(*(Point(*point) for point in points))
    return Prompt(
        array, len(points), box is not None, tuple(box or ()), None if mask is None else floats(mask)
    )


class Encoding(Owner):
    def __init__(self, pointer):
        self.own(pointer, "lb_encoding_unref")

    def features(self, level):
        found = checked("lb_encoding_read_features", self, level)
        side, channels = c.cast(found, c.POINTER(c.c_int))[:2]
        values = np.ctypeslib.as_array(c.cast(found.value + 8, FLOATS), (side, side, channels)).copy()
        call("g_free", found)
        return values

    def prompt(self, prompts, cancellable=None, convert=Prediction.copy_of):
        kept = [to_prompt(**prompt) for prompt in prompts]
        found = checked("lb_encoding_prompt", self, (Prompt * len(kept))(*kept), len(kept), cancellable)
        predictions = [convert(raw) for raw in c.cast(found, c.POINTER(RawPrediction))[: len(kept)]]
        call("g_free", found)
        return predictions


def to_view(rgb, size):
    return c.byref(View(floats(rgb), rgb.shape[1], rgb.shape[0], size))


class Network(Owner):
    def __init__(self, folder=None, device="cpu", cancellable=None):
        found = checked("lb_device_find", device.encode())
        self.own(checked("lb_network_open", encoded(folder), found, cancellable), "lb_network_unref")
        self.name = call("lb_network_get_name", self, returns=c.c_char_p).decode()
        self.device = call(
            "lb_device_get_id", call("lb_network_get_device", self), returns=c.c_char_p
        ).decode()

    def count_interrupted_blocks(self):
        return call("lb_probe_count_interrupted_blocks", self, returns=c.c_int)

    def encode(self, rgb, size, cancellable=None):
        return Encoding(checked("lb_network_encode", self, to_view(rgb, size), cancellable))

    def find(self, rgb, size):
        found = call("lb_network_find_encoding", self, to_view(rgb, size))
        return Encoding(found) if found else None

    def set_cache_budget(self, size):
        call("lb_network_set_cache_budget", self, c.c_uint64(size))


class MemoryBank(Owner):
    def __init__(self, network, recent=6):
        self.own(checked("lb_memory_bank_new", network, recent), "lb_memory_bank_free")

    def add_mask(self, encoding, mask, cancellable=None):
        checked("lb_memory_bank_add_mask", self, encoding, floats(mask), cancellable, returns=c.c_int)

    def follow(self, encoding, cancellable=None):
        """The best mask's logits, and the object score."""
        best = c.c_int()
        found = checked("lb_memory_bank_follow", self, encoding, c.byref(best), cancellable)
        prediction = Prediction.copy_of(c.cast(found, c.POINTER(RawPrediction)).contents)
        call("g_free", found)
        return prediction.masks[best.value], prediction.object_score

    def rewind(self):
        call("lb_memory_bank_rewind", self)


def is_gpu(device):
    return call("lb_probe_is_gpu", checked("lb_device_find", device.encode()), returns=c.c_int)
