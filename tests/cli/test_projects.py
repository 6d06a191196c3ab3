import hashlib
import io
import json
import os
import random
import subprocess
import zipfile

import numpy as np
import pytest
from support import samples
from support.analysis import read_table
from support.paths import CLI

tifffile = pytest.importorskip("tifffile")


def as_tiff(array):
    stream = io.BytesIO()
    tifffile.imwrite(stream, array)
    return stream.getvalue()


def version_1(scene):
    """Made without the program, as docs/projects.md has it. Later releases must still open this."""
    strokes = scene.seeds.copy()
    strokes[0] = 255
    index = {
        "format": "levelbrush-project",
        "version": 1,
        "program": "Levelbrush 1.1.0",
        "image": {
            "relative_path": "image.png",
            "path": "/where/it%25was/image.png",
            "checksum": "sha256:" + hashlib.sha256(scene.image.tobytes()).hexdigest(),
            **{"width": 110, "height": 70, "depth": 1, "frames": 1, "spacing": [1, 1, 1], "unit": "px"},
        },
        "slices_are_frames": False,
        "frame": 1,
        "channel": 1,
        "spacing": [0.5, 0.5, 1],
        "unit": "mm",
        "model": {"name": "drlse", "settings": {"alpha": 2.5, "normalize": True}},
        "filtered": "filtered.tif",
        "filters": [{"name": "gaussian", "settings": {"sigma": 2}}],
        "objects": [{"label": 2, "name": "Kern 核", "color": "#102030", "hidden": False, "locked": True}],
        "rulers": [{"frame": 1, "plane": "xy", "from": [1.25, 2, 0.5], "to": [130, -4, 0.5]}],
        "frames": [
            {
                **{"frame": 1, "due": "correction", "region": [0, 0, 0, 110, 70, 1]},
                **{"strokes": "1/strokes.tif", "answered": "1/strokes.tif", "labels": "1/labels.tif"},
            }
        ],
    }
    parts = {"1/strokes.tif": strokes, "1/labels.tif": scene.truth.astype(np.uint8), "filtered.tif": strokes}
    return index, {name: as_tiff(array) for name, array in parts.items()}


def pack(path, index, parts):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", index if isinstance(index, str) else json.dumps(index))
        for name, content in parts.items():
            archive.writestr(name, content)


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(parts.pop("project.json")), parts


def test_version_1_opens_and_is_written_back(cli, scene):
    index, parts = version_1(scene)
    pack(scene.folder / "old.levelbrush", index, parts)
    assert cli("export", "old.levelbrush", "-o", "a.png", "-o", "a.csv", "-o", "new.levelbrush").stderr == ""
    assert np.array_equal(scene.read("a.png"), scene.truth)
    row = read_table(scene.folder / "a.csv")[1]
    assert (row["name"], float(row["area"]), row["unit"]) == ("Kern 核", (scene.truth == 2).sum() / 4, "mm")

    again, new_parts = unpack(scene.folder / "new.levelbrush")
    assert all(again[key] == index[key] for key in ("frames", "channel", "spacing", "filters", "rulers"))
    assert again["objects"][1] == index["objects"][0] and again["model"]["settings"]["alpha"] == 2.5
    for name in parts:
        assert np.array_equal(*(tifffile.imread(io.BytesIO(each[name])) for each in (parts, new_parts)))


def test_only_some_objects_are_exported(cli, scene):
    pack(scene.folder / "a.levelbrush", *version_1(scene))
    cli("export", "a.levelbrush", "--only", "2", "-o", "a.png")
    assert np.array_equal(scene.read("a.png"), 2 * (scene.truth == 2))
    assert "no object 9" in cli("export", "a.levelbrush", "--only", "2,9", "-o", "b.png", status=1).stderr
    for wrong in ("", "1,", "liver"):
        cli("export", "a.levelbrush", "--only", wrong, "-o", "b.png", status=2)


def test_newer_version_is_refused_by_name(cli, scene):
    index = {"format": "levelbrush-project", "version": 3, "program": "Levelbrush 7.1"}
    pack(scene.folder / "new.levelbrush", index, {})
    message = cli("export", "new.levelbrush", "-o", "a.png", status=1).stderr
    assert all(word in message for word in ("new.levelbrush", "newer", "version 3", "Levelbrush 7.1"))


