import os
import time
from functools import cache, partial

import numpy as np
from bench import harness, scenes
from bench.harness import Row, Skip, benchmark, dice, fastest
from PIL import Image
from support import accuracy, engine
from support.engine import threads
from support.paths import CLI

SAME_OBJECT = 0.99
# A peer's surface lies elsewhere on the blurred edge.
SAME_SURFACE = 0.95


def ball(shape, radius):
    return (
        sum(np.int32(axis - axis.size // 2) ** 2 for axis in np.ogrid[tuple(map(slice, shape))]) <= radius**2
    )


@cache
def organ():
    """A noisy ball of a million voxels in 256³, and one stroke on its middle slice."""
    truth, seeds = ball((256,) * 3, 62), np.zeros((256,) * 3, np.uint8)
    seeds[128, 126:130, 108:148] = 1
    noise = np.random.default_rng(0).standard_normal(truth.shape, np.float32)
    return (1000 + 400 * truth + 40 * noise).astype(np.uint16), seeds, truth


@benchmark
def gpu():
    one, _ = scenes.blobs(1024, 1024, 3)
    many, dabs = scenes.blobs(1024, 256, 1)
    crowd, crowd_dabs = scenes.blobs(4096, 256, 2)
    cases = [
        ("one object in 1024²", one, ball(one.shape, 6), one > 120, 10),
        ("16 objects in 1024² colour", np.dstack([many] * 3), dabs, many > 120, 15),
        ("256 objects in 4096²", crowd, crowd_dabs, crowd > 120, 80),
        ("a million voxels in 256³", *organ(), 50),
    ]
    for name, device in ("CUDA", harness.cuda), ("OpenCL", harness.opencl_twin):
        for what, image, seeds, truth, target in cases:
            result = fastest("auto", image, seeds=seeds, volume=seeds.ndim == 3, device=device(), repeats=5)
            overlap = dice(result.array, truth)
            yield Row(
                f"Auto, {name}, from strokes to rest, {what}",
                result.seconds * 1e3,
                "ms",
                at_most=target,
                detail=f"Dice {overlap:.4f}",
                valid=overlap >= SAME_OBJECT,
            )


@benchmark
def default_device():
    gpu = harness.cuda()
    for what, size, pitch in ("a picture of 512²", 512, 512), ("256 objects in 4096²", 4096, 256):
        image, dabs = scenes.blobs(size, pitch, 2)
        paths = [harness.scratch() / f"default-{name}.tif" for name in ("image", "seeds", "labels")]
        Image.fromarray(np.dstack([image] * 3)).save(paths[0])
        Image.fromarray(np.uint8(dabs)).save(paths[1])
        command = CLI, "segment", paths[0], "--seeds", paths[1], "-o", paths[2], "--network", "off"
        seconds = {
            device: harness.best_time(partial(harness.output_of, *command, "--device", device), repeats)
            for device, repeats in ((gpu, 1), ("cpu", 5), ("auto", 5))
        }
        yield Row(
            f"Auto, from file to file, the default device against the better, {what}",
            seconds["auto"] / min(seconds["cpu"], seconds[gpu]),
            at_most=1.2,
            detail=", ".join(f"{device} {time * 1e3:.0f} ms" for device, time in seconds.items()),
            valid=dice(np.array(Image.open(paths[2])), image > 120) >= SAME_OBJECT,
        )


def read_cases():
    """The image, strokes and truth of each real case."""
    if "LEVELBRUSH_TEST_DATA" not in os.environ:
        raise Skip("LEVELBRUSH_TEST_DATA is not set")
    for case in map(accuracy.Case.load, accuracy.folders(os.environ["LEVELBRUSH_TEST_DATA"], "cases")):
        yield np.atleast_3d(case.image), case.seeds, case.truth


def time_correction(image, seeds, truth):
    """The seconds of the first strokes and of a correction, and the Dice after each."""
    more = seeds.copy()
    with engine.opened(image) as opened:
        first = engine.run("auto", opened, seeds=seeds)
        accuracy.correct(more, first.array > 0, truth)
        second = engine.run("auto", opened, seeds=more, correcting=(first.array, seeds))
    return (
        first.run_seconds,
        second.run_seconds,
        *(accuracy.dice(r.array > 0, truth) for r in (first, second)),
    )


@benchmark
def cpu_correction():
    with threads(2):
        rows = [np.min([time_correction(*case) for _ in range(3)], 0) for case in read_cases()]
    first, second, before, after = np.transpose(rows)
    yield Row(
        f"Auto, CPU, 2 threads, a correction against the first strokes, median of {len(rows)} cases",
        np.median(first / second),
        at_least=3,
        detail=f"{np.median(second) * 1e3:.1f} ms against {np.median(first) * 1e3:.1f} ms",
        valid=after.mean() > before.mean(),
    )


def time_grabcut(image, seeds):
    import cv2
    from scipy.ndimage import distance_transform_edt

    inside, outside = seeds == 1, seeds == 255
    nearer = distance_transform_edt(~inside) < distance_transform_edt(~outside)
    mask = np.uint8(
        np.select([inside, outside, nearer], [cv2.GC_FGD, cv2.GC_BGD, cv2.GC_PR_FGD], cv2.GC_PR_BGD)
    )
    stretched = np.rint((image - image.min()) / np.ptp(image) * 255)
    color = np.broadcast_to(stretched, (*seeds.shape, 3)).astype(np.uint8, order="C")
    cv2.setRNGSeed(0)
    began = time.perf_counter()
    cv2.grabCut(color, mask, None, np.zeros((1, 65)), np.zeros((1, 65)), 5, cv2.GC_INIT_WITH_MASK)
    return time.perf_counter() - began


@benchmark
def cpu_grabcut():
    times = []
    for image, seeds, _ in read_cases():
        with threads(1):
            times.append((fastest("auto", image, seeds=seeds, repeats=1).seconds, time_grabcut(image, seeds)))
    ours, theirs = np.median(times, 0)
    yield Row(
        f"Auto, CPU, 1 thread, median of {len(times)} cases, against OpenCV's GrabCut",
        theirs / ours,
        at_least=5,
        detail=f"{ours * 1e3:.0f} ms against {theirs:.2f} s",
    )


@benchmark
def cpu_volume():
    import SimpleITK as sitk

    image, seeds, truth = organ()
    with threads(2):
        result = fastest("auto", image, seeds=seeds, volume=True)
    gradient = sitk.GradientMagnitudeRecursiveGaussian(sitk.GetImageFromArray(np.float32(image)), 1.0)
    speed = sitk.GetArrayFromImage(sitk.Sigmoid(gradient, -8, 60, 1, 0))
    # The stroke itself is too thin to survive its curvature, so the peer starts from a ball round it.
    seconds, iterations = harness.geodesic_contour(
        speed, ball(truth.shape, 20), range(100, 1501, 50), lambda mask: dice(mask, truth) >= SAME_SURFACE
    )
    yield Row(
        "Auto, CPU, 2 threads, a million voxels in 256³, against SimpleITK's geodesic active contour",
        seconds / result.seconds,
        at_least=10,
        detail=f"{result.seconds:.2f} s against {seconds:.1f} s ({iterations} iterations)",
        valid=dice(result.array, truth) >= SAME_OBJECT,
    )


@benchmark
def cpu_many():
    image, seeds = scenes.blobs(100 * 32, 32, 1)
    with threads(2):
        many = fastest("auto", image, seeds=seeds, split=True)
        few = fastest("auto", image[:1024, :1024], seeds=seeds[:1024, :1024], split=True)
    yield Row(
        "Auto, CPU, 2 threads, 10,000 objects against 1,024 as dense",
        many.run_seconds / few.run_seconds,
        at_most=10.5,
        detail=f"{many.run_seconds:.2f} s against {few.run_seconds * 1e3:.0f} ms",
        valid=many.array.max() == 10000 and dice(many.array, image > 120) >= SAME_OBJECT,
    )


@benchmark
def memory():
    import tifffile

    disc = ball((10000, 10000), 4500)
    flat = np.where(disc, np.uint8(180), np.uint8(60)), np.uint8(ball(disc.shape, 40)), disc
    for what, (image, seeds, truth), target in (
        ("100 megapixels, 8-bit", flat, 20),
        ("256³, 16-bit", organ(), 32),
    ):
        paths = [harness.scratch() / f"auto-{name}.tif" for name in ("image", "seeds", "labels")]
        for path, array in zip(paths, (image, seeds), strict=False):
            tifffile.imwrite(path, array)
        peak = harness.peak_memory(
            "segment", paths[0], "--seeds", paths[1], "--device", "cpu", "-o", paths[2]
        )
        yield Row(
            f"Auto, peak memory of `segment`, {what}",
            peak / 1e6,
            "MB",
            at_most=round(target * image.size / 1e6 + 100),
            valid=dice(tifffile.imread(paths[2]), truth) >= SAME_OBJECT,
        )
