import time
from functools import cache

import numpy as np
from bench import harness, scenes
from bench.harness import Row, benchmark, dice, fastest
from PIL import Image
from support import maths
from support.engine import threads

BYTES_IN_STEP = 12
SAME_MASK = 0.995


@cache
def scene(name):
    make, settings = scenes.SCENES[name]
    return *make(), settings


@cache
def edges(name):
    image, _, settings = scene(name)
    return maths.edge_indicator(image, settings["sigma"])


def ours(name, device, **changes):
    image, inside, settings = scene(name)
    return fastest("drlse", image, device=device, seeds=inside, **settings | changes)


def per_step(seconds, steps):
    return f"{seconds / steps * 1e6:.3g} µs" if seconds < steps * 1e-3 else f"{seconds / steps * 1e3:.3g} ms"


@cache
def three_pass(name):
    """The baseline's seconds and its mask."""
    program = harness.build_cuda("three_pass")
    image, inside, settings = scene(name)
    files = [harness.scratch() / f"{part}.f32" for part in ("edge", "phi", "out")]
    edges(name).astype(np.float32).tofile(files[0])
    np.where(inside, settings["c0"], -settings["c0"]).astype(np.float32).tofile(files[1])
    numbers = [settings[key] for key in ("steps", "mu", "lambda", "alpha", "dt")]
    seconds = min(float(harness.output_of(program, *image.shape[::-1], *numbers, *files)) for _ in range(2))
    return seconds, np.fromfile(files[2], np.float32).reshape(image.shape) > 0


@benchmark
def gpu():
    device = harness.cuda()
    cases = [("squares", False, 10), ("cells-1k", False, 20), ("cells-4k", True, 16)]
    for name, exact, target in [*cases, ("cells-4k", False, 80), ("single-4k", False, 350)]:
        seconds, mask = three_pass(name)
        result = ours(name, device, exact=exact)
        overlap = dice(result.array, mask if exact else ours(name, device, exact=True, repeats=1).array)
        times = f"{per_step(result.seconds, result.steps)} a step against {per_step(seconds, result.steps)}"
        yield Row(
            f"DRLSE, CUDA, `{name}{' --exact' * exact}`, against `three_pass.cu`",
            seconds / result.seconds,
            at_least=target,
            detail=f"{times}; Dice {overlap:.4f}",
            valid=overlap >= SAME_MASK,
        )
        if exact:
            yield bandwidth_row(f"`{name} --exact`", result)


def bandwidth_row(what, result, target=None):
    rate = BYTES_IN_STEP * result.array.size * result.steps / result.seconds
    copy = harness.copy_bandwidth()
    return Row(
        f"DRLSE, CUDA, {what}, at 12 bytes a pixel, against a copy's bandwidth",
        100 * rate / copy,
        "%",
        at_least=target,
        detail=f"{per_step(result.seconds, result.steps)}; {rate / 1e9:.0f} against {copy / 1e9:.0f} GB/s",
    )


@benchmark
def gpu_opencl():
    opencl, cuda = ours("cells-4k", harness.opencl_twin()), ours("cells-4k", harness.cuda())
    yield Row(
        "DRLSE, OpenCL against CUDA, `cells-4k`",
        cuda.seconds / opencl.seconds,
        at_least=0.7,
        detail=f"{per_step(opencl.seconds, opencl.steps)} a step",
        valid=dice(opencl.array, cuda.array) >= SAME_MASK,
    )


@benchmark
def gpu_volume():
    device = harness.cuda()
    away = np.sqrt(sum((axis - 64.0) ** 2 for axis in np.ogrid[:128, :128, :128]))
    cell = np.random.default_rng(4).normal(np.where(away < 40, 180, 60), 2).astype(np.uint8)
    image, inside = np.tile(cell, (4, 4, 4)), np.tile(away < 20, (4, 4, 4))
    result = fastest(
        "drlse", image, device=device, volume=True, seeds=inside, steps=200, exact=True, repeats=1
    )
    wanted = fastest("drlse", cell, volume=True, seeds=away < 20, steps=200, exact=True, repeats=1)
    row = bandwidth_row("64 balls in 512³ `--exact`", result, 55)
    row.valid = dice(result.array[-128:, -128:, -128:], wanted.array) >= SAME_MASK
    yield row


@benchmark
def cpu_dense():
    _, inside, settings = scene("cells-1k")
    forces = {key: settings[key] for key in ("mu", "alpha", "dt", "c0")} | {"lam": settings["lambda"]}
    g = edges("cells-1k")
    numpy_step = harness.best_time(lambda: maths.drlse(g, inside, 5, **forces)) / 5
    with threads(1):
        one = ours("cells-1k", "cpu", exact=True)
    with threads(2):
        two = ours("cells-1k", "cpu", exact=True)
    yield Row(
        "DRLSE, CPU, 2 threads, `cells-1k --exact`, against NumPy",
        numpy_step * two.steps / two.seconds,
        at_least=250,
        detail=f"{per_step(two.seconds, two.steps)} a step against {per_step(numpy_step, 1)}",
    )
    yield Row("DRLSE, CPU, 2 threads against 1, `cells-1k --exact`", one.seconds / two.seconds, at_least=1.7)


