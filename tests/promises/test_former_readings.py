"""Projects on images that are read otherwise today open with their objects and their pixels."""

import pytest
from support.releases import assert_same_table, only, pixels_by_label, read_table

pytestmark = only("1")


@pytest.mark.parametrize("name", ["clips", "views", "phases", "echoes", "slide", "t1"])
def test_a_project_on_a_wrong_stack_keeps_that_stack(release, cli, tmp_path, name):
    old = tmp_path / "reread" / name
    for project in (old.with_suffix(".levelbrush"), "again.levelbrush"):
        outputs = [] if project == "again.levelbrush" else ["-o", "again.levelbrush"]
        assert "open the image afresh" in cli("export", project, "-o", "out.csv", *outputs).stderr
        assert_same_table(tmp_path / "out.csv", old.with_suffix(".csv"))


@pytest.mark.parametrize(("name", "column", "factor"), [("dose", "mean", 0.001), ("four", "mean_3", 1)])
def test_a_project_on_corrected_values_says_so(release, cli, tmp_path, name, column, factor):
    assert "reads differently now" in cli("export", f"reread/{name}.levelbrush", "-o", "out.csv").stderr
    tables = tmp_path / "out.csv", tmp_path / f"reread/{name}.csv"
    new, old = ([float(row[head.index(column)]) for row in rows] for head, *rows in map(read_table, tables))
    assert new == pytest.approx([factor * value for value in old], rel=1e-6)
    assert pixels_by_label(tables[0]) == pixels_by_label(tables[1])


def test_other_pixels_are_not_taken_for_the_old_stack(release, cli, tmp_path):
    clip = tmp_path / "reread/clips/2.dcm"
    clip.write_bytes(clip.read_bytes()[:-8] + bytes(8))
    assert "without the image" in cli("export", "reread/clips.levelbrush", "-o", "out.csv").stderr
    assert pixels_by_label(tmp_path / "out.csv") == pixels_by_label(tmp_path / "reread/clips.csv")
