"""Fits the rankers of finding: PYTHONPATH=tests:tools python3 -m bench.fit_find CROWDS

Learns from generated crowds and the cases in bench.find.FITTED, and rewrites engine/analysis/find/rankers.c.
"""

import ctypes as c
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from bench.find import FITTED, read_cases
from find.finding import GArray, Search, call, open_network
from numpy.typing import NDArray
from scipy import ndimage
from support import engine
from support.paths import ROOT
from training.crowds import find_rims, make_crowd

Array = NDArray[Any]
Scene = tuple[Array, Array]  # an image, and its objects, which are negative where they are not known

# As in rankers.h and perceptron.h.
SURVEY, PLAIN, NETWORK = range(3)
INPUTS, HIDDEN = (49, 49, 16), 24
SIZES = [(count + 2) * HIDDEN + 1 for count in INPUTS]
MOST_ROWS = 6000


class Lesson(c.Structure):
    _fields_ = (("rows", c.c_void_p), ("counts", c.c_int * 4), ("noise", c.c_float))


def weights() -> Array:
    """Those that `observe` runs with, to change in place."""
    return np.ctypeslib.as_array(
        engine.call("lb_probe_rankers", returns=c.POINTER(c.c_float)), (3, max(SIZES))
    )


def silence(ranker: int) -> None:
    """It then rejects everything."""
    weights()[ranker] = 0
    weights()[ranker, SIZES[ranker] - 1] = -100


def real_scenes(crowds: Path) -> list[Scene]:
    return [
        (case.pixels, np.where(case.scored, case.truth, -1))
        for case in read_cases(crowds)
        if case.name in FITTED
    ]


def recolour_some(rng: np.random.Generator, image: Array, objects: Array) -> Scene:
    """Half of the objects become another kind, which is not wanted."""
    image = np.broadcast_to(image, (*objects.shape, 3)).copy()
    others = (objects > 0) & (rng.random(objects.max() + 1) < 0.5)[objects]
    hue = rng.normal(size=3)
    hue = (hue - hue.mean()) / hue.std() * image.std() * rng.uniform(0.3, 1.2)
    image += ndimage.gaussian_filter(others.astype("f4"), 0.7)[..., None] * hue
    if rng.random() < 0.5:
        image -= ndimage.gaussian_filter(((objects > 0) & ~others).astype("f4"), 0.7)[..., None] * hue
    return image, objects * ~others


def add_strangers(rng: np.random.Generator, image: Array, objects: Array) -> Scene:
    """Another crowd lies beside it, and is not wanted."""
    other = make_crowd(rng).image[..., : image.shape[2]]
    other = (other - other.mean()) / other.std() * image.std() + image.mean()
    other = np.pad(other, ((0, 300), (0, 0), (0, 0)), "reflect")[: len(image), :100]
    other = np.broadcast_to(other, (*other.shape[:2], image.shape[2]))
    return np.hstack([image, other]), np.pad(objects, ((0, 0), (0, other.shape[1])))


def hollow_out(rng: np.random.Generator, image: Array, objects: Array) -> Scene:
    depth = ndimage.distance_transform_edt((objects > 0) & ~find_rims(objects, 3))
    holes = depth > max(2, rng.uniform(0.3, 0.5) * np.percentile(depth[depth > 0], 95))
    share = ndimage.gaussian_filter(holes.astype("f4"), 0.7)[..., None]
    ground = rng.permutation(np.resize(image[objects == 0], (objects.size, image.shape[2])))
    return image + share * (ground.reshape(image.shape) - image), objects * ~holes


def generated_scenes(seeds: range, has_examples: bool = True) -> Iterator[Scene]:
    """Where examples can tell the wanted kind, some have a second."""
    changes = (None, recolour_some, add_strangers, None, recolour_some, hollow_out)
    for seed in seeds:
        rng = np.random.default_rng([15, seed])
        image, objects = make_crowd(rng)
        if has_examples and (change := changes[seed % len(changes)]):
            image, objects = change(rng, image, objects)
        if len(np.unique(objects)) > 10:
            yield image.astype("f4"), objects


def empty_scenes(seeds: range) -> Iterator[Scene]:
    for seed in seeds:
        rng = np.random.default_rng([16, seed])
        noise = ndimage.gaussian_filter(rng.normal(size=(160, 160)), rng.choice([0, 0, 0.6, 1]))
        yield noise.astype("f4"), np.zeros(noise.shape, int)


