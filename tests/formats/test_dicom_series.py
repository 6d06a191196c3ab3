"""Which DICOM frames are slices, time points, tiles, or images of their own."""

import shutil
from contextlib import ExitStack
from itertools import count, product

import numpy as np
import pytest
from support import files
from support.engine import call, to_array, to_image
from support.samples import dataset, noise, write_dicom

AXIAL = [1, 0, 0, 0, 1, 0]
FRAME_TIME, FRAME_TIME_VECTOR = 0x00181063, 0x00181065


@pytest.fixture
def add(tmp_path):
    """Adds a slice at each height, filled with `value`, and numbers them as they come."""
    numbers = count(1)

    def add_slices(heights, value=0, x=0, **tags):
        for height in heights:
            number = next(numbers)
            usual = {
                "Modality": "CT",
                "SOPInstanceUID": f"1.2.{number}",
                "InstanceNumber": number,
                "ImagePositionPatient": [x, 0, height],
                "ImageOrientationPatient": AXIAL,
                "PixelSpacing": [1, 1],
            }
            write_dicom(
                tmp_path / f"{number * 37 % 101}.dcm", np.full((2, 2), value, np.uint8), **usual | tags
            )

    return add_slices


def read_all(path):
    """Each series as [time point][slice] of its first pixel. Listing and reading must agree."""
    found = []
    for key, _, shape in files.list_shapes(path):
        samples = files.read(path, series=key).samples
        assert samples.shape == shape
        found.append(samples[:, :, 0, 0, 0].tolist())
    return found


def titles(path):
    return [title for _, title, _ in files.list_shapes(path)]


@pytest.mark.parametrize(
    ("tags", "interval"),
    [
        ({"Modality": "US", "FrameTime": 40, "FrameIncrementPointer": FRAME_TIME}, 0.04),
        (
            {"Modality": "XA", "FrameTimeVector": [0, 66, 68], "FrameIncrementPointer": FRAME_TIME_VECTOR},
            0.067,
        ),
        ({"Modality": "OT", "CineRate": 25}, 0.04),
        ({"Modality": "MR", "FrameTime": 30, "ImagePositionPatient": [1, 2, 3], "SliceThickness": 8}, 0.03),
        ({"Modality": "RF"}, 0),
    ],
)
def test_a_clip_has_time_points(tmp_path, tags, interval):
    frames = noise((3, 4, 5))
    picture = files.read(write_dicom(tmp_path / "a", frames, **tags))
    assert np.array_equal(picture.samples[:, 0, :, :, 0], frames)
    assert picture.frame_interval == pytest.approx(interval) and picture.warnings == []


def test_a_clip_with_pauses_says_so(tmp_path):
    picture = files.read(write_dicom(tmp_path / "a", noise((3, 4, 5)), FrameTimeVector=[0, 100, 900]))
    assert picture.frame_interval == 0.5 and "time points are unevenly" in picture.warnings[0]


@pytest.mark.parametrize(
    ("tags", "step"),
    [({"SpacingBetweenSlices": 3, "CineRate": 5}, 3), ({"SliceLocationVector": [4, 6, 8]}, 2), ({}, None)],
)
def test_other_frames_are_slices(tmp_path, tags, step):
    picture = files.read(write_dicom(tmp_path / "a", noise((3, 4, 5)), PixelSpacing=[1, 1], **tags))
    assert picture.samples.shape[:2] == (1, 3) and picture.spacing[2] == (step or 1)
    assert ["distance between slices is unknown" in text for text in picture.warnings] == [True] * (not step)


@pytest.mark.parametrize(
    ("modality", "frames"), [("US", 3), ("XA", 3), ("US", 1), ("MG", 1), ("DX", 1), ("CR", 1)]
)
def test_clips_and_views_are_each_a_series(tmp_path, modality, frames):
    for number in (1, 2, 3):
        write_dicom(
            tmp_path / f"{9 - number}",
            np.full((frames, 2, 2), number, np.uint8),
            Modality=modality,
            InstanceNumber=number,
        )
    assert read_all(tmp_path) == [[[number]] * frames for number in (1, 2, 3)]
    assert len(set(titles(tmp_path))) == 3 and "several series" in files.read(tmp_path).warnings[0]


def test_slices_without_positions_go_by_their_numbers(tmp_path):
    for number in (1, 2, 3):
        write_dicom(
            tmp_path / f"{9 - number}",
            np.full((2, 2), number, np.uint8),
            Modality="CT",
            InstanceNumber=number,
        )
    assert read_all(tmp_path) == [[[1, 2, 3]]]


