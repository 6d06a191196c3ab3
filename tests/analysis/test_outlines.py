"""Each format is read by a library that knows nothing of ours, and filled again."""

import json
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
import roifile
from pycocotools import coco
from scipy import ndimage
from shapely import geometry as geometries
from shapely import vectorized
from support import files
from support.analysis import export, random_labels, read_table
from support.engine import EngineError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

SVG = "{http://www.w3.org/2000/svg}"


def fill(geometry, shape):
    y, x = np.mgrid[: shape[0], : shape[1]] + 0.5
    return vectorized.contains(geometry, x, y)


def fill_even_odd(rings, shape):
    return np.logical_xor.reduce([fill(geometries.Polygon(ring), shape) for ring in rings])


def read_geojson(path, shape):
    for feature in json.loads(path.read_bytes())["features"]:
        geometry = geometries.shape(feature["geometry"])
        assert geometry.is_valid
        assert all(part.exterior.is_ccw for part in getattr(geometry, "geoms", [geometry]))
        mask = fill(geometry, shape)
        assert geometry.area == mask.sum()
        yield feature["properties"]["name"], mask


def read_svg(path, shape):
    root = ElementTree.parse(path).getroot()
    assert root.get("viewBox") == f"0 0 {shape[1]} {shape[0]}"
    for element in root:
        assert element.get("fill-rule") == "evenodd"
        rings = [re.findall(r"(\d+),(\d+)", part) for part in element.get("d").split("Z")[:-1]]
        yield element.find(f"{SVG}title").text, fill_even_odd([np.array(r, int) for r in rings], shape)


def read_coco(path, shape):
    dataset = coco.COCO(path)
    for annotation in dataset.anns.values():
        mask = dataset.annToMask(annotation).astype(bool)
        rows, columns = ndimage.find_objects(mask.astype(int))[0]
        assert annotation["area"] == mask.sum()
        assert annotation["bbox"][:2] == [columns.start, rows.start]
        assert annotation["category_id"] in dataset.cats
        yield annotation["name"], mask


def read_rois(path, shape):
    for roi in roifile.ImagejRoi.fromfile(path):
        yield roi.name, fill_even_odd(roi.coordinates(multi=True), shape)


READERS = {".geojson": read_geojson, ".svg": read_svg, ".coco.json": read_coco, ".roi.zip": read_rois}


@pytest.fixture(params=READERS)
def round_trip(request, tmp_path):
    def there_and_back(labels, **options):
        path = export(labels, tmp_path / f"out{request.param}", **options)
        return list(READERS[request.param](path, labels.shape))

    return there_and_back


@pytest.mark.parametrize(
    ("shape", "sigma"),
    [((1, 1), 0), ((1, 9), 0), ((9, 1), 0), ((23, 31), 0), ((40, 70), 0.7), ((70, 135), 5)],
)
def test_filling_gives_the_same_pixels(round_trip, shape, sigma):
    labels = random_labels(1, shape, sigma)
    found = dict(round_trip(labels))
    assert list(found) == [f"Object {n}" for n in np.unique(labels[labels > 0])]
    for name, mask in found.items():
        assert np.array_equal(mask, labels == int(name.split()[1]))


def test_a_square_with_a_hole_has_area_84(round_trip):
    labels = np.pad(np.pad(np.zeros((4, 4), np.uint8), 3, constant_values=1), 2)
    ((_, mask),) = round_trip(labels)
    assert mask.sum() == 84


def test_no_objects_give_a_valid_file(round_trip):
    assert round_trip(np.zeros((3, 3), np.uint8)) == []


NAMES = [
    "=1+1",
    "<b>",
    'a,"b";\nc',
    "]]>&amp;",
    "../../x",
    "back\\slash",
    "Zellkern ä 细胞 🧫",
    "%s%n",
    "twin",
    "twin",
]


def test_names_stay_text(round_trip):
    labels = np.arange(1, len(NAMES) + 1, dtype=np.uint8)[None]
    assert [name for name, _ in round_trip(labels, names=dict(enumerate(NAMES, 1)))] == NAMES


def test_control_characters_spoil_no_file(round_trip):
    ((name, _),) = round_trip(np.ones((1, 1), np.uint8), names={1: "a\x01b"})
    assert name[::2] == "ab"


def test_names_are_no_formulas_and_no_paths(tmp_path):
    names = [*NAMES, "+1", "-1", "@a", " =1", "\tx"]
    labels = np.arange(1, len(names) + 1, dtype=np.uint8)[None]
    export(labels, tmp_path / "a.csv", tmp_path / "a.roi.zip", names=dict(enumerate(names, 1)))
    cells = [row["name"] for row in read_table(tmp_path / "a.csv")]
    assert cells == ["'=1+1", *NAMES[1:], "'+1", "'-1", "'@a", "' =1", "'\tx"]
    assert not any(
        re.search(r"[/\\]|\.\.", name) for name in zipfile.ZipFile(tmp_path / "a.roi.zip").namelist()
    )


