"""The files of electron microscopes. Each library is loaded only when a file needs it."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

import numpy as np
from series import Series, slicer

IMOD_STAMP = b"IMOD"


def open_dm(path: str, stack: ExitStack) -> Iterator[Series]:
    from rsciio.digitalmicrograph import file_reader

    try:
        images = file_reader(path, lazy=True)
    except ValueError:  # colour cannot be read lazily
        images = file_reader(path)

    for image in images:
        data, axes = image["data"], image["axes"]
        names = name_dm_axes([str(axis["units"]) for axis in axes])
        if "Y" not in names:
            continue
        if data.dtype.names:
            data, names = np.stack([data[color] for color in "RGB"], axis=-1), [*names, "S"]

        spacing = {
            name: (float(axis["scale"]), axis["units"])
            for name, axis in zip(names, axes, strict=False)
            if axis["units"] and axis["units"] != "None"
        }
        step, unit = spacing.get("T", (0, ""))
        yield Series(
            str(image["metadata"]["General"].get("title") or ""),
            dict(zip(names, data.shape, strict=True)),
            data.dtype,
            slicer(names, cache(partial(np.asarray, data))),
            spacing,
            step if unit == "s" else 0,
        )


def name_dm_axes(units: list[str]) -> list[str]:
    """An axis of energy counts channels, and one of seconds time points."""
    names: list[str] = []
    for unit in reversed(units):
        wanted = "C" if unit.endswith("eV") else "T" if unit == "s" else ""
        names.append(next(name for name in wanted + "XYZTPQR" if name not in names))
    return names[::-1]


def open_mrc(path: str, stack: ExitStack) -> Iterator[Series]:
    import mrcfile

    file = stack.enter_context(mrcfile.mmap(path, permissive=True))
    header: Any = file.header
    data = file.data
    if data is None:
        if int(header.mode) not in (0, 1, 2, 4, 6, 12):
            raise NotImplementedError(f"mode {header.mode}")
        raise EOFError("less data than the header claims")

    # The standard's bytes are signed, but IMOD's only where it says so.
    raw = header.tobytes()
    if data.dtype == np.int8 and raw[152:156] == IMOD_STAMP and not raw[156] & 1:
        data = data.view(np.uint8)

    # The cell is given along the crystal's axes, which columns, rows and sections take in any order.
    order = [int(header.mapc), int(header.mapr), int(header.maps)]
    sizes = file.voxel_size.item()
    spacing = {
        name: (float(sizes[axis - 1]), "Å")
        for name, axis in zip("XYZ", order if sorted(order) == [1, 2, 3] else [1, 2, 3], strict=True)
    }
    names = list("TZYX"[-data.ndim :])
    yield Series(
        "", dict(zip(names, data.shape, strict=True)), data.dtype, slicer(names, lambda: data), spacing
    )