def pick_examples(truth: Array, rng: np.random.Generator) -> Array:
    """As a user would: a few that are whole, and neither the smallest nor the largest."""
    areas = np.bincount(truth[truth > 0])
    whole = np.setdiff1d(
        np.flatnonzero(areas), np.concatenate([truth[[0, -1]].ravel(), truth[:, [0, -1]].ravel()])
    )
    by_size = sorted(whole if len(whole) > 4 else np.flatnonzero(areas), key=lambda label: areas[label])
    count = rng.choice([2, 3, 3, 3, 4])
    shares = 0.15 + 0.75 * (np.arange(count) + rng.random(count)) / count
    return np.asarray(truth * np.isin(truth, [by_size[int(share * len(by_size))] for share in shares]))


def observe(
    scene: Scene, examples: Array | None, network: c.c_void_p | None = None
) -> tuple[Any, list[Array]]:
    """What is found, and for each ranker a row for each region that it saw: the inputs, then the IoU."""
    image, truth = scene[0], np.ascontiguousarray(scene[1], "i4")
    areas = np.bincount(truth[truth >= 0]).astype("i8")
    with ExitStack() as stack:
        arrays = engine.call(
            "lb_probe_start_lessons",
            *(c.c_void_p(array.ctypes.data) for array in (truth, areas)),
            engine.to_image(stack, image, False),
            returns=c.POINTER(c.POINTER(GArray)),
        )
    found = Search(image, examples, network=network, rankers=engine.call("lb_probe_rankers")).find()
    return found, [
        arrays[ranker].contents.read("f4").reshape(-1, count + 1) for ranker, count in enumerate(INPUTS)
    ]


def weigh(rows: Array, weight: float) -> Array:
    """Turns one search's rows into a lesson, which counts alike however many objects it had."""
    rows = rows[np.isfinite(rows).all(axis=1)]
    good = rows[:, -1] > 0.4
    chance = np.where(good, min(1, MOST_ROWS / 4 / (good.sum() + 1)), min(1, MOST_ROWS / ((~good).sum() + 1)))
    rows[:, -1] = np.clip((rows[:, -1] - 0.4) / 0.35, 0, 1)
    share = weight / chance / (good.sum() + 0.02 * len(rows) + 10)
    return np.column_stack([rows, share]).astype("f4")[np.random.default_rng(0).random(len(rows)) < chance]


def train(ranker: int, lessons: list[Array], steps: int = 20000, noise: float = 0.15) -> None:
    """Draws rows by their weights, as that learns faster than weighing them."""
    rows = np.concatenate(lessons)
    shares = rows[:, -1].astype(float)
    rows = rows[np.random.default_rng(0).choice(len(rows), 16 * steps, p=shares / shares.sum())]
    rows[:, -1] = 1
    lesson = Lesson(rows.ctypes.data, (len(rows), INPUTS[ranker], 1, steps), noise)
    call("lb_perceptron_train", c.c_void_p(weights()[ranker].ctypes.data), c.byref(lesson))


def write_rankers() -> None:
    lines = [
        "/* Written by tests/bench/fit_find.py. docs/finding.md says what they were fitted on. */",
        '#include "analysis/find/rankers.h"\n',
        "/* clang-format off */\nconst LbRankers lb_fitted_rankers = { {",
    ]
    for values, size in zip(weights(), SIZES, strict=True):
        rows = (values[first : min(first + HIDDEN, size)] for first in range(0, size, HIDDEN))
        lines += ["  {", *("    " + " ".join(f"{value:.4f}f," for value in row) for row in rows), "  },"]
    (ROOT / "engine/analysis/find/rankers.c").write_text("\n".join([*lines, "} };\n/* clang-format on */\n"]))


def collect(ranker: int, scenes: list[Scene], weight: float, seed: int) -> list[Array]:
    rng, network = np.random.default_rng(seed), open_network() if ranker == NETWORK else None
    return [
        weigh(
            observe(scene, None if ranker == SURVEY else pick_examples(scene[1], rng), network)[1][ranker],
            weight,
        )
        for scene in scenes
    ]


def main(crowds: Path) -> None:
    engine.call("lb_probe_set_threads", 1)  # so that the rows come in one order
    real = real_scenes(crowds)
    silence(SURVEY)
    silence(PLAIN)
    generated = [*generated_scenes(range(50), has_examples=False), *empty_scenes(range(8))]
    train(SURVEY, collect(SURVEY, real, 1, 0) + collect(SURVEY, generated, 0.25, 0))
    # What the plain ranker is shown depends on what it was sure of, so it learns in rounds.
    lessons = []
    for seed in range(3):
        generated = list(generated_scenes(range(30 * seed, 30 * seed + 30)))
        lessons += collect(PLAIN, real, 1, seed) + collect(PLAIN, generated, 0.4, seed)
        train(PLAIN, lessons)
    generated = list(generated_scenes(range(100, 112)))
    train(NETWORK, collect(NETWORK, real, 1, 3) + collect(NETWORK, generated, 0.4, 3), 4000, 0.25)
    write_rankers()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
