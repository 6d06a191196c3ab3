"""Calls engine/analysis/find in this process through ctypes."""

import ctypes as c
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from support import engine
from support.engine import EngineError, GError

PREVIEW = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p)


class Proposals(c.Structure):
    _fields_ = [("labels", c.c_void_p), ("count", c.c_uint), ("likeness", c.c_float * 0)]


def call(name, *arguments, returns=c.c_void_p):
    """A private function that tests/find/probe.c lists."""
    address = c.c_void_p.in_dll(engine.library(), f"probe_find_{name}").value
    result = c.CFUNCTYPE(returns)(address)(*arguments)
    return c.c_void_p(result) if returns is c.c_void_p else result


def checked(name, *arguments):
    error = c.POINTER(GError)()
    result = call(name, *arguments, c.byref(error))
    assert bool(result) != bool(error)
    if error:
        raise EngineError(error.contents.message.decode())
    return result


def open_network():
    return checked("lb_network_open", None, engine.checked("lb_device_find", "cpu"), None)


def to_map(stack, labels):
    if labels is None:
        return None
    tiles = checked("lb_labels_from_image", engine.to_image(stack, labels.astype("u4"), labels.ndim == 3))
    stack.callback(call, "lb_tile_map_unref", tiles)
    return tiles


def from_map(tiles, volume):
    return engine.to_array(checked("lb_labels_to_image", tiles, None), volume).astype(np.int64)


@dataclass
class Found:
    proposals: np.ndarray
    likeness: np.ndarray
    labels: np.ndarray  # the examples, and the proposals of the default likeness


@dataclass
class Search:
    image: np.ndarray
    labels: np.ndarray = None
    rejected: np.ndarray = None
    excluded: np.ndarray = None
    network: c.c_void_p = None
    rankers: c.c_void_p = None
    volume: bool = False
    spacing: tuple = None
    job: c.c_void_p = None
    previews: list = None  # gets the interim proposals of the default likeness

    def pack(self, stack):
        image = engine.to_image(stack, self.image, self.volume, self.spacing)
        maps = [to_map(stack, labels) for labels in (self.labels, self.rejected, self.excluded)]
        preview = None if self.previews is None else PREVIEW(self.take_preview)
        stack.callback(id, preview)  # keeps it alive
        return (c.c_void_p * 8)(image, *maps, self.network, self.rankers, c.cast(preview, c.c_void_p))

    def take_preview(self, found, _):
        proposals = from_map(c.c_void_p(Proposals.from_address(found).labels), self.volume)
        count = call("lb_proposals_count_alike", c.c_void_p(found), c.c_double(0.5), returns=c.c_uint)
        self.previews.append(proposals * (proposals <= count))
        call("lb_proposals_free", c.c_void_p(found))

    def learn(self):
        """The finder, as JSON."""
        with ExitStack() as stack:
            finder = checked("lb_finder_learn", self.pack(stack), self.job)
            stack.callback(call, "lb_finder_unref", finder)
            node = engine.call("json_node_new", 0)
            stack.callback(engine.call, "json_node_unref", node)
            engine.call("json_node_take_object", node, call("lb_finder_to_json", finder))
            return engine.call("json_to_string", node, 0, returns=c.c_char_p)

    def find(self, stored=None):
        with ExitStack() as stack:
            search = self.pack(stack)
            if stored is None:
                finder = checked("lb_finder_learn", search, self.job)
            else:
                node = engine.checked("json_from_string", stored)
                stack.callback(engine.call, "json_node_unref", node)
                finder = checked("lb_finder_from_json", engine.call("json_node_get_object", node))
            stack.callback(call, "lb_finder_unref", finder)
            found = checked("lb_finder_find", finder, search, self.job)
            stack.callback(call, "lb_proposals_free", found)

            raw = Proposals.from_address(found.value)
            likeness = np.array((c.c_float * raw.count).from_address(c.addressof(raw.likeness)))
            proposals = from_map(c.c_void_p(raw.labels), self.volume)
            before = np.zeros_like(proposals) if self.labels is None else self.labels
            labels = to_map(stack, before)
            count = call("lb_proposals_count_alike", found, c.c_double(0.5), returns=c.c_uint)
            call("lb_proposals_accept", found, count, int(before.max()) + 1, labels)
            return Found(proposals, likeness, from_map(labels, self.volume))


class GArray(c.Structure):
    _fields_ = [("data", c.c_void_p), ("count", c.c_uint)]

    def read(self, kind):
        return np.frombuffer(c.string_at(self.data, self.count * np.dtype(kind).itemsize), kind)


LINK = [("time_point", "i4"), ("earlier", "i4"), ("from", "u4"), ("to", "u4"), ("doubt", "f4")]


@dataclass
class Lineage:
    labels: np.ndarray
    parents: dict
    links: np.ndarray
    ctc: bytes


def link(film, spacing=None):
    """Empty time points are passed as NULL."""
    with ExitStack() as stack:
        maps = (c.c_void_p * len(film))(*(to_map(stack, still) if still.any() else None for still in film))
        found = checked("lb_link_objects", maps, len(film), spacing and (c.c_double * 3)(*spacing), None)
        stack.callback(call, "lb_lineage_free", found)
        labels, tracks, links = c.cast(found, c.POINTER(c.POINTER(GArray)))[:3]
        packed = checked("lb_encode_ctc", c.c_void_p(labels.contents.data), len(film), tracks, None)
        stack.callback(engine.call, "g_bytes_unref", packed)
        size = c.c_size_t()
        data = engine.call("g_bytes_get_data", packed, c.byref(size))
        return Lineage(
            np.array(
                [from_map(c.c_void_p(int(tiles)), film.ndim == 4) for tiles in labels.contents.read("uintp")]
            ),
            {label: parent for label, parent in tracks.contents.read("u4, u4").tolist() if parent},
            links.contents.read(LINK),
            c.string_at(data, size.value),
        )
