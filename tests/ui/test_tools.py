"""The pointer and the keys in the picture."""

import re

import numpy as np
import pytest
from support.window import scenes
from support.window.scenes import HEIGHT, WIDTH


def open_disc(launch, tmp_path, **options):
    app = launch(scenes.save_mask_as_image(tmp_path / "disc.png", scenes.disc()), **options)
    picture = app.picture(WIDTH, HEIGHT)
    app.wait(lambda: picture.color(120, 90)[0] > picture.color(20, 20)[0] + 100, "the disc to show")
    return app, picture


def is_tinted(picture, x, y):
    return np.ptp(picture.color(x, y)) > 15


def point_at(app, spot, x, y):
    """Moves to a spot of the screen, and waits until the window calls it this pixel."""
    app.move(*spot)
    return app.wait_text(rf"^x {x}  y {y}\b")


def test_shapes_start_a_contour(launch, tmp_path):
    app, picture = open_disc(launch, tmp_path)
    ring = [(120 + 62 * np.cos(angle), 90 + 62 * np.sin(angle)) for angle in np.linspace(0, 6, 12)]
    near_the_edge = [(73, 90), (67, 90), (120, 136), (120, 143), (152, 58), (158, 52)]
    for key, points in [("r", [(60, 30), (180, 150)]), ("o", [(185, 155), (55, 25)]), ("l", ring)]:
        app.key(key)
        picture.stroke(*points)
        app.wait(lambda: is_tinted(picture, 120, 90), "the object to show")
        app.wait(
            lambda: all(is_tinted(picture, x, y) == scenes.disc()[y, x] for x, y in near_the_edge),
            "the contour to reach the edge",
        )
        app.key("ctrl+z")
        app.wait(lambda: not is_tinted(picture, 120, 90), "the object to go")


def test_direct_tools_change_the_pixels_that_they_touch(launch, tmp_path):
    app, picture = open_disc(launch, tmp_path)
    app.key("p", *["bracketright"] * 6)
    app.wait_text("^13 px$")
    picture.stroke((20, 20.5), (220, 20.5))
    picture.stroke((60, 0), (60, 40), button=3)
    app.key("c")
    picture.stroke((160, 2), (160, 40))
    app.key("v")
    picture.stroke((200, 20))
    app.wait_text("^x .*Object 2$")

    labels = scenes.load(app.export(tmp_path / "labels.png"))
    assert labels[14:27, 20:52].all() and labels[14:27, 68:158].all() and labels[14:27, 162:220].all()
    assert not labels[:14].any() and not labels[27:].any() and not labels[:, 55:65].any()
    assert labels[20, 100] != labels[20, 200]

    app.key("Delete")
    app.wait(lambda: not is_tinted(picture, 200, 20), "the selected object to go")
    assert is_tinted(picture, 100, 20)


def test_the_right_button_paints_background_and_the_eraser_takes_it_away(launch, tmp_path):
    app, picture = open_disc(launch, tmp_path)
    picture.stroke((100, 90))
    app.wait(lambda: is_tinted(picture, 150, 70), "the disc to be found")
    picture.stroke((150, 60), (150, 120), button=3)
    app.wait_rest()
    labels = scenes.load(app.export(tmp_path / "labels.png"))
    assert labels[90, 100] == 1 and not labels[60:120, 150].any()

    picture.stroke((20, 20), (20, 60), button=3)
    app.wait(lambda: picture.color(20, 40)[0] > 180, "the stroke to show")
    app.key("e", "bracketright", "bracketright")
    picture.stroke((20, 35), (20, 45))
    app.wait(lambda: picture.color(20, 40)[0] < 80, "the stroke to go")
    assert picture.color(20, 22)[0] > 180


def test_escape_drops_a_stroke(launch, tmp_path):
    app, picture = open_disc(launch, tmp_path)
    app.move(*picture.on_screen(20, 20))
    app.desktop.xdotool("mousedown", 1)
    app.move(*picture.on_screen(60, 20))
    app.wait(lambda: is_tinted(picture, 40, 20), "the stroke to show")
    app.key("Escape")
    app.desktop.xdotool("mouseup", 1)
    app.wait(lambda: not is_tinted(picture, 40, 20), "the stroke to go")
    assert not app.find("Undo").has_state("sensitive")