@pytest.mark.parametrize(
    ("tag", "values", "remark"),
    [
        ("EchoTime", (2.3, 4.6), "TE 4.6"),
        ("EchoNumbers", (1, 2), "echo 2"),
        ("ImageType", (["ORIGINAL", "PRIMARY", "M"], ["ORIGINAL", "PRIMARY", "P"]), "P"),
        ("DiffusionBValue", (0.0, 800.0), "b 800"),
        ("KVP", (80, 140), "kV 140"),
        ("ConvolutionKernel", ("B30f", "B70f"), "B70f"),
        ("x", (0, 400), "station 2"),
    ],
)
def test_contrasts_at_one_position_are_series(tmp_path, add, tag, values, remark):
    for time, height, which in product(range(2), range(3), range(2)):
        add([height], 100 * which + 10 * time + height, **{tag: values[which]})
    assert read_all(tmp_path) == [[[0, 1, 2], [10, 11, 12]], [[100, 101, 102], [110, 111, 112]]]
    assert titles(tmp_path)[1] == f"0: CT, {remark}"


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize(
    "second", [[1, 3, 5, 7], [7.5, 5.5, 3.5, 1.5], [-1, 1, 3, 5], [2, 4, 6], [2, 4, 6, 8]], ids=str
)
def test_two_passes_over_the_body_are_two_series(tmp_path, add, second, numbered):
    for number, heights in enumerate([[0, 2, 4, 6], second], 1):
        add(heights, number, SliceThickness=2, **{"AcquisitionNumber": number} if numbered else {})
    assert read_all(tmp_path) == [[[1] * 4], [[2] * len(second)]]


def test_acquisitions_that_follow_each_other_are_one_volume(tmp_path, add):
    add([0, 1, 2], 1, AcquisitionNumber=1, SliceThickness=2, KVP=120)
    add([3, 5, 7], 2, AcquisitionNumber=2, SliceThickness=4, KVP=140)
    add([9], 3, AcquisitionNumber=3, SliceThickness=4)
    assert read_all(tmp_path) == [[[1, 1, 1, 2, 2, 2, 3]]]


def test_interleaved_mr_is_one_volume(tmp_path, add):
    add([0, 8, 16], 1, Modality="MR", AcquisitionNumber=1, SliceThickness=4)
    add([4, 12, 20], 2, Modality="MR", AcquisitionNumber=2, SliceThickness=4)
    assert read_all(tmp_path) == [[[1, 2] * 3]]


@pytest.mark.parametrize("seed", range(3))
def test_numbers_in_no_order_do_not_divide_a_volume(tmp_path, add, seed):
    for height in np.random.default_rng(seed).permutation(12):
        add([int(height)], height, SliceThickness=3)
    assert read_all(tmp_path) == [[list(range(12))]]


@pytest.mark.parametrize(
    ("tag", "values", "interval"),
    [
        ("TriggerTime", [0, 35, 70], 0.035),
        ("FrameReferenceTime", [5000, 15000, 25000], 10),
        ("TemporalPositionIdentifier", [1, 2, 3], 0),
    ],
)
def test_time_points_go_by_their_times(tmp_path, add, tag, values, interval):
    for time in (1, 2, 0):
        add([0, 1], time, **{tag: values[time]})
    assert read_all(tmp_path) == [[[0, 0], [1, 1], [2, 2]]]
    assert files.read(tmp_path).frame_interval == pytest.approx(interval)


def test_a_film_that_broke_off_at_midnight(tmp_path, add):
    for number, clock in enumerate(["235957.5", "235959.5", "000001.5", "000003.5"]):
        add([0, 1, 2] if number < 3 else [0, 1], number, AcquisitionNumber=number + 1, AcquisitionTime=clock)
    assert read_all(tmp_path) == [[[0] * 3, [1] * 3, [2] * 3], [[3] * 2]]
    assert files.read(tmp_path).frame_interval == 2


def test_a_film_that_lacks_an_image_says_so(tmp_path, add):
    for height, time in list(product(range(3), range(3)))[:-1]:
        add([height], time)
    assert read_all(tmp_path) == [[[0] * 3, [1] * 3], [[2] * 2]]
    assert "more images than others" in files.read(tmp_path).warnings[-1]


