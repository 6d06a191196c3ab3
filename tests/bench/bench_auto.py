import os
import time
from functools import cache
from pathlib import Path

import numpy as np
from bench import harness, scenes
from bench.harness import Row, Skip, benchmark, dice, fastest, threads
from PIL import Image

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
    cases = [
        ("one object in 1024²", one, ball(one.shape, 6), one > 120, 50),
        ("16 objects in 1024² colour", np.dstack([many] * 3), dabs, many > 120, 50),
        ("a million voxels in 256³", *organ(), 500),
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
    if "LEVELBRUSH_TEST_DATA" not in os.environ:
        raise Skip("LEVELBRUSH_TEST_DATA is not set")
    times = []
    for path in sorted(Path(os.environ["LEVELBRUSH_TEST_DATA"]).glob("cases/*/image.*")):
        image, seeds = (
            np.atleast_3d(Image.open(path))[..., :3],
            np.array(Image.open(path.with_name("seeds.png"))),
        )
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
    image, seeds = scenes.blobs(2048, 64, 1)
    with threads(2):
        many = fastest("auto", image, seeds=seeds, split=True, repeats=1)
        few = fastest("auto", image[:256, :256], seeds=seeds[:256, :256], split=True)
    yield Row(
        "Auto, CPU, the time of a pixel with 1024 objects against 16 as dense",
        many.seconds / few.seconds / 64,
        detail=f"{many.seconds:.2f} s against {few.seconds * 1e3:.0f} ms",
        valid=many.array.max() == 1024 and dice(many.array, image > 120) >= SAME_OBJECT,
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
