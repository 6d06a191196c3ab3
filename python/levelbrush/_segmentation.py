"""Segmenting, tracking, measuring and saving. Each function is a few calls on an LbSegmentation."""

import operator
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._calls import Error, job, operation, public
from ._engine import Levelbrush
from ._image import Image, Path

Map = ArrayLike | Path
Setting = float | bool | str | Sequence[float]


class Outline(NamedTuple):
    """One piece of an object in one slice. Rings are rows of (x, y), along the pixels' edges."""

    label: int
    frame: int
    z: int
    shell: NDArray[np.int64]
    holes: list[NDArray[np.int64]]


@public
def segment(
    image: ArrayLike,
    seeds: Map | None = None,
    *,
    init: Map | None = None,
    labels: Map | None = None,
    model: str = "auto",
    spacing: Sequence[float] | None = None,
    channel: int | None = None,
    frame: int = 0,
    device: str = "auto",
    network: bool | str = "off",
    **settings: Setting,
) -> NDArray[Any]:
    """Labels for the objects under `seeds`: 0 for the background, then the seeds' numbers.

    In `seeds`, 0 is unpainted, 1 and up are objects, and 255 (65535 in uint16) or a negative number is
    background. `init` is a first contour. `labels` are objects that exist already: they change only near
    seeds that disagree with them. `spacing` is (x, y) or (x, y, z). `settings` are those of
    `levelbrush-cli segment`, such as split=True or smooth=2; write lambda as lambda_.
    """
    maps = {"labels": labels, "seeds": seeds, "init": init}
    volume = _is_volume(image, [each for each in maps.values() if each is not None])
    with job(device, network) as running:
        segmentation = _start(image, volume, film=False)
        _mark(segmentation, maps, model, settings, spacing, channel, frame, running)
        segmentation.solve(running)
    return _labels_at(segmentation, frame, volume)


@public
def find(
    image: ArrayLike,
    examples: Map | None = None,
    *,
    likeness: float = 0.5,
    spacing: Sequence[float] | None = None,
    channel: int | None = None,
    frame: int = 0,
    device: str = "auto",
    network: bool | str = "auto",
) -> NDArray[Any]:
    """The labels `examples`, and every other object like them; with none, whatever recurs.

    `likeness` is from 0 to 1, and a higher one finds fewer.
    """
    volume = _is_volume(image, [] if examples is None else [examples])
    with job(device, network) as running:
        segmentation = _start(image, volume, film=False)
        _choose(segmentation, spacing, channel, frame)
        if examples is not None:
            _import(segmentation, "labels", examples, Levelbrush.ImportFlags.PLAIN, running)
        segmentation.find(likeness, running)
    return _labels_at(segmentation, frame, volume)


@public
def track(
    film: ArrayLike,
    seeds: Map | None = None,
    *,
    init: Map | None = None,
    labels: Map | None = None,
    find: bool = False,
    likeness: float = 0.5,
    model: str = "auto",
    spacing: Sequence[float] | None = None,
    channel: int | None = None,
    frame: int = 0,
    device: str = "auto",
    network: bool | str | None = None,
    **settings: Setting,
) -> NDArray[Any]:
    """As segment(), for every time point: the first axis of `film`, and of the result.

    A map of one time point lies on `frame`, and the objects are followed both ways from there. With `find`,
    they are examples: their like are found in every time point and linked, divisions and all.
    """
    with job(device, ("auto" if find else "off") if network is None else network) as running:
        if isinstance(film, Image):
            segmentation = _start(film, False, film=True)
        else:
            segmentation = _start(film, _arrays.is_volume(np.shape(film)[1:]), film=True)
        maps = {"labels": labels, "seeds": seeds, "init": init}
        _mark(segmentation, maps, model, settings, spacing, channel, frame, running)
        if find:
            segmentation.find_tracks(likeness, running)
        else:
            segmentation.track(running)
    found = _arrays.to_array(segmentation.get_labels())[..., 0]
    return found if found.shape[1] > 1 else found[:, 0]


@public
def measure(
    labels: Map,
    image: ArrayLike | None = None,
    *,
    spacing: Sequence[float] | None = None,
    unit: str | None = None,
    film: bool = False,
) -> dict[str, NDArray[Any]]:
    """The columns of the .csv file, ready for pandas.DataFrame. With `film`, the first axis is time."""
    with job() as running:
        return _columns(_gather(labels, image, spacing, unit, film, running).measure(running))


@public
def outlines(labels: Map, image: ArrayLike | None = None, *, film: bool = False) -> list[Outline]:
    """Pixel (0, 0) covers the square from (0, 0) to (1, 1). Time points and slices count from 0.

    With the `image` of a region, they are in the whole image's coordinates.
    """
    with job() as running:
        table = _columns(_gather(labels, image, None, None, film, running).outline(running))
    corners = np.column_stack([table["x"], table["y"]])
    starts = np.flatnonzero(np.diff(table["polygon"], prepend=0) | np.diff(table["ring"], prepend=0))
    found: list[Outline] = []
    for row, ring in zip(starts, np.split(corners, starts)[1:], strict=True):
        label, frame, z = (int(table[key][row]) for key in ("label", "frame", "slice"))
        if table["ring"][row] == 0:
            found.append(Outline(label, frame - 1, z - 1, ring, []))
        else:
            found[-1].holes.append(ring)
    return found


