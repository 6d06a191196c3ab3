"""LEVELBRUSH_MONKEY=5000 makes it the long run, which also watches memory (add -s to see it)."""

import os

import numpy as np
from support.window.monkey import Monkey, make_folder

ACTIONS = int(os.environ.get("LEVELBRUSH_MONKEY", 100))
SEED = int(os.environ.get("LEVELBRUSH_MONKEY_SEED", 1))
ROUNDS = 10


def test_random_use_causes_no_crash_or_critical(launch, tmp_path):
    app = launch(make_folder(tmp_path / "images"))
    monkey = Monkey(app, SEED)
    megabytes = []
    for done in range(1, ROUNDS + 1):
        monkey.act(ACTIONS // ROUNDS)
        megabytes.append(app.memory() / 1e6)
        print(f"{done * ACTIONS // ROUNDS} actions: {megabytes[-1]:.0f} MB")
        assert app.complaints() == []

    # The median passes over a driver's first use.
    # The undo history takes up to a few tiles of 16 kB for each stroke.
    if ACTIONS >= 2000:
        kilobytes_an_action = 1000 * np.median(np.diff(megabytes)) / (ACTIONS // ROUNDS)
        assert kilobytes_an_action < 20

    app.close_dialogs()
    monkey.paint()
    assert app.quit() == 0
