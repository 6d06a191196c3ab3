import numpy as np
import pytest
from support.analysis import ball, threshold

SHAPE = (150, 200)
# Three touch in a row, two more touch, and one is cut by the border.
CENTRES = [(30, 30), (30, 52), (34, 73), (100, 60), (116, 74), (80, 150), (147, 170)]
MASK = np.any([ball(SHAPE, centre, 13) for centre in CENTRES], 0)
NOISE = np.random.default_rng(1).normal(size=SHAPE)


def assert_one_blob_each(blobs, centres=CENTRES):
    assert sorted(blobs[centre] for centre in centres) == list(range(1, blobs.max() + 1))


@pytest.mark.parametrize(
    "image",
    [
        (MASK * 255).astype(np.uint8),
        (200 - 100 * MASK + 8 * NOISE).astype(np.uint8),
        (30000 + 300 * MASK + 80 * NOISE).astype(np.uint16),
        1e-6 * (MASK + 0.1 * NOISE - 5),
        np.where(NOISE > 2.5, np.nan, MASK + 0.1 * NOISE),
        (np.dstack([0 * MASK, 0 * MASK, 150 * MASK]) + 40 + 5 * NOISE[..., None]).astype(np.uint8),
        MASK + 0.05 * NOISE + np.linspace(0, 2, 200),
        MASK + 0.05 * NOISE - np.linspace(-1, 1, 200) ** 2,
    ],
    ids=["clean", "dark", "noisy", "tiny", "nan", "blue", "ramp", "vignette"],
)
def test_touching_nuclei_part_with_no_settings(image):
    blobs = threshold(image)
    assert_one_blob_each(blobs)
    assert ((blobs > 0) != MASK).sum() < 0.1 * MASK.sum()


def test_a_bright_nucleus_does_not_hide_the_dim_ones():
    assert_one_blob_each(threshold(MASK + 3 * ball(SHAPE, CENTRES[5], 13) + 0.05 * NOISE))


@pytest.mark.parametrize("image", [NOISE, 0 * NOISE, 0 * NOISE + 77.7, np.nan * NOISE, NOISE[:1, :1]])
def test_an_empty_image_has_no_blobs(image):
    assert not threshold(image).any()


@pytest.mark.parametrize("degrees", [0, 20, 45])
def test_a_long_nucleus_stays_whole(degrees):
    y, x = np.mgrid[-60:60, -60:60]
    turned = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    assert threshold(np.hypot(turned.real / 45, turned.imag / 9) < 1).max() == 1


def test_settings():
    image = MASK + 2.0 * ball(SHAPE, (40, 140), 6)
    assert threshold(image).max() == 8
    assert threshold(image, whole=True).max() == 5
    assert threshold(image, min_pixels=200).max() == 7
    assert threshold(image, "bright", level=1.5).max() == 1
    assert threshold(-image, "dark", level=-1.5).max() == 1
    assert threshold(image, "bright", level=-1).all()


def test_balls_part_in_a_volume_with_thick_slices():
    centres = [(14, 20, 20), (33, 22, 22), (24, 20, 50)]
    mask = np.any([ball((16, 40, 70), centre, 11, (3, 1, 1)) for centre in centres], 0)
    blobs = threshold(mask, volume=True, spacing=(1, 1, 3))
    assert_one_blob_each(blobs, [(z // 3, y, x) for z, y, x in centres])


def test_strokes_lie_well_inside_and_well_outside():
    strokes = threshold(MASK + 0.1 * NOISE, strokes=True)
    assert_one_blob_each(strokes * (strokes < 255))
    assert MASK[(strokes > 0) & (strokes < 255)].all()
    assert not any(ball(SHAPE, centre, 15)[strokes == 255].any() for centre in CENTRES)
    assert strokes[0, -1] == 255
