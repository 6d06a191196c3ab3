"""What users stored with an earlier release opens whole."""

import hashlib
import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from support.releases import (
    TIME_STAMP,
    assert_holds,
    assert_projects_table,
    assert_same_entries,
    assert_same_table,
    is_misread,
    only,
    pixels_by_label,
    read_entries,
)
from tifffile import imread


def unpack(project):
    entries = read_entries(project)
    index = json.loads(entries.pop("project.json"))
    return index | {"objects": {entry["label"]: entry for entry in index["objects"]}}, entries


def test_each_project_gives_its_table_and_labels(release, cli, tmp_path):
    projects = sorted(tmp_path.glob("*.levelbrush"))
    assert projects
    for project in projects:
        cli("export", project, "-o", "out.csv", "-o", "out.tif")
        assert_projects_table(tmp_path / "out.csv", release, project.stem)
        if (labels := tmp_path / f"{project.stem}-labels.tif").exists():
            assert np.array_equal(imread(tmp_path / "out.tif"), imread(labels)), project.name


def test_a_project_that_is_stored_again_keeps_all_that_it_held(release, cli, tmp_path):
    for project in sorted(tmp_path.glob("*.levelbrush")):
        cli("export", project, "-o", f"again-{project.name}")
        (old, old_maps), (new, maps) = unpack(project), unpack(tmp_path / f"again-{project.name}")
        if is_misread(release, project.stem):
            old = {key: old[key] for key in ("objects", "model") if key in old}
        else:
            del old["program"], old["version"], old["image"]["path"]
            assert_same_entries(maps, old_maps)
        assert_holds(new, old, project.name)
        cli("export", f"again-{project.name}", "-o", "out.csv")
        assert_projects_table(tmp_path / "out.csv", release, project.stem)


def test_the_recipe_keeps_its_meaning(release, cli, tmp_path):
    """The model may get better, so its outlines need not be the very same."""
    recipe = json.loads((tmp_path / "recipe.json").read_text())
    cli("batch", "recipe.json", "wells", "-o", "again")
    old, new = tmp_path / "results", tmp_path / "again"
    assert {path.name for path in old.iterdir()} <= {path.name for path in new.iterdir()}
    for path in old.glob("*.png"):
        labels, wanted = np.array(Image.open(new / path.name)), np.array(Image.open(path))
        assert labels.max() == wanted.max()
        if recipe["seeding"]["method"] == "find":  # which numbers them by their likeness
            partners = [np.bincount(wanted[labels == label]).argmax() for label in range(labels.max() + 1)]
            labels = np.take(partners, labels)
        assert (labels != wanted).sum() < 0.03 * (wanted > 0).sum()

    header, *rows = (new / "measurements.csv").read_text().splitlines()
    assert header.startswith((old / "measurements.csv").read_text().splitlines()[0])
    first = dict(zip(header.split(","), rows[0].split(","), strict=True))
    assert first["unit"] == recipe["unit"]
    assert float(first["area"]) == pytest.approx(int(first["pixels"]) * recipe["spacing"][0] ** 2, rel=1e-9)


def move_records(release, study):
    """Makes the records what the release would have written here, if they depend on the inputs' paths."""
    if not (release / "fingerprinted.txt").exists():
        return
    start = (release / "fingerprinted.txt").read_text()

    def fingerprint(image, folder):
        text = f"{start}\n{image.name}\n{folder}/wells/{image.name}\n{image.stat().st_size} {TIME_STAMP}.0"
        return hashlib.sha256(text.encode()).hexdigest().encode()

    for image in (study / "wells").iterdir():
        record = study / "results/.levelbrush-batch" / image.stem
        stored, rest = record.read_bytes().split(b"\n", 1)
        assert stored == fingerprint(image, "/study")
        record.write_bytes(fingerprint(image, study) + b"\n" + rest)


def test_a_resumed_batch_keeps_its_images_and_gives_the_same_table(release, cli, tmp_path):
    move_records(release, tmp_path)
    results = tmp_path / "results"
    (results / "measurements.csv").unlink()
    before = {path: path.stat().st_mtime_ns for path in results.glob("[!.]*")}

    report = cli.json("batch", "recipe.json", "wells", "-o", "results")
    assert (report["kept"], report["done"], report["failed"]) == (2, 0, 0)
    assert before == {path: path.stat().st_mtime_ns for path in before}
    assert_same_table(results / "measurements.csv", release / "study/results/measurements.csv")


@only("1.1")
def test_a_resumed_batch_knows_its_own_files_and_redoes_a_changed_image(release, cli, tmp_path):
    os.utime(tmp_path / "wells/a.png")
    report = cli.json("batch", "recipe.json", "wells", "-o", "results")
    assert (report["kept"], report["done"], report["failed"]) == (1, 1, 0)


@only("1")
def test_a_resumed_batch_takes_in_a_new_image_and_redoes_a_changed_one(release, cli, tmp_path):
    move_records(release, tmp_path)
    shutil.copy(tmp_path / "wells/b.png", tmp_path / "wells/c.png")
    os.utime(tmp_path / "wells/a.png")

    # Release 1.0 kept no checksum of its projects, and any of them may have been corrected by hand.
    command = "batch", "recipe.json", "wells", "-o", "results"
    assert "a.levelbrush" in cli(*command, status=1).stderr
    project = "results/a.levelbrush"
    assert (tmp_path / project).read_bytes() == (release / "study" / project).read_bytes()

    (tmp_path / project).unlink()
    report = cli.json(*command)
    assert (report["kept"], report["done"], report["failed"], report["objects"]) == (2, 1, 0, 5)
    assert pixels_by_label(tmp_path / "results/measurements.csv").keys() == {"1", "2"}


def test_the_recovery_copy_is_a_project(release, cli, tmp_path):
    (copy,) = (tmp_path / "state").rglob("*.levelbrush")
    cli("export", copy, "-o", "out.tif")
    assert np.array_equal(imread(tmp_path / "out.tif"), imread(tmp_path / "recovered-labels.tif"))
