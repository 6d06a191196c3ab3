"""Finding one's way about a slide in the window, as a person does: by the readout under the pointer."""

import re

import numpy as np


class SlideView:
    def __init__(self, app, slide):
        self.app, self.slide = app, slide
        self.box = app.box("Canvas")
        self.middle = np.array(self.box[:2]) + np.array(self.box[2:]) // 2

    def _read(self, point, other=None):
        def position():
            texts = [node.name for node in self.app.find_all(re.compile(r"^x \d+ +y \d+"), "label")]
            read = tuple(map(int, re.findall(r"\d+", texts[0])[:2])) if texts else None
            return read if read != other else None

        self.app.move(*point)
        return self.app.wait(position, "the pointer's position")

    def survey(self):
        """Learns where the slide lies on the screen. The view's middle must be on it."""
        self.app.move(self.box[0] + 5, self.box[1] - 15)
        self.app.wait(lambda: not self.app.find_all(re.compile(r"^x \d+ +y \d+"), "label"), "no position")
        self.centre = self._read(self.middle)
        self.zoom = 200 / (self._read(self.middle + (200, 0), self.centre)[0] - self.centre[0])

    def on_screen(self, x, y):
        return self.middle + (np.array([x, y]) - self.centre) * self.zoom

    def go(self, x, y, steps_out=0):
        """Shows that point in the middle, so many presses of the minus key from the actual size."""
        self.app.key("0")
        self.app.move(*self.app.picture(self.slide.width, self.slide.height).on_screen(x, y))
        self.app.key("1", *["minus"] * steps_out)
        self.survey()
        while np.abs(offset := self.middle - self.on_screen(x, y)).max() > 40:
            half = np.clip(offset, -300, 300) / 2
            self.app.drag([self.middle - half, self.middle, self.middle + half], button=2)
            self.survey()

    def stroke(self, *points, button=1):
        self.app.drag([self.on_screen(*point) for point in points], button)

    def color(self, x, y):
        column, row = self.on_screen(x, y)
        return self.app.desktop.screenshot()[int(row), int(column)].astype(int)
