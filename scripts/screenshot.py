#!/usr/bin/env python3
"""Makes docs/images/window.png, by dabbing on the built-in sample in the real window."""

import importlib
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
SAMPLE_SIZE = (960, 680)
CELLS = [(150, 130), (565, 110), (660, 152), (170, 545), (278, 500), (840, 525), (480, 335)]


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    driver = importlib.import_module("support.window")

    with tempfile.TemporaryDirectory() as folder, driver.Desktop(folder) as desktop:
        app = driver.App(desktop, folder, "--sample")
        try:
            app.click("New Object With Each Dab")
            app.click("Objects")
            picture = app.picture(*SAMPLE_SIZE)
            for x, y in CELLS:
                picture.stroke((x - 8, y + 5), (x + 8, y - 5))
                app.wait_rest()
            app.move(0, 0)
            app.wait_text(f"{len(CELLS)} objects")
            pixels = app.wait_still(app.find("Canvas").window)
        finally:
            app.kill()
    Image.fromarray(pixels).save(ROOT / "docs/images/window.png", optimize=True)


if __name__ == "__main__":
    main()
