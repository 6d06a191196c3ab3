"""The Find page, classes, selection and the pages of results."""

import json
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from support.analysis import read_table
from support.crowd import HEIGHT, WIDTH, centre, count_matches, crowd, dividing_cells
from support.window import scenes

PIXELS, DISCS, BARS = crowd()
N_DISCS, N_BARS = int(DISCS.max()), int(BARS.max())
BOTH = np.where(BARS > 0, BARS + N_DISCS, DISCS)


@pytest.fixture
def app(launch, tmp_path):
    return launch(scenes.save(tmp_path / "a.png", PIXELS))


def import_mask(app, labels):
    app.key("ctrl+i")
    app.choose_file("Import Mask", scenes.save(app.home / "labels.png", labels))
    app.wait_main_window()
    app.click("Objects")


def read_rows(app, name):
    return read_table(app.export(app.home / name, "Measurements (CSV)…"))


def test_examples_find_the_rest_and_a_recipe_repeats_that(app, cli, tmp_path):
    picture = app.picture(WIDTH, HEIGHT)
    examples = DISCS * np.isin(DISCS, [2, 9, 15])
    import_mask(app, examples)
    app.key("ctrl+f")
    app.wait_text(f"^{N_DISCS - 3} proposals")

    picture.stroke(centre(DISCS, 30), button=3)
    app.wait(lambda: not app.find_all(f"{N_DISCS - 3} proposals"), "the rejection")
    app.key("ctrl+z")
    app.wait_text(f"^{N_DISCS - 3} proposals")
    app.click("Accept")
    app.wait_text(f"^{N_DISCS} objects")
    found = scenes.load(app.export(tmp_path / "found.tif"))
    assert count_matches(found, DISCS) == N_DISCS and np.array_equal(found * (found <= 15), examples)

    app.menu("Main Menu", "Save Recipe…")
    app.click("Save…")
    app.choose_file("Save Recipe As", tmp_path / "recipe.json")
    app.wait((tmp_path / "recipe.json").exists, "the recipe")
    assert "examples" in json.loads((tmp_path / "recipe.json").read_text())["seeding"]
    other, other_discs, _ = crowd(seed=1)
    cli("batch", "recipe.json", "a.png", scenes.save(tmp_path / "b.png", other), "-o", "out")
    repeated, elsewhere = (scenes.load(tmp_path / "out" / name) for name in ("a.tif", "b.tif"))
    assert repeated[found > 15].all() and count_matches(repeated, found) == repeated.max() == N_DISCS
    assert count_matches(elsewhere, other_discs) == elsewhere.max() == N_DISCS

    # Its sizes are in full-size pixels, at whatever level a batch works.
    recipe = json.loads((tmp_path / "recipe.json").read_text())
    finder = recipe["seeding"]["examples"]
    finder["diameter"] = str(4 * float(finder["diameter"]))
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    scenes.save(tmp_path / "c.png", other.repeat(4, 0).repeat(4, 1))
    cli("batch", "recipe.json", "c.png", "--level", 2, "-o", "level")
    assert np.array_equal(scenes.load(tmp_path / "level/c.tif"), elsewhere)


def test_a_threshold_is_previewed_with_a_region_left_out(app, tmp_path):
    app.click("Find")
    app.click("By Threshold")
    app.choose("Objects Are", 2)
    app.click("Set the Threshold by Hand", "switch")
    app.click("Threshold", "slider")
    app.key("Home", *["Page_Up"] * 5)
    app.wait_text(f"^{N_BARS} proposals")
    app.click("Leave Out a Region")
    app.picture(WIDTH, HEIGHT).stroke((0, 132), (100, 200), (WIDTH, HEIGHT))
    app.wait_text(f"^{BARS[:128].max()} proposals")
    app.click("Accept")
    assert count_matches(scenes.load(app.export(tmp_path / "found.tif")), BARS) == BARS[:128].max()


def test_a_few_classes_give_the_rest_and_stay_with_the_folder(app, launch, tmp_path):
    picture = app.picture(WIDTH, HEIGHT)
    import_mask(app, BOTH)
    for name in "Disc", "<b>Bar":
        app.click("New Class")
        app.type(name)
        app.key("Return")
    app.key("v")
    picture.stroke((2, 2), (40, 10), (80, 20))
    app.wait_text("^3 of")
    app.key("1")
    picture.stroke(centre(BARS, 1))
    app.desktop.xdotool("keydown", "ctrl")
    picture.stroke(centre(BARS, 7))
    app.desktop.xdotool("keyup", "ctrl")
    app.wait_text("^2 of")
    app.key("2", "ctrl+k")
    app.wait_text(f"^{N_DISCS}$")
    assert [row["class"] for row in read_rows(app, "all.csv")] == ["Disc"] * N_DISCS + ["<b>Bar"] * N_BARS
    app.key("ctrl+z")
    assert sum(row["class"] != "" for row in read_rows(app, "few.csv")) == 5

    app.key("ctrl+shift+z", "ctrl+m")
    app.wait_window("Measurements")
    app.click("Summary")
    diameters = np.sqrt(4 * np.bincount(DISCS.ravel())[1:] / np.pi)
    for value in 100 * np.mean(BARS > 0), diameters.std(ddof=1), np.percentile(diameters, 90):
        app.find(f"{value:.4g}", "label")
    app.close_dialogs()
    assert app.quit() == 0

    later = launch(scenes.save(tmp_path / "b.png", PIXELS))
    import_mask(later, BOTH)
    later.find("Class the Selected Objects as “<b>Bar”")


def test_a_mask_is_separated_and_sifted_by_the_border_and_by_size(app, tmp_path):
    mask = (BOTH > 0) | (np.indices(BOTH.shape)[0] < 2)
    import_mask(app, mask * np.uint8(255))
    app.refine("Separate Into Objects")
    app.wait_text(f"^{BOTH.max() + 1} objects")
    app.menu("Select Objects", "Select Those at the Border")
    app.key("Delete")
    app.wait_text(f"^{BOTH.max()} objects")

    app.menu("Select Objects", "Select by Size or Intensity…")
    app.wait_window("Measurements")
    app.fill("Greatest Value", 13.5)
    app.key("Tab")
    app.wait_text(f"^{N_BARS} of")
    for name in "plot.svg", "plot.png":
        app.click("Save the Plot…")
        app.choose_file("Save the Plot", tmp_path / name)
        app.wait((tmp_path / name).exists, name)
        app.wait_window("Measurements")
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")
    assert 0.02 < np.mean(scenes.load(tmp_path / "plot.png")[..., 2] == 0x9B) < 0.6

    app.key("Delete", "Escape")
    app.wait_main_window()
    found = scenes.load(app.export(tmp_path / "left.tif"))
    assert np.array_equal(found > 0, DISCS > 0) and count_matches(found, DISCS) == N_DISCS


def test_a_film_is_found_and_tracked_in_one_step(launch, tmp_path):
    film, seeds = dividing_cells()
    path = scenes.save(tmp_path / "film.tif", film, imagej=True, metadata={"axes": "TYX"})
    seeds = scenes.save(tmp_path / "seeds.png", seeds * (seeds <= 3))
    app = launch(path, "--seeds", seeds)
    app.wait_rest()
    app.key("ctrl+f")
    app.wait_text("^3 proposals")
    app.click("Find and Track in All Time Points")
    app.wait_text("^6 objects")
    rows = read_rows(app, "tracks.csv")
    assert len(rows) == 40 and {row["parent"] for row in rows} == {"", "1"}
    app.key("ctrl+z")
    app.wait_text("^3 objects")