def test_copies_segmentations_and_reports_are_no_images(tmp_path, add):
    add([0, 1, 2], 5)
    shutil.copy(tmp_path / "37.dcm", tmp_path / "37 (copy).dcm")
    write_dicom(tmp_path / "seg", noise((9, 2, 2)), Modality="SEG", SeriesInstanceUID="1.7")
    write_dicom(tmp_path / "contours", noise((2, 2)), Modality="RTSTRUCT", Rows=None, PixelData=b"")
    assert read_all(tmp_path) == [[[5, 5, 5]]]
    assert ["left out as copies: 1" in text for text in files.read(tmp_path).warnings] == [True]


def test_slices_out_of_line_are_reported(tmp_path, add):
    for height, x in enumerate([0, 5, 0]):
        add([height], x=x)
    assert "sideways" in files.read(tmp_path).warnings[0]


def test_an_enhanced_file_holds_echoes_time_points_and_a_localizer(tmp_path):
    cases = [(*case, AXIAL) for case in product((0, 1), (1, 0), (0, 2, 4))] + [(0, 0, 7, [0, 1, 0, 0, 0, -1])]
    own = [
        dataset(
            MREchoSequence=[dataset(EffectiveEchoTime=5.0 + 5 * echo)],
            FrameContentSequence=[
                dataset(TemporalPositionIndex=time + 1, FrameReferenceDateTime=f"2020010112000{3 * time}")
            ],
            PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, height])],
            PlaneOrientationSequence=[dataset(ImageOrientationPatient=axes)],
        )
        for echo, time, height, axes in cases
    ]
    values = np.array([100 * echo + 10 * time + height for echo, time, height, _ in cases], np.uint8)
    path = write_dicom(
        tmp_path / "a", np.tile(values[:, None, None], (2, 2)), PerFrameFunctionalGroupsSequence=own
    )
    expected = [[[0, 2, 4], [10, 12, 14]], [[100, 102, 104], [110, 112, 114]], [[7]]]
    assert read_all(path) == read_all(tmp_path) == expected
    assert files.read(path).frame_interval == 3 and "several series" in files.read(path).warnings[0]


@pytest.mark.parametrize("step", [4, -4])
def test_a_gamma_camera_places_its_slices(tmp_path, step):
    frames = noise((3, 2, 2))
    detector = dataset(ImagePositionPatient=[-128, -120, 300], ImageOrientationPatient=AXIAL)
    tags = {"DetectorInformationSequence": [detector], "SpacingBetweenSlices": step, "PixelSpacing": [2, 2]}
    picture = files.read(write_dicom(tmp_path / "a", frames, Modality="NM", **tags))
    assert np.array_equal(picture.array, frames) and picture.has_orientation
    assert picture.affine[:3].tolist() == [[-2, 0, 0, 128], [0, -2, 0, 120], [0, 0, step, 300]]


def test_a_gamma_camera_says_what_its_frames_are(tmp_path):
    frames = np.tile(np.arange(6, dtype=np.uint8)[:, None, None], (2, 2))
    outer, inner = [1, 1, 1, 2, 2, 2], [1, 2, 3] * 2
    dynamic = {
        "FrameIncrementPointer": [0x00540020, 0x00540100],
        "DetectorVector": outer,
        "TimeSliceVector": inner,
        "PhaseInformationSequence": [dataset(ActualFrameDuration=2000)],
    }
    path = write_dicom(tmp_path / "a", frames, Modality="NM", **dynamic)
    assert read_all(path) == [[[0], [1], [2]], [[3], [4], [5]]] and files.read(path).frame_interval == 2

    gated = {"FrameIncrementPointer": [0x00540070, 0x00540080], "TimeSlotVector": outer, "SliceVector": inner}
    path = write_dicom(tmp_path / "b", frames, Modality="NM", SpacingBetweenSlices=5, **gated)
    assert read_all(path) == [[[0, 1, 2], [3, 4, 5]]]


SLIDE = {"Modality": "SM", "TotalPixelMatrixColumns": 11, "TotalPixelMatrixRows": 7}


def cut_tiles(planes):
    """Of 4×4, from planes of 12×8, which the slide's size crops."""
    return np.array([plane[y : y + 4, x : x + 4] for plane in planes for y in (0, 4) for x in (0, 4, 8)])


