"""Files of objects from other programs, against the figures that other readers gave for them."""

import csv
from pathlib import Path

import nrrd
import numpy as np
import pydicom
import pytest
from pycocotools.coco import COCO
from support import files, objects
from support.analysis import read_table

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

# The table adds up this ROI's two contours, of 2401 and 958 pixels. They lie in one slice, the
# second inside the first, where it is a hole.
HOLES = {"dicom-rt/series/rt.dcm": 958}


def read_row(folder, row):
    """The objects of a row's file, on its image: a path, a name and a size, or nothing."""
    image, _, size = row["image"].partition(" ")
    if size:
        width, height = map(int, size.split("x"))
        return objects.read(folder / row["file"], (height, width), name=image)
    return objects.read(folder / row["file"], folder / image if image else None)


def read_whole_masks(path, image):
    """Each object of a file in which they overlap, by another reader."""
    if path.suffix == ".json":
        dataset = COCO(path)
        (key,) = (i for i, entry in dataset.imgs.items() if image.startswith(entry["file_name"]))
        return [dataset.annToMask(annotation) > 0 for annotation in dataset.imgToAnns[key]]
    if path.suffix == ".nrrd":
        layers, header = nrrd.read(str(path))
        keys = [name.removesuffix("Layer") for name in header if name.endswith("_Layer")]
        return [layers[int(header[k + "Layer"])].T == int(header[k + "LabelValue"]) for k in keys]

    seg = pydicom.dcmread(path)
    groups = seg.PerFrameFunctionalGroupsSequence
    _, slices = np.unique([g.PlanePositionSequence[0].ImagePositionPatient[2] for g in groups], False, True)
    masks = np.zeros((len(seg.SegmentSequence), slices.max() + 1, seg.Rows, seg.Columns), bool)
    for group, z, frame in zip(groups, slices, seg.pixel_array, strict=True):
        masks[group.SegmentIdentificationSequence[0].ReferencedSegmentNumber - 1, z] = frame
    return list(masks)


def check_objects(folder, row, names, pixels):
    found = read_row(folder, row)
    assert len(found.names) == int(row["objects"])
    assert not found.warns("resampled")
    assert not found.warns("another scan")
    if found.film is None:
        labels = files.read(folder / row["image"], "labels").array
        assert [f"{number}={name}" for number, name in found.names.items()] == names
        assert [(labels == number).sum() for number in found.names] == pixels
        return

    assert not row["names"] or list(found.names.values()) == names
    if found.warns("overlap:"):
        masks = read_whole_masks(folder / row["file"], row["image"])
        assert [mask.sum() for mask in masks] == pixels
        assert np.array_equal(found.labels, objects.smaller_on_top(masks))
    else:
        assert found.pixels == [count - 2 * HOLES.get(row["file"], 0) for count in pixels]


def check_command(cli, folder, row):
    """`export` gives the objects that the engine does."""
    found, path = read_row(folder, row), folder / row["file"]
    image, _, size = row["image"].partition(" ")
    if size:
        image = cli.folder / Path(image).with_suffix(".png").name
        files.write(image, np.zeros(found.labels.shape, np.uint8))
    arguments = (
        [folder / image, path]
        if found.film is None
        else [path, "--image", folder / image]
        if image
        else [path]
    )
    done = cli("export", *arguments, "-o", "a.csv")
    table = {int(line["label"]): line for line in read_table(cli.folder / "a.csv")}
    pixels = found.pixels if found.film is not None else map(int, row["pixels"].split(";"))
    for (label, name), count in zip(found.names.items(), pixels, strict=True):
        if count > 0:
            assert (table[label]["name"], int(table[label]["pixels"])) == (name, count)
    assert all(warning in done.stderr for warning in found.warnings)


def test_every_row_holds(test_data, cli):
    folder = test_data / "vendors"
    with open(folder / "annotations.tsv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows
    for row in rows:
        names, pixels = row["names"].split(";"), [int(count) for count in row["pixels"].split(";")]
        if objects.is_object_file(folder / row["file"]):
            check_objects(folder, row, names, pixels)
            check_command(cli, folder, row)
        else:
            numbers, counts = np.unique(files.read(folder / row["file"], "labels").array, return_counts=True)
            assert (list(map(str, numbers[1:])), list(counts[1:])) == (names, pixels)
