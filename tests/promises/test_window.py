"""The window, started in a home that an earlier release left."""

import configparser
import shutil

import numpy as np
from support.releases import assert_projects_table
from tifffile import imread


def read_settings(path):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(path)
    return dict(parser["Levelbrush"])


def test_its_settings_hold(release, launch, desktop, tmp_path):
    shutil.rmtree(tmp_path / "state")
    path = tmp_path / "config/levelbrush/settings.ini"
    path.write_text(path.read_text().replace("file:///study", tmp_path.as_uri()))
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


def test_its_recovery_copy_is_offered_and_its_projects_open(release, launch, tmp_path):
    app = launch()
    app.wait_text("b.png")
    app.click("Recover")
    app.wait_title("• b.png")
    app.wait_main_window()
    labels = imread(app.export(tmp_path / "out.tif"))
    assert labels.any() and np.array_equal(labels, imread(tmp_path / "recovered-labels.tif"))
    assert app.quit() == 0

    for project in sorted(tmp_path.glob("*.levelbrush")):
        app = launch(project)
        app.wait_title(" – Levelbrush")
        assert_projects_table(app.export(tmp_path / f"out-{project.stem}.csv"), release, project.stem)
        app.kill()
