"""What the classifier learns from: scenes with prompts drawn on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from bench.accuracy import correct
from bench.crowds import UNSCORED as UNSCORED_IN_CROWD
from scipy import ndimage
from support import accuracy, engine

from .crowds import make_crowd
from .prompts import OBJECT, draw_boxes, draw_outlines, draw_strokes
from .scene import UNSCORED, Array, Random, Scene, log_uniform
from .scenes import make_photograph, make_shapes, make_tissue
from .variations import add_fill, crop, distort, turn

# How often each kind of prompt is drawn.
ON_FEW = {"strokes": 7, "object strokes": 5, "dab": 3, "box": 1, "careful": 3.5, "rough": 1}
ON_CROWDS = {"strokes": 1.5, "object strokes": 1.5, "dab": 12, "box": 0.5, "careful": 2, "rough": 0.5}
FILLED_SHARE = 0.07
CORRECTED_SHARE = 0.45  # of the flat examples with strokes of both kinds


@dataclass
class Example:
    source: str
    prompt: str
    scene: Scene
    seeds: Array | None = None
    init: Array | None = None


def draw_prompt(rng: Random, source: str, scene: Scene, shares: dict[str, float]) -> Example:
    if scene.objects.ndim == 2 and rng.random() < FILLED_SHARE:
        scene = add_fill(rng, scene)
    prompt = str(rng.choice([*shares], p=np.divide([*shares.values()], sum(shares.values()))))
    if prompt == "box":
        return Example(source, prompt, scene, init=draw_boxes(rng, scene.objects))
    if prompt in ("careful", "rough"):
        return Example(source, prompt, scene, init=draw_outlines(rng, scene.objects, prompt == "careful"))
    background = prompt == "strokes" or (prompt == "dab" and rng.random() < 0.15)
    return Example(source, prompt, scene, draw_strokes(rng, scene.objects, prompt == "dab", background))


def from_crowd(rng: Random, source: str, scene: Scene) -> Iterator[Example]:
    """One of the objects is wanted, or some, or all."""
    numbers, draw = scene.numbers(), rng.random()
    if len(numbers) > 0:
        count = 1 if draw < 0.68 else rng.integers(len(numbers)) + 1 if draw < 0.8 else len(numbers)
        wanted = scene.keeping(rng.permutation(numbers)[:count])
        yield draw_prompt(rng, source, wanted, ON_CROWDS if count == 1 else ON_CROWDS | {"strokes": 5})


def load_scene(folder: Path) -> Scene:
    image = accuracy.read(folder, "image")
    if folder.parent.name == "crowds":
        labels = accuracy.read(folder, "labels").astype(np.int32)
        objects = np.where(labels == UNSCORED_IN_CROWD, UNSCORED, labels)
    else:
        truth = accuracy.read(folder, "truth")
        # Thin unscored cracks do not part an object.
        has_cracks = (truth == 128).sum() < 0.1 * (truth == 255).sum()
        parts, _ = ndimage.label(truth > 0 if has_cracks else truth == 255)
        objects = np.where(truth == 128, UNSCORED, parts)
    return Scene(image.reshape(*objects.shape, -1), objects)


def from_open_data(rng: Random, data: Path) -> Iterator[Example]:
    for kind, count in ("cases", 30), ("crowds", 36), ("scans", 14):
        for folder in filter(accuracy.is_open, accuracy.folders(data, kind)):
            whole = load_scene(folder)
            for _ in range(count):
                if kind == "scans":
                    yield draw_prompt(rng, kind, turn(rng, crop(rng, whole, 90)), ON_FEW)
                elif kind == "crowds":
                    zoom = log_uniform(rng, 0.6, 1.4)
                    scene = distort(rng, turn(rng, crop(rng, whole, rng.uniform(180, 340) / zoom)), zoom)
                    yield from from_crowd(rng, kind, scene)
                else:
                    scene = turn(rng, crop(rng, whole, max(whole.objects.shape) * rng.uniform(0.7, 2.5)))
                    scene = distort(rng, scene, min(rng.uniform(200, 360) / max(scene.objects.shape), 1.3))
                    if rng.random() < 0.5:
                        scene = scene.keeping(rng.permutation(scene.numbers())[: rng.integers(1, 5)])
                    yield draw_prompt(rng, kind, scene, ON_FEW)


def generate(rng: Random) -> Iterator[Example]:
    makers: dict[str, tuple[int, Callable[[], Scene]]] = {
        "shapes": (420, lambda: make_shapes(rng, 2)),
        "solids": (170, lambda: make_shapes(rng, 3)),
        "photographs": (400, lambda: make_photograph(rng)),
        "tissue": (450, lambda: make_tissue(rng)),
    }
    for source, (count, make) in makers.items():
        for _ in range(count):
            if 0 < ((scene := make()).objects > 0).mean() < 0.9:
                yield draw_prompt(rng, source, scene, ON_FEW)
    for _ in range(330):
        scene = make_crowd(rng)
        for _ in range(2):
            yield from from_crowd(rng, "generated crowds", scene)


def with_corrections(example: Example, seeds: Array, count: int) -> Example:
    """Corrections answer the mistakes of the weights that are built in now."""
    objects, seeds = example.scene.objects, seeds.copy()
    truth = np.select([objects > 0, objects == UNSCORED], [255, 128])
    for _ in range(count):
        correct(seeds, engine.run("auto", example.scene.image, seeds=seeds).array > 0, truth)
    return replace(example, prompt="corrected", seeds=seeds)


def make_examples(rng: Random, data: Path) -> Iterator[Example]:
    for examples in from_open_data(rng, data), generate(rng):
        for example in examples:
            drawn = example.init if example.seeds is None else example.seeds
            if drawn is None or not (drawn == OBJECT).any() or not (example.scene.objects > 0).any():
                continue
            yield example
            if example.prompt == "strokes" and drawn.ndim == 2 and rng.random() < CORRECTED_SHARE:
                yield with_corrections(example, drawn, int(rng.integers(1, 6)))
