"""With little memory, every run succeeds or gives a message."""

import json
import os
import resource
import subprocess

import numpy as np
import pytest
from support import files
from support.paths import CLI

SIDE = 1500
# LEVELBRUSH_MEMORY_STEPS makes the sweep finer.
STEPS = int(os.environ.get("LEVELBRUSH_MEMORY_STEPS", 10))
SEGMENT = ("segment", "image.tif", "--device", "cpu")
JOBS = {
    "auto": (*SEGMENT, "--seeds", "dabs.tif", "--split", "-o", "a.tif", "-o", "a.levelbrush"),
    "network": (*SEGMENT, "--seeds", "dab.tif", "--network", "on", "-o", "a.tif"),
    "drlse": (*SEGMENT, "--init", "labels.tif", "--model", "drlse", "--steps", "2", "--phi", "phi.tif"),
    "correction": (*SEGMENT, "--labels", "labels.tif", "--seeds", "dabs.tif", "-o", "a.csv"),
    "tracking": ("segment", "film.tif", "--device", "cpu", "--seeds", "dabs.tif", "--track", "-o", "a.tif"),
    "outlines": ("export", "specks.tif", "--image", "image.tif", "-o", "a.geojson", "-o", "a.csv"),
    "surfaces": ("export", "volume.tif", "-o", "a.stl", "-o", "a.nii.gz"),
    "batch": ("batch", "recipe.json", "image.tif", "film.tif", "--device", "cpu", "-o", "out", "--restart"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:SIDE, :SIDE]
    distance = np.hypot(x % 750 - 375, y % 750 - 375)
    image = (50 + 100 * (distance < 300) + rng.integers(0, 9, x.shape)).astype(np.uint8)
    files.write(folder / "image.tif", image)
    files.write(folder / "film.tif", np.array([image, image]), volume=True)
    files.write(folder / "dabs.tif", (distance < 20).astype(np.uint8))
    files.write(folder / "dab.tif", (np.hypot(x - 375, y - 375) < 20).astype(np.uint8))
    files.write(folder / "labels.tif", ((distance < 290) * (1 + x // 750 + 2 * (y // 750))).astype(np.uint8))
    files.write(
        folder / "specks.tif", ((x % 8 < 4) * (y % 8 < 4) * (1 + x // 8 + 200 * (y // 8))).astype(np.uint16)
    )
    files.write(folder / "volume.tif", (rng.random((40, 64, 64)) < 0.3).astype(np.uint8), volume=True)
    (folder / "recipe.json").write_text(json.dumps({"version": 1, "exports": [".tif", ".roi.zip"]}))
    return folder


def run(folder, arguments, mebibytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (int(mebibytes * 2**20),) * 2)

    options = {"cwd": folder, "preexec_fn": limit, "capture_output": True, "text": True, "timeout": 300}
    return subprocess.run([CLI, *arguments], env=os.environ | {"LC_ALL": "C.UTF-8"}, **options)


def results(folder):
    paths = [*folder.glob("a.*"), *folder.glob("phi.*"), *folder.glob("out/*.csv"), *folder.glob("out/*.tif")]
    found = {path.name: path.read_bytes() for path in paths if path.suffix != ".levelbrush"}
    for path in paths:
        path.unlink()
    return found


@pytest.mark.skipif("LEVELBRUSH_PRELOAD" in os.environ, reason="optional: the sanitizers need terabytes")
@pytest.mark.parametrize("job", JOBS)
def test_a_run_under_any_cap_succeeds_or_says_why(folder, job, request):
    if job == "network":
        request.getfixturevalue("weights")
    least = next(cap for cap in range(8, 400, 4) if run(folder, ["--version"], cap).returncode == 0)
    assert run(folder, JOBS[job], 1 << 20).returncode == 0
    expected = results(folder)

    # The caps grow by the same factor each time, until two are enough.
    statuses = []
    for cap in least * (1 + 2 / STEPS) ** np.arange(1, 20 * STEPS):
        done = run(folder, JOBS[job], cap)
        statuses.append(done.returncode)
        assert done.returncode in (0, 1), (cap, done.stderr)
        assert all(line.startswith("levelbrush-cli: ") for line in done.stderr.splitlines()), (
            cap,
            done.stderr,
        )
        found = results(folder)
        if done.returncode == 0:
            assert found == expected, cap
        else:
            assert "memory" in done.stderr, (cap, done.stderr)
            assert job == "batch" or not found
        if statuses.count(0) == 2:
            break
    assert set(statuses) == {0, 1}
