"""A tilted series with uneven gaps is shown, measured and painted as it lies."""

import numpy as np
import pytest
from support.samples import write_dicom
from support.window import scenes

HEIGHTS = np.concatenate([np.arange(0, 30, 1.0), np.arange(30, 61, 3.0)])
DOWN = np.array([0, np.cos(np.radians(25)), -np.sin(np.radians(25))]).round(8)
RADIUS = 20


@pytest.fixture
def app(launch, cli, tmp_path):
    z, y, x = np.meshgrid(HEIGHTS - 30, np.arange(64) - 32, np.arange(64) - 32, indexing="ij")
    ball = np.sqrt(x**2 + (y * DOWN[1]) ** 2 + (z + y * DOWN[2]) ** 2) < RADIUS
    for number, height in enumerate(HEIGHTS):
        place = {"ImagePositionPatient": [0, 0, height], "ImageOrientationPatient": [1, 0, 0, *DOWN]}
        write_dicom(
            tmp_path / f"ct/{number}.dcm",
            40 + 60 * ball[number].astype(np.uint8),
            PixelSpacing=[1, 1],
            **place,
        )
    scenes.save(tmp_path / "ball.tif", ball.astype(np.uint8), photometric="minisblack")
    cli("export", "ball.tif", "--image", "ct", "-o", "ball.levelbrush")
    return launch(tmp_path / "ball.levelbrush")


def orange_points(app, view):
    pixels = app.screenshot(view).astype(int)
    return np.argwhere(pixels[..., 0] - pixels[..., 2] > 25)


def test_a_ball_is_round_in_every_view(app):
    def is_round(view):
        points = orange_points(app, view)
        if len(points) < 500:
            return False
        narrow, wide = np.sqrt(np.linalg.eigvalsh(np.cov(points.T)))
        return wide < 1.06 * narrow

    for view in ("XY Slice", "XZ Slice", "YZ Slice", "Surface"):
        app.wait(lambda view=view: is_round(view), f"a round object in {view}")


def test_the_ruler_and_the_list_give_true_sizes(app):
    app.click("Objects")
    volume = app.wait_text(" mL$").split()[0]
    assert 1000 * float(volume) == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=0.02)

    app.key("m")
    left, top = app.box("YZ Slice")[:2]
    rows, columns = app.wait(lambda: len(points := orange_points(app, "YZ Slice")) > 500 and list(points.T))
    middle = np.array([left + columns.mean(), top + rows.mean()])
    radius = np.sqrt(len(rows) / np.pi)
    app.drag([tuple(middle + radius * np.array([0.6, 0.8]) * share) for share in (0, -0.5, -1)])
    app.wait_text(r"↔ (19\.[3-9]|20\.[0-6]|20 )")
