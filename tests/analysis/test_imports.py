"""Outlines that we and other programs wrote become labels again."""

import gzip
import json
import struct
import zipfile

import numpy as np
import pytest
import roifile
from pycocotools import mask as coco_masks
from scipy import interpolate, ndimage
from shapely import geometry, vectorized
from support import files, objects
from support.analysis import export, random_labels
from support.engine import EngineError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

OUTLINES = [".geojson", ".coco.json", ".roi.zip"]
NAMES = {1: 'a,"b"\\\n细胞 🧫', 2: "twin", 3: "twin", 5: "object"}
CLASSES = {1: "Tumor: \\n\npositive ä", 3: "twin", 4: "object", 70000: "Stroma"}
Y, X = np.mgrid[:60, :80] + 0.5


def write_json(path, content):
    path.write_text(json.dumps(content))
    return path


def box(left, top, right, bottom):
    return geometry.mapping(geometry.box(left, top, right, bottom))


def feature(shape, **properties):
    return {"type": "Feature", "geometry": shape, "properties": properties}


@pytest.mark.parametrize("ending", OUTLINES)
@pytest.mark.parametrize(
    ("shape", "sigma", "series"),
    [((23, 31), 0, False), ((70, 135), 2, False), ((4, 30, 70), 1, False), ((4, 30, 70), 1, True),
     ((4, 30, 70), 1, "stack")],
)  # fmt: skip
def test_our_own_files_come_back_whole(tmp_path, ending, shape, sigma, series):
    labels = random_labels(1, shape, sigma, (1, 2, 3, 4, 5, 9, 70000))
    labels[-1] = 0
    path = export(labels, tmp_path / f"a{ending}", names=NAMES, classes=CLASSES, series=series)
    path = path.rename(tmp_path / "renamed")
    assert objects.is_object_file(path)
    for found in (objects.read(path), objects.read(path, shape, film=bool(series))):
        assert np.array_equal(found.labels, labels)
        assert len(found.film) == (shape[0] if series else 1)
        assert found.names == {4: None, 9: None, 70000: None} | NAMES
        assert found.classes == {2: None, 5: None, 9: None} | CLASSES
        assert found.colors == dict.fromkeys(NAMES | CLASSES, 0x123456) | {9: 0xE69F00}
        assert found.warnings == []


@pytest.mark.parametrize("ending", OUTLINES)
@pytest.mark.parametrize("series", [False, True])
def test_a_stack_may_be_taken_either_way(tmp_path, ending, series):
    labels = random_labels(2, (3, 20, 30), 1)
    path = export(labels, tmp_path / f"a{ending}", series=series)
    assert np.array_equal(objects.read(path, labels.shape, film=not series).labels, labels)


@pytest.mark.parametrize("ending", [*OUTLINES, ".seg.nrrd"])
def test_a_file_of_no_objects(tmp_path, ending):
    found = objects.read(export(np.zeros((3, 4), np.uint8), tmp_path / f"a{ending}"), (3, 4))
    assert (found.names, found.labels.tolist()) == ({}, [[0] * 4] * 3)


