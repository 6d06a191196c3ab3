"""The rankers of engine/ops/auto/ranker.h: fitting them, and writing them as C."""

import re
from typing import NamedTuple

import numpy as np

from . import ROOT
from .c_text import row
from .candidates import Lesson
from .scene import Array

TRAITS = re.findall(r"LB_TRAIT_(\w+),", (ROOT / "engine/ops/auto/candidate.h").read_text())
FITS, HIDDEN = 2, 12  # a ranker is the mean of so many, with so many units each
STEPS, BATCH, NOISE = 700, 64, 0.2
SHARPNESS = 25  # the deserved odds of a candidate rise by e with each 1/25 of Dice
RISK = 5  # what the expected Dice counts, beside the cross-entropy with those odds

# The weights decay towards these, which hold for any kind of image.
PRIOR = {"EXPECTED_OVERLAP": 3, "STABILITY": 1, "QUICK_OVERLAP": 1.5, "BOX_FIT": 3}
PRIOR |= {"MISSED": -2, "CROSSED": -3, "CUT": -3, "OFF_CENTRE": -1, "ELLIPSE_FILL": -1}
# The classifier was fitted on the same kinds of scene, so its object for a dab looks better there than
# it is on new ones. Nor do all objects stand out as theirs do.
HIDDEN_FROM_DABS = "QUICK_OVERLAP", "IN_QUICK", "HOLDS_QUICK", "CONTRAST"


class Ranker(NamedTuple):
    direct: Array
    input: Array
    bias: Array
    output: Array

    def __call__(self, traits: Array) -> Array:
        return np.asarray(traits @ self.direct + np.maximum(traits @ self.input + self.bias, 0) @ self.output)


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def descend(traits: Array, dice: Array, prior: Array, decay: float, seed: int) -> Ranker:
    """By Adam. Each row is a lesson, whose Dice is negative past its last candidate."""
    rng, count = np.random.default_rng(seed), len(prior)
    # Where no candidate is good, the truth is no object that the network knows.
    deserved, weight = softmax(SHARPNESS * dice), dice.max(1, keepdims=True) ** 2
    shapes = (count,), (count, HIDDEN), (HIDDEN,), (HIDDEN,)
    net = Ranker(*(rng.normal(0, 0.1, shape).astype(np.float32) for shape in shapes))
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in net]
    for step in range(1, STEPS + 1):
        batch = rng.integers(len(dice), size=BATCH)
        seen = traits[batch] + NOISE * rng.standard_normal((BATCH, 1, count), np.float32)
        odds, gain = softmax(net(seen) + seen @ prior - 99 * (dice[batch] < 0)), dice[batch].clip(0)
        regret = odds * ((odds * gain).sum(1, keepdims=True) - gain)
        miss = ((odds - deserved[batch]) * weight[batch] + RISK * regret).ravel() / BATCH
        seen = seen.reshape(len(miss), count)
        hidden = np.maximum(seen @ net.input + net.bias, 0)
        back = np.outer(miss, net.output) * (hidden > 0)
        slopes = miss @ seen, seen.T @ back, back.sum(0), miss @ hidden
        for part, slope, (first_moment, second_moment) in zip(net, slopes, moments, strict=True):
            slope += decay * part
            first_moment += 0.1 * (slope - first_moment)
            second_moment += max(0.01, 1 / step) * (slope * slope - second_moment)
            part -= 0.02 * (1 - step / STEPS) * first_moment / (np.sqrt(second_moment) + 1e-8)
    return net._replace(direct=net.direct + prior)


def fit_one(lessons: list[Lesson], decay: float, unseen: tuple[str, ...] = ()) -> Ranker:
    rows, is_seen = np.concatenate([lesson.traits for lesson in lessons]), ~np.isin(TRAITS, unseen)
    mean, spread = rows.mean(0), rows.std(0) + 0.05
    dice = np.full((len(lessons), max(len(lesson.dice) for lesson in lessons)), -99, np.float32)
    traits = np.zeros((*dice.shape, len(TRAITS)), np.float32)
    for index, lesson in enumerate(lessons):
        traits[index, : len(lesson.dice)] = (lesson.traits - mean) * is_seen / spread
        dice[index, : len(lesson.dice)] = lesson.dice

    prior = np.array([PRIOR.get(name, 0) for name in TRAITS], np.float32) * spread
    direct, inputs, bias, output = zip(
        *(descend(traits, dice, prior, decay, seed) for seed in range(FITS)), strict=True
    )
    scale = is_seen / spread
    joined = np.hstack(inputs) * scale[:, None]
    return Ranker(
        np.mean(direct, 0) * scale, joined, np.hstack(bias) - mean @ joined, np.hstack(output) / FITS
    )


def fit(lessons: list[Lesson]) -> list[Ranker]:
    """For strokes and boxes, and then for dabs."""
    of_dab = TRAITS.index("OF_DAB")
    return [
        fit_one([lesson for lesson in lessons if not lesson.traits[0][of_dab]], 0.003),
        fit_one([lesson for lesson in lessons if lesson.traits[0][of_dab]], 0.01, HIDDEN_FROM_DABS),
    ]


def to_c(rankers: list[Ranker]) -> str:
    lines = ["/* Written by tools/training. */", '#include "ops/auto/ranker.h"', ""]
    lines += ["/* clang-format off */", "const LbAutoRanker lb_auto_rankers[2] = {"]
    for net in rankers:
        lines += [
            "  {",
            *row(net.direct, 4),
            "    {",
            *(line for trait in net.input for line in row(trait, 6)),
        ]
        lines += ["    },", *row(net.bias, 4), *row(net.output, 4), "  },"]
    return "\n".join([*lines, "};", "/* clang-format on */", ""])
