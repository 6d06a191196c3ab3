"""LEVELBRUSH_MONKEY=5000 makes it the long run, which watches the growth of memory instead of leaks."""

import os
import shutil
import warnings

import numpy as np
from support.window.app import WATCH_LEAKS
from support.window.monkey import Monkey, make_folder

ACTIONS = int(os.environ.get("LEVELBRUSH_MONKEY", 100))
SEED = int(os.environ.get("LEVELBRUSH_MONKEY_SEED", 1))
ROUNDS = 10
IS_LONG = ACTIONS >= 2000


def use_at_random(launch, folder):
    """Returns the leaks."""
    # A sanitized build watches itself.
    watches_leaks = not IS_LONG and "LSAN_OPTIONS" not in os.environ
    app = launch(folder, env=WATCH_LEAKS if watches_leaks else None)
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
    return app.leaks() if watches_leaks else []


def test_random_use_causes_no_crash_critical_or_leak(launch, tmp_path):
    """Now and then a block of 176 bytes is lost, of unknown origin: no structure of ours with strings has
    that size. So a leak fails the test when the same actions leak again."""
    if leaks := use_at_random(launch, make_folder(tmp_path / "images")):
        warnings.warn(f"The first run leaked:\n{leaks}", stacklevel=1)
        for path in tmp_path.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        assert use_at_random(launch, make_folder(tmp_path / "images")) == []
