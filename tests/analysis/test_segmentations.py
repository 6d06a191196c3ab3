"""DICOM SEG, RTSTRUCT and Slicer's .seg.nrrd, both ways, against highdicom, rt-utils and pynrrd."""

import copy
import subprocess

import highdicom
import nibabel
import nrrd
import numpy as np
import pydicom
import pytest
import tifffile
from pydicom import uid
from pydicom.sr.codedict import codes
from rt_utils import RTStructBuilder
from scipy import ndimage
from scipy.spatial.transform import Rotation
from support import files, objects
from support.analysis import ball, export, random_labels, read_table
from support.engine import EngineError

SHAPE = (5, 37, 43)  # no frame ends on a whole byte
NUMBERS = (1, 2, 5, 70000)
NAMES = {1: "Leber ä 肝", 2: "a\\b\nc " + "long " * 20, 9: "empty"}
CLASSES = {1: "organ", 5: "x|y:%ä\\", 9: "Tissue"}
OBLIQUE = Rotation.from_euler("xyz", (20, -35, 100), degrees=True).as_matrix()
SCANS = {
    "axial": {},
    "oblique": {"axes": OBLIQUE},
    "tilted": {"shear": 0.4},
    "uneven": {"heights": (0, 2, 4, 9, 14)},
}
ENDINGS = [".seg.dcm", ".rtstruct.dcm", ".seg.nrrd"]


def dataset(**attributes):
    item = pydicom.Dataset()
    item.update(attributes)
    return item


def decimals(values):
    return [f"{value:.8g}" for value in np.ravel(values)]


def save_instance(path, sop_class, pixels, **attributes):
    image = dataset(
        SpecificCharacterSet="ISO_IR 100",
        SOPClassUID=sop_class,
        SOPInstanceUID=uid.generate_uid(),
        StudyInstanceUID="1.2.3",
        PatientName="Müller^Phantom",
        PatientID="P1",
        PatientBirthDate="",
        PatientSex="O",
        StudyDate="20240102",
        StudyTime="1200",
        StudyID="7",
        AccessionNumber="A1",
        Rows=pixels.shape[-2],
        Columns=pixels.shape[-1],
        SamplesPerPixel=1,
        PhotometricInterpretation="MONOCHROME2",
        BitsAllocated=16,
        BitsStored=16,
        HighBit=15,
        PixelRepresentation=0,
        PixelData=pixels.astype("<u2").tobytes(),
        **attributes,
    )
    image.file_meta = pydicom.dataset.FileMetaDataset(dataset(TransferSyntaxUID=uid.ExplicitVRLittleEndian))
    image.is_little_endian, image.is_implicit_VR = True, False
    image.save_as(path, write_like_original=False)
    return pydicom.dcmread(path)


def write_scan(folder, axes=None, shear=0, heights=(0, 2.5, 5, 7.5, 10), is_square=False):
    """Returns the slices from the lowest up. Their files' names are in another order."""
    folder.mkdir()
    axes = np.eye(3) if axes is None else axes
    series, space = uid.generate_uid(), uid.generate_uid()
    return [
        save_instance(
            folder / f"{z * 7 % 11}.dcm",
            uid.CTImageStorage,
            np.zeros((60, 60) if is_square else SHAPE[1:]),
            Modality="CT",
            SeriesInstanceUID=series,
            FrameOfReferenceUID=space,
            ImagePositionPatient=decimals([-30, 20, 100] + height * (axes[2] + shear * axes[1])),
            ImageOrientationPatient=decimals(axes[:2]),
            PixelSpacing=[0.7, 0.7 if is_square else 0.9],
            SliceThickness=2.5,
        )
        for z, height in enumerate(heights)
    ]


def check_conformance(path):
    report = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace", check=False)
    assert {"Segmentation", "RTStructureSet"} & set(report.stderr.splitlines())
    assert [line for line in report.stderr.splitlines() if line.startswith("Error")] == []


