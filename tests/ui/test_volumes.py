"""Three slices and a surface."""

import numpy as np
import pytest
from support.window import scenes

SHAPE = DEPTH, HEIGHT, WIDTH = 24, 64, 80
SLICE_GAP = 2


def ball(x, y, z, radius):
    """The centre is in voxels, and the radius in the world."""
    slices, rows, columns = np.indices(SHAPE) + 0.5
    return (columns - x) ** 2 + (rows - y) ** 2 + (SLICE_GAP * (slices - z)) ** 2 < radius**2


def open_volume(launch, tmp_path, mask):
    pixels = scenes.noisy(1000 + 800.0 * mask, 30).astype(np.uint16)
    metadata = {"axes": "ZYX", "spacing": SLICE_GAP, "unit": "mm"}
    return launch(
        scenes.save(tmp_path / "ball.tif", pixels, imagej=True, resolution=(1, 1), metadata=metadata)
    )


def orange_pixels(app, view):
    """Those of the first object; the crosshair is blue."""
    pixels = app.screenshot(view).astype(int)
    return pixels[..., 0] - pixels[..., 2] > 25


@pytest.mark.parametrize(
    ("view", "size", "dab"),
    [
        ("XY Slice", (WIDTH, HEIGHT), (36, 28)),
        ("XZ Slice", (WIDTH, SLICE_GAP * DEPTH), (36, 22)),
        ("YZ Slice", (HEIGHT, SLICE_GAP * DEPTH), (28, 22)),
    ],
)
def test_a_dab_in_one_slice_finds_the_whole_ball(launch, tmp_path, view, size, dab):
    mask = ball(36, 28, 11, 15)
    app = open_volume(launch, tmp_path, mask)
    app.picture(*size, view).stroke(dab)
    app.wait_rest()

    def is_round(name):
        rows, columns = np.nonzero(orange_pixels(app, name))
        return rows.size > 3000 and np.ptp(rows) == pytest.approx(np.ptp(columns), rel=0.12)

    for name in ("XY Slice", "XZ Slice", "YZ Slice", "Surface"):
        app.wait(lambda name=name: is_round(name), f"a round object in {name}")
    assert scenes.dice(scenes.load(app.export(tmp_path / "labels.tif")) == 1, mask) > 0.95


def test_the_views_are_linked_and_each_can_fill_the_area(launch, tmp_path):
    app = open_volume(launch, tmp_path, ball(36, 28, 11, 15))
    app.key("v")
    app.picture(WIDTH, SLICE_GAP * DEPTH, "XZ Slice").stroke((10.5, 9))
    app.wait_text(f"^5/{DEPTH}$")
    app.wait_text(f"^11/{WIDTH}$")

    app.picture(WIDTH, HEIGHT, "XY Slice").stroke((10.5, 50.5))
    app.key("Page_Up", "Page_Up", "Page_Up", "Page_Down")
    app.desktop.xdotool("click", 4)
    app.wait_text("^x 10  y 50  z 7 ")

    width = app.box("XY Slice")[2]
    app.click("Show This View Alone")
    app.wait(lambda: app.box("XY Slice")[2] > 1.9 * width, "the view to fill the area")
    assert not app.find_all("XZ Slice")
    app.key("End", "p")
    app.picture(WIDTH, HEIGHT, "XY Slice").stroke((20, 10), (60, 10))
    app.click("Show All Views")
    app.find("Surface")

    labels = scenes.load(app.export(tmp_path / "labels.tif"))
    assert labels[-1, 10, 21:59].all() and not labels[:-1].any()


def test_growth_through_the_slices_can_be_corrected_and_stopped(launch, tmp_path):
    app = open_volume(launch, tmp_path, np.broadcast_to(ball(36, 28, 11, 15)[11], SHAPE))
    picture = app.picture(WIDTH, HEIGHT, "XY Slice")
    app.click("Contour")
    app.click("Pause")
    picture.stroke((32, 28), (40, 28))
    app.click("One Step")
    app.wait_text(r"\b1 step\b")

    # The run starts again with both strokes.
    picture.stroke((48, 24), (48, 32), button=3)
    for steps in range(1, 5):
        app.click("One Step")
        app.wait_text(rf"\b{steps} steps?\b")
    app.click("Stop Here")
    app.wait_rest()
    labels = scenes.load(app.export(tmp_path / "labels.tif")) == 1
    (slices,) = labels.any((1, 2)).nonzero()
    assert len(slices) == 7 and labels[slices, 28, 26:36].all()
    assert not labels[slices[3], 24:32, 48].any()
