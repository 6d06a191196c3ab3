"""Real files of every kind, against the figures that other readers give for them."""

import csv
import re

import numpy as np
import pytest
from support import files
from support.engine import EngineError

METERS = {"Å": 1e-10, "nm": 1e-9, "um": 1e-6, "mm": 1e-3}
# The table gives only the units that a file spells out. A patient space means mm.
IMPLIED_UNITS = {
    "nifti/standard.nii.gz": "mm",
    "nrrd/BallBinary30x30x30.nrrd": "mm",
    "nrrd/prostate_phantom_subvolume.nrrd": "mm",
    "nrrd/prostate_phantom_subvolume-label.nrrd": "mm",
    "nrrd/test2d_ascii.nrrd": "unit",
}


def read_table(folder):
    with open(folder / "expected.tsv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    return rows


def measure(picture):
    first = picture.samples[0].astype(float)
    depth, height, width, channels = first.shape
    corner = first[0, : height // 2, : width // 2]
    return [width, height, depth, channels], [first.min(), first.max(), first.mean(), corner.mean()]


def expect(row):
    figures = [float(row[key]) for key in ("min", "max", "mean", "top_left_mean")]
    sizes = [int(row[key]) for key in ("width", "height", "depth", "channels")]
    return sizes, pytest.approx(figures, abs=float(row["tolerance"]))


def test_every_file_gives_its_figures(test_data):
    found, expected = {}, {}
    for row in read_table(test_data / "formats"):
        picture = files.read(test_data / "formats" / row["file"])
        found[row["file"]] = (*measure(picture), picture.unit, list(picture.spacing))
        spacing = [float(row[f"spacing_{axis}"] or 1) for axis in "xyz"]
        unit = row["unit"] or IMPLIED_UNITS.get(row["file"], "px")
        if row["file"] == "dicom/OBXXXX1A_rle.dcm":  # by its ultrasound regions, which agree
            spacing, unit = [0.262288, 0.262288, 1], "mm"
        expected[row["file"]] = (*expect(row), unit, pytest.approx(spacing, abs=1e-6))
    assert {name: figures for name, figures in found.items() if figures != expected[name]} == {}


def test_every_instrument_gives_its_figures(test_data, python_readers):
    found, expected = {}, {}
    for row in read_table(test_data / "vendors"):
        try:
            picture = files.read(test_data / "vendors" / row["file"])
        except EngineError as error:
            if not (
                "a refusal that names the cause will do" in row["note"] and "not supported" in str(error)
            ):
                found[row["file"]] = str(error)
            continue

        stated = [axis for axis in range(3) if row[f"spacing_{'xyz'[axis]}"]]
        spacing = [float(row[f"spacing_{'xyz'[axis]}"]) * METERS[row["unit"]] for axis in stated]
        time_points = re.search(r"(\d+) time points", row["note"])
        found[row["file"]] = (
            *measure(picture),
            [picture.spacing[axis] * METERS.get(picture.unit, 1) for axis in stated],
            len(picture.samples),
        )
        expected[row["file"]] = (
            *expect(row),
            pytest.approx(spacing, rel=1e-5, abs=0),
            int(time_points[1]) if time_points else 1,
        )
    assert {name: figures for name, figures in found.items() if figures != expected.get(name)} == {}


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("four.tif", [(1, 1, 64, 64, 4)]),
        ("zcyx.tif", [(1, 5, 64, 64, 2)]),
        ("t0.ome.tif", [(3, 4, 16, 16, 2)]),
        ("t2.ome.tif", [(3, 4, 16, 16, 2)]),
        ("MMStack_Pos0.ome.tif", [(4, 4, 16, 16, 2)]),
        ("MMStack_Pos0_1.ome.tif", [(4, 4, 16, 16, 2)]),
        ("skip.ome.tif", [(1, 4, 16, 16, 2)]),
        ("three.ome.tif", [(1, 1, 16, 16, 2)] * 3),
        ("slices", [(1, 12, 64, 64, 1)]),
    ],
)
def test_reported_faults_of_axes(test_data, name, shapes):
    assert [picture.samples.shape for picture in files.read_all(test_data / "faults" / name)] == shapes


def test_reported_faults_of_values(test_data):
    def read(name, how="image"):
        return files.read(test_data / "faults" / name, how)

    assert read("lut8.tif").array[read("disc.png").array > 0].mean() == 120
    assert np.bincount(read("classes.png", "labels").array.ravel())[1:].tolist() == [305, 305]
    assert round(read("ij-ct.tif").array.mean()) == -119
    assert read("four.tif").array.max() == 4000
    assert (read("sem.tif").spacing[0], read("sem.tif").unit) == (25, "nm")
    assert np.array_equal(read("slices").array, [read(f"slices/s{z}.tif").array for z in range(1, 13)])
