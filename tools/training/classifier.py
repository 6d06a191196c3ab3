"""The perceptron of engine/ops/auto/weights.h: fitting it, and writing it as C."""

from typing import NamedTuple

import numpy as np

from .c_text import row
from .scene import Array

HIDDEN = 32
BATCH = 512


class Perceptron(NamedTuple):
    input: Array
    bias: Array
    output: Array
    output_bias: Array

    def __call__(self, features: Array) -> Array:
        return np.asarray(np.maximum(features @ self.input + self.bias, 0) @ self.output + self.output_bias)


def fit(
    features: Array, wanted: Array, weight: Array, steps: int = 12000, decay: float = 4e-5, noise: float = 0.1
) -> Perceptron:
    """Weighted cross-entropy, by Adam. Noise on the features keeps it from leaning on any one."""
    rng = np.random.default_rng(0)
    mean, spread, order = features.mean(0), features.std(0) + 0.05, rng.permutation(len(features))
    features, wanted = ((features - mean) / spread)[order], wanted[order]
    weight = np.minimum(weight / weight.mean(), 15)[order] / BATCH
    jitter = rng.normal(0, noise, (8 * BATCH, features.shape[1])).astype(np.float32)
    shapes = (features.shape[1], HIDDEN), (HIDDEN,), (HIDDEN,), (1,)
    net = Perceptron(*(rng.normal(0, 0.1, shape).astype(np.float32) for shape in shapes))
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in net]
    for step in range(1, steps + 1):
        batch = slice(first := step * BATCH % (len(features) - BATCH), first + BATCH)
        seen = features[batch] + jitter[rng.integers(7 * BATCH) :][:BATCH]
        hidden = np.maximum(seen @ net.input + net.bias, 0)
        logits = hidden @ net.output + net.output_bias
        miss = (0.5 + np.tanh(logits / 2) / 2 - wanted[batch]) * weight[batch]
        back = np.outer(miss, net.output) * (hidden > 0)
        slopes = (
            seen.T @ back + decay * net.input,
            back.sum(0),
            miss @ hidden + decay * net.output,
            miss.sum(),
        )
        rate = 0.008 * (1 - step / steps) * min(1, step / 50)
        for part, slope, (first_moment, second_moment) in zip(net, slopes, moments, strict=True):
            first_moment += 0.1 * (slope - first_moment)
            second_moment += max(0.01, 1 / step) * (slope * slope - second_moment) + 1e-20
            part -= rate * first_moment / (np.sqrt(second_moment) + 1e-8)
            part += 1e-20  # unused weights would decay into slow denormals
    net = net._replace(input=net.input / spread[:, None], bias=net.bias - mean / spread @ net.input)
    return Perceptron(*(np.round(part, 3) for part in net))


def pack(perceptrons: list[Perceptron]) -> Array:
    """As an array of LbAutoWeights."""
    rows = len(perceptrons[-1].input)
    padded = [
        net._replace(input=np.pad(net.input, ((0, rows - len(net.input)), (0, 0)))) for net in perceptrons
    ]
    return np.concatenate([part.ravel() for net in padded for part in net], dtype=np.float32)


def to_c(perceptrons: list[Perceptron], partition: int) -> str:
    lines = ["/* Written by tools/training. */", '#include "ops/auto/weights.h"', ""]
    lines += [
        "/* clang-format off */",
        f"const LbAutoWeights lb_auto_fitted_{partition}[LB_AUTO_ROUNDS] = {{",
    ]
    for net in perceptrons:
        lines += ["  {", "    {", *(line for feature in net.input for line in row(feature, 6)), "    },"]
        lines += [*row(net.bias, 4), *row(net.output, 4), f"    {net.output_bias[0]:.3f},", "  },"]
    return "\n".join(
        [
            *lines,
            "};",
            "/* clang-format on */",
            "",
        ]
    )
