import csv

import numpy as np
import pytest
from support import maths
from support.machines import AMD, machine
from support.window import scenes
from support.window.scenes import HEIGHT, WIDTH


def roughness(app, picture, x):
    """How unlike their neighbours the pixels of a patch are, whatever the contrast: 1.1 for noise."""
    columns, rows = picture.on_screen(x + np.arange(50) + 0.5, np.arange(20, 160) + 0.5)
    patch = app.screenshot()[rows.astype(int)][:, columns.astype(int), 0].astype(float)
    return np.abs(np.diff(patch, axis=0)).mean() / (patch.std() + 1e-9)


def test_dragging_the_radius_changes_the_preview_and_apply_can_be_undone(launch, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    app = launch(scenes.save(tmp_path / "noise.png", noise))
    app.click("Filters")
    picture = app.picture(WIDTH, HEIGHT)
    app.fill("Radius", 1, "spin button")
    app.wait(lambda: 0.55 < roughness(app, picture, 180) < 0.75, "the preview of radius 1")

    x, y, width, height = app.box(app.find("Radius", "slider"))
    app.move(x + 0.1 * width, y + height / 2)
    app.desktop.xdotool("mousedown", 1)
    app.move(x + 0.15 * width, y + height / 2)
    app.move(x + 0.22 * width, y + height / 2)
    app.wait(lambda: roughness(app, picture, 180) < 0.4, "the preview to follow the held slider")
    app.desktop.xdotool("mouseup", 1)
    assert roughness(app, picture, 20) > 1

    app.click("Apply")
    app.wait(lambda: roughness(app, picture, 20) < 0.4, "the whole image to be filtered")
    radius = int(app.find("Radius", "spin button").value())
    filtered = scenes.load(app.export(tmp_path / "filtered.png", "Filtered Image…"))
    assert np.array_equal(filtered, maths.masked_mean(noise[..., None], radius)[..., 0])

    app.click("Undo")
    app.wait(lambda: roughness(app, picture, 20) > 1, "the filter to be undone")


def test_painted_colors_become_a_table_and_a_first_contour(launch, tmp_path):
    red, other_red, blue = scenes.disc(50, 90, 25), scenes.disc(190, 90, 25), scenes.disc(120, 90, 25)
    pixels = np.full((HEIGHT, WIDTH, 3), 220, np.uint8)
    pixels[red | other_red], pixels[blue] = (200, 40, 30), (30, 60, 200)
    app = launch(scenes.save(tmp_path / "grains.png", pixels))
    app.click("Filters")
    app.choose("Filter", 3)
    app.wait_text("Paint over the colors")
    app.picture(WIDTH, HEIGHT).stroke((45, 90), (55, 90))

    app.click("Save Color Samples")
    app.choose_file("Save Color Samples", tmp_path / "red.csv")
    app.wait_text("Saved “red.csv”")
    assert "200,40,30" in (tmp_path / "red.csv").read_text().split()

    app.click("Use as First Contour")
    app.wait_rest()
    assert scenes.dice(scenes.load(app.export(tmp_path / "red.png")) > 0, red | other_red) > 0.97


def test_objects_are_named_edited_merged_and_measured(launch, tmp_path):
    discs = [scenes.disc(x, 90, 25) for x in (50, 120, 190)]
    image = scenes.save_mask_as_image(tmp_path / "discs.png", np.any(discs, axis=0))
    labels = scenes.save(tmp_path / "labels.png", np.select(discs, [1, 2, 3]).astype(np.uint8))
    app = launch(image)
    app.wait_title("discs.png")
    app.key("ctrl+i")
    app.choose_file("Import Mask", labels)

    app.click("Image")
    app.fill("Pixel Width", "0.5")
    app.click("Objects")
    app.click("Object 1", "label")
    app.fill("Object Name", "<b>big & red")
    app.key("g")
    app.click("Object 2", "label")
    app.desktop.xdotool("keydown", "ctrl")
    app.click("Object 3", "label")
    app.desktop.xdotool("keyup", "ctrl")
    app.click("Merge")
    app.wait_text("2 objects")

    with app.export(tmp_path / "table.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert rows[0]["name"] == "<b>big & red"
    areas = [float(row["area"]) for row in rows]
    assert areas == pytest.approx([np.pi * 27**2 / 4, 2 * discs[0].sum() / 4], rel=0.02)

    app.key("ctrl+m")
    app.wait_window("Measurements")
    app.wait_text("^Perimeter")


def test_a_name_goes_to_all_the_selected_rows(launch, tmp_path):
    discs = [scenes.disc(x, 90, 18) for x in range(30, 230, 45)]
    labels = scenes.save(tmp_path / "labels.png", np.select(discs, [1, 2, 3, 4, 5]).astype(np.uint8))
    app = launch(scenes.save_mask_as_image(tmp_path / "discs.png", np.any(discs, axis=0)))
    app.wait_title("discs.png")
    app.key("ctrl+i")
    app.choose_file("Import Mask", labels)
    app.wait_main_window()
    app.click("Objects")

    first, fourth, fifth = (app.find(f"Object {label}", "label") for label in (1, 4, 5))

    def select_four():
        app.click(first)
        app.desktop.xdotool("keydown", "shift")
        app.click(fourth)
        app.desktop.xdotool("keyup", "shift")

    def names(file):
        with app.export(tmp_path / file).open() as table:
            return [row["name"] for row in csv.DictReader(table)]

    select_four()
    app.click("Object Name")
    app.click(fifth)
    assert names("untouched.csv") == [f"Object {label}" for label in range(1, 6)]

    # Leaving the entry counts as Return does, for the rows that were selected until then.
    select_four()
    app.click("Object Name")
    app.key("ctrl+a")
    app.type("Cell")
    app.click(fifth)
    assert names("left.csv") == ["Cell"] * 4 + ["Object 5"]

    select_four()
    app.fill("Object Name", "Nucleus")
    assert names("named.csv") == ["Nucleus"] * 4 + ["Object 5"]
    app.key("ctrl+z")
    assert names("undone.csv") == ["Cell"] * 4 + ["Object 5"]


def test_an_object_without_pixels_is_not_counted(launch, tmp_path):
    app = launch(scenes.save_mask_as_image(tmp_path / "disc.png", scenes.disc()))
    app.click("Objects")
    app.click("New Object")
    app.wait_text("^0 objects$")
    app.picture(WIDTH, HEIGHT).stroke((120, 90))
    app.wait_text("^1 object$")
    app.click("New Object")
    app.find("Object 2", "label")
    app.wait_text("^1 object$")


def test_one_switch_tracks_an_object_through_time(launch, tmp_path):
    discs = np.array([scenes.disc(80 + 8 * time, 90, 30) for time in range(4)])
    pixels = scenes.noisy(60 + 130.0 * discs, 4).astype(np.uint8)
    app = launch(scenes.save(tmp_path / "film.tif", pixels, imagej=True, metadata={"axes": "TYX"}))
    app.picture(WIDTH, HEIGHT).stroke((80, 90))
    app.wait_rest()
    app.click("Track Through Later Time Points")
    app.wait_text("4 / 4")
    app.wait_rest()
    assert scenes.dice(scenes.load(app.export(tmp_path / "tracked.tif")) == 1, discs) > 0.97


def test_a_filter_keeps_to_the_selected_object(launch, tmp_path):
    disc = scenes.disc()
    image = scenes.save_mask_as_image(tmp_path / "disc.png", disc)
    app = launch(
        image, "--seeds", scenes.save(tmp_path / "seeds.png", scenes.disc(radius=5).astype(np.uint8))
    )
    app.wait_rest()
    app.key("v")
    app.picture(WIDTH, HEIGHT).stroke((120, 90))
    app.click("Filters")
    app.choose("Where", 2)
    app.click("Export…")
    app.choose_file("Export", tmp_path / "smooth.png")
    app.wait_text("Saved “smooth.png”")

    changed = scenes.load(tmp_path / "smooth.png") != scenes.load(image)
    assert changed[disc].mean() > 0.8 and not changed[~scenes.disc(radius=52)].any()


def test_a_saved_recipe_runs_as_a_batch(launch, cli, tmp_path):
    discs = scenes.disc(60, 90, 30) | scenes.disc(170, 90, 20)
    image = scenes.save_mask_as_image(tmp_path / "discs.png", discs)
    app = launch(image)
    app.wait_title("discs.png")
    app.menu("Main Menu", "Save Recipe…")
    app.click("Save…")
    app.choose_file("Save Recipe As", tmp_path / "nuclei")
    app.wait_text("Saved “nuclei.json”")

    cli("batch", "nuclei.json", image, "-o", "results")
    labels = scenes.load(next((tmp_path / "results").glob("*.tif")))
    assert labels.max() == 2 and scenes.dice(labels > 0, discs) > 0.97


def test_the_contour_page_says_why_a_card_is_not_used(launch, tmp_path):
    app = launch("--sample", env=machine(tmp_path, cards=[AMD], opencl="rusticl"))
    app.click("Contour")
    assert "RUSTICL_ENABLE=radeonsi" in app.wait_text("OpenCL is not used for the AMD card")
