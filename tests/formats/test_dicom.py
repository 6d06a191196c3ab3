import io

import numpy as np
import pytest
from PIL import Image
from support import files
from support.engine import EngineError
from support.samples import dataset, noise, pydicom, write_dicom

uid = pydicom.uid
AXIAL = [1, 0, 0, 0, 1, 0]


@pytest.fixture
def read(tmp_path):
    return lambda array, **tags: files.read(write_dicom(tmp_path / "a", array, **tags))


def write_series(folder, volume, heights, **tags):
    """Names and instance numbers both run against the positions."""
    for z, height in enumerate(heights):
        place = {
            "ImagePositionPatient": [5, 6, height],
            "ImageOrientationPatient": AXIAL,
            "PixelSpacing": [0.5, 0.25],
        }
        write_dicom(folder / f"{99 - z}.dcm", volume[z], InstanceNumber=99 - z, **place | tags)


@pytest.mark.parametrize(
    "syntax", [uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian, uid.RLELossless]
)
def test_ct_is_rescaled_to_whole_numbers(read, syntax):
    stored = noise((2, 5, 6), np.int16) >> 4
    tags = {
        "Modality": "CT",
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
        "WindowCenter": [40, 9],
        "WindowWidth": [400, 9],
    }
    picture = read(stored, syntax=syntax, **tags)
    assert picture.array.dtype == np.int16 and np.array_equal(picture.array, stored - 1024)
    assert picture.is_ct and picture.window == (-160, 240)


def test_monochrome1_is_shown_white_and_measured_as_stored(read):
    picture = read(np.array([[0, 4095]], np.uint16), PhotometricInterpretation="MONOCHROME1")
    assert picture.inverted and picture.array.tolist() == [0, 4095]


def test_unused_bits_are_dropped_and_the_sign_kept(read):
    stored = np.array([[0x0FFF, 0x7001, 0x0800]], np.int16)
    assert read(stored, BitsStored=12, HighBit=11).array.tolist() == [-1, 1, -2048]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_colour(read, dtype):
    rgb = noise((2, 5, 6, 3), dtype)
    tags = {"SamplesPerPixel": 3, "PhotometricInterpretation": "RGB"}
    planes = np.moveaxis(rgb, 3, 1).tobytes()
    assert np.array_equal(read(rgb, PlanarConfiguration=1, PixelData=planes, **tags).array, rgb)
    assert np.array_equal(read(rgb, PlanarConfiguration=0, syntax=uid.RLELossless, **tags).array, rgb)


@pytest.mark.parametrize(
    ("syntax", "kind", "photometric"),
    [
        (uid.JPEGBaseline8Bit, {"format": "jpeg"}, "YBR_FULL_422"),
        (uid.JPEG2000Lossless, {"format": "jpeg2000", "no_jp2": True}, "RGB"),
    ],
)
def test_compressed_frames(read, syntax, kind, photometric):
    ramp = np.linspace(0, 255, 2 * 32 * 32).reshape(2, 32, 32)
    frames = np.stack([ramp, 255 - ramp, ramp / 2], 3).astype(np.uint8)
    streams = [io.BytesIO(), io.BytesIO()]
    for frame, stream in zip(frames, streams, strict=True):
        Image.fromarray(frame).save(stream, **kind)
    packed = pydicom.encaps.encapsulate([stream.getvalue() for stream in streams])
    picture = read(
        frames, syntax=syntax, PixelData=packed, SamplesPerPixel=3, PhotometricInterpretation=photometric
    )
    np.testing.assert_allclose(picture.array, [np.array(Image.open(stream)) for stream in streams], atol=4)


@pytest.mark.parametrize(
    ("tag", "words"),
    [
        ("{}PaletteColorLookupTableData", [0, 256, 512, 768]),
        ("Segmented{}PaletteColorLookupTableData", [0, 1, 0, 1, 3, 768]),
    ],
)
def test_palette(read, tag, words):
    tags = {"PhotometricInterpretation": "PALETTE COLOR"}
    for colour in ("Red", "Green", "Blue"):
        tags[f"{colour}PaletteColorLookupTableDescriptor"] = [4, 10, 16]
        tags[tag.format(colour)] = np.array(words, "<u2").tobytes()
    assert read(np.array([[0, 11, 12, 99]], np.uint8), **tags).array.tolist() == [
        [value] * 3 for value in range(4)
    ]


