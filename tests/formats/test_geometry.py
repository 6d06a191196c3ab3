"""What is written lies where ITK and nibabel put its source, is measured as it lies, and lands there."""

import ctypes as c
from contextlib import ExitStack

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import trimesh
from scipy.spatial.transform import Rotation
from support import files
from support.analysis import export, read_table
from support.engine import EngineError, checked, to_array
from support.samples import noise, write_dicom

VOLUMES = ["nii.gz", "nrrd", "mha", "tif"]
EVEN = np.arange(25) * 2.0
UNEVEN = np.concatenate([np.arange(0, 18, 1.0), np.arange(18, 49, 3.0)])
STACKS = [(25, EVEN), (0, UNEVEN), (-20, UNEVEN)]
SIDE, PIXEL = 96, 0.8


def write_stack(folder, tilt, heights, side=SIDE):
    """Returns the position of each voxel, as [z, y, x, coordinate]."""
    down = np.array([0, np.cos(np.radians(tilt)), -np.sin(np.radians(tilt))]).round(8)
    corners = np.array([[-30, -40, 100 + height] for height in heights])
    for z, corner in enumerate(corners):
        write_dicom(
            folder / f"{z}.dcm",
            np.zeros((side, side), np.uint8),
            SOPClassUID="1.2.840.10008.5.1.4.1.1.2",
            Modality="CT",
            InstanceNumber=z + 1,
            ImagePositionPatient=list(corner),
            ImageOrientationPatient=[1, 0, 0, *down],
            PixelSpacing=[PIXEL, PIXEL],
        )
    y, x = np.mgrid[:side, :side, :1][:2] * PIXEL
    return corners[:, None, None] + x * [1, 0, 0] + y * down


def itk_place(image):
    return np.concatenate([image.GetOrigin(), image.GetSpacing(), image.GetDirection()])


def measure(labels, source, folder):
    (row,) = read_table(export(labels, folder / "table.csv", image=source))
    return {key: float(value) for key, value in row.items() if key not in ("name", "unit", "class")}


@pytest.mark.parametrize(("tilt", "heights"), STACKS)
def test_a_ball_in_tilted_or_uneven_slices(tmp_path, tilt, heights):
    points = write_stack(tmp_path / "in", tilt, heights)
    centre, radius = points[0, 48, 48] + [0.3, 0, 23.6], 19
    labels = (np.linalg.norm(points - centre, axis=3) < radius).astype(np.uint8)
    row = measure(labels, tmp_path / "in", tmp_path)
    assert row["volume"] == pytest.approx(4 / 3 * np.pi * radius**3, rel=0.01)
    assert row["surface_area"] == pytest.approx(4 * np.pi * radius**2, rel=0.02)
    assert [row["major_axis"], row["minor_axis"]] == pytest.approx([2 * radius] * 2, rel=0.02)
    assert [row["feret"], row["bbox_height"], row["bbox_depth"]] == pytest.approx([2 * radius] * 3, abs=3)

    # Positions count from the first voxel's outer corner, along the slice's axes and its normal.
    steps = points[[0, 0, 1], [0, 1, 0], [1, 0, 0]] - points[0, 0, 0]
    axes = trimesh.unitize([steps[0], steps[1], np.cross(steps[0], steps[1])])
    expected = axes @ (centre - points[0, 0, 0] + steps.sum(0) / 2)
    assert [row[f"centroid_{axis}"] for axis in "xyz"] == pytest.approx(expected, abs=0.2)

    mesh = trimesh.load(export(labels, tmp_path / "ball.ply", image=tmp_path / "in"))
    assert mesh.is_watertight and mesh.volume == pytest.approx(row["volume"], rel=0.01)
    assert mesh.center_mass == pytest.approx(centre, abs=0.2)
    assert np.linalg.norm(mesh.vertices - centre, axis=1) == pytest.approx(radius, abs=1.6)


@pytest.mark.parametrize("ending", VOLUMES)
@pytest.mark.parametrize(("tilt", "heights"), STACKS)
def test_labels_keep_their_slices(tmp_path, tilt, heights, ending):
    points = write_stack(tmp_path / "in", tilt, heights, side=4)
    labels = np.zeros(points.shape[:3], np.uint8)
    labels[2:7, 1:] = 1
    path = tmp_path / f"labels.{ending}"
    files.write_labels(path, labels, tmp_path / "in")
    row = measure(labels, path, tmp_path)
    assert row["volume"] == pytest.approx(labels.sum() * PIXEL**2 * heights[1] * np.cos(np.radians(tilt)))
    if ending == "tif":
        return

    written = sitk.ReadImage(path)
    assert np.array_equal(sitk.GetArrayFromImage(written), labels)
    if ending == "nii.gz" or tilt == 0:
        source = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(tmp_path / "in")))
        assert itk_place(written) == pytest.approx(itk_place(source), abs=1e-4)
    last = (3, 3, len(heights) - 1)
    if ending == "nii.gz":
        corner = nibabel.affines.apply_affine(nibabel.load(path).affine, last) * [-1, -1, 1]
    else:
        corner = written.TransformIndexToPhysicalPoint(last)
    assert corner == pytest.approx(points[-1, 3, 3], abs=1e-4)


