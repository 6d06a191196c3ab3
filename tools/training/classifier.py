"""The network of engine/ops/auto/judge.h: fitting it, and writing it as C."""

import textwrap
from typing import NamedTuple

import numpy as np

HIDDEN = 32
BATCH = 512


class Network(NamedTuple):
    input: np.ndarray
    bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def __call__(self, cues):
        return np.maximum(cues @ self.input + self.bias, 0) @ self.output + self.output_bias


def fit(cues, wanted, weight, steps=6000, decay=1.5e-4, noise=0.12):
    """Weighted cross-entropy, by Adam. Noise on the cues keeps it from leaning on any one."""
    rng = np.random.default_rng(0)
    mean, spread, order = cues.mean(0), cues.std(0) + 0.05, rng.permutation(len(cues))
    cues, wanted = ((cues - mean) / spread)[order], wanted[order]
    weight = np.minimum(weight / weight.mean(), 15)[order] / BATCH
    jitter = np.float32(rng.normal(0, noise, (8 * BATCH, cues.shape[1])))
    shapes = (cues.shape[1], HIDDEN), HIDDEN, HIDDEN, 1
    net = Network(*(np.float32(rng.normal(0, 0.1, shape)) for shape in shapes))
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in net]
    for step in range(1, steps + 1):
        batch = slice(first := step * BATCH % (len(cues) - BATCH), first + BATCH)
        seen = cues[batch] + jitter[rng.integers(7 * BATCH) :][:BATCH]
        hidden = np.maximum(seen @ net.input + net.bias, 0)
        odds = hidden @ net.output + net.output_bias
        miss = (0.5 + np.tanh(odds / 2) / 2 - wanted[batch]) * weight[batch]
        back = np.outer(miss, net.output) * (hidden > 0)
        slopes = (
            seen.T @ back + decay * net.input,
            back.sum(0),
            miss @ hidden + decay * net.output,
            miss.sum(),
        )
        rate = 0.012 * (1 - step / steps) * min(1, step / 50)
        for part, slope, (first_moment, second_moment) in zip(net, slopes, moments, strict=True):
            first_moment += 0.1 * (slope - first_moment)
            second_moment += max(0.01, 1 / step) * (slope * slope - second_moment) + 1e-20
            part -= rate * first_moment / (np.sqrt(second_moment) + 1e-8)
            part += 1e-20  # unused weights would decay into slow denormals
    return net._replace(input=net.input / spread[:, None], bias=net.bias - mean / spread @ net.input)


def pack(networks):
    """As an array of LbAutoWeights."""
    padded = [
        net._replace(input=np.pad(net.input, ((0, len(networks[-1].input) - len(net.input)), (0, 0))))
        for net in networks
    ]
    return np.float32(np.concatenate([part.ravel() for net in padded for part in net]))


def to_c(networks):
    def row(values, indent):
        text = "{ " + ", ".join(f"{value + 0:.4g}" for value in np.round(np.float64(values), 3)) + " },"
        return textwrap.wrap(text, 100, initial_indent=" " * indent, subsequent_indent=" " * (indent + 2))

    lines = ["/* Written by tests/training/train.py. */", '#include "ops/auto/judge.h"', ""]
    lines += ["/* clang-format off */", "static const LbAutoWeights fitted[LB_AUTO_ROUNDS] = {"]
    for net in networks:
        lines += ["  {", "    {", *(line for cue in net.input for line in row(cue, 6)), "    },"]
        lines += [*row(net.bias, 4), *row(net.output, 4), f"    {net.output_bias[0]:.3f},", "  },"]
    return "\n".join(
        [*lines, "};", "/* clang-format on */", "", "const LbAutoWeights *lb_auto_weights = fitted;", ""]
    )