@pytest.fixture
def labels():
    labels = random_labels(1, SHAPE, 1.5, NUMBERS)
    labels[[0, 3]] = 0
    return labels


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("scan", SCANS)
def test_our_own_files_come_back_whole(tmp_path, labels, ending, scan):
    write_scan(tmp_path / "ct", **SCANS[scan])
    path = export(labels, tmp_path / f"a{ending}", image=tmp_path / "ct", names=NAMES, classes=CLASSES)
    path = path.rename(tmp_path / "renamed")
    assert objects.is_object_file(path)
    for image in [tmp_path / "ct"] + [None] * (ending != ".rtstruct.dcm"):
        found = objects.read(path, image)
        assert np.array_equal(found.labels, labels)
        assert found.names == {5: None, 70000: None} | NAMES
        assert found.classes == {2: None, 70000: None} | CLASSES
        assert found.colors == dict.fromkeys(NAMES | CLASSES, 0x123456) | {70000: 0xDDCCFF}
        assert found.warnings == []


@pytest.mark.parametrize("scan", SCANS)
@pytest.mark.parametrize("names", [NAMES, {}])
def test_highdicom_reads_our_seg(tmp_path, labels, scan, names):
    slices = write_scan(tmp_path / "ct", **SCANS[scan])
    path = export(labels, tmp_path / "a.seg.dcm", image=tmp_path / "ct", names=names, classes={1: "Liver"})
    check_conformance(path)
    seg = highdicom.seg.segread(path)
    masks = seg.get_pixels_by_source_instance([image.SOPInstanceUID for image in slices])
    assert np.array_equal(masks, labels[..., None] == sorted({*NUMBERS, *names}))
    for keyword in ("PatientName", "PatientID", "StudyInstanceUID", "StudyDate", "FrameOfReferenceUID"):
        assert seg[keyword].value == slices[0][keyword].value
    assert seg.ReferencedSeriesSequence[0].SeriesInstanceUID == slices[0].SeriesInstanceUID
    assert seg.SeriesInstanceUID != slices[0].SeriesInstanceUID
    first = seg.SegmentSequence[0]
    assert (first.SegmentLabel, first.segmented_property_type.meaning) == (names.get(1, "Object 1"), "Liver")
    by_uid = {image.SOPInstanceUID: image.ImagePositionPatient for image in slices}
    for frame in seg.PerFrameFunctionalGroupsSequence:
        source = frame.DerivationImageSequence[0].SourceImageSequence[0].ReferencedSOPInstanceUID
        assert frame.PlanePositionSequence[0].ImagePositionPatient == by_uid[source]


@pytest.mark.parametrize("scan", ["axial", "oblique"])
def test_rt_utils_reads_our_rtstruct_but_for_the_rim(tmp_path, scan):
    write_scan(tmp_path / "ct", **SCANS[scan], is_square=True)  # rt-utils takes rows for columns
    labels = random_labels(2, (5, 60, 60), 3, (1, 2))
    labels[2] = ball((60, 60), (30, 30), 25) ^ ball((60, 60), (30, 30), 12)
    path = export(labels, tmp_path / "a.rtstruct.dcm", image=tmp_path / "ct", classes={2: "ptv"})
    check_conformance(path)
    structures = RTStructBuilder.create_from(str(tmp_path / "ct"), str(path))
    for number in (1, 2):
        mask, within = labels == number, np.ones((1, 3, 3), bool)
        rim = ndimage.binary_dilation(mask, within) & ~ndimage.binary_erosion(mask, within)
        found = structures.get_roi_mask_by_name(f"Object {number}").transpose(2, 0, 1)
        assert np.array_equal(found[~rim], mask[~rim])
    assert [item.RTROIInterpretedType for item in structures.ds.RTROIObservationsSequence] == ["", "PTV"]


@pytest.mark.parametrize("sigma", [0, 0.6, 1])
def test_a_porous_object_is_one_contour_for_each_piece(tmp_path, sigma):
    write_scan(tmp_path / "ct")
    labels = ndimage.gaussian_filter(np.random.default_rng(4).normal(size=SHAPE), sigma) > -0.6 / (
        1 + 8 * sigma
    )
    path = export(labels, tmp_path / "a.rtstruct.dcm", image=tmp_path / "ct")
    assert np.array_equal(objects.read(path, tmp_path / "ct").labels, labels)
    contours = pydicom.dcmread(path).ROIContourSequence[0].ContourSequence
    assert len(contours) == sum(ndimage.label(plane)[1] for plane in labels)


def write_frames(path, count, sop_class, **attributes):
    frames = {"NumberOfFrames": count} if count > 1 else {}
    pixels = np.zeros((count, *SHAPE[1:]))
    return save_instance(path, sop_class, pixels, SeriesInstanceUID="1.2.4", **frames, **attributes)