def test_uneven_slices_are_forgotten_once_another_program_turns_them(tmp_path):
    write_stack(tmp_path / "in", 0, UNEVEN, side=4)
    labels = np.zeros((len(UNEVEN), 4, 4), np.uint8)
    labels[0] = 1
    files.write_labels(tmp_path / "a.nii", labels, tmp_path / "in")
    nibabel.load(tmp_path / "a.nii").as_reoriented([[0, 1], [1, 1], [2, -1]]).to_filename(tmp_path / "b.nii")
    volume = measure(labels, tmp_path / "b.nii", tmp_path)["volume"]
    assert volume == pytest.approx(16 * PIXEL**2 * np.diff(UNEVEN).mean())


def random_form(random, spacing):
    form = np.eye(4)
    form[:3, :3] = Rotation.random(random_state=random).as_matrix() * spacing * random.choice([-1, 1], 3)
    form[:3, 3] = random.normal(0, 90, 3)
    return form


@pytest.mark.parametrize(
    ("sform_code", "qform_code", "shear"),
    [(2, 1, 0), (4, 1, 0.2), (1, 1, 0), (1, 2, 0), (2, 0, 0), (0, 1, 0), (0, 0, 0)],
)
@pytest.mark.parametrize("by_way_of", ["nii", "tif"])
def test_both_forms_are_kept(tmp_path, sform_code, qform_code, shear, by_way_of):
    random = np.random.default_rng([sform_code, qform_code])
    spacing = random.uniform(0.3, 3, 3)
    sform = random_form(random, spacing)
    sform[0, 2] += shear
    image = nibabel.Nifti1Image(noise((6, 5, 4)), None)
    image.header.set_qform(random_form(random, spacing), qform_code)
    image.header.set_sform(sform, sform_code)
    image.to_filename(tmp_path / "source.nii")
    files.convert(tmp_path / "source.nii", tmp_path / f"copy.{by_way_of}")

    place = itk_place(sitk.ReadImage(tmp_path / "source.nii"))
    for ending in ("nii", "nrrd", "mha"):
        files.write_labels(
            tmp_path / f"labels.{ending}", noise((4, 5, 6)) // 100, tmp_path / f"copy.{by_way_of}"
        )
        assert itk_place(sitk.ReadImage(tmp_path / f"labels.{ending}")) == pytest.approx(place, abs=1e-4)

    source, written = nibabel.load(tmp_path / "source.nii"), nibabel.load(tmp_path / "labels.nii")
    assert (written.header["sform_code"], written.header["qform_code"]) == (sform_code, qform_code)
    np.testing.assert_allclose(written.affine, source.affine, atol=1e-4)
    if qform_code:
        np.testing.assert_allclose(written.get_qform(), source.get_qform(), atol=1e-4)


@pytest.mark.parametrize("ending", VOLUMES)
def test_pixels_stay_pixels_and_films_keep_their_pace(tmp_path, ending):
    place = {"ImageOrientationPatient": [0, 1, 0, 0, 0, -1], "ImagePositionPatient": [1, 2, 3]}
    source = write_dicom(tmp_path / "a", noise((3, 4, 5)), FrameTime=40, **place)
    files.convert(source, tmp_path / f"b.{ending}")
    picture = files.read(tmp_path / f"b.{ending}")
    assert (picture.unit, picture.frame_interval, picture.samples.shape) == ("px", 0.04, (3, 1, 4, 5, 1))


def place(mask, image):
    """The mask on the image's grid, and whether it was resampled."""
    is_resampled = c.c_int()
    with ExitStack() as stack:
        placed = checked(
            "lb_probe_place", files.load(stack, mask), files.load(stack, image), c.byref(is_resampled)
        )
        return to_array(placed, True), bool(is_resampled)


def assert_lands(mask, image, labels):
    placed, is_resampled = place(mask, image)
    assert np.array_equal(placed, labels) and not is_resampled


