import pytest
from PIL import Image
from support.window import App, Desktop


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    if missing := Desktop.missing_programs():
        pytest.skip(f"not installed: {', '.join(missing)}")
    with Desktop(tmp_path_factory.mktemp("desktop")) as started:
        yield started


@pytest.fixture
def launch(desktop, tmp_path):
    """launch(*arguments) starts the program in tmp_path, where last-screen.png is left at the end.

    Any warning or critical that it prints fails the test.
    """
    apps = []

    def start(*arguments, env=None):
        apps.append(App(desktop, tmp_path, *arguments, env=env))
        apps[-1].wait(lambda: desktop.xdotool("getactivewindow"), "a window to have the keyboard")
        return apps[-1]

    yield start

    Image.fromarray(desktop.screenshot()).save(tmp_path / "last-screen.png", compress_level=1)
    for app in apps:
        app.kill()
    assert not any(app.complaints() for app in apps), apps[-1].log
