"""A folder as a data set, and its scale."""

import csv
import json

import numpy as np
import pytest
from support.window import scenes
from support.window.scenes import HEIGHT, WIDTH

RADII = {"ash.png": 30, "beech.png": 40, "cedar.png": 50}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "trees").mkdir()
    for name, radius in RADII.items():
        scenes.save_mask_as_image(tmp_path / "trees" / name, scenes.disc(radius=radius))
    return tmp_path / "trees"


def export_all(app, item, path):
    app.menu("Export All", item)
    app.choose_file("Export", path)
    app.wait(path.exists, "the export")
    app.wait_main_window()
    return path.read_text()


def test_one_file_covers_saved_and_unsaved_work_and_the_place_is_kept(launch, cli, folder, tmp_path):
    scenes.save(tmp_path / "mask.png", scenes.disc(radius=40).astype(np.uint8))
    cli("export", "mask.png", "--image", folder / "beech.png", "-o", folder / "beech.levelbrush")
    before = sorted(folder.iterdir())
    app = launch(folder)
    app.wait_title("ash.png")
    app.wait_text("^1 of 3 done$")
    app.picture(WIDTH, HEIGHT).stroke((120, 90))
    app.wait_rest()
    app.wait_text("^2 of 3 done$")
    app.click("cedar.png", "label")
    app.wait_title("cedar.png")
    app.wait_text("^3 of 3$")

    coco = json.loads(export_all(app, "One COCO File…", tmp_path / "all.coco.json"))
    app.wait_text("Images: 2 of 3")
    names = {image["id"]: image["file_name"] for image in coco["images"]}
    radii = {names[each["image_id"]]: np.sqrt(each["area"] / np.pi) for each in coco["annotations"]}
    assert radii == pytest.approx({"ash.png": 30, "beech.png": 40}, rel=0.03)
    assert app.quit() == 0 and sorted(folder.iterdir()) == before

    launch(folder).wait_title("cedar.png")


def test_a_scale_bar_sets_the_scale_of_the_folder_and_of_the_picture(launch, folder, tmp_path):
    app = launch(folder)
    app.wait_text("^0 of 3 done$")
    app.key("alt+3")
    app.click("Set From a Scale Bar…")
    app.picture(WIDTH, HEIGHT).stroke((20, 20), (120, 20), (220, 20))
    app.wait_window("Set the Scale")
    app.type("50")
    app.key("Return")
    app.wait_main_window()

    app.key("alt+Right")
    app.wait_text("beech.png.*scale of its folder")
    assert "•" not in app.title
    app.wait_text("^0 of 3 done$")
    app.picture(WIDTH, HEIGHT).stroke((120, 90))
    app.wait_rest()
    [row] = csv.DictReader(export_all(app, "One Table (CSV)…", tmp_path / "all.csv").splitlines())
    assert (row["file"], row["unit"]) == ("beech.png", "um")
    assert float(row["area"]) == pytest.approx(np.pi * 10**2, rel=0.04)

    # The picture is 60 µm wide, and its bar 10 µm.
    picture = scenes.load(app.export(tmp_path / "paper.png", "Picture With Overlay…"))
    white = (picture == 255).all(axis=2)
    assert white.sum(axis=1).max() == pytest.approx(picture.shape[1] / 6, rel=0.01)

    app.key("ctrl+s")
    app.wait(lambda: {path.stem for path in folder.glob("*.levelbrush")} == {"ash", "beech"}, "the projects")


def test_numbered_slices_stay_one_image_unless_asked_for_one_by_one(launch, folder):
    for number, name in enumerate(RADII):
        (folder / name).rename(folder / f"slice{number}.png")
    app = launch(folder)
    app.find("XY Slice")
    app.menu("More Ways to Open", "Open Folder of Images…")
    app.choose_file("Open Folder of Images", folder)
    app.wait_title("slice0.png")
    app.wait_text("^0 of 3 done$")
