"""The window, started in a home that an earlier release left."""

import configparser
import hashlib
import shutil
import zipfile

import numpy as np
from support.releases import assert_projects_table, only, read_entries
from tifffile import imread


def read_settings(path):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(path)
    return dict(parser["Levelbrush"])


def move_settings(home):
    shutil.rmtree(home / "state")
    path = home / "config/levelbrush/settings.ini"
    path.write_text(path.read_text().replace("/study", str(home)))
    return path


@only("1")
def test_its_settings_hold(release, launch, desktop, tmp_path):
    path = move_settings(tmp_path)
    stored = read_settings(path)

    app = launch()
    size = f"{stored['window-width']}x{stored['window-height']}"
    assert size in desktop.xdotool("getwindowgeometry", app.window_id)
    app.click("cells.levelbrush", "list item")
    app.wait_title("cells")
    assert app.wait_still("Main Menu").mean() < 100, "the style is dark"

    assert not app.find_all("Object Name"), "the sidebar is hidden"
    app.key("F9")
    app.wait_text('^Zelle µ, "a"$')
    app.key("alt+1")
    assert app.find("Fill Opacity", "slider").value() == float(stored["fill-opacity"])
    app.wait_text("^cpu · ")
    app.key("alt+2", "F9")
    assert app.quit() == 0
    assert stored.items() <= read_settings(path).items()


@only("1.1")
def test_its_settings_and_its_notes_on_a_folder_hold(release, launch, tmp_path):
    path = move_settings(tmp_path)
    stored = read_settings(path)
    (notes,) = (tmp_path / "data/levelbrush/folders").iterdir()
    assert notes.name == hashlib.sha256(b"/study/wells").hexdigest()
    notes.rename(notes.with_name(hashlib.sha256(bytes(tmp_path / "wells")).hexdigest()))

    app = launch("wells")
    app.wait_title("b.png")
    app.wait_text("b.png.*scale of its folder")
    app.key("alt+1")
    app.wait_text("my-network")
    assert not app.find("Use the Network", "switch").has_state("checked")
    assert app.quit() == 0

    app = launch("scan.levelbrush")
    app.key("alt+2")
    app.find("Class the Selected Objects as “Nucleus”")
    app.click("Refine")
    distance = app.find("Millimeters to Grow, Shrink or Smooth By", "spin button")
    assert distance.value() == float(stored["edit-millimeters"])


def move_recovery_copy(home):
    """Returns the title of its work."""
    (copy,) = (home / "state").rglob("*.levelbrush")
    entries = read_entries(copy)
    entries["project.json"] = entries["project.json"].replace(b'"/study', b'"' + bytes(home))
    with zipfile.ZipFile(copy, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return copy.stem.removeprefix("1-")


def test_its_recovery_copy_is_offered_and_its_projects_open(release, launch, tmp_path):
    shutil.rmtree(tmp_path / "config")
    title = move_recovery_copy(tmp_path)
    app = launch()
    app.wait_text(title)
    app.click("Recover")
    app.wait_title(f"• {title}")
    app.wait_main_window()
    labels = imread(app.export(tmp_path / "out.tif"))
    assert labels.any() and np.array_equal(labels, imread(tmp_path / "recovered-labels.tif"))
    if title.endswith(".levelbrush"):
        # It stands in for that project, which has not changed, so saving asks nothing.
        app.key("ctrl+s")
        app.wait(lambda: not app.title.startswith("•"), "the project to be saved")
        assert read_entries(tmp_path / title) != read_entries(release / "study" / title)
        shutil.copy(release / "study" / title, tmp_path)
    assert app.quit() == 0

    for project in sorted(tmp_path.glob("*.levelbrush")):
        app = launch(project)
        app.wait_title(" – Levelbrush")
        assert_projects_table(app.export(tmp_path / f"out-{project.stem}.csv"), release, project.stem)
        app.kill()
