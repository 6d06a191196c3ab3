"""Finding and linking: how right on generated cultures, and how time and memory grow with a film."""

import resource
from dataclasses import replace

import tifffile
from bench import films
from bench.harness import Row, benchmark, peak_memory, scratch
from support.cultures import CULTURES, grow
from support.paths import CLI


@benchmark
def cultures():
    for name, kind in CULTURES.items():
        film, labels, parents = grow(kind, seed=1)
        tifffile.imwrite(scratch() / "image.tif", film)
        tifffile.imwrite(scratch() / "markers.tif", labels)
        rows = [("label", "parent"), *parents.items()]
        (scratch() / "parents.tsv").write_text("".join(f"{label}\t{parent}\n" for label, parent in rows))
        links, divisions = films.score(CLI, scratch(), ["--network", "off"])
        yield Row(f"Links, {name}", links, "F1", at_least=0.88)
        yield Row(f"Divisions, {name}", divisions, "F1", at_least=0.55)


@benchmark
def growth():
    """The film plays forwards and backwards, so that its crowd stays the same."""
    film, labels, _ = grow(replace(CULTURES["nuclei"], radius=20, cycle=10_000), 20, 640)
    path, first = scratch() / "film.tif", scratch() / "first.tif"
    tifffile.imwrite(first, labels[0])
    seconds, peaks = [], []
    for length in 40, 160:
        tifffile.imwrite(path, film[[19 - abs(t % 38 - 19) for t in range(length)]])
        outputs = ["-o", scratch() / "out.tif", "-o", scratch() / "out.csv", "--force"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        peaks.append(
            peak_memory("segment", path, "--labels", first, "--track", "--find", "--network=off", *outputs)
        )
        seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    yield Row(
        "Time for a film four times as long",
        seconds[1] / seconds[0],
        at_most=4.4,
        detail=f"{seconds[1]:.1f} s against {seconds[0]:.1f} s of processor time",
    )
    yield Row(
        "Growth of memory, against that of the film",
        (peaks[1] - peaks[0]) / (120 * film[0].nbytes),
        at_most=0.2,
        detail=f"{peaks[1] / 1e6:.0f} MB against {peaks[0] / 1e6:.0f} MB",
    )
