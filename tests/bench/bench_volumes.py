"""An organ from one slice of a whole CT, and one object through a film."""

import os
import subprocess
import time
from functools import cache
from pathlib import Path

import numpy as np
from bench import harness
from bench.bench_auto import SAME_OBJECT, organ
from bench.harness import Row, Skip, benchmark, dice, fastest
from scipy import ndimage
from support import accuracy, engine, films, network
from support.engine import threads
from support.paths import CLI

WHOLE_CT = (300, 512, 512)
SAME_ORGAN = 0.8


def scans():
    if "LEVELBRUSH_TEST_DATA" not in os.environ:
        raise Skip("LEVELBRUSH_TEST_DATA is not set")
    return accuracy.folders(Path(os.environ["LEVELBRUSH_TEST_DATA"]), "scans")


@cache
def liver():
    """The test data's whole CT, resampled to a scanner's size and given a scanner's noise."""
    case = accuracy.Case.load(next(path for path in scans() if path.name == "medical-abdomen-01"))
    zoom = np.divide(WHOLE_CT, case.image.shape)
    image, nearest = np.float32(case.image), []
    for axis, (fine, coarse) in enumerate(zip(WHOLE_CT, image.shape, strict=True)):
        nearest.append(np.arange(fine) * coarse // fine)
        image = ndimage.uniform_filter1d(image.take(nearest[-1], axis), int(zoom[axis]) | 1, axis)
    image += 15 * np.random.default_rng(0).standard_normal(WHOLE_CT, np.float32)
    truth, seeds = case.truth[np.ix_(*nearest)], case.seeds[np.ix_(*nearest)]
    seeds[np.flatnonzero(seeds.any((1, 2)))[1:]] = 0
    return accuracy.Case(case.name, np.int16(image), truth, seeds, tuple(case.spacing / zoom[::-1]))


def solve(case, **options):
    return fastest("auto", case.image, seeds=case.seeds, volume=True, spacing=case.spacing, **options)


@benchmark
def cpu():
    case = liver()
    encoding = float(network.run_reference("time", network.default_folder(), "cpu", 2).split()[0])
    with threads(2):
        alone, helped = (solve(case, network=use, repeats=1) for use in ("off", "on"))
    yield Row(
        "A liver in 512×512×300 with the network, two CPU cores, in PyTorch's encodings of 1024²",
        helped.seconds / encoding,
        at_most=5,
        detail=f"{helped.seconds:.1f} s against {encoding:.1f} s each; {alone.seconds:.1f} s without it",
        valid=min(dice(result.array, case.truth == 255) for result in (alone, helped)) > SAME_ORGAN,
    )


@benchmark
def first_answer():
    image, seeds, truth = organ()
    painted = seeds.any((1, 2))
    for device in engine.devices():
        if device == "cpu" or device.startswith("cuda"):
            runs = (engine.watch(image, seeds, device) for _ in range(5))
            best = min(runs, key=lambda run: run.seconds_to_first)
            yield Row(
                f"A million voxels in 256³, {device}, from the stroke to the first snapshot with an outline",
                best.seconds_to_first * 1e3,
                "ms",
                detail=f"at rest after {best.seconds_to_rest * 1e3:.0f} ms of paced growth",
                valid=dice(best.first[painted], truth[painted]) >= SAME_OBJECT,
            )


@benchmark
def without_network():
    cases = [accuracy.Case.load(folder) for folder in scans()]
    with threads(2):
        results = [solve(case, network="off") for case in cases]
    overlap = np.mean([accuracy.dice(r.array > 0, c.truth) for r, c in zip(results, cases, strict=True)])
    yield Row(
        f"The median of {len(results)} scans without the network, two CPU cores",
        np.median([result.seconds for result in results]) * 1e3,
        "ms",
        detail=f"mean Dice {overlap:.3f}",
        valid=overlap > 0.75,
    )


@benchmark
def cuda():
    device, cases = harness.cuda(), [accuracy.Case.load(folder) for folder in scans()]
    network.default_folder()
    solve(cases[-1], network="on", device=device, repeats=1)  # loads the weights
    results = [solve(case, network="on", device=device, repeats=1) for case in cases[:-1]]
    overlap = np.mean([accuracy.dice(r.array > 0, c.truth) for r, c in zip(results, cases, strict=False)])
    yield Row(
        f"The median of {len(results)} scans with the network, CUDA",
        np.median([result.seconds for result in results]),
        "s",
        at_most=1,
        detail=f"mean Dice {overlap:.3f}",
        valid=overlap > 0.75,
    )


@benchmark
def memory():
    import nibabel

    case = liver()
    network.default_folder()
    image, seeds, labels = (harness.scratch() / f"ct-{name}.nii" for name in ("image", "seeds", "labels"))
    for path, array in (image, case.image), (seeds, case.seeds):
        nibabel.Nifti1Image(array.T, np.diag([*case.spacing, 1])).to_filename(path)
    peak = harness.peak_memory(
        "segment", image, "--seeds", seeds, "-o", labels, "--network", "on", "--device", "cpu"
    )
    overlap = dice(np.asarray(nibabel.load(labels).dataobj).T, case.truth == 255)
    yield Row(
        "Peak memory of `segment` with the network, a liver in 512×512×300",
        peak / 1e6,
        "MB",
        at_most=2000,
        detail=f"Dice {overlap:.3f}",
        valid=overlap > SAME_ORGAN,
    )


@benchmark
def film():
    import tifffile

    frames, masks = films.animal(14)
    network.default_folder()
    movie, first, labels = (harness.scratch() / f"animal-{name}.tif" for name in ("film", "first", "labels"))
    tifffile.imwrite(movie, frames, photometric="rgb")
    tifffile.imwrite(first, np.uint8(masks[0]))
    for use in "off", "on":
        began = time.perf_counter()
        command = [CLI, "segment", movie, "--track", "--labels", first, "--network", use, "-o", labels]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        overlaps = list(map(dice, tifffile.imread(labels), masks))
        yield Row(
            f"Dice of the last 5 of 14 time points of a generated animal, network {use}",
            np.mean(overlaps[-5:]),
            "",
            at_least=0.9 if use == "on" else None,
            detail=f"the first 5: {np.mean(overlaps[:5]):.3f}; {time.perf_counter() - began:.1f} s",
        )
