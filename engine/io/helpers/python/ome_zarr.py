"""OME-Zarr 0.1 to 0.5: the finest level of each image."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from series import Index, Series, UnsupportedError

SECONDS = {"microsecond": 1e-6, "millisecond": 1e-3, "second": 1, "minute": 60, "hour": 3600, "day": 86400}


def open_zarr(path: str, stack: ExitStack) -> Iterator[Series]:
    import zarr

    root = zarr.open(zarr.storage.LocalStore(path, read_only=True), mode="r")
    found = list(find_images(root))
    if not found:
        raise UnsupportedError("Zarr without OME's multiscales")
    yield from found


def find_images(group: Any) -> Iterator[Series]:
    notes = dict(group.attrs)
    notes = notes.get("ome", notes)
    if "multiscales" in notes:
        yield from (describe(group, image) for image in notes["multiscales"])
        return

    if "plate" in notes:
        paths = [well["path"] for well in notes["plate"]["wells"]]
    elif "well" in notes:
        paths = [image["path"] for image in notes["well"]["images"]]
    elif "labels" in notes:
        paths = notes["labels"]
    elif "bioformats2raw.layout" in notes:
        paths = sorted((key for key in group.group_keys() if key.isdigit()), key=int)
    else:
        paths = []
    for path in paths:
        yield from find_images(group[path])


def name_axis(axis: dict[str, str]) -> str:
    name = axis["name"].upper()
    return {"time": "T", "channel": "C"}.get(
        axis.get("type", ""), name if name in tuple("TCZYX") else name.lower()
    )


def describe(group: Any, image: dict[str, Any]) -> Series:
    finest = image["datasets"][0]
    array = group[finest["path"]]
    axes = [
        {"name": axis} if isinstance(axis, str) else axis
        for axis in image.get("axes", "tczyx"[-array.ndim :])
    ]
    names = [name_axis(axis) for axis in axes]
    if "X" not in names or "Y" not in names:
        raise UnsupportedError("axes " + ", ".join(axis["name"] for axis in axes))

    scale = np.ones(array.ndim)
    for step in finest.get("coordinateTransformations", []) + image.get("coordinateTransformations", []):
        if step.get("type") == "scale":
            scale *= step["scale"]
    spacing = {
        name: (float(size), axis.get("unit", "")) for name, size, axis in zip(names, scale, axes, strict=True)
    }
    interval, unit = spacing.get("T", (0, ""))
    sizes = dict(zip(names, array.shape, strict=True))

    # A chunk often spans many slices, and would be decoded anew for each.
    thickness = array.chunks[names.index("Z")] if "Z" in names else 1

    @lru_cache(int(sizes.get("C", 1)))
    def read_slab(place: tuple[int | None, ...]) -> Any:
        parts = [
            slice(None) if at is None else slice(at, at + (thickness if name == "Z" else 1))
            for name, at in zip(names, place, strict=True)
        ]
        return np.moveaxis(array[tuple(parts)], [names.index("Y"), names.index("X")], [-2, -1])

    def read_plane(index: Index) -> NDArray[Any]:
        z = index.get("Z", 0)
        start = index | {"Z": z - z % thickness}
        slab = read_slab(tuple(start.get(name) for name in names))
        return np.asarray(slab.reshape(-1, *slab.shape[-2:])[z % thickness])

    title = group.path or str(image.get("name") or "")
    return Series(title, sizes, array.dtype, read_plane, spacing, interval * SECONDS.get(unit, 0))