@cache
def at_rest():
    with threads(2):
        result = ours("cells-1k", "cpu", steps=None)
        return result, dice(result.array, ours("cells-1k", "cpu", exact=True, repeats=1).array)


def peer_row(peer, seconds, iterations, target):
    result, overlap = at_rest()
    return Row(
        f"DRLSE, CPU, 2 threads, `cells-1k` to rest, against {peer}",
        seconds / result.seconds,
        at_least=target,
        detail=f"{result.seconds * 1e3:.0f} ms ({result.steps} steps, Dice {overlap:.4f}) "
        f"against {seconds:.2f} s ({iterations} iterations)",
        valid=overlap >= SAME_MASK,
    )


@benchmark
def cpu_simpleitk():
    seconds, iterations = harness.geodesic_contour(
        edges("cells-1k"),
        scene("cells-1k")[1] > 0,
        range(300, 1001, 25),
        lambda mask: dice(mask, at_rest()[0].array) >= SAME_MASK,
    )
    yield peer_row("SimpleITK's geodesic active contour", seconds, iterations, 35)


@benchmark
def cpu_skimage():
    from skimage.segmentation import morphological_geodesic_active_contour

    level, g, seconds = scene("cells-1k")[1], edges("cells-1k"), 0
    for iterations in range(5, 201, 5):
        began = time.perf_counter()
        level = morphological_geodesic_active_contour(g, 5, level, threshold=0.1, balloon=1)
        seconds += time.perf_counter() - began
        if dice(level, at_rest()[0].array) >= SAME_MASK:
            yield peer_row("scikit-image's morphological contour", seconds, iterations, 40)
            return
    raise RuntimeError("scikit-image did not reach the objects")


@benchmark
def cpu_sleep():
    for pitch in (32, 64, 128, 256):
        image, inside = scenes.blobs(1024, pitch, 1)
        exact, *lazy = (
            fastest("drlse", image, seeds=inside, repeats=1, **options).array
            for options in ({"steps": 1000, "exact": True}, {}, {"steps": 1000})
        )
        yield Row(
            f"DRLSE, CPU, radii near {0.275 * pitch:.0f} in 1024², Dice at rest against 1000 exact steps",
            100 * dice(lazy[0], exact),
            "%",
            at_least=100 * SAME_MASK,
            detail=f"{dice(lazy[0], exact):.4f}; with `--steps 1000`, {dice(lazy[1], exact):.4f}",
        )


@benchmark
def cpu_sleep_beside():
    y, x = np.mgrid[:1024, :1024] - 512
    for radius in (9, 17, 35):
        centres = (126 + radius) * np.exp(1j * (np.arange(6) * np.pi / 3 + 0.3))
        large, small = np.hypot(x, y), np.min([np.abs(x + 1j * y - centre) for centre in centres], axis=0)
        image = np.random.default_rng(radius).normal(np.where((large < 120) | (small < radius), 180, 60), 2)
        image, inside = np.rint(image).astype(np.uint8), (large < 105) | (small < max(radius / 2, 5))
        exact, lazy = (
            fastest("drlse", image, seeds=inside, repeats=1, **options).array[small < radius + 3]
            for options in ({"steps": 1000, "exact": True}, {})
        )
        yield Row(
            f"DRLSE, CPU, discs of radius {radius} beside one of 120, Dice at rest against 1000 exact steps",
            100 * dice(lazy, exact),
            "%",
            at_least=100 * SAME_MASK,
            detail=f"{dice(lazy, exact):.4f}",
        )


@benchmark
def cpu_scaling():
    image, inside = scenes.blobs(1024, 1024, 3)
    large = np.rint(np.random.default_rng(5).normal(60, 2, (4096, 4096))).astype(np.uint8)
    large[1536:2560, 1536:2560] = image
    with threads(2):
        near = fastest("drlse", image, seeds=inside, steps=1000, repeats=5)
        far = fastest("drlse", large, seeds=np.pad(inside, 1536), steps=1000, repeats=5)
    yield Row(
        "DRLSE, CPU, a step on 4096² against 1024², the same object",
        far.seconds / near.seconds,
        at_most=1.5,
        detail=f"{per_step(far.seconds, 1000)} against {per_step(near.seconds, 1000)}",
        valid=dice(far.array, np.pad(near.array, 1536)) >= SAME_MASK,
    )


@benchmark
def cpu_memory():
    image, inside, _ = scene("cells-4k")
    files = [harness.scratch() / name for name in ("cells.tif", "seeds.tif", "labels.png")]
    for array, path in zip((image, inside.astype(np.uint8)), files, strict=False):
        Image.fromarray(np.tile(array, (2, 2))).save(path)
    options = ["--model", "drlse", "--device", "cpu", "--steps", 200]
    peak = harness.peak_memory("segment", files[0], "--seeds", files[1], "-o", files[2], *options)
    yield Row(
        "DRLSE, CPU, peak memory of `segment` on 8192² of cells, beyond 100 MB",
        (peak - 100e6) / (4 * image.size),
        "bytes a pixel",
        at_most=20,
        detail=f"{peak / 1e6:.0f} MB",
    )
