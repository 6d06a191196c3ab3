"""A slide of ten gigapixels in the window."""

import re

import numpy as np
import pandas
import pytest
import tifffile
from support import slides
from support.window.slides import SlideView

CORNER = np.array([35, 30]) * slides.PERIOD
GLAND = CORNER + slides.GLAND[:2]
NUCLEUS = CORNER + min(slides.nuclei(), key=lambda at: np.hypot(*(at - slides.GLAND[:2])))


def shows(view, point, color):
    return np.abs(view.color(*point) - color).max() < 12


def read_objects(app, path):
    table = pandas.read_csv(app.export(path, "Measurements (CSV)…"))
    return table[["centroid_x", "centroid_y"]].to_numpy() / slides.MICRONS, table.pixels.to_numpy()


def test_a_gland_from_afar_and_a_nucleus_from_near_outlive_a_crash(launch, tmp_path):
    slide = slides.Slide(tmp_path / "slide.ome.tif", 100_000, 100_000, (20_000, 10_000, 70_000, 70_000))
    app = launch(slide.path)
    view = SlideView(app, slide)
    app.click("Objects")
    view.go(*GLAND, steps_out=7)
    app.wait(lambda: shows(view, GLAND + (0, 500), (230, 175, 205)), "a finer level")
    assert "•" not in app.title and not app.find_all("Filters")
    view.stroke(GLAND - (150, 0), GLAND + (150, 0))
    app.wait_text("^1 object")
    app.wait_rest()

    view.go(*NUCLEUS)
    view.stroke(NUCLEUS)
    app.wait_text("^2 objects")
    app.wait_rest()
    app.key("ctrl+z")
    app.wait_text("^1 object")
    app.key("ctrl+shift+z")
    app.wait_text("^2 objects")

    # The overview takes the view to the glass at its top left.
    left, top, width, height = app.box("Overview")
    app.drag([(left + width / 10, top + height / 20)])
    view.survey()
    assert view.centre == pytest.approx((10_000, 5000), abs=1000)
    app.wait(lambda: shows(view, view.centre, slides.GLASS), "the glass")

    def holds_both():
        copies = [slides.read_index(path) for path in (tmp_path / "state").rglob("*.levelbrush")]
        return any(copy["image"]["scale"] == 1 and "labels" in "".join(*copy["frames"]) for copy in copies)

    app.wait(holds_both, "a recovery copy")
    app.kill()
    app = launch()
    app.click("Recover")
    app.wait_title("• slide.ome.tif")
    app.wait_main_window()
    centres, pixels = read_objects(app, tmp_path / "a.csv")
    assert centres[0] == pytest.approx(GLAND, abs=25) and centres[1] == pytest.approx(NUCLEUS, abs=1)
    assert pixels == pytest.approx(np.pi * np.array([330 * 250, 10 * 10]), rel=0.15)


def test_a_drawn_region_is_searched(launch, tmp_path):
    # The region lies in the slide's last tile, which is a small one.
    corner = np.array([4, 4]) * slides.PERIOD
    slide = slides.Slide(tmp_path / "slide.ome.tif", *corner + 1536)
    app = launch(slide.path)
    view = SlideView(app, slide)
    middle = corner + 1280
    example = corner + min(slides.nuclei(), key=lambda at: np.hypot(*(at - 1280)))
    view.go(*middle)
    view.stroke(example)
    app.wait_rest()
    app.key("ctrl+f")
    app.click("Draw a Region")
    app.wait_text("^Draw round")
    view.stroke(*(middle + 192 * np.array(at) for at in [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]))
    app.click("Search the Region")
    app.wait_text("^8 objects were found")
    app.click("Objects")
    app.wait_text("^9 objects$")
    centres, _ = read_objects(app, tmp_path / "a.csv")
    truth = corner + slides.nuclei()[np.abs(slides.nuclei() - 1280).max(1) < 192]
    assert np.array(sorted(centres.round().tolist())) == pytest.approx(
        np.array(sorted(truth.tolist())), abs=1
    )


def test_what_a_search_has_found_outlives_closing_and_leaving(launch, tmp_path):
    slide = slides.Slide(tmp_path / "a.ome.tif", 40_000, 30_000)
    tifffile.imwrite(tmp_path / "b.tif", slide.pixels(0, 0, 64, 64))
    app = launch(slide.path)

    def count(words):
        texts = [node.name for node in app.find_all(re.compile(rf"^\d+ {words}"), "label")]
        return int(texts[0].split()[0]) if texts else 0

    app.key("ctrl+f")
    app.click("Search All Tissue")
    first = app.wait(lambda: count("found so far"), "a tile")
    app.key("ctrl+q")
    app.wait_window("Save Your Work?")
    app.click("Cancel")
    app.wait_main_window()
    app.click("Go On Searching")
    second = app.wait(lambda: count("found so far"), "another tile")
    app.key("alt+Right")
    app.wait_title("b.tif")
    app.key("alt+Left")
    app.wait_title("• a.ome.tif")
    app.click("Objects")
    app.wait(lambda: count("objects$") >= first + second, "the finds of both")
