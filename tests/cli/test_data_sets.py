"""Several projects as one table and one COCO file."""

import csv
import json

import numpy as np
import pytest
import tifffile
from pycocotools.coco import COCO

IMAGES = {"a/1.tif": (30, 40), "b/1.tif": (50, 20), "b/stack.tif": (3, 20, 30)}
PROJECTS = [name.replace(".tif", ".levelbrush") for name in IMAGES]


@pytest.fixture
def truth(cli, tmp_path):
    """The labels of each plane, by the name that COCO should give it."""
    planes = {}
    for index, (name, shape) in enumerate(IMAGES.items()):
        labels = np.zeros(shape, np.uint8)
        labels[..., 2:9, 2 : 9 + index] = 1
        labels[..., 4:6, 4:6] = 0
        labels[..., 12 : 15 + index, 11:18] = 2
        (tmp_path / name).parent.mkdir(exist_ok=True)
        tifffile.imwrite(tmp_path / name, labels * 50, photometric="minisblack")
        tifffile.imwrite(tmp_path / "labels.tif", labels, photometric="minisblack")
        cli("export", "labels.tif", "--image", name, "-o", PROJECTS[index])
        if labels.ndim == 2:
            planes[name] = labels
        else:
            planes |= {f"b/stack_z{z + 1:04}.png": plane for z, plane in enumerate(labels)}
    return planes


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_projects_make_one_table_and_one_coco_file(cli, tmp_path, truth):
    report = cli.json("export", *PROJECTS, "-o", "all.csv", "-o", "all.coco.json")
    assert (report["objects"], report["inside"]) == (6, sum(np.count_nonzero(p) for p in truth.values()))

    coco = COCO(tmp_path / "all.coco.json")
    assert [image["file_name"] for image in coco.imgs.values()] == list(truth)
    assert list(coco.anns) == list(range(1, 11)) and list(coco.cats) == [1]
    for image in coco.imgs.values():
        drawn = sum(coco.annToMask(each) * each["label"] for each in coco.imgToAnns[image["id"]])
        assert np.array_equal(drawn, truth[image["file_name"]])

    rows = read_rows(tmp_path / "all.csv")
    for name, project in zip(IMAGES, PROJECTS, strict=True):
        cli("export", project, "-o", "one.csv")
        alone = read_rows(tmp_path / "one.csv")
        assert [{key: row[key] for key in alone[0]} for row in rows if row["file"] == name] == alone

    cli("export", "all.coco.json", "--image", "b/1.tif", "-o", "back.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "back.tif"), truth["b/1.tif"])


def test_nothing_is_left_out_or_mixed_up_silently(cli, tmp_path, truth):
    assert "several images" in cli("export", *PROJECTS, "-o", "all.geojson", status=1).stderr
    assert "1#2.tif" in cli("export", PROJECTS[0], PROJECTS[0], "-o", "twice.coco.json").stderr
    images = json.loads((tmp_path / "twice.coco.json").read_text())["images"]
    assert [image["file_name"] for image in images] == ["1.tif", "1#2.tif"]

    (tmp_path / PROJECTS[1]).write_bytes(b"PK")
    assert PROJECTS[1] in cli("export", *PROJECTS, "-o", "all.coco.json", status=1).stderr
    assert not (tmp_path / "all.coco.json").exists()


def test_a_folders_scale_holds_for_its_uncalibrated_images_of_that_size(cli, tmp_path, truth):
    for folder in "ab":
        (tmp_path / folder / ".levelbrush.ini").write_text("[Notes]\nscale-40x30=0.5;0.5;um;\n")
    assert "0.5 µm" in cli("export", *PROJECTS[:2], "-o", "all.csv").stderr
    rows = read_rows(tmp_path / "all.csv")
    assert [(row["unit"], float(row["area"])) for row in rows[::2]] == [("um", 45 / 4), ("px", 52)]

    cli("export", PROJECTS[0], "--spacing", "2,2", "--unit", "mm", "-o", "own.csv")
    assert float(read_rows(tmp_path / "own.csv")[0]["area"]) == 45 * 4
    cli("segment", "a/1.tif", "--labels", PROJECTS[0], "-o", "kept.csv")
    assert float(read_rows(tmp_path / "kept.csv")[0]["area"]) == 45 / 4
    cli("mean", "a/1.tif", "--radius", 1, "-o", "smooth.tif")
    for path in "a/1.tif", "smooth.tif":
        report = cli.json("info", path)
        assert (report["spacing"][:2], report["unit"]) == ([0.5, 0.5], "um")


def test_the_folders_classes_keep_their_ids_in_any_part_of_it(cli, tmp_path, truth):
    (tmp_path / "b/.levelbrush.ini").write_text("[Notes]\nclasses=#ff0000 sea bird;#00ff00 object;\n")
    cli("export", *PROJECTS[1:], "-o", "b.coco.json")
    coco = COCO(tmp_path / "b.coco.json")
    assert {key: each["name"] for key, each in coco.cats.items()} == {1: "sea bird", 2: "object"}
    assert {each["category_id"] for each in coco.anns.values()} == {2}