def test_a_seg_of_a_radiograph(tmp_path, labels):
    source = write_frames(tmp_path / "dx", 1, uid.ComputedRadiographyImageStorage, PixelSpacing=[0.1, 0.1])
    path = export(labels[1], tmp_path / "a.seg.dcm", image=tmp_path / "dx")
    check_conformance(path)
    masks = highdicom.seg.segread(path).get_pixels_by_source_instance([source.SOPInstanceUID])
    assert np.array_equal(masks[0].any(-1), labels[1] > 0)
    for image in (tmp_path / "dx", SHAPE[1:], None):
        assert np.array_equal(objects.read(path, image).labels, labels[1])
    with pytest.raises(EngineError, match="frame of reference"):
        export(labels[1], tmp_path / "a.rtstruct.dcm", image=tmp_path / "dx")


def test_a_seg_of_a_cine_loop(tmp_path, labels):
    source = write_frames(tmp_path / "us", 5, uid.UltrasoundMultiFrameImageStorage, FrameTime=40)
    is_film = len(files.read(tmp_path / "us").samples) > 1
    path = export(labels, tmp_path / "a.seg.dcm", image=tmp_path / "us", series=is_film or "stack")
    check_conformance(path)
    masks = highdicom.seg.segread(path).get_pixels_by_source_frame(source.SOPInstanceUID, [1, 2, 3, 4, 5])
    assert np.array_equal(masks, labels[..., None] == NUMBERS)
    for image in (tmp_path / "us", SHAPE, None):
        assert np.array_equal(objects.read(path, image).labels, labels)


def test_a_seg_follows_frames_that_are_out_of_order(tmp_path, labels):
    order = [2, 0, 4, 1, 3]
    shared = dataset(
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[dataset(PixelSpacing=[1, 1], SliceThickness=2)],
    )
    source = write_frames(
        tmp_path / "mr",
        5,
        uid.EnhancedMRImageStorage,
        FrameOfReferenceUID="1.2.5",
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=[
            dataset(PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, 2 * z])]) for z in order
        ],
    )
    for ending in (".rtstruct.dcm", ".seg.dcm"):
        path = export(labels, tmp_path / f"a{ending}", image=tmp_path / "mr")
        check_conformance(path)
        assert np.array_equal(objects.read(path, tmp_path / "mr").labels, labels)
    masks = highdicom.seg.segread(path).get_pixels_by_source_frame(source.SOPInstanceUID, [1, 2, 3, 4, 5])
    assert np.array_equal(masks, labels[order, ..., None] == NUMBERS)


def test_a_scan_with_time_points_and_echoes(tmp_path, cli):
    """Its frames come in no order, and a second echo is another series of the same file."""
    frames = np.random.default_rng(0).permutation(list(np.ndindex(2, 3, 2))).tolist()
    shared = dataset(
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[dataset(PixelSpacing=[1, 1], SliceThickness=2)],
    )
    groups = [
        dataset(
            PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, 2 * z])],
            FrameContentSequence=[dataset(TemporalPositionIndex=t + 1)],
            MREchoSequence=[dataset(EffectiveEchoTime=10.0 + 70 * echo)],
        )
        for t, z, echo in frames
    ]
    source = save_instance(
        tmp_path / "mr",
        uid.EnhancedMRImageStorage,
        np.array([np.full(SHAPE[1:], echo) for _, _, echo in frames]),
        Modality="MR",
        NumberOfFrames=12,
        SeriesInstanceUID="1.2.4",
        FrameOfReferenceUID="1.2.5",
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=groups,
    )
    film = random_labels(1, (2, 3, *SHAPE[1:]), 1, (1, 2)).astype(np.uint8)
    tifffile.imwrite(tmp_path / "film.tif", film, imagej=True, metadata={"axes": "TZYX"})
    cli("export", "film.tif", "--image", "mr", "--series", 2, "-o", "a.seg.dcm", "-o", "a.csv")
    echo = float(read_table(tmp_path / "a.csv")[0]["mean"])
    check_conformance(tmp_path / "a.seg.dcm")
    numbers = [frames.index([t, z, echo]) + 1 for t, z in np.ndindex(2, 3)]
    masks = highdicom.seg.segread(tmp_path / "a.seg.dcm").get_pixels_by_source_frame(
        source.SOPInstanceUID, numbers
    )
    assert np.array_equal(masks.reshape(*film.shape, 2), film[..., None] == [1, 2])
    for image in ([], ["--image", "mr", "--series", 2]):
        cli("export", "a.seg.dcm", *image, "-o", "back.tif")
        assert np.array_equal(tifffile.imread(tmp_path / "back.tif"), film)


