"""Uses the window at random, and never waits for anything to finish."""

import random
import re
from contextlib import suppress

import numpy as np

from . import scenes
from .waiting import wait_for

TOOL_KEYS = [*"bbbbbbxerolpcvmmhaw", "shift+p", "shift+b", "shift+l", "shift+l"]
KEYS = [
    *"kjsndgufit01",
    *("ctrl+z", "ctrl+z", "ctrl+z", "ctrl+shift+z", "ctrl+r", "ctrl+t", "shift+k", "shift+g", "shift+f"),
    *("shift+m", "shift+h", "Delete", "bracketleft", "bracketright", "plus", "minus", "comma", "period"),
    *("Page_Up", "Page_Down", "Escape", "BackSpace", "ctrl+l", "alt+1", "alt+2", "alt+3", "alt+4"),
]


def make_folder(folder):
    """Images of several kinds, and one damaged file, to step through. Returns the first."""
    folder.mkdir()
    discs = scenes.disc(70, 90, 40) | scenes.disc(170, 70, 30)
    grey = scenes.noisy(60 + 130.0 * discs, 8)
    first = scenes.save(folder / "1-grey.png", grey.astype(np.uint8))
    scenes.save(folder / "2-color.png", np.dstack([grey, 255 - grey, grey / 2]).astype(np.uint8))
    scenes.save(folder / "3-float.tif", np.where(grey > 205, np.nan, grey / 255).astype(np.float32))
    stack = np.array([np.roll(grey[::3, ::3], shift, 1) for shift in range(10)]).astype(np.uint16)
    scenes.save(folder / "4-volume.tif", stack, imagej=True, metadata={"axes": "ZYX"})
    scenes.save(folder / "5-film.tif", stack, imagej=True, metadata={"axes": "TYX"})
    (folder / "6-damaged.png").write_bytes(first.read_bytes()[:900])
    return first


class Monkey:
    def __init__(self, app, seed, chooses_files=True):
        """GTK's file chooser leaks, so a run that counts leaks keeps away from it."""
        self.app, self.chooses_files = app, chooses_files
        self.random = random.Random(seed)
        app.resize(1024, 600)
        app.click("Contour")
        self.device_row = app.find("Device", "combo box")
        self.picture = app.box("Canvas")
        x, y, width, height = self.picture
        # The sidebar lies to the right of the picture, and the controls below it.
        self.sidebar = (x + width + 8, y + 60, 300, height - 60)
        self.controls = (x, y + height, width - 120, 44)

    def point(self, box):
        x, y, width, height = box
        return x + self.random.uniform(0.02, 0.98) * width, y + self.random.uniform(0.02, 0.98) * height

    def paint(self):
        x, y = self.point(self.picture)
        wander = [(x + self.random.gauss(0, 25), y + self.random.gauss(0, 25)) for _ in range(3)]
        self.app.drag([(x, y), *wander[: self.random.randrange(4)]], self.random.choice([1, 1, 1, 1, 2, 3]))

    def take_tool(self):
        self.app.key(self.random.choice(TOOL_KEYS))

    def press_key(self):
        self.app.key(self.random.choice(KEYS))

    def scroll(self):
        self.app.drag([self.point(self.picture)], self.random.choice([4, 5]))

    def open_another(self):
        self.app.key(self.random.choice(["alt+Left", "alt+Right"]))

    def click_controls(self):
        self.app.drag([self.point(self.controls)])

    def shunned_buttons(self):
        return [] if self.chooses_files else self.app.find_all(re.compile("…$|^(Open|Save) "), "button")

    def is_shunned(self, x, y):
        boxes = map(self.app.box, self.shunned_buttons())
        return any(
            -20 < x - left < width + 20 and -8 < y - top < height + 8 for left, top, width, height in boxes
        )

    def click_sidebar(self):
        """Changes a setting, or picks from whatever list that opens."""
        point, arrows = self.point(self.sidebar), self.random.choices(["Up", "Down"], k=2)
        if self.is_shunned(*point):
            return
        self.app.drag([point])
        self.app.key(*arrows)
        if not any(button.has_state("focused") for button in self.shunned_buttons()):
            self.app.key("Return")
        self.app.key("Escape")
        self.app.close_dialogs()

    def switch_device(self):
        self.app.key("alt+1")
        self.app.move(self.sidebar[0], self.sidebar[1] + 100)
        self.app.desktop.xdotool("click", "--repeat", 12, "--delay", 1, 5)
        self.app.catch_up()
        x, y, width, height = self.app.box(self.device_row)
        self.app.drag([(x + width / 2, min(y + height / 2, self.sidebar[1] + self.sidebar[3]))])
        self.app.key("Home", *["Down"] * self.random.randrange(3), "Return", "Escape")
        self.app.desktop.xdotool("click", "--repeat", 12, "--delay", 1, 4)
        self.app.close_dialogs()

    def close_and_cancel(self):
        if "•" in self.app.title:
            self.app.key("n", "ctrl+q")
            # Were the question to open late, a later action could answer it with Discard.
            with suppress(TimeoutError):
                wait_for(self.app.active_dialog, seconds=5)
        self.app.close_dialogs()

    def act(self, count):
        weights = {
            self.paint: 34,
            self.press_key: 30,
            self.take_tool: 10,
            self.click_sidebar: 10,
            self.open_another: 6,
            self.click_controls: 4,
            self.scroll: 3,
            self.switch_device: 2,
            self.close_and_cancel: 1,
        }
        for action in self.random.choices(list(weights), weights.values(), k=count):
            action()
            self.app.catch_up()
