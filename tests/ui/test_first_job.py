"""Open, dab, watch, export."""

import numpy as np
import pytest
from support.window import scenes
from support.window.scenes import HEIGHT, WIDTH

STORED_AS = {
    "8-bit.png": lambda disc: (60 + 130 * disc).astype(np.uint8),
    "noisy-16-bit.tif": lambda disc: scenes.noisy(2000 + 900.0 * disc, 120).astype(np.uint16),
    "float.tif": lambda disc: (0.2 + 0.5 * disc).astype(np.float32),
}


def tinted_share(app):
    """How much of a grey picture has an object's colour."""
    return np.mean(np.ptp(app.screenshot("Canvas"), axis=2) > 15)


@pytest.mark.parametrize("name", STORED_AS)
def test_one_dab_finds_a_disc_with_either_model(launch, tmp_path, name):
    disc = scenes.disc()
    app = launch(scenes.save(tmp_path / name, STORED_AS[name](disc)))
    app.wait_title(name)

    app.picture(WIDTH, HEIGHT).stroke((120, 90))
    app.wait_rest()
    assert scenes.dice(scenes.load(app.export(tmp_path / "auto.png")) == 1, disc) > 0.97

    app.key("ctrl+z")
    app.click("Contour")
    app.click("Classic DRLSE")
    app.picture(WIDTH, HEIGHT).stroke((120, 90))
    app.wait_rest()
    assert scenes.dice(scenes.load(app.export(tmp_path / "drlse.png")) == 1, disc) > 0.94


def test_the_first_screen_has_nothing_to_tune_but_the_brush(launch):
    app = launch("--sample")
    app.wait_text("^Dab on something")
    app.wait(lambda: app.screenshot("Canvas")[4, 4].min() > 180, "the light theme to show around the picture")
    settings = ("slider", "spin button", "switch", "combo box")
    assert [node.name for node in app.tree().walk() if node.role in settings] == ["Brush Size"]


def test_the_contour_moves_on_the_screen_and_obeys_the_transport(launch, tmp_path):
    disc = scenes.disc()
    app = launch(scenes.save_mask_as_image(tmp_path / "disc.png", disc))
    app.click("Contour")
    app.click("Classic DRLSE")
    app.click("Pause")
    app.click("Slow Motion")
    picture = app.picture(WIDTH, HEIGHT)
    picture.stroke((120, 90))
    dab = app.wait(lambda: tinted_share(app), "the dab to show")

    app.click("One Step")
    app.wait_text(r"\b1 step\b")
    app.click("Pause")
    app.wait(lambda: tinted_share(app) > 3 * dab, "the contour to grow")
    app.click("Pause")
    on_the_way = tinted_share(app)

    app.click("Slow Motion")
    app.click("Pause")
    app.wait_rest()
    app.wait(lambda: tinted_share(app) > 1.2 * on_the_way, "the contour to reach the edge")
    assert np.ptp(picture.color(160, 90)) > 15 and np.ptp(picture.color(185, 90)) < 5

    phi = scenes.load(app.export(tmp_path / "phi.tif", "Level-Set Function…"))
    assert phi.dtype == np.float32 and scenes.dice(phi > 0, disc) > 0.94
    outline = scenes.load(app.export(tmp_path / "outline.png", "Outlines as an Image…")) > 0
    assert 250 < outline.sum() < 450 and not outline[90, 120]
    overlay = scenes.load(app.export(tmp_path / "overlay.png", "Picture With Overlay…"))
    assert np.ptp(overlay[overlay.shape[0] // 3, overlay.shape[1] // 2]) > 15


def test_an_overlay_of_many_tiles_is_whole(launch, tmp_path):
    y, x = np.mgrid[:2200, :3300]
    board = (x // 700 + y // 500) % 2 == 1
    app = launch(scenes.save(tmp_path / "board.png", (60 + 130 * board).astype(np.uint8)))
    app.wait_title("board.png")
    overlay = scenes.load(app.export(tmp_path / "overlay.png", "Picture With Overlay…"))
    assert np.array_equal(overlay[..., 1] > 125, board)


def test_the_sample_gives_an_object_for_each_dab(launch, tmp_path):
    app = launch()
    app.click("Try the Sample")
    app.click("New Object With Each Dab")
    picture = app.picture(960, 680)
    for cell in [(565, 110), (660, 152), (480, 335)]:
        picture.stroke(cell)
    app.wait_rest()

    labels = scenes.load(app.export(tmp_path / "cells.png"))
    radii = np.sqrt(np.bincount(labels.ravel())[1:] / np.pi)
    assert radii == pytest.approx([55, 50, 82], rel=0.08)


def test_bad_input_gets_a_message_that_names_the_cause(launch, tmp_path):
    image = scenes.save_mask_as_image(tmp_path / "disc.png", scenes.disc())
    (tmp_path / "empty.png").touch()
    (tmp_path / "cut <b>.png").write_bytes(image.read_bytes()[:2000])
    scenes.save(tmp_path / "small.png", np.ones((7, 9), np.uint8))

    app = launch("missing.png")
    app.wait_text("missing.png")
    for name, cause in [("empty.png", "is empty"), ("cut <b>.png", "")]:
        app.key("ctrl+o")
        app.choose_file("Open Image", tmp_path / name)
        app.wait_text(f"{name}.*{cause}")
    app.kill()

    app = launch(image, "--seeds", "small.png")
    assert "240×180" in app.wait_text("9×7")
    app.key("ctrl+e")
    app.choose_file("Export", tmp_path / "disc")
    app.click("Replace")
    app.wait_text("is the image itself")
    assert scenes.load(image).max() > 150


def test_a_pasted_picture_opens(launch, desktop, tmp_path):
    image = scenes.save_mask_as_image(tmp_path / "disc.png", scenes.disc())
    app = launch()
    with desktop.clipboard(image, "image/png"):
        app.key("ctrl+v")
        picture = app.picture(WIDTH, HEIGHT)
        app.wait(lambda: picture.color(120, 90)[0] > picture.color(20, 20)[0] + 100, "the disc to show")
    app.click("Image")
    app.wait_text("1 channel of uint8")
