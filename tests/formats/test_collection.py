"""Real files of every kind, against the figures that other readers give for them."""

import csv

import pytest
from support import files


def test_every_file_gives_its_figures(test_data):
    folder = test_data / "formats"
    with open(folder / "expected.tsv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows

    found, expected = {}, {}
    for row in rows:
        picture = files.read(folder / row["file"])
        first = picture.samples[0].astype(float)
        depth, height, width, channels = first.shape
        corner = first[0, : height // 2, : width // 2]
        found[row["file"]] = (
            [width, height, depth, channels, picture.unit],
            [first.min(), first.max(), first.mean(), corner.mean()],
            list(picture.spacing),
        )
        figures = [float(row[key]) for key in ("min", "max", "mean", "top_left_mean")]
        expected[row["file"]] = (
            [*(int(row[key]) for key in ("width", "height", "depth", "channels")), row["unit"] or "px"],
            pytest.approx(figures, abs=float(row["tolerance"])),
            pytest.approx([float(row[f"spacing_{axis}"] or 1) for axis in "xyz"], abs=1e-6),
        )
    assert found == expected
