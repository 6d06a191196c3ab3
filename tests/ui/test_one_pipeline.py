"""The window, the commands, a batch and Python give the same results for the same work."""

import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from support.analysis import read_table
from support.paths import BUILD, ROOT
from support.window import scenes
from support.window.scenes import HEIGHT, WIDTH

DISCS = [scenes.disc(50, 60, 30), scenes.disc(108, 70, 30), scenes.disc(185, 120, 22)]
CPU = ("--device", "cpu")


def python(folder, code):
    env = os.environ | {"PYTHONPATH": str(ROOT / "python"), "LEVELBRUSH_BUILD": str(BUILD)}
    script = f"import levelbrush, pandas\nimage = levelbrush.open('image.tif')\n{code}"
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=env, check=True)


def start(launch, tmp_path, *arguments, env=None):
    """On the CPU, since devices differ in their rounding."""
    values = scenes.noisy(600 + 900.0 * np.any(DISCS, axis=0), 150).astype(np.uint16)
    scenes.save(tmp_path / "image.tif", values, imagej=True, resolution=(4, 4), metadata={"unit": "um"})
    return launch(
        "image.tif", *arguments, env={"CUDA_VISIBLE_DEVICES": "", "LEVELBRUSH_OPENCL": "none"} | (env or {})
    )


def export(app, name):
    app.export(app.home / f"{name}.tif")
    app.export(app.home / f"{name}.csv", "Measurements (CSV)…")


def assert_all_alike(folder, names, count):
    labels = [scenes.load(folder / f"{name}.tif") for name in names]
    tables = [read_table(folder / f"{name}.csv") for name in names]
    assert len(tables[0]) == count and tables[0][0]["unit"] == "um"
    assert all(np.array_equal(each, labels[0]) for each in labels)
    assert all(each == tables[0] for each in tables)
    return labels[0]


def test_strokes_and_then_a_correction(launch, cli, tmp_path):
    seeds = (scenes.disc(50, 60, 5) + 2 * scenes.disc(108, 70, 5)).astype(np.uint8)
    scenes.save(tmp_path / "seeds.png", seeds)
    app = start(launch, tmp_path, "--seeds", "seeds.png")
    app.wait_rest()
    export(app, "window")

    cli("segment", "image.tif", "--seeds", "seeds.png", *CPU, "-o", "command.tif", "-o", "command.csv")
    recipe = {"version": 1, "seeding": {"method": "files", "seeds": "seeds.png"}, "exports": [".tif", ".csv"]}
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    cli("batch", "recipe.json", "image.tif", *CPU, "-o", "batch")
    python(
        tmp_path,
        "labels = levelbrush.segment(image, 'seeds.png', device='cpu')\n"
        "for name in ('python.tif', 'python.csv'): levelbrush.save(name, labels, image)\n"
        "pandas.DataFrame(levelbrush.measure(labels, image)).to_csv('frame.csv', index=False)",
    )
    first = assert_all_alike(tmp_path, ["window", "command", "batch/image", "python"], 2)
    assert scenes.dice(first > 0, DISCS[0] | DISCS[1]) > 0.97
    for row, expected in zip(
        *(read_table(tmp_path / f"{name}.csv") for name in ("frame", "window")), strict=True
    ):
        assert list(row) == list(expected)
        assert float(row["perimeter"]) == pytest.approx(float(expected["perimeter"]), rel=1e-11)

    scenes.save(tmp_path / "more.png", seeds + 3 * scenes.disc(185, 120, 5).astype(np.uint8))
    app.menu("Main Menu", "Import", "Strokes…")
    app.choose_file("Import Strokes", tmp_path / "more.png")
    app.wait_main_window()
    app.click("Objects")
    app.wait_text("3 objects")
    app.wait_rest()
    export(app, "window-2")
    outputs = ["-o", "command-2.tif", "-o", "command-2.csv"]
    cli("segment", "image.tif", "--labels", "command.tif", "--seeds", "more.png", *CPU, *outputs)
    python(
        tmp_path,
        "labels = levelbrush.segment(image, 'more.png', labels='python.tif', device='cpu')\n"
        "for name in ('python-2.tif', 'python-2.csv'): levelbrush.save(name, labels, image)",
    )
    second = assert_all_alike(tmp_path, ["window-2", "command-2", "python-2"], 3)
    assert np.array_equal(second * (second != 3), first)


def test_a_saved_recipe_repeats_find_objects(launch, cli, tmp_path):
    app = start(launch, tmp_path)
    app.click("Objects")
    app.click("Find Objects")
    app.click("By Threshold")
    app.click("Refine With the Model", "switch")
    app.wait_text("3 proposals")
    app.click("Accept")
    app.wait_text("3 objects")
    export(app, "window")

    app.menu("Main Menu", "Save Recipe…")
    app.click("Save…")
    app.choose_file("Save Recipe As", tmp_path / "recipe.json")
    app.wait((tmp_path / "recipe.json").exists, "the recipe")
    recipe = json.loads((tmp_path / "recipe.json").read_text())
    (tmp_path / "recipe.json").write_text(json.dumps(recipe | {"exports": [".tif", ".csv"]}))
    cli("batch", "recipe.json", "image.tif", *CPU, "-o", "batch")
    assert_all_alike(tmp_path, ["window", "batch/image"], 3)


def test_a_time_point_with_background_strokes_alone_gets_no_object(launch, tmp_path):
    film = scenes.noisy(60 + 130.0 * np.array([DISCS[0]] * 2), 4).astype(np.uint8)
    seeds = np.zeros((2, HEIGHT, WIDTH), np.uint8)
    seeds[0, 58:63, 48:53], seeds[1, 150:155, 10:200] = 1, 255
    for name, pixels in [("film.tif", film), ("seeds.tif", seeds)]:
        scenes.save(tmp_path / name, pixels, imagej=True, metadata={"axes": "TYX"})
    app = launch("film.tif", "--seeds", "seeds.tif")
    app.wait_rest()
    labels = scenes.load(app.export(tmp_path / "labels.tif"))
    assert scenes.dice(labels[0] == 1, DISCS[0]) > 0.97 and not labels[1].any()


def test_the_network_serves_the_window_as_it_does_the_command(launch, cli, tmp_path, weights):
    scenes.save(tmp_path / "seeds.png", scenes.disc(50, 60, 3).astype(np.uint8))
    app = start(launch, tmp_path, "--seeds", "seeds.png", env=weights)
    app.wait_rest()
    export(app, "window")
    app.key("ctrl+s")
    app.choose_file("Save Project", tmp_path / "window.levelbrush")
    app.wait((tmp_path / "window.levelbrush").exists, "the project")

    report = cli.json(
        "segment", "image.tif", "--seeds", "seeds.png", *CPU, "-o", "command.tif", "-o", "command.csv"
    )
    assert_all_alike(tmp_path, ["window", "command"], 1)
    index = json.loads(zipfile.ZipFile(tmp_path / "window.levelbrush").read("project.json"))
    assert index["network"] == report["network"] == cli.json("network")["name"]


def test_missing_weights_are_offered_with_their_size(launch, tmp_path):
    app = start(launch, tmp_path)
    app.click("Contour")
    app.click("Download…")
    app.wait_text(r"takes 155.*\sMB")
