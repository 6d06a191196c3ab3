"""NIfTI and NRRD."""

import numpy as np
import pytest
from support import files
from support.engine import TYPES, EngineError
from support.samples import noise

nibabel = pytest.importorskip("nibabel")
nrrd = pytest.importorskip("nrrd")

AFFINE = np.array([[0, -2, 0, 10], [0.6, 0, -2.4, -20], [0.8, 0, 1.8, 30], [0, 0, 0, 1]])


@pytest.mark.parametrize("dtype", [*TYPES, np.int64])
@pytest.mark.parametrize(
    ("kind", "name", "order"),
    [("Nifti1Image", "a.nii.gz", ">"), ("Nifti2Image", "a.nii", "<"), ("Nifti1Pair", "a.hdr", "<")],
)
def test_nifti(tmp_path, dtype, kind, name, order):
    data = noise((6, 5, 4, 3, 2), dtype)
    kind = getattr(nibabel, kind)
    kind(data, AFFINE, kind.header_class(endianness=order), dtype=dtype).to_filename(tmp_path / name)
    picture = files.read(tmp_path / name)
    assert np.array_equal(picture.samples, data.transpose(3, 2, 1, 0, 4).astype(picture.samples.dtype))
    np.testing.assert_allclose(picture.affine, AFFINE, atol=1e-6)


@pytest.mark.parametrize("how", ["image", "bytes"])
def test_nifti_under_any_name_keeps_nan_and_follows_its_quaternion(tmp_path, how):
    image = nibabel.Nifti1Image(np.array([[[np.nan, np.inf, 1]]], np.float32), None)
    image.set_qform(AFFINE, 1)
    image.to_filename(tmp_path / "a.nii.gz")
    picture = files.read((tmp_path / "a.nii.gz").rename(tmp_path / "scan"), how)
    assert np.array_equal(picture.array, [np.nan, np.inf, 1], equal_nan=True)
    np.testing.assert_allclose(picture.affine, AFFINE, atol=1e-5)


@pytest.mark.parametrize("largest", [10, 1e5])
def test_nifti_is_rescaled(tmp_path, largest):
    nibabel.Nifti1Image(np.linspace(-1, largest, 24).reshape(2, 3, 4), AFFINE, dtype=np.int16).to_filename(
        tmp_path / "a.nii"
    )
    np.testing.assert_allclose(
        files.read(tmp_path / "a.nii").array,
        nibabel.load(tmp_path / "a.nii").get_fdata().T,
        rtol=0,
        atol=1e-3,
    )


@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
@pytest.mark.parametrize("name", ["a.nrrd", "a.nhdr"])
def test_nrrd(tmp_path, encoding, name):
    data = noise((6, 5, 4), np.int16)
    header = {
        "encoding": encoding,
        "space": "right-anterior-superior",
        "space directions": AFFINE[:3, :3].T,
        "space origin": AFFINE[:3, 3],
        "space units": ["microns"] * 3,
    }
    nrrd.write(str(tmp_path / name), data, header)
    picture = files.read(tmp_path / name)
    assert np.array_equal(picture.array, data.T) and picture.unit == "um" and picture.has_orientation
    np.testing.assert_allclose(picture.affine, AFFINE, atol=1e-12)


@pytest.mark.parametrize(
    ("kinds", "shape"),
    [
        ("RGBA-color domain domain domain", (1, 2, 5, 6, 3)),
        ("domain domain domain vector", (1, 5, 6, 4, 2)),
        ("domain domain time vector", (5, 1, 6, 4, 2)),
        ("domain domain domain list", (2, 5, 6, 4, 1)),
    ],
)
def test_nrrd_axes_go_by_their_kinds(tmp_path, kinds, shape):
    data = noise((4, 6, 5, 2))
    nrrd.write(str(tmp_path / "a.nrrd"), data, {"kinds": kinds.split()})
    samples = files.read(tmp_path / "a.nrrd").samples
    assert samples.shape == shape
    assert samples[0, 0, 0, 1, 0] == (data[0, 1, 0, 0] if kinds.startswith("RGBA") else data[1, 0, 0, 0])


@pytest.mark.parametrize(
    ("header", "spacing", "unit"),
    [
        ({"space": "left-posterior-superior", "space directions": np.diag([1, 2, 3])}, (1, 2, 3), "mm"),
        ({"space dimension": 3, "space directions": np.diag([1, 2, 3])}, (1, 2, 3), "unit"),
        ({"spacings": [1, 2, 300], "units": ["micron", "um", "nm"]}, (1, 2, 0.3), "um"),
        ({}, (1, 1, 1), "px"),
    ],
)
def test_nrrd_units(tmp_path, header, spacing, unit):
    nrrd.write(str(tmp_path / "a.nrrd"), noise((2, 3, 4)), header)
    picture = files.read(tmp_path / "a.nrrd")
    assert (picture.spacing, picture.unit) == (pytest.approx(spacing), unit)


def test_nrrd_films(tmp_path):
    data = noise((2, 3, 4, 5))
    header = {"kinds": ["domain"] * 3 + ["time"], "spacings": [1, 1, 1, 40], "units": ["mm"] * 3 + ["ms"]}
    nrrd.write(str(tmp_path / "a.nrrd"), data, header)
    assert files.read(tmp_path / "a.nrrd").frame_interval == 0.04

    header = {"kinds": ["list"] + ["domain"] * 3, "axis 0 index values": "0 1"}
    nrrd.write(str(tmp_path / "sequence.nrrd"), data, header)
    assert np.array_equal(files.read(tmp_path / "sequence.nrrd").array, data.transpose(0, 3, 2, 1))


@pytest.mark.parametrize(("code", "unit"), [(2, "mm"), (0, "unit")])
def test_nifti_without_a_unit_is_in_mm_if_it_has_a_space(tmp_path, code, unit):
    image = nibabel.Nifti1Image(noise((2, 3, 4)), None)
    image.header.set_zooms((0.5, 2, 3))
    image.header.set_sform(np.diag([0.5, 2, 3, 1]), code)
    image.to_filename(tmp_path / "a.nii")
    picture = files.read(tmp_path / "a.nii")
    assert (picture.spacing, picture.unit) == ((0.5, 2, 3), unit)


def test_analyze_is_in_mm(tmp_path):
    nibabel.AnalyzeImage(noise((2, 3, 4)), np.diag([2, 2, 3, 1])).to_filename(tmp_path / "a.hdr")
    assert files.read(tmp_path / "a.hdr").unit == "mm"


def test_an_empty_sform_gives_way_to_the_qform(tmp_path):
    header = nibabel.Nifti1Header()
    header.set_qform(AFFINE, 1)
    header["sform_code"] = 1
    nibabel.Nifti1Image(noise((2, 3, 4)), None, header).to_filename(tmp_path / "a.nii")
    np.testing.assert_allclose(files.read(tmp_path / "a.nii").affine, AFFINE, atol=1e-5)


def test_a_header_without_its_data_says_which_file_it_lacks(tmp_path):
    nibabel.Nifti1Pair(noise((2, 2, 2)), AFFINE).to_filename(tmp_path / "a.hdr")
    nrrd.write(str(tmp_path / "b.nhdr"), noise((2, 2)), {"encoding": "raw"})
    for header, data in [("a.hdr", "a.img"), ("b.nhdr", "b.raw")]:
        (tmp_path / data).unlink()
        with pytest.raises(EngineError, match=data):
            files.read(tmp_path / header)