def test_a_command_refuses_dicom_before_it_works(tmp_path, cli):
    files.write(tmp_path / "a.png", np.zeros((9, 9), np.uint8))
    refusal = cli("segment", "a.png", "--seeds", "missing.png", "-o", "a.seg.dcm", status=1)
    assert "not DICOM" in refusal.stderr


@pytest.mark.parametrize("ending", [".seg.dcm", ".rtstruct.dcm"])
def test_dicom_needs_a_dicom_source_and_an_object(tmp_path, labels, ending):
    files.write(tmp_path / "a.nii", labels, volume=True)
    write_scan(tmp_path / "ct")
    cases = [(labels, None, "no image"), (labels, tmp_path / "a.nii", "not DICOM")]
    for given, image, cause in [*cases, (0 * labels, tmp_path / "ct", "no objects")]:
        with pytest.raises(EngineError, match=f"a{ending}.*{cause}"):
            export(given, tmp_path / f"a{ending}", image=image)
    assert not (tmp_path / f"a{ending}").exists()


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_file_that_is_cut_short_is_refused(tmp_path, labels, ending):
    write_scan(tmp_path / "ct")
    path = export(labels, tmp_path / f"a{ending}", image=tmp_path / "ct")
    content = path.read_bytes()
    for size in (3, 200, len(content) // 2, len(content) - 30):
        path.write_bytes(content[:size])
        with pytest.raises(EngineError, match=f"a{ending}"):
            objects.read(path, tmp_path / "ct")


def write_nifti(path, scan, voxels_to_voxels, shape):
    """An empty image whose voxel i lies on the scan's voxel `voxels_to_voxels @ i`."""
    affine = files.read(scan).affine @ voxels_to_voxels
    image = nibabel.Nifti1Image(np.zeros(shape[::-1], np.uint8), affine)
    image.header.set_xyzt_units("mm")
    nibabel.save(image, path)
    return path


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("scan", ["axial", "oblique"])
def test_objects_are_placed_on_other_grids(tmp_path, labels, ending, scan):
    write_scan(ct := tmp_path / "ct", **SCANS[scan])
    labels[0] = labels[1]
    path = export(labels, tmp_path / f"a{ending}", image=ct)
    cases = [
        ([[1, 0, 0, 0], [0, -1, 0, 36], [0, 0, -1, 4]], labels[::-1, ::-1], False),
        ([[0, 0, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0]], labels.transpose(2, 0, 1), False),
        ([[1, 0, 0, 3], [0, 1, 0, 2], [0, 0, 1, 1]], labels[1:, 2:, 3:], False),
        ([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1 / 3, -1 / 3]], labels.repeat(3, 0), True),
    ]
    for matrix, expected, is_resampled in cases:
        found = objects.read(
            path, write_nifti(tmp_path / "b.nii", ct, [*matrix, [0, 0, 0, 1]], expected.shape)
        )
        assert np.array_equal(found.labels, expected)
        assert found.warns("resampled") == is_resampled

    far = write_nifti(
        tmp_path / "b.nii", ct, [[1, 0, 0, 500], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], SHAPE
    )
    with pytest.raises(EngineError, match="outside the image|do not overlap"):
        objects.read(path, far)


@pytest.mark.parametrize("ending", [".seg.dcm", ".rtstruct.dcm"])
def test_objects_of_another_scan_get_a_warning(tmp_path, labels, ending):
    write_scan(tmp_path / "ct")
    write_scan(tmp_path / "other")
    path = export(labels, tmp_path / f"a{ending}", image=tmp_path / "ct")
    assert objects.read(path, tmp_path / "other").warns("another scan")


MASKS = [ball(SHAPE, (2.5, 18, 20), 14, (1, 1, 1)), ball(SHAPE, (3.5, 20, 33), 5)]
for mask in MASKS:
    mask[[0, 2]] = False