@pytest.mark.parametrize("ending", OUTLINES)
def test_a_damaged_file_is_refused_by_name(tmp_path, ending):
    path = export(random_labels(1, (20, 30), 1), tmp_path / f"a{ending}")
    content = path.read_bytes()
    for size in (0, 1, 50, len(content) // 2, len(content) - 30):
        path.write_bytes(content[:size])
        with pytest.raises(EngineError, match=f"a{ending}"):
            objects.read(path)


def test_other_files_are_not_taken_for_objects(tmp_path):
    files.write(tmp_path / "picture.png", np.ones((3, 3), np.uint8))
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("a.txt", "text")
    others = [
        (tmp_path / "picture.png").rename(tmp_path / "picture.roi"),
        write_json(tmp_path / "recipe.json", {"version": 1}),
        tmp_path / "other.zip",
        tmp_path,
    ]
    assert [objects.is_object_file(path) for path in others] == [False] * 4
    assert objects.is_object_file(tmp_path / "missing.GeoJSON")


def test_the_smaller_keeps_shared_pixels(tmp_path):
    shapes = [box(2, 2, 4, 4), box(0, 0, 6, 6), box(2, 2, 4, 4), box(8, 0, 9, 1), box(5, 5, 8, 8)]
    found = objects.read(write_json(tmp_path / "a.geojson", list(map(feature, shapes))), (10, 10))
    assert found.pixels == [4, 31, 0, 1, 9]
    assert found.warns("4 objects of")


def test_what_lies_outside_is_reported(tmp_path):
    shapes = [box(-2, 0, 2, 2), box(3, -1, 4, 1), box(8, 8, 10, 11), box(5, 5, 10, 6), box(0, 20, 1, 21)]
    found = objects.read(write_json(tmp_path / "a.geojson", list(map(feature, shapes))), (10, 10))
    assert found.pixels == [4, 1, 4, 5, 0]
    assert found.warns("4 objects of")
    with pytest.raises(EngineError, match="outside the image"):
        objects.read(write_json(tmp_path / "b.geojson", shapes[-1]), (10, 10))
    with pytest.raises(EngineError, match="huge.geojson"):
        objects.read(write_json(tmp_path / "huge.geojson", box(0, 0, 1e6, 1e6)))
    found = objects.read(write_json(tmp_path / "degrees.geojson", box(8.6, 4.1, 8.7, 4.2)), (10, 10))
    assert (found.pixels, found.warns("too small")) == ([0], True)


@pytest.mark.parametrize("seed", range(5))
def test_geojson_holds_the_pixels_whose_centres_are_inside(tmp_path, seed):
    points = np.random.default_rng(seed).uniform(-5, 75, (30, 2))
    shape = geometry.MultiPoint(points).buffer(7, 2).difference(geometry.MultiPoint(points).buffer(3))
    found = objects.read(write_json(tmp_path / "a.json", geometry.mapping(shape)), X.shape)
    assert np.array_equal(found.labels, vectorized.contains(shape, X, Y))


def test_neighbours_share_a_side_without_gap_or_overlap(tmp_path):
    halves = [geometry.mapping(geometry.Polygon([(0, 0), (9, 9), corner])) for corner in ((9, 0), (0, 9))]
    found = objects.read(write_json(tmp_path / "a.geojson", halves), (9, 9))
    assert (found.pixels, found.warnings) == ([45, 36], [])


def test_the_forms_that_qupath_writes(tmp_path):
    line = {"type": "LineString", "coordinates": [[0, 0], [5, 5]]}
    child = feature(box(4, 0, 5, 1) | {"plane": {"c": -1, "z": 1, "t": 0}}, name="\ud83e\uddeb", label=1)
    features = [
        feature(box(0, 0, 1, 1), classification={"name": "Tumor", "colorRGB": -3670016}),
        feature(box(1, 0, 3, 1), classification={"names": ["Tumor", "Positive"], "color": [1, 2, 3]}),
        feature({"type": "GeometryCollection", "geometries": [line, box(0, 1, 3, 2)]}, color="#0c63e6"),
        feature(None, childObjects=[child], measurements={"Area": float("nan")}),
    ]
    path = tmp_path / "a.geojson"
    path.write_text(json.dumps(features, indent=2).replace("\n", "\r\n"), encoding="utf-8-sig")
    found = objects.read(path)
    assert found.labels.tolist() == [[[2, 3, 3, 0, 0], [4, 4, 4, 0, 0]], [[0, 0, 0, 0, 1], [0] * 5]]
    assert found.names == {1: "🧫", 2: "Tumor", 3: "Tumor: Positive", 4: None}
    assert found.classes == {1: None, 2: "Tumor", 3: "Tumor: Positive", 4: None}
    assert [found.colors[n] for n in (2, 3, 4)] == [0xC80000, 0x010203, 0x0C63E6]
    assert found.warns("1 point or line")
    assert found.warns("5×2×2")


def test_qupath_may_pack_its_file(tmp_path):
    labels = random_labels(1, X.shape, 1)
    text = export(labels, tmp_path / "a.geojson").read_bytes()
    (tmp_path / "a.gz").write_bytes(gzip.compress(text))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.geojson", text)
    for path in (tmp_path / "a.gz", tmp_path / "a.zip"):
        assert np.array_equal(objects.read(path).labels, labels)
    (tmp_path / "a.gz").write_bytes(gzip.compress(text)[:-20])
    with pytest.raises(EngineError, match="truncated"):
        objects.read(tmp_path / "a.gz")


def write_coco(path, *segmentations, names=("a.png",), **more):
    images = [{"id": i, "file_name": name, "width": 80, "height": 60} for i, name in enumerate(names)]
    annotations = [
        {"image_id": i % len(names), "category_id": 7, "segmentation": segmentation, **more}
        for i, segmentation in enumerate(segmentations)
    ]
    content = {"annotations": annotations, "images": images, "categories": [{"id": 7, "name": "cat"}]}
    return write_json(path, content)


@pytest.mark.parametrize("seed", range(40))
def test_coco_polygons_fill_as_in_pycocotools(tmp_path, seed):
    polygons = np.random.default_rng(seed).uniform(-10, 90, (2, 14)).round(seed % 3).tolist()
    found = objects.read(write_coco(tmp_path / "a.json", polygons))
    expected = coco_masks.decode(coco_masks.merge(coco_masks.frPyObjects(polygons, 60, 80)))
    assert np.array_equal(found.labels, expected)
    assert (found.names, found.classes) == ({1: "cat"}, {1: "cat"})


@pytest.mark.parametrize("sigma", [0, 2, 30])
def test_coco_packed_run_lengths(tmp_path, sigma):
    mask = random_labels(3, X.shape, sigma, (1,)).astype(np.uint8)
    packed = coco_masks.encode(np.asfortranarray(mask))
    packed["counts"] = packed["counts"].decode()
    assert np.array_equal(objects.read(write_coco(tmp_path / "a.json", packed)).labels, mask)
    for wrong in ({"counts": packed["counts"] + "7"}, {"counts": [5, 5]}, {"size": [80, 60]}):
        with pytest.raises(EngineError, match="damaged"):
            objects.read(write_coco(tmp_path / "a.json", packed | wrong))


def test_a_coco_image_is_picked_by_its_name(tmp_path):
    names = ["train/a.png", "val\\a.png", "ba.png", "c.jpg"]
    path = write_coco(tmp_path / "a.json", *([[0, 0, n, 0, n, 1, 0, 1]] for n in (1, 2, 3, 4)), names=names)
    for name, pixels in {"/x/train/a.png": 1, "/x/val/a.png": 2, "ba.png": 3, "/x/C.tif": 4}.items():
        assert objects.read(path, X.shape, name=name).pixels == [pixels]
    for name, cause in {None: "several images", "/x/a.png": "several images called", "d.png": "None"}.items():
        with pytest.raises(EngineError, match=cause):
            objects.read(path, name=name)
    with pytest.raises(EngineError, match="80×60.*60×80"):
        objects.read(path, (80, 60), name="ba.png")
    assert objects.read(write_coco(path), X.shape, name="other.png").warns("was made for “a.png”")


def test_coco_of_a_folder_names_its_pictures(tmp_path):
    labels = random_labels(1, (3, 60, 80), 2)
    (folder := tmp_path / "stack").mkdir()
    names = ["p1.png", "p2.png", "p10.png"]
    for name in names:
        files.write(folder / name, np.zeros((60, 80), np.uint8))
    path = export(labels, tmp_path / "a.coco.json", image=folder)
    assert [image["file_name"] for image in json.loads(path.read_text())["images"]] == names
    assert np.array_equal(objects.read(path, folder).labels, labels)
    assert np.array_equal(objects.read(path, folder / "p2.png").labels, labels[1])
    write_coco(path, [[0, 0, 2, 0, 2, 1, 0, 1]], names=names[::-1])
    assert objects.read(path, folder).labels.sum((1, 2)).tolist() == [0, 0, 2]


def test_a_coco_box_stands_in_for_a_missing_outline(tmp_path):
    found = objects.read(write_coco(tmp_path / "a.json", [], bbox=[2, 3, 10, 5], label=3))
    assert ndimage.find_objects(found.labels) == [np.s_[3:8, 2:12]]
    assert (found.pixels, found.warns("box")) == ([50], True)


def roi(kind, left=10, top=5, right=51, bottom=36, **fields):
    return roifile.ImagejRoi(
        roitype=roifile.ROI_TYPE[kind], left=left, top=top, right=right, bottom=bottom, **fields
    )


def read_roi(tmp_path, content, shape=X.shape):
    (tmp_path / "a.roi").write_bytes(content if isinstance(content, bytes) else content.tobytes())
    return objects.read(tmp_path / "a.roi", shape)


def test_imagej_rectangles_and_ovals(tmp_path):
    precise = {"options": roifile.ROI_OPTIONS.SUB_PIXEL_RESOLUTION, "version": 228}
    precise |= {"xd": 10.7, "yd": -5.2, "widthd": 30.4, "heightd": 20.1}
    cases = [
        (roi("RECT", left=-4), (X < 51) & (abs(Y - 20.5) < 15.5)),
        (roi("OVAL"), np.hypot((X - 30.5) / 20.5, (Y - 20.5) / 15.5) < 1),
        (roi("OVAL", **precise), np.hypot((X - 25.9) / 15.2, (Y - 4.85) / 10.05) < 1),
        (
            roi("RECT", rounded_rect_arc_size=20),
            np.hypot(X - X.clip(20, 41), Y - Y.clip(15, 26)) < 10,
        ),
    ]
    for shape, expected in cases:
        assert np.array_equal(read_roi(tmp_path, shape).labels, expected)


KNOTS = np.array([(10.3, 20.2), (30.6, 5.1), (66.2, 12.7), (50.4, 30.3), (55.9, 52.2), (20.1, 44.4)])


@pytest.mark.parametrize("kind", ["POLYGON", "FREEHAND", "TRACED"])
@pytest.mark.parametrize("corners", [KNOTS, KNOTS.astype(np.int32) - 7])
def test_imagej_polygons(tmp_path, kind, corners):
    shape = roifile.ImagejRoi.frompoints(corners)
    shape.roitype = roifile.ROI_TYPE[kind]
    expected = vectorized.contains(geometry.Polygon(shape.coordinates()), X + 1e-5, Y)
    assert np.array_equal(read_roi(tmp_path, shape).labels, expected)


@pytest.mark.parametrize(("subtype", "breadth"), [(3, 0.4), (5, 12)])
def test_imagej_ellipses_and_rotated_rectangles(tmp_path, subtype, breadth):
    header = bytearray(roi("RECT").tobytes()[:60] + bytes(4))
    header[6] = roifile.ROI_TYPE.FREEHAND
    struct.pack_into(">4f", header, 18, 20.1, 15, 60.1, 45)
    struct.pack_into(">hhf", header, 48, subtype, 0, breadth)
    along, across = 0.8 * (X - 40.1) + 0.6 * (Y - 30), 0.8 * (Y - 30) - 0.6 * (X - 40.1)
    expected = (
        np.hypot(along / 25, across / 10) < 1 if subtype == 3 else (abs(along) < 25) & (abs(across) < 6)
    )
    assert (read_roi(tmp_path, bytes(header)).labels != expected).sum() <= 3  # it is a polygon to ImageJ


def test_imagej_splines_are_fitted_again(tmp_path):
    shape = roifile.ImagejRoi.frompoints(KNOTS)
    shape.options |= roifile.ROI_OPTIONS.SPLINE_FIT
    ring = shape.coordinates()[[*range(len(KNOTS)), 0]]
    steps = np.cumsum([0, *np.hypot(*np.diff(ring, axis=0).T) ** 0.5])
    curve = interpolate.CubicSpline(steps, ring, bc_type="periodic")(np.linspace(0, steps[-1], 999))
    assert (read_roi(tmp_path, shape).labels != vectorized.contains(geometry.Polygon(curve), X, Y)).sum() <= 2


def test_imagej_composites_have_curves_and_holes(tmp_path):
    # A parabola's segment fills two thirds of its box, and this cubic's three fifths of 60 by 20.
    path = [0, 0, 0, 2, 30, 60, 60, 0, 4, 0, 25, 5, 1, 35, 5, 1, 35, 10, 1, 25, 10, 4]
    path += [0, 0, 35, 3, 0, 55, 60, 55, 60, 35, 4]
    header = bytearray(roi("RECT").tobytes()[:60] + bytes(4))
    struct.pack_into(">i", header, 36, len(path))
    content = bytes(header) + struct.pack(f">{len(path)}f", *path)
    labels = read_roi(tmp_path, content).labels
    assert [labels[:33].sum(), labels[33:].sum()] == pytest.approx([1200 - 50, 720], abs=6)
    with pytest.raises(EngineError, match="truncated"):
        read_roi(tmp_path, content[:-8])


def test_an_imagej_set_has_planes_groups_and_lines(tmp_path):
    entries = {
        "0003-0020-0030.roi": roi("RECT"),
        "folder/cell.ROI": roi("OVAL", position=2, group=4, stroke_color=b"\xff\x01\x02\x03", version=228),
        "anywhere.roi": roi("RECT", name="named"),
        "line.roi": roi("LINE"),
        "points.roi": roi("POINT"),
    }
    with zipfile.ZipFile(tmp_path / "RoiSet.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, shape in entries.items():
            archive.writestr(name, shape.tobytes())
        archive.writestr("__MACOSX/._line.roi", "twin")
    found = objects.read(tmp_path / "RoiSet.zip", (3, 60, 80))
    assert found.labels[:, 20, 30].tolist() == [3, 2, 1]
    assert found.names == {1: "0003-0020-0030", 2: "cell", 3: "named"}
    assert (found.classes[2], found.colors[2]) == ("Group 4", 0x010203)
    assert found.warns("2 points or lines")
    assert found.warns("name no slice")


def test_rois_of_release_1_keep_their_numbers(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.roi.zip", "w") as archive:
        for position in (1, 2):
            shape = roi("RECT", name="a/b", position=position, z_position=position)
            archive.writestr(f"000{position}-0017-a_b.roi", shape.tobytes())
    found = objects.read(tmp_path / "a.roi.zip")
    assert (found.names, found.pixels) == ({17: "a/b"}, [2 * 41 * 31])


def test_label_descriptions_of_itk_snap(tmp_path):
    text = '# IDX R G B\n\n 0 0 0 0 0 0 0 "Clear Label"\n\t300  1 2 3 0.5 0 1 "left "ä" #2"\n7 9 9 9 1 1 1 ""'
    path = tmp_path / "labels.txt"
    path.write_text(text.replace("\n", "\r\n"), encoding="utf-8-sig")
    found = objects.read(path)
    assert found.film is None
    assert (found.names, found.colors) == ({7: None, 300: 'left "ä" #2'}, {7: 0x090909, 300: 0x010203})
    path.write_text(text + "\n8 256 0 0 1 1 1 x")
    with pytest.raises(EngineError, match="Line 6"):
        objects.read(path)
