"""The radiologist's tools, on a phantom: a body with an organ and two bones, in Hounsfield units."""

import re

import numpy as np
import pytest
from support.analysis import ball
from support.window import scenes

sitk = pytest.importorskip("SimpleITK")
trimesh = pytest.importorskip("trimesh")

SHAPE = DEPTH, HEIGHT, WIDTH = 20, 64, 80
SPACING = (4, 2, 2)
ORGAN = ball(SHAPE, (42, 50, 60), 24, SPACING)
BONE = ball(SHAPE, (42, 80, 110), 16, SPACING)
CHIP = ball(SHAPE, (42, 40, 110), 8, SPACING)


def write(path, values, spacing, origin=(0, 0, 0)):
    image = sitk.GetImageFromArray(values)
    image.SetSpacing(spacing[::-1])
    image.SetOrigin(origin)
    sitk.WriteImage(image, path)
    return path


@pytest.fixture
def app(launch, tmp_path):
    body = np.broadcast_to(ball(SHAPE[1:], (32, 40), 31), SHAPE)
    values = np.select([BONE | CHIP, ORGAN, body], [700, 120, 0], -1000).astype(np.int16)
    app = launch(write(tmp_path / "ct.nii", values, SPACING, (10, 20, 30)))
    app.axial = app.picture(WIDTH, HEIGHT, "XY Slice")
    return app


def is_tinted(picture, x, y):
    return np.ptp(picture.color(x, y)) > 15


def test_a_threshold_becomes_a_surface(app, tmp_path):
    app.key("alt+3")
    app.click("Mark a Range of Values")
    app.wait(lambda: is_tinted(app.axial, 55, 42) and not is_tinted(app.axial, 30, 22), "bone to be marked")
    app.click("Make an Object")
    app.wait_text(f"^{16 * (BONE | CHIP).sum() / 1000:.3g} mL$")
    app.refine("Split Into Pieces")
    app.wait_text(rf"^{16 * CHIP.sum() / 1000:.3g} mL$")
    app.wait_text(r"^Mean 700 · 3[23]\S* × 3[123]\S* mm$")

    # GTK by itself gives this click to the closed popover, most times: see ui/widgets/stray-motion.h.
    app.click("Draw the Longest Axial Diameter and Its Perpendicular")
    app.wait(lambda: len(app.find_all("Delete Ruler", "button")) == 2, "two rulers")
    app.click("Hide")
    mesh = trimesh.load(app.export(tmp_path / "visible.stl"))
    assert mesh.is_watertight and mesh.volume == pytest.approx(16 * CHIP.sum(), rel=0.02)
    app.wait_text("with 1 of the 2 objects")


def test_by_hand(app, tmp_path):
    app.key("shift+l")
    for corner in [(5, 5), (15, 5), (25, 25), (5, 12)]:
        app.axial.stroke(corner)
    app.axial.stroke((25, 25), (20, 20), (15, 12))
    app.axial.stroke((5, 5))
    app.wait(lambda: is_tinted(app.axial, 10, 8), "the polygon to be filled")

    app.key("alt+3")
    app.click("Mark a Range of Values")
    app.click("Limit the Brush")
    app.key("p")
    app.click("Round 3D Brush")
    app.key(*["bracketright"] * 11)
    app.axial.stroke((55, 40))
    expected = BONE.copy()
    expected[DEPTH // 2, 5:12, 5:15] = True
    assert np.array_equal(scenes.load(app.export(tmp_path / "labels.tif")) == 1, expected)

    app.key("m")
    app.axial.stroke((10, 50), (20, 50), (30, 50))
    app.axial.stroke((30, 50), (35, 50), (40, 50))
    app.key("alt+2")
    app.wait_text(r"^(59\.\d+|60(\.\d+)?) mm$")
    app.axial.stroke((20, 50), button=3)
    app.wait(lambda: not app.find_all("Delete Ruler"), "the ruler to go")
    app.key("ctrl+z")
    app.find("Delete Ruler")


def test_contrast_and_a_second_image(app, tmp_path):
    app.wait(lambda: 170 < app.axial.color(30, 22)[0] < 185, "the organ to show in a soft-tissue window")
    app.key("w")
    x, y = app.axial.on_screen(10, 10)
    app.drag([(x, y), (x + 50, y), (x + 150, y)])
    app.wait(lambda: 148 < app.axial.color(30, 22)[0] < 158, "the window to be twice as wide")

    # Coarser and smaller, with its spot where the organ lies.
    uptake = np.zeros((6, 8, 8), np.float32)
    uptake[2:4, 3:5, 3:5] = 9
    app.key("alt+3")
    app.click("Lay a File Over the Picture…")
    app.choose_file("Second Image", write(tmp_path / "pet.nii", uptake, (8, 8, 8), (41, 41, 50)))
    app.wait_main_window()
    app.choose("Color Map", 2)
    app.wait(lambda: np.diff(app.axial.color(27, 22))[0] > 100, "the spot to be green")
    assert not is_tinted(app.axial, 25, 22) and not is_tinted(app.axial, 27, 20)
    app.move(*app.axial.on_screen(27.5, 22.5))
    assert re.search(r"= 120 \| 9$", app.wait_text("^x 27 "))


def test_a_photograph_has_none_of_them_but_phi(launch, tmp_path):
    colors = scenes.noisy(60 + 130.0 * scenes.disc(), 4).astype(np.uint8)[..., None].repeat(3, 2)
    app = launch(scenes.save(tmp_path / "photo.png", colors))
    app.key("alt+3")
    app.find("Histogram")
    assert not app.find_all(
        re.compile("Polygon|Bounding Box|Drag the Contrast|Mark a Range|Lay a File|3D Brush")
    )

    app.key("alt+1")
    app.click("Classic DRLSE")
    picture = app.picture(scenes.WIDTH, scenes.HEIGHT)
    picture.stroke((120, 90))
    app.wait_rest()
    app.menu("Zoom and View", "Show the Level-Set Function")
    app.wait(lambda: picture.color(10, 10)[2] > picture.color(10, 10)[0] + 80, "the outside to be blue")
    assert picture.color(100, 90)[0] > picture.color(100, 90)[2] + 80
