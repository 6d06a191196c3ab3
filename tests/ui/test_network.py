"""What the network adds to the window: the outline under the pointer, other readings, and its offer."""

import re

import numpy as np
from support.window import scenes
from support.window.scenes import HEIGHT, WIDTH

CELL, NUCLEUS = scenes.disc(120, 90, 45), scenes.disc(120, 90, 16)


def save_cell(folder):
    return scenes.save(folder / "cell.png", scenes.noisy(40 + 90.0 * CELL + 90 * NUCLEUS, 3).astype(np.uint8))


def export(app, name):
    app.wait_rest()
    return scenes.load(app.export(app.home / name)) > 0


def test_hovering_shows_what_a_dab_gives_and_a_key_gives_another_reading(desktop, launch, weights, tmp_path):
    desktop.xdotool("mousemove", 0, 0)  # or the first outline would be for wherever the pointer was left
    app = launch(save_cell(tmp_path), env=weights)
    picture = app.picture(WIDTH, HEIGHT)
    x, y = map(round, picture.on_screen(120, 90))
    beyond_brush = np.s_[y, x + 20 : x + round(60 * picture.zoom)]
    plain = app.wait_still()[beyond_brush].astype(int)
    app.move(x, y)

    def find_outline():
        """Its distance from the middle."""
        (changed,) = np.nonzero(np.abs(app.screenshot()[beyond_brush] - plain).max(1) > 40)
        return changed.size and (20 + changed.mean()) / picture.zoom

    radius = app.wait(find_outline, "the outline")
    assert not app.find("Undo").has_state("sensitive")
    picture.stroke((120, 90))
    first = export(app, "first.png")
    assert scenes.dice(first, scenes.disc(120, 90, radius)) > 0.9

    readings = [first]
    while scenes.dice(readings[-1], first) > 0.6:
        assert len(readings) < 4
        app.key("shift+r")
        app.catch_up()
        readings.append(export(app, f"{len(readings)}.png"))
    small, large = sorted([first, readings[-1]], key=np.sum)
    assert scenes.dice(small, NUCLEUS) > 0.9 and scenes.dice(large, CELL) > 0.9
    app.key("ctrl+z")
    assert np.array_equal(export(app, "undone.png"), readings[-2])


def test_the_model_sees_the_contrast_that_was_chosen(launch, tmp_path):
    app = launch(save_cell(tmp_path))
    picture = app.picture(WIDTH, HEIGHT)
    picture.stroke((120, 90))
    app.wait_rest()
    app.click("Image")
    app.fill("Highest Value Shown", 100)
    assert scenes.dice(export(app, "before.png"), NUCLEUS) > 0.95
    app.click("Undo")
    picture.stroke((120, 90))
    assert scenes.dice(export(app, "after.png"), CELL) > 0.95


def test_the_download_is_offered_once_and_a_foreign_folder_is_refused(launch, tmp_path):
    app = launch(save_cell(tmp_path), env={"HF_HUB_OFFLINE": "0"})
    picture = app.picture(WIDTH, HEIGHT)
    picture.stroke((120, 90))
    app.wait_text(r"network \(155.9.MB")

    (tmp_path / "foreign").mkdir()
    for name in "config.json", "model.safetensors":
        (tmp_path / "foreign" / name).write_text("{}")
    app.menu("Main Menu", "Network", "Use Another From a Folder…")
    app.choose_file("Choose a Network’s Folder", f"{tmp_path}/foreign/")
    app.wait_text("foreign/config.json")
    picture.stroke((120, 120))
    app.wait_rest()
    assert not app.find_all(re.compile("free network"))