def make_seg(slices, pixels, kind, **options):
    descriptions = [
        highdicom.seg.SegmentDescription(number, name, codes.SCT.Organ, code, "MANUAL")
        for number, name, code in [(1, "big", codes.SCT.Liver), (2, "small", codes.SCT.Tissue)]
    ]
    descriptions[0].RecommendedDisplayCIELabValue = [34891, 53480, 50167]  # red
    identity = [uid.generate_uid(), 1, uid.generate_uid(), 1, "maker", "model", "1", "1"]
    return highdicom.seg.Segmentation(slices, pixels, kind, descriptions, *identity, **options)


@pytest.mark.parametrize("scan", SCANS)
@pytest.mark.parametrize(
    ("kind", "syntax"),
    [
        ("BINARY", uid.ImplicitVRLittleEndian),
        ("FRACTIONAL", uid.ExplicitVRLittleEndian),
        ("FRACTIONAL", uid.RLELossless),
    ],
)
def test_segs_of_highdicom(tmp_path, scan, kind, syntax):
    slices = write_scan(tmp_path / "ct", **SCANS[scan])
    pixels = np.stack(MASKS, -1)
    pixels = pixels if kind == "BINARY" else np.where(pixels, 0.51, 0.49) * pixels.any((1, 2), keepdims=True)
    make_seg(slices, pixels, kind, transfer_syntax_uid=syntax).save_as(tmp_path / "a.dcm")
    found = objects.read(tmp_path / "a.dcm", tmp_path / "ct")
    assert np.array_equal(found.labels, objects.smaller_on_top(MASKS))
    assert (found.names, found.classes) == ({1: "big", 2: "small"}, {1: "Liver", 2: None})
    assert found.colors[1] == 0xFF0000
    assert (found.warns("2 objects"), found.warns("fractions")) == (True, kind == "FRACTIONAL")
    if scan != "uneven":
        assert np.array_equal(objects.read(tmp_path / "a.dcm").labels, found.labels[1:])


def test_a_seg_that_is_a_label_map(tmp_path):
    labels = objects.smaller_on_top(MASKS)
    seg = make_seg(write_scan(tmp_path / "ct"), np.stack([labels > 0, labels < 0], -1), "FRACTIONAL")
    seg.SOPClassUID = seg.file_meta.MediaStorageSOPClassUID = "1.2.840.10008.5.1.4.1.1.66.7"
    seg.SegmentSequence[1].SegmentNumber = 300
    seg.SegmentSequence.append(dataset(SegmentNumber=0, SegmentLabel="Background"))
    labels[labels == 2] = 300
    slices = []
    for frame in seg.PerFrameFunctionalGroupsSequence:
        del frame.SegmentIdentificationSequence
        slices.append(round((frame.PlanePositionSequence[0].ImagePositionPatient[2] - 100) / 2.5))
    seg.update(
        {
            "SegmentationType": "LABELMAP",
            "BitsAllocated": 16,
            "PixelData": labels[slices].astype("<u2").tobytes(),
        }
    )
    seg.save_as(tmp_path / "a.dcm")
    found = objects.read(tmp_path / "a.dcm", tmp_path / "ct")
    assert np.array_equal(found.labels, labels)
    assert found.names == {1: "big", 300: "small"}


@pytest.mark.parametrize("is_full", [True, False])
def test_a_seg_in_tiles(tmp_path, is_full):
    masks = np.pad([mask[3] for mask in MASKS], ((0, 0), (0, 3), (0, 5)), constant_values=True)
    tiles = masks.reshape(2, 2, 20, 3, 16).transpose(0, 1, 3, 2, 4)
    groups = [
        dataset(
            SegmentIdentificationSequence=[dataset(ReferencedSegmentNumber=s + 1)],
            PlanePositionSlideSequence=[
                dataset(
                    ColumnPositionInTotalImagePixelMatrix=16 * x + 1,
                    RowPositionInTotalImagePixelMatrix=20 * y + 1,
                )
            ],
        )
        for s, y, x in np.ndindex(2, 2, 3)
    ]
    order = (
        {"DimensionOrganizationType": "TILED_FULL"}
        if is_full
        else {"PerFrameFunctionalGroupsSequence": groups}
    )
    save_instance(
        tmp_path / "a.dcm",
        uid.SegmentationStorage,
        tiles,
        NumberOfFrames=12,
        TotalPixelMatrixColumns=43,
        TotalPixelMatrixRows=37,
        SegmentSequence=[dataset(SegmentNumber=1), dataset(SegmentNumber=2)],
        **order,
    )
    assert np.array_equal(
        objects.read(tmp_path / "a.dcm").labels, objects.smaller_on_top(list(masks[:, :37, :43]))
    )