def test_zooming_and_panning_keep_hold_of_the_pixel(launch, tmp_path):
    pixels = np.arange(WIDTH * HEIGHT, dtype=np.uint16).reshape(HEIGHT, WIDTH)
    app = launch(scenes.save(tmp_path / "ramp.tif", pixels))
    picture = app.picture(WIDTH, HEIGHT)
    spot = np.array(picture.on_screen(50.5, 140.5))
    assert point_at(app, spot, 50, 140).endswith(f" {pixels[140, 50]}")

    app.desktop.xdotool("click", "--repeat", 6, "--delay", 20, 4)
    app.wait_text(f"^{100 * picture.zoom * 1.25**6:.0f}%$")
    point_at(app, spot + (3 * picture.zoom * 1.25**6, 0), 53, 140)

    app.drag([spot, spot + (40, -10), spot + (200, -100)], button=2)
    point_at(app, spot + (200, -100), 50, 140)
    app.key("1")
    app.wait_text("^100%$")
    app.key("0")
    point_at(app, picture.on_screen(200.5, 20.5), 200, 20)


def test_the_ruler_measures_in_the_units_of_the_file(launch, tmp_path):
    options = {"imagej": True, "resolution": (4, 4), "metadata": {"unit": "um"}}
    app = launch(scenes.save(tmp_path / "cells.tif", scenes.disc().astype(np.uint8), **options))
    app.key("m")
    app.picture(WIDTH, HEIGHT).stroke((20, 20), (100, 100), (180, 140))
    assert float(re.search(r"↔ (\S+) µm", app.wait_text("↔ (49|50)"))[1]) == pytest.approx(50, abs=0.2)


def test_a_filter_keeps_to_the_painted_area(launch, tmp_path):
    stripes = np.tile(np.uint8([0, 0, 0, 240, 240, 240]), (HEIGHT, WIDTH // 6))
    app = launch(scenes.save(tmp_path / "stripes.png", stripes))
    picture = app.picture(WIDTH, HEIGHT)
    app.key("alt+4")
    app.choose("Where", 1)
    app.key("a", *["bracketright"] * 8)
    picture.stroke((150, 40), (220, 40))
    picture.stroke((200, 20), (200, 60), button=3)

    def is_blurred(x, y):
        return 40 < picture.color(x + 0.5, y)[2] < 150

    app.wait(lambda: is_blurred(168, 40), "the preview to show")
    app.wait(lambda: not is_blurred(198, 40), "the right button to take the area away")
    assert not is_blurred(168, 120)

    app.drag([picture.on_screen(120, 150), picture.on_screen(180, 150), picture.on_screen(235, 150)])
    app.wait(lambda: not is_blurred(168, 40), "the split to move past the area")


def test_the_keyboard_alone_outlines_an_object(launch, tmp_path):
    app, _ = open_disc(launch, tmp_path)
    app.move(0, 0)
    app.wait(lambda: app.find("Canvas").has_state("focused") or app.key("Tab"), "the canvas to take the keys")
    app.key("Left", "Return", "Right", "Right", "Down", "Return")
    app.wait_rest()
    assert scenes.dice(scenes.load(app.export(tmp_path / "labels.png")) == 1, scenes.disc()) > 0.97


def test_opengl_es_is_enough(launch, tmp_path):
    app, picture = open_disc(launch, tmp_path, env={"GDK_DEBUG": "gl-gles", "GDK_DISABLE": "gl-api"})
    picture.stroke((120, 90))
    app.wait(lambda: is_tinted(picture, 150, 70), "the disc to be found")


def test_without_opengl_the_window_says_what_to_do(launch, tmp_path):
    image = scenes.save_mask_as_image(tmp_path / "disc.png", scenes.disc())
    app = launch(image, env={"GDK_DEBUG": "gl-disable", "GDK_DISABLE": "gl"})
    app.wait_text("OpenGL Is Not Working")
    app.wait_text("graphics driver")
    app.key("plus", "0", "b")
    app.catch_up()
