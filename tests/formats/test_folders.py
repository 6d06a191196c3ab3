"""Folders of numbered images."""

import itertools

import numpy as np
import pytest
import tifffile
from PIL import Image
from support import files
from support.engine import EngineError
from support.samples import noise, write_dicom


def save(folder, name, array):
    Image.fromarray(array).save(folder / name)


@pytest.mark.parametrize("name", ["s{}.tif", "{:03}.png", "scan 7 ({}).bmp", "t{:02}.pgm", "c{}.png"])
def test_numbered_images_are_slices_in_natural_order(tmp_path, name):
    stack = noise((12, 5, 6))
    for z, plane in enumerate(stack):
        save(tmp_path, name.format(z + 1), plane)
    (tmp_path / "notes.txt").write_text("twelve slices")
    picture = files.read(tmp_path)
    assert np.array_equal(picture.array, stack) and picture.warnings == []
    assert [shape for *_, shape in files.list_shapes(tmp_path)] == [picture.samples.shape]


@pytest.mark.parametrize(
    "name", ["a_p{p}_t{t}_z{z}_ch0{c}.tif", "img_channel00{c}_position00{p}_time0{t}_z00{z}.tif"]
)
def test_words_before_the_numbers_name_the_axes(tmp_path, name):
    stacks = noise((2, 2, 3, 4, 5, 2), np.uint16)
    for p, t, z, c in itertools.product(range(2), range(2), range(3), range(2)):
        tifffile.imwrite(tmp_path / name.format(p=p, t=t, z=z, c=c), stacks[p, t, z, ..., c])
    found = [files.read(tmp_path, series=key).samples for key, *_ in files.list_shapes(tmp_path)]
    assert np.array_equal(found, stacks)


def test_channels_of_unequal_length_are_not_interleaved(tmp_path):
    for z, c in [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1)]:
        save(tmp_path, f"z{z}_c{c}.png", noise((4, 5)))
    assert [shape for *_, shape in files.list_shapes(tmp_path)] == [(1, 3, 4, 5, 1), (1, 2, 4, 5, 1)]


def test_numbered_volumes_are_time_points(tmp_path):
    film = noise((3, 5, 6, 7))
    for t, volume in enumerate(film):
        tifffile.imwrite(tmp_path / f"t{t}.tif", volume)
    assert np.array_equal(files.read(tmp_path).samples[..., 0], film)


def test_other_images_are_series_of_their_own(tmp_path):
    for name in ("a1.png", "a2.png", "a3.png", "mask1.png", "mask2.png", "overview.png"):
        save(tmp_path, name, noise((4, 5)))
    save(tmp_path, "a4.png", noise((9, 9)))
    listed = files.list_series(tmp_path)
    assert [title for *_, title in listed] == [
        "a1.png … a3.png",
        "mask1.png … mask2.png",
        "a4.png",
        "overview.png",
    ]
    assert "several series (4)" in files.read(tmp_path).warnings[0]

    save(tmp_path, "0.png", noise((4, 5)))
    chosen = files.read(tmp_path, series=listed[2][0])
    assert chosen.array.shape == (9, 9) and chosen.warnings == []
    with pytest.raises(EngineError, match="chosen series"):
        files.read(tmp_path, series="none")


def test_a_missing_slice_is_reported_and_a_damaged_one_refused(tmp_path):
    for number in (1, 2, 4):
        save(tmp_path, f"{number}.png", noise((4, 5)))
    assert "gaps" in files.read(tmp_path).warnings[0]
    (tmp_path / "3.png").write_bytes((tmp_path / "1.png").read_bytes()[:30])
    with pytest.raises(EngineError, match="3.png.*truncated"):
        files.read(tmp_path)


def test_slices_of_different_types_keep_their_values(tmp_path):
    for z, (value, dtype) in enumerate([(200, "u1"), (40000, "u2"), (-5, "i2")]):
        tifffile.imwrite(tmp_path / f"{z}.tif", np.full((2, 2), value, dtype))
    assert files.read(tmp_path).array[:, 0, 0].tolist() == [200, 40000, -5]


def test_the_unknown_distance_between_calibrated_slices_is_reported(tmp_path):
    for z in range(2):
        tifffile.imwrite(
            tmp_path / f"{z}.tif", noise((4, 5)), imagej=True, resolution=(4, 4), metadata={"unit": "um"}
        )
    picture = files.read(tmp_path)
    assert picture.spacing == (0.25, 0.25, 1) and "1 um" in picture.warnings[0]


def test_dicom_goes_before_the_pictures_beside_it(tmp_path):
    write_dicom(tmp_path / "study" / "a.dcm", noise((4, 5)))
    for number in (1, 2):
        save(tmp_path, f"preview{number}.png", noise((8, 8)))
    assert files.read(tmp_path).array.shape == (4, 5)