@pytest.mark.parametrize("ending", VOLUMES[:3])
@pytest.mark.parametrize(("tilt", "heights"), [(0, EVEN), *STACKS])
def test_masks_come_back_from_other_programs(tmp_path, tilt, heights, ending):
    labels = noise(write_stack(tmp_path / "in", tilt, heights, side=6).shape[:3])
    path = tmp_path / f"mask.{ending}"
    files.write_labels(path, labels, tmp_path / "in")
    assert_lands(path, tmp_path / "in", labels)
    if ending == "nii.gz":
        nibabel.as_closest_canonical(nibabel.load(path)).to_filename(tmp_path / "canonical.nii")
        assert_lands(tmp_path / "canonical.nii", tmp_path / "in", labels)

    mask = sitk.GetImageFromArray(labels)
    mask.CopyInformation(sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(tmp_path / "in"))))
    sitk.WriteImage(sitk.DICOMOrient(mask[1:, :, 3:], "IRP"), path)
    labels[:3] = labels[:, :, 0] = 0
    assert_lands(path, tmp_path / "in", labels)


@pytest.mark.parametrize("seed", range(3))
def test_a_mask_on_another_grid_is_resampled_as_itk_does(tmp_path, seed):
    random = np.random.default_rng(seed)
    for name in ("image", "mask"):
        form = random_form(random, random.uniform(0.7, 2, 3))
        form[:3, 3] = 50 - form[:3, :3] @ [6, 6, 6]
        nibabel.Nifti1Image(noise((12, 13, 14)), form).to_filename(tmp_path / f"{name}.nii")
    image, mask = (sitk.ReadImage(tmp_path / f"{name}.nii") for name in ("image", "mask"))
    expected = sitk.GetArrayFromImage(sitk.Resample(mask, image, interpolator=sitk.sitkNearestNeighbor))
    placed, is_resampled = place(tmp_path / "mask.nii", tmp_path / "image.nii")
    assert is_resampled and expected.any()
    assert np.sum(placed != expected) <= 2  # voxels within rounding of a tie

    form[:3, 3] += 100
    nibabel.Nifti1Image(noise((12, 13, 14)), form).to_filename(tmp_path / "mask.nii")
    with pytest.raises(EngineError, match="do not overlap"):
        place(tmp_path / "mask.nii", tmp_path / "image.nii")


def test_masks_land_by_either_form(tmp_path):
    random, labels = np.random.default_rng(0), noise((4, 5, 6))
    image = nibabel.Nifti1Image(labels.T, random_form(random, 2))
    image.set_qform(random_form(random, 2), 1)
    image.to_filename(tmp_path / "image.nii")
    sitk.WriteImage(sitk.ReadImage(tmp_path / "image.nii"), tmp_path / "itk.nii")
    nibabel.Nifti1Image(labels.T, image.affine).to_filename(tmp_path / "nibabel.nii")
    nibabel.Nifti1Image(labels.T, np.eye(4)).to_filename(tmp_path / "identity.nii")
    for name in ("itk", "nibabel", "identity"):
        assert_lands(tmp_path / f"{name}.nii", tmp_path / "image.nii", labels)


def test_a_filter_lays_its_mask_by_geometry(cli, tmp_path):
    values, inside = noise((6, 5, 4)), np.zeros((6, 5, 4), np.uint8)
    inside[:2] = 1
    form = random_form(np.random.default_rng(0), 1)
    nibabel.Nifti1Image(values, form).to_filename(tmp_path / "image.nii")
    nibabel.Nifti1Image(inside, form).as_reoriented([[0, -1], [1, 1], [2, 1]]).to_filename(
        tmp_path / "mask.nii"
    )
    cli("gaussian", "image.nii", "--sigma", 2, "--mask", "mask.nii", "-o", "out.nii")
    changed = nibabel.load(tmp_path / "out.nii").get_fdata() != values
    assert changed[:2].mean() > 0.9 and not changed[2:].any()


def test_reported_faults_of_geometry(test_data, tmp_path):
    faults = test_data / "faults"
    labels, _ = place(faults / "flipped.nii.gz", faults / "ct")
    assert files.read(faults / "ct").array[labels > 0].mean() == 1000
    row = measure(files.read(faults / "five.tif").array, faults / "tilted", tmp_path)
    assert row["volume"] == pytest.approx(691.06, abs=0.005)
    assert files.read(faults / "slicer.nrrd").unit == "mm"
    assert files.read(faults / "us-ecg.dcm").spacing[0] == pytest.approx(0.3)
    assert files.read(faults / "mag.dcm").spacing[0] == pytest.approx(0.1 / 1.8)
    assert files.read(faults / "nm.dcm").affine[:3, 2:].tolist() == [[0, 128], [0, 128], [-4, 300]]
    for name in ("qs2.nii.gz", "affine.nii.gz"):
        files.convert(faults / name, tmp_path / name)
        source, written = (nibabel.load(folder / name).header for folder in (faults, tmp_path))
        for form in (nibabel.Nifti1Header.get_sform, nibabel.Nifti1Header.get_qform):
            np.testing.assert_allclose(form(written), form(source), atol=1e-6)
            assert form(written, coded=True)[1] == form(source, coded=True)[1]