def test_modality_table(read):
    table = dataset(LUTDescriptor=[2, 5, 16], LUTData=np.array([1000, 2000], "<u2").tobytes())
    table["LUTDescriptor"].VR = "US"
    assert read(np.array([[0, 5, 6, 9]], np.uint8), ModalityLUTSequence=[table]).array.tolist() == [
        1000,
        1000,
        2000,
        2000,
    ]


def region(delta=0.025, units=(3, 3), **tags):
    return dataset(
        PhysicalUnitsXDirection=units[0],
        PhysicalUnitsYDirection=units[1],
        PhysicalDeltaX=delta,
        PhysicalDeltaY=2 * delta,
        **tags,
    )


@pytest.mark.parametrize(
    ("regions", "spacing", "warning"),
    [
        ([region()], 0.25, None),
        ([region(), region()], 0.25, None),
        ([region(0.1, (4, 0)), region(), region(0.2, (4, 3))], 0.25, None),
        ([region(RegionLocationMaxX1=7)], 0.25, "scaled down"),
        ([region(), region(0.01)], None, "different scales"),
        ([region(0.2, (4, 3))], None, None),
    ],
)
def test_ultrasound_keeps_its_scale_where_its_regions_agree(read, regions, spacing, warning):
    picture = read(noise((4, 4)), SequenceOfUltrasoundRegions=regions)
    assert (picture.spacing, picture.unit) == (((0.25, 0.5, 1), "mm") if spacing else ((1, 1, 1), "px"))
    assert [warning in text for text in picture.warnings] == [True] * bool(warning)


MAGNIFIED = {"ImagerPixelSpacing": [0.2, 0.1], "EstimatedRadiographicMagnificationFactor": 2}


@pytest.mark.parametrize(
    ("tags", "width"),
    [
        ({"ImagerPixelSpacing": [0.2, 0.1]}, 0.1),
        (MAGNIFIED, 0.05),
        (MAGNIFIED | {"PixelSpacing": [0.2, 0.1]}, 0.05),
        (MAGNIFIED | {"PixelSpacing": [0.12, 0.06]}, 0.06),
        (MAGNIFIED | {"PixelSpacing": [0.2, 0.1], "PixelSpacingCalibrationType": "FIDUCIAL"}, 0.1),
        (
            {
                "ImagerPixelSpacing": [0.2, 0.1],
                "DistanceSourceToDetector": 1000,
                "DistanceSourceToPatient": 800,
            },
            0.08,
        ),
        ({"PixelSpacing": [0.2, 0.1], "DistanceSourceToDetector": 1000, "DistanceSourceToPatient": 500}, 0.1),
        ({"ImagePlanePixelSpacing": [0.6, 0.3], "RTImageSID": 1500, "RadiationMachineSAD": 1000}, 0.2),
    ],
)
def test_a_projection_is_measured_at_the_object(read, tags, width):
    assert read(noise((4, 4)), **tags).spacing == pytest.approx((width, 2 * width, 1))


def test_a_dose_is_scaled_and_lies_at_its_offsets(read):
    stored = noise((3, 4, 4), np.uint32)
    place = {"ImagePositionPatient": [1, 2, 30], "ImageOrientationPatient": AXIAL, "PixelSpacing": [2, 2]}
    picture = read(
        stored, Modality="RTDOSE", DoseGridScaling=1e-6, GridFrameOffsetVector=[30, 27, 24], **place
    )
    np.testing.assert_allclose(picture.array, stored * 1e-6)
    assert picture.affine[2].tolist() == [0, 0, -3, 30]


def test_a_parametric_map_has_its_real_values(read):
    mapping = dataset(RealWorldValueSlope=0.5, RealWorldValueIntercept=-1.0)
    picture = read(
        np.array([[2, 9]], np.uint16),
        SOPClassUID="1.2.840.10008.5.1.4.1.1.30",
        SharedFunctionalGroupsSequence=[dataset(RealWorldValueMappingSequence=[mapping])],
    )
    assert picture.array.tolist() == [0, 3.5]


@pytest.mark.parametrize(("dtype", "count"), [(np.uint8, 256), (np.uint16, 4096)])
@pytest.mark.parametrize("is_ramp", [True, False])
def test_a_palette_that_only_tints_leaves_the_values(read, dtype, count, is_ramp):
    level = np.linspace(0, 3, count)
    colours = (
        np.clip([level, level - 1, level - 2], 0, 1) * 65535 if is_ramp else noise((3, count), np.uint16)
    )
    tags = {"PhotometricInterpretation": "PALETTE COLOR"}
    for name, entries in zip(("Red", "Green", "Blue"), colours.astype("<u2"), strict=True):
        tags[f"{name}PaletteColorLookupTableDescriptor"] = [count, 0, 16]
        tags[f"{name}PaletteColorLookupTableData"] = entries.tobytes()
    stored = noise((4, 5), dtype) & dtype(count - 1)
    assert np.array_equal(read(stored, **tags).array, stored if is_ramp else colours.T[stored] >> 8)


