import re

import numpy as np
from support.window import scenes

CONTROLS = {
    *("button", "checkbox", "radio", "switch", "tab", "menu item"),
    *("slider", "spin button", "text box", "combo box"),
}


def controls(app):
    return [node for node in app.tree().walk() if node.role in CONTROLS]


def nameless(app):
    """GTK offers the name of a widget's class where it has none of its own."""
    unnamed = [node for node in controls(app) if re.fullmatch(r"\s*|(Gtk|Adw|Lb)[A-Z]\w+", node.name)]
    return [f"{node.role} in {node.parent.name or node.parent.role}" for node in unnamed]


def test_every_control_has_a_name(launch, tmp_path):
    app = launch()
    app.find("Try the Sample")
    assert nameless(app) == []

    film = np.random.default_rng(0).integers(0, 255, (2, 8, 2, 32, 32), np.uint8)
    scenes.save(tmp_path / "film.tif", film, imagej=True, metadata={"axes": "TZCYX"})
    app.key("ctrl+o")
    app.choose_file("Open Image", tmp_path / "film.tif")
    app.wait_title("film.tif")
    app.wait_main_window()
    app.key("n")

    for steps, last_to_appear in [
        (["Contour", "Classic DRLSE"], "Blur (sigma)"),
        (["Objects", "Refine"], "Fill Holes"),
        (["Image"], "Slice Spacing"),
        (["Filters"], "Radius"),
    ]:
        for step in steps:
            app.click(step)
        app.find(last_to_appear)
        assert len(controls(app)) > 30 and nameless(app) == []
        app.key("Escape")


def test_a_key_first_reveals_a_control_that_was_scrolled_away(launch):
    app = launch("--sample")
    app.resize(1024, 600)
    app.click("Contour")
    app.choose("Device", 0)
    device = app.find("Device", "combo box")
    app.find("Classic DRLSE").activate()
    app.wait(lambda: device.extents()[1] > 800, "the row to leave the screen")
    app.key("space")
    app.wait(lambda: device.extents()[1] < 600, "the row to come back")


def test_tab_reaches_every_control(launch):
    app = launch("--sample")
    app.find("Canvas")
    for page, last_to_appear in enumerate(["Device", "Measurements", "Histogram", "Radius"], 1):
        app.key(f"alt+{page}")
        app.find(last_to_appear)
        assert set(app.unreached_by_tab(controls(app))) <= {"Minimize", "Maximize", "Close"}
