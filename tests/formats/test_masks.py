"""Masks as people save them: in colour, as JPEG, with smoothed edges, or as inexact floats."""

import numpy as np
import pytest
import skimage.data
import tifffile
from PIL import Image
from scipy import ndimage
from support import files
from support.engine import EngineError
from support.samples import noise

COLORS = [[0, 0, 0], [255, 0, 0], [128, 0, 0], [30, 200, 90]]


def discs(scale=1):
    y, x = (np.mgrid[: 70 * scale, : 110 * scale] + 0.5) / scale
    centers = [(18, 20), (35, 55), (50, 88)]
    return sum(label * (np.hypot(y - v, x - u) < 14) for label, (v, u) in enumerate(centers, 1)).astype("u1")


def read(path, array, how="labels", **options):
    Image.fromarray(np.asarray(array, "u1")).save(path, **options)
    return files.read(path, how)


def overlaps(found, truth):
    """For each true object, the IoU of the one found at its centre."""
    picks = [found[tuple(np.argwhere(truth == label).mean(0).astype(int))] for label in range(1, 4)]
    assert sorted(np.unique(found)) == sorted([0, *picks])
    pairs = [(found == pick, truth == label) for label, pick in enumerate(picks, 1)]
    return [(a & b).sum() / (a | b).sum() for a, b in pairs]


@pytest.mark.parametrize("background", [[0, 0, 0], [255, 255, 255], [68, 1, 84]])
@pytest.mark.parametrize("ending", ["png", "tif", "bmp"])
def test_each_colour_is_an_object(tmp_path, background, ending):
    picture = read(tmp_path / f"a.{ending}", np.array([background, *COLORS[1:]])[discs()])
    assert np.array_equal(picture.array, discs())
    assert "#" + bytes(background).hex() in picture.warnings[0]


def test_hundreds_of_small_objects_in_similar_colours_stay_apart(tmp_path):
    truth = np.zeros((60, 60), int)
    truth[1::3, 1::3] = np.arange(1, 401).reshape(20, 20)
    found = read(tmp_path / "a.png", np.stack([truth % 256, truth // 256, 0 * truth], -1)).array
    assert np.array_equal(found, truth)


def test_smoothed_colours_go_to_the_objects_beside_them(tmp_path):
    picture = read(tmp_path / "a.png", np.array(COLORS)[discs(8)].reshape(70, 8, 110, 8, 3).mean((1, 3)))
    assert min(overlaps(picture.array, discs())) > 0.95 and "smoothed" in picture.warnings[1]


@pytest.mark.parametrize("quality", [75, 95])
def test_a_jpeg_gives_its_objects(tmp_path, quality):
    color = read(tmp_path / "color.jpg", np.array(COLORS)[discs()], quality=quality)
    assert min(overlaps(color.array, discs())) > 0.9 and "JPEG" in color.warnings[1]
    grey = read(tmp_path / "grey.jpg", 85 * discs(), quality=quality)
    assert min(overlaps(grey.array, discs())) > 0.97 and "JPEG" in grey.warnings[0]
    for how in ("seeds", "mask"):
        assert np.array_equal(
            read(tmp_path / "a.jpg", 255 * (discs() > 0), how, quality=quality).array, discs() > 0
        )


def test_small_numbers_in_a_jpeg_get_a_warning(tmp_path):
    assert "JPEG" in read(tmp_path / "a.jpg", discs()).warnings[0]


def test_a_smoothed_grey_mask_gets_a_warning_and_true_labels_none(tmp_path):
    smoothed = 255 * (discs(8) > 0).reshape(70, 8, 110, 8).mean((1, 3))
    assert "along edges" in read(tmp_path / "a.png", smoothed).warnings[0]
    specks = ndimage.label((discs() > 0) | (noise((70, 110)) < 6))[0]
    picture = read(tmp_path / "b.png", specks)
    assert specks.max() > 100 and np.array_equal(picture.array, specks) and picture.warnings == []


@pytest.mark.parametrize("ending", ["png", "jpg"])
def test_a_photograph_is_no_mask(tmp_path, ending):
    with pytest.raises(EngineError, match="photograph"):
        read(tmp_path / f"a.{ending}", skimage.data.astronaut()[::4, ::4])


def test_any_colour_is_inside_a_filter_mask(tmp_path):
    assert read(tmp_path / "a.png", [[[0, 0, 0], [0, 0, 9]]], "mask").array.tolist() == [0, 1]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_nearly_whole_floats_are_rounded_and_others_refused(tmp_path, dtype):
    tifffile.imwrite(tmp_path / "a.tif", (discs() + noise((70, 110), "f8") * 1e-6).astype(dtype))
    assert "rounded" in files.read(tmp_path / "a.tif", "labels").warnings[0]
    assert np.array_equal(files.read(tmp_path / "a.tif", "seeds").array, discs())
    tifffile.imwrite(tmp_path / "a.tif", (discs() / 2).astype(dtype))
    with pytest.raises(EngineError, match="whole numbers"):
        files.read(tmp_path / "a.tif", "seeds")


@pytest.mark.parametrize("paint", [[0], [0, 0, 0], [255, 255, 255], [200, 30, 0]])
def test_what_is_transparent_is_background(tmp_path, paint):
    cover = (discs(4) > 0).reshape(70, 4, 110, 4).mean((1, 3))
    layer = np.dstack([np.broadcast_to(paint, (70, 110, len(paint))), 200 * cover])
    picture = read(tmp_path / "a.png", layer, "seeds")
    assert np.array_equal(picture.array, cover > 0.5) and "transparent" in picture.warnings[0]


def test_an_opaque_layer_keeps_its_numbers(tmp_path):
    picture = read(tmp_path / "a.png", np.dstack([discs()] * 3 + [255 + 0 * discs()]))
    assert np.array_equal(picture.array, discs()) and picture.warnings == []