def test_tiles_make_focal_planes_and_optical_paths(tmp_path):
    planes = noise((4, 8, 12, 3))
    measures = dataset(PixelSpacing=[0.00025, 0.00025], SpacingBetweenSlices=0.0005)
    tags = {
        "TotalPixelMatrixFocalPlanes": 2,
        "SamplesPerPixel": 3,
        "PhotometricInterpretation": "RGB",
        "SharedFunctionalGroupsSequence": [dataset(PixelMeasuresSequence=[measures])],
    }
    path = write_dicom(tmp_path / "a", cut_tiles(planes), **SLIDE | tags)
    pictures = [files.read(path, series=key) for key, *_ in files.list_shapes(path)]
    assert np.array_equal([picture.array for picture in pictures], planes[:, :7, :11].reshape(2, 2, 7, 11, 3))
    assert pictures[0].spacing == pytest.approx((0.00025, 0.00025, 0.0005)) and pictures[0].warnings == []


def test_sparse_tiles_lie_where_they_say(tmp_path):
    plane, kept = noise((8, 12)), [5, 0, 3, 2, 4]
    own = [
        dataset(
            PlanePositionSlideSequence=[
                dataset(
                    ColumnPositionInTotalImagePixelMatrix=i % 3 * 4 + 1,
                    RowPositionInTotalImagePixelMatrix=i // 3 * 4 + 1,
                    ZOffsetInSlideCoordinateSystem=i / 10,
                )
            ]
        )
        for i in kept
    ]
    tiles = cut_tiles([plane])[kept]
    picture = files.read(write_dicom(tmp_path / "a", tiles, PerFrameFunctionalGroupsSequence=own, **SLIDE))
    plane[:4, 4:8] = 0
    assert np.array_equal(picture.array, plane[:7, :11]) and "tiles are missing" in picture.warnings[0]


def test_a_slide_may_span_files_beside_its_thumbnail(tmp_path):
    plane = noise((8, 12))
    for first in (0, 3):
        part = {"ConcatenationUID": "1.9", "ConcatenationFrameOffsetNumber": first}
        write_dicom(tmp_path / f"{first}", cut_tiles([plane])[first : first + 3], **SLIDE | part)
    write_dicom(
        tmp_path / "small", plane[:4, :4], **SLIDE | {"TotalPixelMatrixColumns": 4, "TotalPixelMatrixRows": 4}
    )
    assert [shape for *_, shape in files.list_shapes(tmp_path)] == [(1, 1, 7, 11, 1), (1, 1, 4, 4, 1)]
    assert np.array_equal(files.read(tmp_path).array, plane[:7, :11])


def former_readings(path, shape):
    found = []
    with ExitStack() as stack:
        like = to_image(stack, np.zeros(shape, np.uint8), True)
        while image := call("lb_probe_read_as_formerly", bytes(path), like, len(found)):
            found.append(to_array(image, True))
    return found


def test_old_projects_find_their_stacks(tmp_path, add):
    add([0, 2, 4], 1, AcquisitionNumber=1)
    add([1, 3, 5], 2, AcquisitionNumber=2)
    clips, tiles = noise((2, 4, 2, 2)), cut_tiles([noise((8, 12))])
    for number, clip in enumerate(clips):
        write_dicom(
            tmp_path / f"clip{9 - number}", clip, SeriesInstanceUID="1.8", FrameTime=9, InstanceNumber=number
        )
    slide = write_dicom(tmp_path / "slide", tiles, **SLIDE)

    assert former_readings(tmp_path, (6, 2, 2))[0][:, 0, 0].tolist() == [1, 2] * 3
    assert np.array_equal(former_readings(tmp_path, (8, 2, 2))[0], np.concatenate(clips))
    assert np.array_equal(former_readings(slide, (6, 4, 4))[0], tiles)
    assert former_readings(tmp_path, (7, 2, 2)) == []


@pytest.mark.parametrize(
    ("name", "shapes", "interval"),
    [
        ("cine.dcm", [(6, 1, 64, 64, 1)], 0.04),
        ("echo", [(10, 1, 64, 64, 1)] * 3, 0.033),
        ("mammo", [(1, 1, 64, 64, 1)] * 4, 0),
        ("phases-shifted", [(1, 12, 64, 64, 1)] * 2, 0),
        ("slide.dcm", [(1, 1, 128, 192, 1)], 0),
    ],
)
def test_reported_faults(test_data, name, shapes, interval):
    assert [shape for *_, shape in files.list_shapes(test_data / "faults" / name)] == shapes
    picture = files.read(test_data / "faults" / name)
    assert (picture.samples.shape, picture.frame_interval) == (shapes[0], interval)