def test_structure_sets_of_other_programs(tmp_path):
    write_scan(tmp_path / "ct")
    labels = np.zeros(SHAPE, np.uint8)
    labels[1, 5:25, 10:30] = 1
    labels[2, 5, 5] = 2
    path = export(labels, tmp_path / "a.rtstruct.dcm", image=tmp_path / "ct")
    structures = pydicom.dcmread(path)
    square, dot = (roi.ContourSequence for roi in structures.ROIContourSequence)
    corners = np.reshape(square[0].ContourData, (4, 3))
    square.append(copy.deepcopy(square[0]))
    square[1].ContourData = decimals((corners + corners.mean(0)) / 2 + [0, 0, 0.9])
    dot[0].ContourGeometricType = "POINT"
    structures.RTROIObservationsSequence[0].RTROIInterpretedType = "GTV"
    structures.update({"SpecificCharacterSet": "ISO_IR 144", "PatientName": "Фантом"})
    structures.StructureSetROISequence[0].ROIName = "Печень"
    structures.save_as(path)

    found = objects.read(path, tmp_path / "ct")
    labels[1, 10:20, 15:25] = labels[2] = 0
    assert np.array_equal(found.labels, labels)
    assert (found.names, found.classes, found.warns("1 point")) == ({1: "Печень"}, {1: "GTV"}, True)
    for image in (None, SHAPE):
        with pytest.raises(EngineError, match="Give the scan"):
            objects.read(path, image)


def test_pynrrd_reads_our_segmentation(tmp_path, labels):
    write_scan(tmp_path / "ct", axes=OBLIQUE)
    path = export(labels, tmp_path / "a.seg.nrrd", image=tmp_path / "ct", names={5: "rib"})
    voxels, header = nrrd.read(str(path), index_order="C")
    assert np.array_equal(voxels, labels)
    assert header["space"] == "left-posterior-superior"
    assert header["space directions"] == pytest.approx(OBLIQUE * [[0.9], [0.7], [2.5]], abs=1e-4)
    segment = [header[f"Segment2_{key}"] for key in ("Name", "LabelValue", "Layer", "Extent")]
    assert segment == ["rib", "5", "0", "0 42 0 36 0 4"]
    assert np.array(header["Segment2_Color"].split(), float) * 255 == pytest.approx([0x12, 0x34, 0x56])


def test_a_segmentation_of_a_picture(tmp_path, labels):
    path = export(labels[1], tmp_path / "a.seg.nrrd")
    assert nrrd.read_header(str(path))["dimension"] == 3
    found = objects.read(path, SHAPE[1:])
    assert np.array_equal(found.labels, labels[1])
    assert found.warnings == []


@pytest.mark.parametrize("is_old", [False, True])
def test_slicer_layers_and_cropping(tmp_path, is_old):
    write_scan(tmp_path / "ct")
    header = {
        "space": "right-anterior-superior",
        "space directions": [[np.nan] * 3, [-0.9, 0, 0], [0, -0.7, 0], [0, 0, 2.5]],
        "space origin": [30 - 2 * 0.9, -20 - 3 * 0.7, 102.5],
        "kinds": ["list", "domain", "domain", "domain"],
        "Segment0_Tags": "TerminologyEntry:list~SCT^1^Anatomical Structure~SCT^2^Rib~^^~codes~^^~^^|",
        "Segment0_Color": "1 0.5 0",
    }
    for index, name in enumerate(["big", "small"]):
        header |= {f"Segment{index}_ID": name, f"Segment{index}_Name": name}
        header |= {} if is_old else {f"Segment{index}_Layer": index, f"Segment{index}_LabelValue": 1}
    nrrd.write(str(tmp_path / "a.nrrd"), np.stack(MASKS, -1)[1:, 3:, 2:].T.astype(np.uint8), header)
    found = objects.read(tmp_path / "a.nrrd", tmp_path / "ct")
    assert np.array_equal(found.labels, objects.smaller_on_top(MASKS))
    assert (found.names, found.classes) == ({1: "big", 2: "small"}, {1: "Rib", 2: None})
    assert (found.colors[1], len(found.warnings)) == (0xFF8000, 1)
