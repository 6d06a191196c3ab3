import json
from functools import cache

import numpy as np
from bench import harness
from bench.harness import Row, benchmark, best_time, fastest
from support import maths
from support.engine import threads
from support.paths import BUILD

THREADS = 2
CPU_FRAMES = 10
GPU_TARGETS = {2: 2, 15: 40, 50: 300}
FRAME = (1456, 1936, 3)


def random_bytes(shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def against(ours, theirs):
    return f"{ours * 1e3:.3g} ms against {theirs * 1e3:.3g} ms"


def is_right_mean(found, image, radius):
    """Checks the last corner, which has both borders and an inside."""
    expected = maths.masked_mean(image[-256 - radius :, -256 - radius :], radius)
    return np.array_equal(found[-256:, -256:], expected[radius:, radius:])


@cache
def npp_seconds():
    program = harness.build_cuda("npp_box", "-lnppif", "-lnppc")
    return dict(zip(GPU_TARGETS, map(float, harness.output_of(program, *GPU_TARGETS).split()), strict=True))


@benchmark
def gpu():
    """time-filters has the times; the same kernels' results are checked through the operations."""
    device = harness.cuda()
    times = json.loads(harness.output_of(BUILD / "tests" / "bench" / "time-filters", device))
    image = random_bytes((8192, 8192, 3))
    for radius, target in GPU_TARGETS.items():
        ours, theirs = times[f"mean_{radius}"], npp_seconds()[radius]
        yield Row(
            f"Mean, CUDA, 8192² RGB, radius {radius}, against NPP's box filter",
            theirs / ours,
            at_least=target,
            detail=f"{against(ours, theirs)}; a copy takes {times['copy_rgb'] * 1e3:.3g} ms",
            valid=is_right_mean(
                fastest("mean", image, device=device, radius=radius, repeats=1).array, image, radius
            ),
        )

    # The estimate only reads what a copy reads and writes.
    grey = image[..., 0].astype(np.float32)
    yield Row(
        "Noise, CUDA, 8192² float, share of a copy's bandwidth",
        100 * times["copy_float"] / 2 / times["noise"],
        "%",
        at_least=70,
        detail=f"{times['noise'] * 1e3:.3g} ms",
        valid=np.isclose(
            fastest("noise", grey, device=device, repeats=1).array.item(), maths.noise_sigma(grey)
        ),
    )

    ours, upload = times["classify_frame"], times["upload_frame"]
    frame, colors = random_bytes(FRAME), image[:1, :1000]
    found = fastest("classify", frame, device=device, colors=colors, tolerance=10, repeats=1)
    yield Row(
        "Classifier, CUDA, 1936×1456 pinned frames, 5 jobs, share of the upload rate",
        100 * upload / ours,
        "%",
        at_least=70,
        detail=f"{1 / ours:.0f} frames a second; the bus uploads {frame.nbytes / upload / 1e9:.0f} GB/s",
        valid=np.array_equal(found.array, maths.classify(frame, colors[0], 10)),
    )


@benchmark
def cpu_mean():
    import cv2

    cv2.setNumThreads(THREADS)
    image = random_bytes((4096, 4096, 3))
    for radius in GPU_TARGETS:
        with threads(THREADS):
            ours = fastest("mean", image, radius=radius, repeats=5)
        theirs = best_time(lambda side=2 * radius + 1: cv2.blur(image, (side, side)), 5)
        yield Row(
            f"Mean, CPU, {THREADS} threads, 4096² RGB, radius {radius}, against OpenCV's `blur`",
            theirs / ours.wall_seconds,
            at_least=1.2,
            detail=against(ours.wall_seconds, theirs),
            valid=is_right_mean(ours.array, image, radius),
        )


@benchmark
def cpu_classifier():
    """Random colours are the cache's worst case. Our time includes building the table, once."""
    frames, colors = random_bytes((CPU_FRAMES, *FRAME)), random_bytes((1, 1000, 3))
    table = maths.classify(np.moveaxis(np.indices((256, 256, 256), np.uint8), 0, -1), colors[0], 10)

    def index():
        return [table[frame[..., 0], frame[..., 1], frame[..., 2]] for frame in frames]

    with threads(THREADS):
        ours = fastest("classify", frames, volume=True, colors=colors, tolerance=10, repeats=5)
    theirs = best_time(index)
    yield Row(
        f"Classifier, CPU, {THREADS} threads, {CPU_FRAMES} frames of 1936×1456, against NumPy's ready table",
        theirs / ours.wall_seconds,
        at_least=10,
        detail=f"{against(ours.wall_seconds / CPU_FRAMES, theirs / CPU_FRAMES)} a frame",
        valid=np.array_equal(ours.array, index()),
    )
