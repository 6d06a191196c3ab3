"""What the ranker learns from: the network's candidates for prompts drawn on scenes, and their Dice."""

import ctypes as c
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from bench.accuracy import correct
from support import accuracy, engine

from .crowds import make_crowd
from .examples import Example, load_scene
from .prompts import BACKGROUND, draw_boxes, draw_strokes
from .scene import UNSCORED, Array, Random, Scene
from .scenes import make_photograph, make_shapes, make_tissue
from .variations import crop, distort, turn

MOST_SUBJECTS = 5  # of one example


class Sketch(c.Structure):
    _fields_ = [("box", c.c_int * 6), ("side", c.c_int), ("logits", c.POINTER(c.c_float))]


FLOATS = c.POINTER(c.c_float)
OBSERVER = c.CFUNCTYPE(None, c.c_int, FLOATS, c.c_int, c.POINTER(Sketch), FLOATS, c.c_int)


@dataclass
class Lesson:
    """The candidates for one stroke or box."""

    source: str
    prompt: str
    traits: list[Array] = field(default_factory=list)
    dice: list[float] = field(default_factory=list)


def score(sketch: Sketch, objects: Array, points: Array) -> float:
    """Against the object under the first point, or all those under the points if that is better."""
    x, y, _, width, height, _ = sketch.box
    found = cv2.resize(np.ctypeslib.as_array(sketch.logits, (sketch.side,) * 2), (width, height)) > 0
    covered = objects[y : y + height, x : x + width][found]
    under = [number for number in objects[points[:, 1].astype(int), points[:, 0].astype(int)] if number > 0]
    return float(
        max(
            2
            * np.isin(covered, wanted).sum()
            / ((covered != UNSCORED).sum() + np.isin(objects, wanted).sum() + 1)
            for wanted in (under[:1], under)
        )
    )


def inquire(example: Example) -> list[Lesson]:
    image, objects = example.scene
    lessons: dict[int, Lesson] = {}

    def observe(subject: int, points: Any, n_points: int, sketch: Any, traits: Any, n_traits: int) -> None:
        lesson = lessons.setdefault(subject, Lesson(example.source, example.prompt))
        lesson.traits.append(np.array(traits[:n_traits], np.float32))
        lesson.dice.append(score(sketch.contents, objects, np.ctypeslib.as_array(points, (n_points, 3))))

    quick = engine.run("auto", image, seeds=example.seeds, init=example.init).array
    with ExitStack() as stack:
        model = engine.checked("lb_operation_new", "auto")
        stack.callback(engine.call, "g_object_unref", model)
        name, drawn = ("init", example.init) if example.seeds is None else ("seeds", example.seeds)
        engine.call("lb_probe_set_image", model, name, engine.to_image(stack, drawn, False))
        images = (engine.to_image(stack, array, False) for array in (image, quick))
        engine.checked("lb_study_inquire", model, *images, MOST_SUBJECTS, OBSERVER(observe))
    return list(lessons.values())


def draw(rng: Random, source: str, scene: Scene, prompt: str) -> Example:
    if prompt == "box":
        return Example(source, prompt, scene, init=draw_boxes(rng, scene.objects, round_them=True))
    has_background = prompt in ("strokes", "corrected")
    seeds = draw_strokes(rng, scene.objects, prompt in ("dab", "dabs"), has_background)
    if prompt == "dabs":
        seeds = (seeds * scene.objects.clip(0)).astype(np.uint16)
    truth = np.select([scene.objects > 0, scene.objects == UNSCORED], [255, 128])
    for _ in range(rng.integers(1, 4) if prompt == "corrected" and (seeds % BACKGROUND).any() else 0):
        correct(seeds, engine.run("auto", scene.image, seeds=seeds).array > 0, truth)
    return Example(source, prompt, scene, seeds)


def on_few(rng: Random, source: str, scene: Scene) -> Iterator[Example]:
    for prompt in "strokes", "object strokes", "dab", rng.choice(["corrected", "corrected", "box"]):
        wanted = scene.keeping(rng.permutation(scene.numbers())[:2])
        yield draw(rng, source, wanted, str(prompt))
    # These mostly share the views of the last.
    for seed in range(2):
        yield draw(np.random.default_rng([seed, *scene.objects.shape]), source, wanted, "object strokes")


def on_crowd(rng: Random, source: str, scene: Scene, count: int) -> Iterator[Example]:
    """Objects near one another, which share views: an encoding costs as much as ten dabs."""
    y, x = np.nonzero(scene.objects > 0)
    middle, numbers = rng.integers(len(y)), scene.objects[y, x]
    numbers = numbers[np.argsort(np.maximum(abs(y - y[middle]), abs(x - x[middle])), kind="stable")]
    near = numbers[np.sort(np.unique(numbers, return_index=True)[1])][:count]
    for number in near:
        prompt = rng.choice(["dab", "object strokes", "box"], p=[0.84, 0.1, 0.06])
        yield draw(rng, source, scene.keeping(np.array([number])), str(prompt))
    yield (dabs := draw(rng, source, scene.keeping(near), "dabs"))
    yield replace(dabs, prompt="dabs of one label", seeds=np.sign(np.asarray(dabs.seeds)))


def from_open_data(rng: Random, data: Path, is_varied: bool) -> Iterator[Example]:
    for folder in filter(accuracy.is_open, accuracy.folders(data, "crowds")):
        scene = crop(rng, load_scene(folder), 300)
        yield from on_crowd(rng, folder.name, distort(rng, turn(rng, scene), 1) if is_varied else scene, 10)
    for folder in filter(accuracy.is_open, accuracy.folders(data, "cases")):
        scene = load_scene(folder)
        scene = distort(rng, turn(rng, scene), min(400 / max(scene.objects.shape), 1)) if is_varied else scene
        yield from on_few(rng, folder.name, scene)


def generate(rng: Random) -> Iterator[Example]:
    for _ in range(12):
        if ((crowd := make_crowd(rng)).objects > 0).any():
            yield from on_crowd(rng, "generated crowds", crowd, 7)
        for source, scene in ("photographs", make_photograph(rng)), ("tissue", make_tissue(rng)):
            if (scene.objects > 0).any():
                yield from on_few(rng, source, scene)
    for _ in range(4):
        if ((scene := make_shapes(rng, 2)).objects > 0).any():
            yield from on_few(rng, "shapes", scene)


def make_lessons(data: Path, turn: int) -> list[Lesson]:
    """Each turn gives others."""
    rng, lessons = np.random.default_rng(turn), []
    for examples in from_open_data(rng, data, turn % 2 == 1), generate(rng):
        for example in examples:
            drawn = example.init if example.seeds is None else example.seeds != 0
            if drawn is not None and (drawn & (example.scene.objects > 0)).any():
                lessons += inquire(example)
    return lessons
