"""What holds for every ending."""

import locale

import numpy as np
import pytest
import tifffile
from support import files
from support.analysis import export, random_labels, read_table
from support.engine import EngineError

IMAGES = [".tif", ".nii", ".nii.gz", ".nrrd", ".mha"]
FLAT = [".png", ".svg", ".geojson", ".coco.json", ".roi.zip", ".csv", ".seg.nrrd", *IMAGES]


@pytest.mark.parametrize("ending", [".png", ".TIFF", *IMAGES])
@pytest.mark.parametrize("count", [254, 255, 300])
def test_every_object_keeps_its_number(tmp_path, ending, count):
    labels = np.arange(2 * (count + 1), dtype=np.uint16).reshape(-1, 2) // 2
    assert np.array_equal(files.read(export(labels, tmp_path / f"a{ending}"), "labels").array, labels)


@pytest.mark.parametrize("ending", IMAGES)
def test_a_series_keeps_its_time_points(tmp_path, ending):
    labels = random_labels(1, (3, 70, 66), 2)
    labels[0] = 1
    path = export(labels, tmp_path / f"a{ending}", series=True)
    assert np.array_equal(files.read(path).samples[:, 0, ..., 0], labels)


def test_labels_keep_the_pixel_size_of_a_tiff(tmp_path):
    labels = np.ones((4, 5), np.uint8)
    source = tmp_path / "source.tif"
    tifffile.imwrite(source, labels, imagej=True, resolution=(1 / 0.054,) * 2, metadata={"unit": "um"})
    export(labels, tmp_path / "a.tif", tmp_path / "a.csv", image=source)
    with tifffile.TiffFile(tmp_path / "a.tif") as written:
        assert written.pages[0].resolution == pytest.approx((1 / 0.054,) * 2)
    (row,) = read_table(tmp_path / "a.csv")
    assert (float(row["area"]), row["unit"]) == (pytest.approx(20 * 0.054**2), "um")


@pytest.mark.parametrize(
    ("shape", "endings"), [((20, 30), FLAT), ((5, 9, 8), [".stl", ".ply", ".csv", *IMAGES])]
)
def test_files_are_the_same_in_german(tmp_path, locales, monkeypatch, shape, endings):
    def contents():
        paths = [tmp_path / f"a{ending}" for ending in endings]
        export(random_labels(1, shape, 2, (1, 2, 3)), *paths, spacing=(0.878906,) * 3)
        return [path.read_bytes() for path in paths]

    plain, before = contents(), locale.setlocale(locale.LC_ALL)
    monkeypatch.setenv("LOCPATH", locales("de_DE")["LOCPATH"])
    locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
    try:
        assert locale.localeconv()["decimal_point"] == ","
        assert contents() == plain
    finally:
        monkeypatch.undo()
        locale.setlocale(locale.LC_ALL, before)


@pytest.mark.parametrize(
    ("name", "shape", "series", "cause"),
    [
        ("b.json", (3, 3), False, "no known ending"),
        ("b.png", (2, 3, 3), False, "volume"),
        ("b.svg", (2, 3, 3), True, "time series"),
        ("b.stl", (3, 3), False, "one slice"),
        ("missing/b.csv", (3, 3), False, "missing"),
    ],
)
def test_one_failure_writes_nothing(tmp_path, name, shape, series, cause):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(EngineError, match=cause) as caught:
        export(np.ones(shape, np.uint8), tmp_path / "a.csv", tmp_path / name, series=series)
    assert name in str(caught.value)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "old")]
