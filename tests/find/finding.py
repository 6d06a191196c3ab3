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
        return (c.c_void_p * 9)(image, *maps, self.network, self.rankers, c.cast(preview, c.c_void_p))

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


DOUBT = [("kind", "i4"), ("voxel", "3i4"), ("weight", "f4")]
DOUBT_KINDS = ["link", "division", "appears", "vanishes", "guessed"]


class Extent(c.Structure):
    _fields_ = [("width", c.c_int), ("height", c.c_int), ("depth", c.c_int)]


class Linked(c.Structure):
    _fields_ = [("time_point", c.c_int), ("labels", c.c_void_p)]
    _fields_ += [(name, c.POINTER(GArray)) for name in ("begun", "ended", "doubts")]


@dataclass
class Lineage:
    labels: np.ndarray
    parents: dict
    doubts: dict  # the weights, by time point, label and kind


def _take(stack, linker, lineage, volume):
    taken = checked("lb_linker_take", linker)
    stack.callback(call, "lb_linked_free", taken)
    linked = Linked.from_address(taken.value)
    labels = lineage.labels[linked.time_point] = from_map(c.c_void_p(linked.labels), volume)
    lineage.parents |= {label: parent for label, parent in linked.begun[0].read("u4, u4").tolist() if parent}
    for kind, (x, y, z), weight in linked.doubts[0].read(DOUBT):
        label = labels[z, y, x] if volume else labels[y, x]
        lineage.doubts[linked.time_point, label, DOUBT_KINDS[kind]] = weight


def link(film, spacing=None, *, given=None, images=None, odds=None):
    """The first time point's objects are the user's, unless `given` has those, or a whole film of them;
    the rest are proposals. `odds` has an array for each time point."""
    volume = film.ndim == 4
    if given is None:
        given, film = film[0], np.array([0 * film[0], *film[1:]])
    givens = given if given.ndim == film.ndim else [given, *[None] * len(film)]
    lineage = Lineage(np.zeros_like(film), {}, {})
    with ExitStack() as stack:
        extent = Extent(*film.shape[:0:-1], *[1] * (not volume))
        linker = call("lb_linker_new", extent, spacing and (c.c_double * 3)(*spacing), len(film))
        stack.callback(call, "lb_linker_free", linker)
        for t, still in enumerate(film):
            image = None if images is None else engine.to_image(stack, images[t], volume)
            chances = np.float32(np.full(still.max(), 9) if odds is None else odds[t])
            maps = to_map(stack, givens[t]), to_map(stack, still)
            checked("lb_linker_add", linker, (c.c_void_p * 4)(image, *maps, chances.ctypes.data))
            while call("lb_linker_can_take", linker, returns=c.c_int):
                _take(stack, linker, lineage, volume)
    return lineage