@pytest.mark.parametrize(
    ("declared", "text"), [("ISO_IR 100", "Schädel"), ("ISO_IR 192", "Череп"), ("ISO_IR 144", "Череп")]
)
def test_a_title_is_in_the_declared_characters(tmp_path, declared, text):
    write_dicom(tmp_path / "a", noise((2, 2)), SpecificCharacterSet=declared, SeriesDescription=text)
    assert files.list_series(tmp_path)[0][2] == f"0: {text}"


def test_enhanced_frames_have_their_own_place_and_rescale(read):
    shared = dataset(
        PixelMeasuresSequence=[dataset(PixelSpacing=[0.5, 0.25], SliceThickness=9)],
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=AXIAL)],
    )
    own = [
        dataset(
            PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, height])],
            PixelValueTransformationSequence=[dataset(RescaleSlope=height + 0.5, RescaleIntercept=0)],
        )
        for height in (2, 0, 4)
    ]
    picture = read(
        np.ones((3, 2, 2), np.uint16),
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=own,
    )
    assert picture.array[:, 0, 0].tolist() == [0.5, 2.5, 4.5] and picture.spacing == (0.25, 0.5, 2)


def test_slices_are_ordered_by_position(tmp_path):
    volume = noise((4, 5, 6), np.uint16)
    write_series(tmp_path, volume, [-3, -1, 1, 3])
    (tmp_path / "notes.txt").write_text("no image")
    write_dicom(tmp_path / "report", volume[0], Rows=0)
    picture = files.read(tmp_path)
    assert np.array_equal(picture.array, volume) and picture.warnings == []
    assert picture.affine[:3].tolist() == [[-0.25, 0, 0, -5], [0, -0.5, 0, -6], [0, 0, 2, -3]]


def test_repeated_positions_are_time_points(tmp_path):
    volume = noise((6, 2, 2))
    write_series(tmp_path, volume, [0, 1, 2, 0, 1, 2])
    assert np.array_equal(files.read(tmp_path).array, [volume[3:], volume[:3]])


def test_a_missing_slice_is_reported(tmp_path):
    write_series(tmp_path, noise((4, 2, 2)), [0, 1, 3, 4])
    assert "unevenly" in files.read(tmp_path).warnings[0]


@pytest.mark.parametrize("kept", [300, -2])
def test_a_damaged_slice_is_named(tmp_path, kept):
    write_series(tmp_path, noise((3, 4, 4)), [0, 1, 2])
    (tmp_path / "98.dcm").write_bytes((tmp_path / "98.dcm").read_bytes()[:kept])
    with pytest.raises(EngineError, match="98.dcm.*truncated"):
        files.read(tmp_path)


def test_a_mixed_folder_offers_its_series(tmp_path):
    small, large = noise((2, 4, 4)), noise((3, 4, 4), seed=1)
    write_series(
        tmp_path / "a",
        small,
        [0, 1],
        SeriesInstanceUID="1.5",
        SeriesNumber=7,
        Modality="MR",
        SeriesDescription="Schädel",
    )
    write_series(tmp_path / "b", large, [0, 1, 2], SeriesNumber=8, Modality="CT")
    series = files.list_series(tmp_path)
    assert [entry[1:] for entry in series] == [(3, "8: CT"), (2, "7: MR Schädel")]
    assert np.array_equal(files.read(tmp_path, series=series[1][0]).array, small)

    unchosen = files.read(tmp_path)
    assert np.array_equal(unchosen.array, large) and "several series" in unchosen.warnings[0]


@pytest.mark.parametrize("ending", ["png", "tif", "nii", "nrrd", "mha"])
def test_no_identifier_reaches_an_export(tmp_path, ending):
    write_series(
        tmp_path / "in", noise((1, 4, 4)), [0], SeriesInstanceUID="1.2.987654", SeriesDescription="Secret"
    )
    files.convert(tmp_path / "in", tmp_path / f"out.{ending}")
    content = (tmp_path / f"out.{ending}").read_bytes().lower()
    assert b"secret" not in content and b"987654" not in content
