"""Takes the features of examples from the engine, through study.c, and fits the classifier to them."""

import ctypes as c
from contextlib import ExitStack
from typing import Any

import numpy as np
from support import engine

from . import classifier
from .classifier import Perceptron
from .examples import Example
from .scene import Array, Random

NODES_FROM_EACH = 300
CERTAIN = 8  # as in raster.h
# The overlap is best where the outline is drawn at a probability a little under a half.
BIAS = 0.3


class Study(c.Structure):
    """The graph of an example's first crop."""

    _fields_ = [
        *((name, c.c_int * 3) for name in ("origin", "end", "factor", "size")),
        *((name, c.c_int) for name in ("n_nodes", "n_stroke_features", "n_features")),
        ("node_at", c.POINTER(c.c_int32)),
        ("table", c.POINTER(c.c_float)),
        ("private", c.c_void_p * 2),
    ]

    def __init__(self, example: Example, partition: int) -> None:
        image, objects = example.scene
        volume = objects.ndim == 3
        with ExitStack() as stack:
            model = engine.checked("lb_operation_new", "auto")
            stack.callback(engine.call, "g_object_unref", model)
            for name, drawn in ("seeds", example.seeds), ("init", example.init):
                if drawn is not None:
                    engine.call("lb_probe_set_image", model, name, engine.to_image(stack, drawn, volume))
            engine.checked(
                "lb_study_open", c.byref(self), model, engine.to_image(stack, image, volume), partition
            )
        self.features = np.ctypeslib.as_array(self.table, (self.n_features, self.n_nodes)).T
        self.seeds: Array = np.zeros(self.n_nodes, np.int32)
        engine.call("lb_study_read_seeds", c.byref(self), c.c_void_p(self.seeds.ctypes.data))

        objects = objects.reshape(-1, *objects.shape[-2:])[tuple(map(slice, self.origin, self.end))[::-1]]
        nodes = np.ctypeslib.as_array(self.node_at, self.size[::-1])
        nodes = nodes[
            np.ix_(*(np.arange(self.end[a] - self.origin[a]) // self.factor[a] for a in (2, 1, 0)))
        ].ravel()
        inside, outside = (
            np.bincount(nodes[side.ravel()], minlength=self.n_nodes) for side in (objects > 0, objects == 0)
        )
        pixels = (inside + outside) * (self.seeds == 0) + 1e-9
        self.wanted = np.minimum(inside / pixels, 1)
        # What a node's error takes from Dice. A false one far out costs little more than all before it.
        order, nearer = np.argsort(self.features[:, 0], kind="stable"), np.zeros(self.n_nodes)
        nearer[order] = np.cumsum(outside[order])
        self.stake = pixels / (inside.sum() + 0.15 * nearer * (1 - self.wanted))
        self.stake /= np.sqrt(max(self.stake.sum() / 4, 1))
        self.logits: Array = np.zeros(self.n_nodes, np.float32)

    def guess(self) -> None:
        """Stands for a round before the first, which doubts what is in or near an object."""
        self.logits = np.where(self.wanted > 0, 1, -2 - 2 * np.maximum(self.features[:, 0], 0))

    def add_context(self, first: Perceptron) -> None:
        logits = np.clip(first(self.features[:, : self.n_stroke_features]), -CERTAIN, CERTAIN)
        self.logits = np.where(self.seeds == 0, logits, CERTAIN * np.sign(self.seeds)).astype(np.float32)
        engine.call("lb_study_add_context", c.byref(self), c.c_void_p(self.logits.ctypes.data))

    def sample(self, rng: Random, n_features: int) -> tuple[Array, Array, Array]:
        """Features, wanted probabilities and weights. Nodes in doubt are drawn more often, and weigh less."""
        is_wrong = (self.logits > 0) != (self.wanted > 0.5)
        doubt = 0.05 + np.exp(-np.abs(self.logits) / 2.5) + 0.5 * is_wrong
        often = self.stake * doubt
        drawn = rng.choice(self.n_nodes, NODES_FROM_EACH, p=often / often.sum())
        return self.features[drawn, :n_features], self.wanted[drawn], often.sum() / doubt[drawn]


def fit_round(studies: list[Study], n_features: int, **options: Any) -> Perceptron:
    rng = np.random.default_rng(0)
    columns = zip(*(study.sample(rng, n_features) for study in studies), strict=True)
    features, wanted, weight = (np.concatenate(column, dtype=np.float32) for column in columns)
    return classifier.fit(features, wanted, weight, **options)


def fit(studies: list[Study], **options: Any) -> list[Perceptron]:
    for study in studies:
        study.guess()
    first = fit_round(studies, studies[0].n_stroke_features, **options)
    for study in studies:
        study.add_context(first)
    second = fit_round(studies, studies[0].n_features, **options)
    return [first, second._replace(output_bias=second.output_bias + BIAS)]


def use(perceptrons: list[Perceptron], partition: int) -> None:
    """Makes the engine in this process classify that partition with these."""
    packed = classifier.pack(perceptrons)
    engine.call("lb_study_use_weights", partition, c.c_void_p(packed.ctypes.data))
