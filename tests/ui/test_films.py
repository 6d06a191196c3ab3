"""Playing a film, and reviewing and correcting its tracks."""

import re

import numpy as np
from support.analysis import read_table
from support.crowd import dividing_cells
from support.window import scenes


def read_tracks(app, name):
    """Each track's first and last time point, and its parent."""
    tracks = {}
    for row in read_table(app.export(app.home / name, "Measurements (CSV)…")):
        first = tracks.get(int(row["label"]), [int(row["frame"])])[0]
        tracks[int(row["label"])] = first, int(row["frame"]), int(row["parent"] or 0)
    return tracks


def test_tracks_are_played_reviewed_and_corrected(launch, cli, tmp_path):
    film, seeds = dividing_cells()
    film[4:, 70:100, 75:110] = film[4:, 98:, :35]  # cell 5 vanishes
    path = scenes.save(tmp_path / "film.tif", film, imagej=True, metadata={"axes": "TYX", "finterval": 0.25})
    start = ["--seeds", scenes.save(tmp_path / "seeds.png", seeds), "--network", "off"]
    cli("segment", path, *start, "--track", "--find", "-o", "a.levelbrush")
    app = launch(tmp_path / "a.levelbrush")

    app.click("4: Object 5 vanishes")
    app.find("0.75 s", "label")
    with_trails = app.wait_still("Canvas")
    app.click("Trails")
    app.wait(lambda: np.any(app.screenshot("Canvas") != with_trails, axis=2).sum() > 500, "the trails to go")
    app.click("This Is Right")
    app.wait_text("^0 doubts")

    # Six cells, of which the first divides, and one that enters make eight rows of twelve pixels.
    left, top, width, _ = app.box("Lineage Tree")
    app.drag([(left + width * 2.5 / 6, top + 3 * 12)])
    app.find("3 / 6", "label")
    app.click("Split the Track Here")
    app.drag([(left + width * 2.5 / 6, top + 4 * 12)])
    app.click("Delete From Here On")
    tracks = read_tracks(app, "cut.csv")
    assert [tracks[label] for label in (2, 3, 7)] == [(1, 2, 0), (1, 2, 0), (4, 6, 1)]

    app.key("ctrl+z", "ctrl+z", "ctrl+z")
    app.wait_text("^1 doubt")
    app.click("Play the Film")
    app.wait(lambda: app.find_all(re.compile("^[12] / 6")), "the film to start again")
    assert app.quit() == 0
