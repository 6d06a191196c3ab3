"""The network against transformers on PyTorch, from pixels in host memory to masks in host memory."""

import os
import time
from pathlib import Path

import numpy as np
from bench import harness
from bench.crowds import Crowd
from bench.harness import Row, benchmark
from support import network
from support import network_cases as cases
from support.paths import CLI

SIZE = 1024
PROMPTS = 64


def ms(seconds):
    return f"{1e3 * seconds:.4g} ms"


def compare(device, torch_device, where, encoding_gain, prompt_gain):
    folder = network.default_folder()
    their_encoding, their_prompt = map(float, network.run_reference("time", folder, torch_device, 2).split())

    opened = network.Network(folder, device)
    if opened.device != device:
        raise harness.Skip(f"{device} lacks its library of matrix products")
    opened.set_cache_budget(0)
    rgb, prompt = cases.picture(SIZE, SIZE), cases.prompts(SIZE, SIZE, SIZE)[:1]
    encoding = opened.encode(rgb, SIZE)
    (found,) = encoding.prompt(prompt)
    is_right = harness.dice(found.stretch(found.iou.argmax(), SIZE, SIZE), cases.disc(SIZE, SIZE, 0)) > 0.97

    repeats = 3 if device == "cpu" else 30
    encoding_time = harness.best_time(lambda: opened.encode(rgb, SIZE), repeats)
    half = rgb[::2, ::2].copy()
    half_time = harness.best_time(lambda: opened.encode(half, SIZE // 2), repeats)
    prompt_time = harness.best_time(lambda: encoding.prompt(prompt, convert=id), 5 * repeats)
    batch_time = harness.best_time(lambda: encoding.prompt(prompt * PROMPTS, convert=id)) / PROMPTS
    yield Row(
        f"Encoding 1024², {where}, against PyTorch",
        their_encoding / encoding_time,
        at_least=encoding_gain,
        detail=f"{ms(encoding_time)} against {ms(their_encoding)}; {ms(half_time)} at 512²",
        valid=is_right,
    )
    yield Row(
        f"One prompt, {where}, against PyTorch",
        their_prompt / prompt_time,
        at_least=prompt_gain,
        detail=f"{ms(prompt_time)} against {ms(their_prompt)}; {ms(batch_time)} each of {PROMPTS}",
        valid=is_right,
    )


@benchmark
def cpu():
    network.call("lb_parallel_set_threads", 2)
    try:
        yield from compare("cpu", "cpu", "two CPU cores", 1.3, 2)
    finally:
        network.call("lb_parallel_set_threads", 0)


@benchmark
def cuda():
    yield from compare(harness.cuda(), "cuda", "CUDA", 1, 3)


@benchmark
def opencl():
    yield from compare(harness.opencl_twin(), "cuda", "OpenCL on the CUDA device", None, None)


def time_finding(*flags):
    """The median seconds of segment --find on the crowds, start and files included, and the mean F1."""
    if "LEVELBRUSH_TEST_DATA" not in os.environ:
        raise harness.Skip("LEVELBRUSH_TEST_DATA is not set")
    seconds, scores = [], []

    class Timed(Crowd):
        def run(self, *arguments, result):
            began = time.perf_counter()
            found = super().run(*arguments, result=result)
            seconds.append(time.perf_counter() - began)
            return found

    for labels in sorted(Path(os.environ["LEVELBRUSH_TEST_DATA"]).glob("crowds/*/labels.png")):
        scores.append(Timed(CLI, labels.parent, harness.scratch(), ["--network", "on", *flags]).find())
    return np.median(seconds), np.mean(scores)


@benchmark
def finding_cpu():
    folder = network.default_folder()
    ours, f1 = time_finding("--device", "cpu", "--threads", "2")
    theirs = 5 * float(network.run_reference("time", folder, "cpu", 2).split()[0])
    yield Row(
        "Finding from three examples, two CPU cores, against PyTorch's five encodings of 1024²",
        theirs / ours,
        at_least=1,
        detail=f"{ours:.1f} s against {theirs:.1f} s; F1 {f1:.2f}",
        valid=f1 >= 0.75,
    )


@benchmark
def memory():
    from PIL import Image

    network.default_folder()
    picture, seeds, labels = (
        harness.scratch() / f"network-{name}.png" for name in ("rgb", "seeds", "labels")
    )
    Image.fromarray((255 * cases.picture(SIZE, SIZE)).astype(np.uint8)).save(picture)
    strokes = np.zeros((SIZE, SIZE), np.uint8)
    strokes[610:618, 650:780] = 1
    Image.fromarray(strokes).save(seeds)
    peak = harness.peak_memory(
        "segment", picture, "--seeds", seeds, "-o", labels, "--network", "on", "--device", "cpu"
    )
    is_right = harness.dice(np.array(Image.open(labels)), cases.disc(SIZE, SIZE, 1)) > 0.97
    yield Row("Peak memory of segment with the network, 1 MP", peak / 1e6, "MB", at_most=1000, valid=is_right)
