"""The shortcuts work after every menu, list and dialog, with no click in between."""

import numpy as np
import pytest
from support.window import scenes


@pytest.fixture
def app(launch, tmp_path):
    discs = [scenes.disc(x, 90, 25) for x in (50, 120, 190)]
    scenes.save(tmp_path / "labels.png", np.select(discs, [1, 2, 3]).astype(np.uint8))
    app = launch(scenes.save_mask_as_image(tmp_path / "discs.png", np.any(discs, axis=0)))
    app.wait_title("discs.png")
    return app


def shortcut_works(app, *keys_before):
    """The keys arrive together, so GTK has no frame between them in which to move the focus itself."""
    app.wait_main_window()
    eraser = app.find("Stroke Eraser (E)")
    is_erasing = eraser.has_state("pressed")
    with app.stalled():
        app.key(*keys_before, "b" if is_erasing else "e")
    return app.wait(lambda: eraser.has_state("pressed") != is_erasing, "the shortcut to change the tool")


def dismiss(app, title=None):
    app.wait_window(title) if title else app.wait(app.active_dialog, "a dialog")
    app.close_dialogs()


def test_after_menus_and_their_dialogs(app, tmp_path):
    app.menu("Main Menu", "Import", "Mask…")
    app.choose_file("Import Mask", tmp_path / "labels.png")
    assert shortcut_works(app)

    app.menu("Main Menu", "Style", "Light")
    assert shortcut_works(app)
    app.menu("Main Menu", "Import")
    assert shortcut_works(app, "Escape")

    for *items, title in [
        ("Main Menu", "Import", "Strokes…", "Import Strokes"),
        ("Main Menu", "Save Recipe…", None),
        ("Main Menu", "Keyboard Shortcuts", "Keyboard Shortcuts"),
        ("Main Menu", "About Levelbrush", None),
        ("More Exports", "Picture With Overlay…", "Export"),
    ]:
        app.menu(*items)
        dismiss(app, title)
        assert shortcut_works(app)

    app.key("ctrl+q")
    app.click("Cancel")
    assert shortcut_works(app)


def test_after_the_sidebar_loses_what_had_the_focus(app, tmp_path):
    app.click("Contour")
    app.click("Device", "combo box")
    assert shortcut_works(app, "Down", "Return")

    app.key("ctrl+i")
    app.choose_file("Import Mask", tmp_path / "labels.png")
    app.click("Objects")
    app.click("Object 1", "label")
    app.menu("Refine", "Grow")
    assert shortcut_works(app, "Escape")

    app.click("Object Color")
    dismiss(app)
    assert shortcut_works(app)

    app.click("Object 3", "label")
    assert shortcut_works(app, "Delete")
    app.click("Object 2", "label")
    assert shortcut_works(app, "F9")
