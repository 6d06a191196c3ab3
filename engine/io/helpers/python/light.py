"""The files of light microscopes. Each library is loaded only when a file needs it."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from series import Index, Series, UnsupportedError, slicer

CZI_TYPES = {
    "Gray8": "u1",
    "Gray16": "u2",
    "Gray32Float": "f4",
    "Bgr24": "u1",
    "Bgr48": "u2",
    "Bgr96Float": "f4",
}


def dig(tree: Any, path: str) -> Any:
    for key in path.split("/"):
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def open_czi(path: str, stack: ExitStack) -> Iterator[Series]:
    from pylibCZIrw import czi

    file = stack.enter_context(czi.open_czi(path))
    kinds = set(file.pixel_types.values())
    colors = {kind.startswith("Bgr") for kind in kinds}
    if not kinds <= CZI_TYPES.keys() or len(colors) > 1:
        raise UnsupportedError("pixels of type " + ", ".join(sorted(kinds)))
    dtype = np.result_type(*(CZI_TYPES[kind] for kind in kinds))

    metadata = dig(file.metadata, "ImageDocument/Metadata")
    distances = dig(metadata, "Scaling/Items/Distance") or []
    spacing = {
        distance.get("@Id"): (float(distance.get("Value") or 0) * 1e6, "um")
        for distance in (distances if isinstance(distances, list) else [distances])
    }
    interval = float(dig(metadata, "Information/Image/Dimensions/T/Positions/Interval/Increment") or 0)

    def read_plane(scene: int | None, area: Any, index: Index) -> NDArray[Any]:
        return np.asarray(file.read(roi=area, plane=index, scene=scene))[..., ::-1]

    scenes = file.scenes_bounding_rectangle_no_pyramid or {None: file.total_bounding_rectangle_no_pyramid}
    for scene, area in scenes.items():
        sizes = {axis: end - start for axis, (start, end) in file.total_bounding_box.items()}
        sizes |= {"X": area.w, "Y": area.h, "S": 3 if True in colors else 1}
        title = f"S{scene + 1}" if len(scenes) > 1 else ""
        yield Series(title, sizes, dtype, partial(read_plane, scene, area), spacing, interval)


def open_nd2(path: str, stack: ExitStack) -> Iterator[Series]:
    import nd2

    file = stack.enter_context(nd2.ND2File(path))
    sizes = dict(file.sizes)
    loops = [axis for axis in sizes if axis not in ("C", "Y", "X", "S")]
    frames = {tuple(place.get(axis, 0) for axis in loops): i for i, place in enumerate(file.loop_indices)}

    @lru_cache(1)
    def read_frame(number: int) -> Any:
        """It is copied, as the library will not close a file whose pixels are in use."""
        return np.array(file.read_frame(number)).reshape([sizes.get(axis, 1) for axis in "CYXS"])

    def read_plane(index: Index) -> NDArray[Any]:
        frame = read_frame(frames[tuple(index[axis] for axis in loops)])
        return np.asarray(frame[index.get("C", 0), ..., ::-1])  # blue comes first

    volume = file.metadata.channels[0].volume
    spacing = {
        axis: (size, "um")
        for axis, size, is_known in zip("XYZ", volume.axesCalibration, volume.axesCalibrated, strict=True)
        if is_known
    }

    # The period that was asked for is 0 for "as fast as possible".
    interval, steps = 0.0, sizes.get("T", 1) - 1
    if steps > 0:
        last = frames[tuple(steps if axis == "T" else 0 for axis in loops)]
        start, end = (file.frame_metadata(i).channels[0].time.relativeTimeMs for i in (0, last))
        interval = (end - start) / steps / 1000
    yield Series("", sizes, file.dtype, read_plane, spacing, interval)


def open_lif(path: str, stack: ExitStack) -> Iterator[Series]:
    import liffile

    for image in stack.enter_context(liffile.LifFile(path)).images:
        # A scan through the depth has z for its rows.
        rename = {} if "Y" in image.sizes else {"Z": "Y"}
        sizes = {rename.get(axis, axis): size for axis, size in image.sizes.items()}
        if image.is_flim or "X" not in sizes or "Y" not in sizes:
            continue

        steps = {
            rename.get(axis, axis): float(places[-1] - places[0]) / (len(places) - 1)
            for axis, places in image.coords.items()
            if axis in ("X", "Y", "Z", "T") and len(places) > 1
        }
        spacing = {axis: (step * 1e6, "um") for axis, step in steps.items() if axis != "T"}
        channel_axes = tuple(axis for axis in sizes if axis[0] in "CλΛ")
        read_plane = slicer(list(sizes), cache(image.asarray))
        yield Series(image.path, sizes, image.dtype, read_plane, spacing, steps.get("T", 0), channel_axes)