def test_outlines_follow_the_pixels_edges(tmp_path):
    labels = np.zeros((6, 10), np.uint8)
    labels[1:4, 1:8] = 1
    (feature,) = json.loads(export(labels, tmp_path / "a.geojson", names={1: "A"}).read_text())["features"]
    assert feature["geometry"]["coordinates"] == [[[1, 1], [8, 1], [8, 4], [1, 4], [1, 1]]]
    assert feature["properties"] == {
        "objectType": "annotation",
        "name": "A",
        "color": [18, 52, 86],
        "label": 1,
    }


def test_coco_uses_run_lengths_for_holes_only(tmp_path):
    labels = np.array([[1, 1, 1, 2], [1, 0, 1, 2], [1, 1, 1, 2]], np.uint8)
    holed, solid = json.loads(export(labels, tmp_path / "a.coco.json").read_text())["annotations"]
    assert holed["segmentation"] == {"size": [3, 4], "counts": [0, 4, 1, 4, 3]}
    assert solid["segmentation"] == [[3, 0, 4, 0, 4, 3, 3, 3]]


def test_rois_reach_past_sixteen_bits(tmp_path):
    labels = np.zeros((2, 70000), np.uint8)
    labels[1, 69000:69010] = 1
    (roi,) = roifile.ImagejRoi.fromfile(export(labels, tmp_path / "a.roi.zip"))
    assert geometries.Polygon(roi.coordinates(multi=True)[0]).bounds == (69000, 1, 69010, 2)


@pytest.mark.parametrize("series", [False, True, "stack"])
def test_outlines_know_their_slice_or_time_point(tmp_path, series):
    labels = np.zeros((4, 3, 3), np.uint8)
    labels[[1, 3], 1, 1] = 5
    paths = [tmp_path / f"a{ending}" for ending in (".geojson", ".coco.json", ".roi.zip")]
    export(labels, *paths, series=series)
    features = json.loads(paths[0].read_text())["features"]
    planes = [(f["geometry"]["plane"]["z"], f["geometry"]["plane"]["t"]) for f in features]
    assert planes == ([(0, 1), (0, 3)] if series is True else [(1, 0), (3, 0)])
    assert [a["image_id"] for a in coco.COCO(paths[1]).anns.values()] == [2, 4]
    rois = roifile.ImagejRoi.fromfile(paths[2])
    assert [r.position for r in rois] == [2, 4]
    assert [(r.z_position, r.t_position) for r in rois] == [(z and z + 1, t and t + 1) for z, t in planes]


def test_each_plane_in_coco_has_a_name_of_its_own(tmp_path):
    labels = np.ones((3, 2, 2), np.uint8)
    files.write(tmp_path / "cells.nii.gz", labels, volume=True)
    images = coco.COCO(export(labels, tmp_path / "a.coco.json", image=tmp_path / "cells.nii.gz")).imgs
    assert [(i["file_name"], i["source"], i["slice"]) for i in images.values()] == [
        (f"cells_z000{z}.png", "cells.nii.gz", z) for z in (1, 2, 3)
    ]


def test_classes_reach_other_programs(tmp_path):
    paths = [tmp_path / f"a{ending}" for ending in (".geojson", ".coco.json", ".roi.zip")]
    labels = np.array([[1, 2, 3, 4]], np.uint8)
    export(labels, *paths, names={1: "a", 3: "c"}, classes={1: "Tumor", 2: "Tumor"})
    features = json.loads(paths[0].read_text())["features"]
    assert [f["properties"].get("classification") for f in features] == [{"name": "Tumor"}] * 2 + [None] * 2
    dataset = coco.COCO(paths[1])
    assert [c["name"] for c in dataset.cats.values()] == ["Tumor", "c", "object"]
    assert [a["category_id"] for a in dataset.anns.values()] == [1, 1, 2, 3]
    assert roifile.ImagejRoi.fromfile(paths[2])[1].properties == {"class": "Tumor", "label": 2}


def test_the_outline_alone_as_an_image(tmp_path):
    labels = random_labels(2, (70, 80), 4, (1, 2, 3))
    inner = sum(ndimage.binary_erosion(labels == n) for n in (1, 2, 3))
    found = files.read(export(labels, tmp_path / "a.png", outline=True), "labels").array
    assert np.array_equal(found, labels * (inner == 0))
    with pytest.raises(EngineError, match="a.csv"):
        export(labels, tmp_path / "a.csv", outline=True)