@public
def save(
    path: Path,
    labels: Map,
    image: ArrayLike | None = None,
    *,
    spacing: Sequence[float] | None = None,
    unit: str | None = None,
    film: bool = False,
) -> None:
    """Writes labels, outlines, a table, surfaces or a project, by the ending of `path`."""
    with job() as running:
        _gather(labels, image, spacing, unit, film, running).save(os.fspath(path), running)


def _path_of(value: object) -> str | None:
    """Maps are read from their files: an array would lose a palette's indices and the objects' names."""
    if isinstance(value, Image):
        return None if value._is_part else value.path
    return os.fspath(value) if isinstance(value, str | os.PathLike) else None


def _names_outlines(value: object) -> bool:
    """Those lie on a slide without its pixels being read."""
    return (_path_of(value) or "").lower().endswith((".geojson", ".json", ".zip", ".roi"))


def _is_volume(image: ArrayLike, maps: Sequence[Any]) -> bool:
    """The maps tell a volume from a picture with channels."""
    if isinstance(image, Image):
        return "z" in image.axes
    shapes = [
        each.shape if isinstance(each, Image) else np.shape(each)
        for each in maps
        if not isinstance(each, str | os.PathLike)
    ]
    return all(len(shape) == 3 for shape in shapes) if shapes else _arrays.is_volume(np.shape(image))


def _start(image: ArrayLike, volume: bool, film: bool, needs_pixels: bool = True) -> Any:
    if not isinstance(image, Image):
        return Levelbrush.Segmentation.new(_arrays.to_image("image", np.asarray(image), volume, film))
    segmentation = (image._whole() if needs_pixels else image._segmentation).copy_blank()
    if film:
        segmentation.set_film(True)
    return segmentation


def _to_map(name: str, value: Any, film: bool = False) -> Any:
    """Three axes are a stack, which the engine takes for time points where its image has those."""
    if isinstance(value, Image):
        return value._as_map()
    array = _arrays.strokes(np.asarray(value)) if name == "seeds" else np.asarray(value)
    film = film or array.ndim == 4
    return _arrays.to_image(name, array, array.ndim - film == 3, film)


def _import(segmentation: Any, name: str, value: Any, flags: int, running: Any, film: bool = False) -> None:
    role = getattr(Levelbrush.MapRole, name.upper())
    path = _path_of(value)
    if path is None:
        segmentation.import_(_to_map(name, value, film), role, flags, running)
    else:
        segmentation.import_file(path, role, flags, running)


def _calibrate(segmentation: Any, spacing: Sequence[float] | None, unit: str | None, running: Any) -> None:
    if spacing is not None and (
        len(spacing) not in (2, 3) or not all(1e-30 < size < 1e30 for size in spacing)
    ):
        raise Error("spacing must be two or three positive numbers")
    segmentation.set_spacing(*(*(() if spacing is None else spacing), 0, 0, 0)[:3], unit, running)


def _choose(segmentation: Any, spacing: Sequence[float] | None, channel: int | None, frame: int) -> None:
    if operator.index(frame) < 0 or operator.index(channel or 0) < 0:
        raise Error("frame and channel count from 0")
    segmentation.set_channel(-1 if channel is None else channel)
    segmentation.set_frame(frame)
    # Only the pixels' proportions matter here, so a missing unit is worth no warning.
    _calibrate(segmentation, spacing, None, None)


def _labels_at(segmentation: Any, frame: int, volume: bool) -> NDArray[Any]:
    found: NDArray[Any] = _arrays.to_array(segmentation.get_labels())[frame, ..., 0]
    return found if volume else found[0]


def _mark(
    segmentation: Any,
    maps: dict[str, Any],
    model: str,
    settings: dict[str, Setting],
    spacing: Sequence[float] | None,
    channel: int | None,
    frame: int,
    running: Any,
) -> None:
    if model not in ("auto", "drlse"):
        raise Error(f"model must be 'auto' or 'drlse', not {model!r}")
    if all(value is None for value in maps.values()):
        raise Error("give seeds, a first contour (init), labels, or several of them")

    segmentation.set_model(operation(model, settings))
    _choose(segmentation, spacing, channel, frame)
    for name, value in maps.items():
        if value is not None:
            _import(segmentation, name, value, Levelbrush.ImportFlags.PLAIN, running)


def _gather(
    labels: Any, image: Any, spacing: Sequence[float] | None, unit: str | None, film: bool, running: Any
) -> Any:
    """Finished labels, on their image if there is one."""
    if image is not None:
        volume = _is_volume(image, [labels]) if not film else _arrays.is_volume(np.shape(image)[1:])
        segmentation = _start(image, volume, film, needs_pixels=not _names_outlines(labels))
        _import(segmentation, "labels", labels, Levelbrush.ImportFlags.AS_SAVED, running, film)
    elif (path := _path_of(labels)) is not None:
        segmentation = Levelbrush.Segmentation.open_labels(path, running)
        if film:
            segmentation.set_film(True)
    else:
        segmentation = Levelbrush.Segmentation.new_from_labels(_to_map("labels", labels, film), running)
    _calibrate(segmentation, spacing, unit, running)
    return segmentation


def _columns(table: Any) -> dict[str, NDArray[Any]]:
    columns: dict[str, NDArray[Any]] = {}
    for key in table.list_keys():
        kind = table.get_column_type(key)
        if kind == Levelbrush.ColumnType.TEXT:
            columns[key] = np.array(table.get_texts(key), dtype=object)
        else:
            numbers = np.array(table.get_numbers(key), np.float64)
            is_whole = kind == Levelbrush.ColumnType.WHOLE and not np.isnan(numbers).any()
            columns[key] = numbers.astype(np.int64) if is_whole else numbers
    return columns
