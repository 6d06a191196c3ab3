"""Films from the command line: their tracks, their exports and their memory."""

import json
import os
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support.analysis import read_table
from support.cultures import CULTURES, grow
from support.paths import CLI, ROOT
from support.samples import write_dicom

FOLLOW = ["--track", "--find", "--network", "off"]


def save_film(path, film):
    tifffile.imwrite(path, film, imagej=True, metadata={"axes": "TYX"})


def write_truth(folder, labels, parents):
    folder.mkdir()
    for t, still in enumerate(labels):
        tifffile.imwrite(folder / f"man_track{t:03}.tif", still)
    times = {label: np.flatnonzero((labels == label).any(axis=(1, 2))) for label in np.unique(labels)[1:]}
    rows = [(label, when[0], when[-1], parents.get(label, 0)) for label, when in times.items()]
    np.savetxt(folder / "man_track.txt", rows, "%d")


def test_traccuracy_reads_the_tracks_of_a_phase_contrast_film(cli, tmp_path):
    film, labels, parents = grow(replace(CULTURES["phase"], count=12, cycle=20), 10, 160, seed=1)
    save_film(tmp_path / "film.tif", film)
    tifffile.imwrite(tmp_path / "first.tif", labels[0])
    cli("segment", "film.tif", "--labels", "first.tif", *FOLLOW, "-o", "a.ctc.zip")
    zipfile.ZipFile(tmp_path / "a.ctc.zip").extractall(tmp_path / "result")
    write_truth(tmp_path / "truth", labels, parents)

    python = subprocess.check_output([ROOT / "scripts" / "setup-reference", "tracks"], text=True).strip()
    command = [python, Path(__file__).with_name("judge_tracks.py"), tmp_path / "truth", tmp_path / "result"]
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    scores = json.loads(subprocess.check_output(command, env=environment | {"NUMBA_DISABLE_JIT": "1"}))
    assert scores["TRA"] > 0.9 and scores["Division F1"] > 0.7 and scores["Total GT Divisions"] == 2


def squares(length=4):
    labels = np.zeros((length, 20, 30), np.uint16)
    for t, still in enumerate(labels):
        still[5:10, 2 + 3 * t : 7 + 3 * t] = 3
    return labels


def test_the_challenge_layout_has_no_gaps_and_no_high_numbers(cli, tmp_path):
    labels = squares()
    labels[1] = 0
    save_film(tmp_path / "a.tif", labels)
    cli("export", "a.tif", "-o", "a.ctc.zip")
    with zipfile.ZipFile(tmp_path / "a.ctc.zip") as archive:
        assert archive.read("res_track.txt") == b"3 0 0 0\n4 2 3 3\n"
        mask = tifffile.imread(archive.open("mask003.tif"))
    assert mask.dtype == np.uint16 and np.array_equal(mask, (labels[3] > 0) * 4)

    tifffile.imwrite(tmp_path / "b.tif", np.uint32(labels) * 30000, ome=True, metadata={"axes": "TYX"})
    assert "65,535" in cli("export", "b.tif", "-o", "b.ctc.zip", status=1).stderr


@pytest.mark.parametrize("kind", ["plain", "shaped", "cine", "hyperstack"])
def test_planes_are_those_that_qupath_has(cli, tmp_path, kind):
    labels = squares(5)
    save_film(tmp_path / "labels.tif", labels)
    path = tmp_path / ("film.dcm" if kind == "cine" else "film.tif")
    if kind == "cine":
        write_dicom(path, labels, FrameTime=40, FrameIncrementPointer=0x00181063)
    else:
        metadata = None if kind == "plain" else {"axes": "TYX"}
        tifffile.imwrite(path, labels, imagej=kind == "hyperstack", metadata=metadata)
    cli("export", "labels.tif", "--image", path, "-o", "a.geojson")
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    along, across = "tz" if kind == "hyperstack" else "zt"
    assert [feature["geometry"].get("plane") for feature in features] == [
        None,
        *({"c": -1, along: t, across: 0} for t in range(1, 5)),
    ]
    cli("export", "a.geojson", "--image", path, "-o", "back.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "back.tif"), labels)


def test_a_folder_takes_a_frame_interval_and_its_project_keeps_it(cli, tmp_path):
    (tmp_path / "frames").mkdir()
    for t, still in enumerate(squares()):
        tifffile.imwrite(tmp_path / "frames" / f"t{t}.tif", still * 50)
    tifffile.imwrite(tmp_path / "first.tif", squares()[0])
    start = ["segment", "frames", "--labels", "first.tif", "--track", "-o", "a.levelbrush"]
    assert "positive" in cli(*start, "--frame-interval", "0", status=2).stderr
    cli(*start, "--frame-interval", "1.5")
    cli("export", "a.levelbrush", "-o", "a.csv")
    assert [float(row["time"]) for row in read_table(tmp_path / "a.csv")] == [0, 1.5, 3, 4.5]


def test_a_long_film_stays_on_the_disk_or_does_without(tmp_path):
    y, x = np.ogrid[:512, :512]
    labels = np.array([np.hypot(x - 200 - t, y - 250) < 120 for t in range(48)], np.uint16)
    tifffile.imwrite(tmp_path / "first.tif", labels[0])

    def follow(length, scratch):
        save_film(tmp_path / "film.tif", labels[:length] * np.float32(900))
        command = [CLI, "segment", "film.tif", "--labels", "first.tif", *FOLLOW, "--device", "cpu"]
        report = subprocess.run(
            ["/usr/bin/time", "-f", "%M", *command, "-o", "out.tif", "-o", "out.csv"],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(scratch)},
            capture_output=True,
            check=True,
        )
        return 1024 * int(report.stderr.split()[-1]), tifffile.imread(tmp_path / "out.tif")

    (tmp_path / "scratch").mkdir()
    (short, _), (long, tracked) = follow(16, tmp_path / "scratch"), follow(48, tmp_path / "scratch")
    assert np.mean(tracked == labels) > 0.98 and not any((tmp_path / "scratch").iterdir())
    if "LEVELBRUSH_PRELOAD" not in os.environ:
        assert long - short < 0.25 * 32 * 512 * 512 * 4
    assert np.array_equal(follow(48, tmp_path / "missing")[1], tracked)