@pytest.mark.parametrize("moved", ["folder", "project", "both, flattened"])
def test_image_is_found_after_a_move(cli, scene, moved):
    study, image = scene.folder / "study", os.fsdecode(b"50% \xe4.png")
    (study / "work").mkdir(parents=True)
    (scene.folder / "image.png").rename(study / image)
    project = study / "work/a.levelbrush"
    cli("segment", study / image, "--seeds", "seeds.png", "--device", "cpu", "-o", project, "-o", "a.csv")

    if moved == "folder":
        project = study.rename(scene.folder / "elsewhere") / "work/a.levelbrush"
    else:
        project = project.rename(scene.folder / "renamed.zip")
    if moved == "both, flattened":
        (study / image).rename(scene.folder / image)
    assert cli("export", project, "-o", "b.csv").stderr == ""
    assert scene.contents()["a.csv"] == scene.contents()["b.csv"]


def test_changed_or_missing_image(cli, scene):
    cli(*scene.segment, "-o", "a.levelbrush", "-o", "a.png")
    assert "--force" in cli("export", "a.levelbrush", "-o", "image.png", status=1).stderr
    scene.write("image.png", 255 - scene.image)
    assert "not those" in cli("export", "a.levelbrush", "-o", "b.csv").stderr

    (scene.folder / "image.png").rename(scene.folder / "other.png")
    assert "not found" in cli("export", "a.levelbrush", "-o", "b.png").stderr
    assert np.array_equal(scene.read("a.png"), scene.read("b.png"))
    cli("export", "a.levelbrush", "--image", "other.png", "-o", "b.levelbrush")
    assert unpack(scene.folder / "b.levelbrush")[0]["image"]["relative_path"] == "other.png"


def test_no_patient_identifier(cli, scene):
    pytest.importorskip("pydicom")
    tags = {"PatientName": "Doe^Jane", "PatientID": "X4711", "SeriesInstanceUID": "1.2.3.98765"}
    samples.write_dicom(scene.folder / "scan.dcm", scene.image, **tags)
    cli("export", "seeds.png", "--image", "scan.dcm", "-o", "a.levelbrush")
    stored = repr(unpack(scene.folder / "a.levelbrush"))
    assert "scan.dcm" in stored and not any(value in stored for value in tags.values())


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    2,
    70,
    2**20,
    2**31,
    2**63,
    1e308,
    "",
    "%",
    "%00",
    "/",
    "1/labels.tif",
    [],
    {},
]


def mutate(node, rng):
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if node[key] and isinstance(node[key], dict | list) and rng.random() < 0.85:
        mutate(node[key], rng)
    elif rng.random() < 0.2:
        del node[key]
    else:
        node[key] = rng.choice(ODD_VALUES)


def spoil(content, rng):
    at = rng.randrange(len(content))
    return content[:at] + rng.randbytes(rng.choice([0, 1, 4])) + content[at + rng.choice([1, 4, 10**6]) :]


def test_damaged_projects_give_errors(scene):
    """LEVELBRUSH_FUZZ_ROUNDS makes this a longer search."""
    path = scene.folder / "a.levelbrush"
    statuses = set()
    for seed in range(int(os.environ.get("LEVELBRUSH_FUZZ_ROUNDS", 80))):
        rng = random.Random(seed)
        index, parts = version_1(scene)
        for _ in range(rng.randrange(4)):
            mutate(index, rng)
        if seed % 8 == 0:
            name = rng.choice(list(parts))
            parts[name] = spoil(parts[name][:300], rng) + parts[name][300:]
        if seed % 8 == 1:
            index = "[" * 10**6 if seed == 1 else spoil(json.dumps(index).encode(), rng).decode("latin-1")
        pack(path, index, parts)
        if seed % 8 == 2:
            path.write_bytes(spoil(path.read_bytes(), rng))

        outputs = ["-o", "b.levelbrush"] if seed % 3 else ["-o", "b.csv"]
        environment = os.environ | {"G_DEBUG": "fatal-warnings"}
        done = subprocess.run(
            [CLI, "export", path, *outputs],
            cwd=scene.folder,
            env=environment,
            capture_output=True,
            timeout=120,
        )
        lines = done.stderr.splitlines()
        assert done.returncode in (0, 1), (seed, done.stderr)
        assert all(line.startswith(b"levelbrush-cli: ") for line in lines), (seed, done.stderr)
        statuses.add(done.returncode)
    assert statuses == {0, 1}
