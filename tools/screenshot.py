#!/usr/bin/env python3
"""Makes the pictures in docs/images, by dabbing on generated images in the real window."""

import importlib
import sys
import tempfile
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
SAMPLE_SIZE = (960, 680)
CELLS = [(150, 130), (565, 110), (660, 152), (170, 545), (278, 500), (840, 525), (480, 335)]


def outline_cells(app: Any) -> None:
    app.click("New Object With Each Dab")
    picture = app.picture(*SAMPLE_SIZE)
    for x, y in CELLS:
        picture.stroke((x - 8, y + 5), (x + 8, y - 5))
        app.wait_rest()
    app.wait_text(f"{len(CELLS)} objects")


def write_phantom(path: Path) -> Path:
    """A bean-shaped organ in a body, in slices twice as thick as the pixels are wide."""
    x, y, z = np.mgrid[-64:64, -64:64, -56:56:2]
    body = np.hypot(x / 60, y / 52) < 1
    organ = ((x - z**2 / 70) / 22) ** 2 + (y / 17) ** 2 + (z / 42) ** 2 < 1
    values = 300 * body + 200 * organ + np.random.default_rng(1).normal(0, 25, x.shape)
    volume = nibabel.Nifti1Image(values.astype(np.int16), np.diag([1, 1, 2, 1]))
    volume.header.set_xyzt_units("mm")
    nibabel.save(volume, path)
    return path


def outline_organ(app: Any) -> None:
    app.picture(128, 128, "XY Slice").stroke((60, 64), (68, 64))
    app.wait_rest()


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    driver = importlib.import_module("support.window")

    with tempfile.TemporaryDirectory() as folder, driver.Desktop(folder) as desktop:
        scenes = {
            "window": ("--sample", outline_cells),
            "volume": (str(write_phantom(Path(folder, "phantom.nii"))), outline_organ),
        }
        for name in sys.argv[1:] or scenes:
            argument, use = scenes[name]
            app = driver.App(desktop, Path(folder, name), argument)
            try:
                use(app)
                app.move(0, 0)
                pixels = app.wait_still(app.find("Undo").window)
            finally:
                app.kill()
            Image.fromarray(pixels).save(ROOT / f"docs/images/{name}.png", optimize=True)


if __name__ == "__main__":
    main()
