"""LEVELBRUSH_MONKEY=5000 makes it the long run, which watches the growth of memory instead of leaks."""

import os

import numpy as np
import pytest
from support.window.leaks import WATCH_LEAKS, find_leaks
from support.window.monkey import Monkey, make_folder

ACTIONS = int(os.environ.get("LEVELBRUSH_MONKEY", 100))
SEED = int(os.environ.get("LEVELBRUSH_MONKEY_SEED", 1))
ROUNDS = 10
IS_LONG = ACTIONS >= 2000
IS_SANITIZED = "LSAN_OPTIONS" in os.environ


def test_random_use_causes_no_crash_critical_or_leak(launch, tmp_path):
    # A sanitized build watches itself.
    watches_leaks = not IS_LONG and not IS_SANITIZED
    app = launch(make_folder(tmp_path / "images"), env=WATCH_LEAKS if watches_leaks else None)
    monkey = Monkey(app, SEED, chooses_files=not watches_leaks)
    megabytes = []
    for done in range(1, ROUNDS + 1):
        monkey.act(ACTIONS // ROUNDS)
        megabytes.append(app.memory() / 1e6)
        print(f"{done * ACTIONS // ROUNDS} actions: {megabytes[-1]:.0f} MB")
        assert app.complaints() == []

    # The median passes over a driver's first use.
    # The undo history takes up to a few tiles of 16 kB for each stroke.
    if IS_LONG:
        kilobytes_an_action = 1000 * np.median(np.diff(megabytes)) / (ACTIONS // ROUNDS)
        assert kilobytes_an_action < 20

    app.close_dialogs()
    monkey.paint()
    assert app.quit() == 0
    assert app.complaints() == []
    if watches_leaks:
        assert find_leaks(app.log, app.process.pid) == []


@pytest.mark.skipif(IS_SANITIZED, reason="optional: a sanitized build watches itself")
def test_gtks_lost_clipboard_stream_is_excused_and_nothing_beside_it(launch, desktop, tmp_path):
    (tmp_path / "copied.txt").write_text("copied")
    with desktop.clipboard(tmp_path / "copied.txt", "text/plain"):
        app = launch(env=WATCH_LEAKS)
        app.catch_up()
        assert app.quit() == 0
    assert find_leaks(app.log, app.process.pid) == []

    stream = "Direct leak of 176 byte(s) in 1 object"
    if stream not in app.log:
        pytest.skip("optional: this GTK does not lose the stream")
    for with_another in "177 byte(s) in 2", "352 byte(s) in 2":
        assert find_leaks(app.log.replace(stream, f"Direct leak of {with_another} object"), app.process.pid)
    assert find_leaks(app.log.replace("vasprintf", "strdup"), app.process.pid)
