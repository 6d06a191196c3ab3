"""segment --find, recipes of version 2, and --network."""

import json
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image
from support.analysis import read_table
from support.crowd import WIDTH, count_matches, crowd, dividing_cells

PIXELS, DISCS, BARS = crowd()
OFF = ("--network", "off")


@pytest.fixture(autouse=True)
def image(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "a.png")


def batch(cli, recipe, *arguments, **options):
    (cli.folder / "recipe.json").write_text(json.dumps(recipe))
    return cli("batch", "recipe.json", "a.png", "-o", "out", "--json", *arguments, **options)


@pytest.mark.parametrize("kind", [DISCS, BARS], ids=["discs", "bars"])
def test_three_examples_give_their_kind_and_stay_as_they_are(cli, tmp_path, kind):
    examples = kind * np.isin(kind, [2, 9, 15])
    Image.fromarray(examples).save(tmp_path / "examples.png")
    report = cli.json("segment", "a.png", "--labels", "examples.png", "--find", *OFF, "-o", "found.tif")
    found = tifffile.imread(tmp_path / "found.tif")
    assert report["objects"] == count_matches(found, kind) == kind.max()
    assert np.array_equal(found * (found <= 15), examples) and report["network"] is None


def test_a_higher_likeness_finds_fewer(cli):
    counts = [cli.json("segment", "a.png", "--find", "--likeness", x, *OFF)["objects"] for x in (0, 0.5, 1)]
    assert counts[0] >= counts[1] > counts[2]


def test_the_shortest_recipe_is_segment_find(cli, tmp_path):
    cli("segment", "a.png", "--find", *OFF, "-o", "found.tif")
    batch(cli, {"version": 2}, *OFF)
    found = tifffile.imread(tmp_path / "found.tif")
    assert np.array_equal(found, tifffile.imread(tmp_path / "out/a.tif"))
    assert count_matches(found, DISCS) == DISCS.max()


@pytest.mark.parametrize("seeding", [{}, {"method": "threshold", "objects": "bright", "level": 145}])
def test_nothing_is_found_in_a_region_that_is_left_out(cli, tmp_path, seeding):
    batch(cli, {"version": 2, "seeding": seeding | {"leave_out": [0, 192, WIDTH, 500]}, "model": None}, *OFF)
    found = tifffile.imread(tmp_path / "out/a.tif")
    assert not found[192:].any() and count_matches(found, DISCS) == DISCS[:192].max()


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"version": 1, "seeding": {"method": "find"}}, '"version": 2'),
        ({"version": 1, "seeding": {"leave_out": [0, 0, 5, 5]}}, '"version": 2'),
        ({"version": 2, "seeding": {"leave_out": [0, 0, 5]}}, "leave_out"),
        ({"version": 2, "seeding": {"leave_out": [0, 0, 1e30, 1]}}, "leave_out"),
        ({"version": 2, "seeding": {"likeness": 2}}, "likeness"),
        ({"version": 2, "seeding": {"examples": {}}}, "recipe.json"),
        ({"version": 2, "model": {"name": "drlse"}}, "model"),
    ],
)
def test_a_wrong_recipe_is_refused(cli, recipe, cause):
    assert cause in batch(cli, recipe, status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ("--likeness", 0.5, "--labels", "a.png"),
        ("--find", "--likeness", "nan"),
        ("--find", "--network", "yes"),
    ],
)
def test_wrong_usage(cli, arguments):
    assert "needs" in cli("segment", "a.png", "--json", *arguments, status=2).stderr


def test_without_the_weights_only_on_fails(cli):
    assert cli.json("segment", "a.png", "--find")["network"] is None
    done = cli("segment", "a.png", "--find", "--network", "on", "--json", status=1)
    assert "network --fetch" in done.stderr
    assert "network --fetch" in batch(cli, {"version": 1}, "--network", "on", status=1).stderr


def test_the_network_is_named_where_it_is_used(cli, tmp_path, weights):
    name = cli.json("network")["name"]
    Image.fromarray(PIXELS[:96, :128]).save(tmp_path / "a.png")
    assert json.loads(batch(cli, {"version": 1}).stdout)["network"] is None
    assert json.loads(batch(cli, {"version": 2}, *OFF).stdout)["network"] is None
    report = json.loads(batch(cli, {"version": 2}).stdout)
    assert (report["network"], report["kept"]) == (name, 0)


def test_tracks_have_parents_times_and_speeds_in_every_result(cli, tmp_path):
    film, seeds = dividing_cells()
    calibration = {"axes": "TYX", "finterval": 10, "unit": "um"}
    tifffile.imwrite(tmp_path / "film.tif", film, imagej=True, resolution=(2, 2), metadata=calibration)
    Image.fromarray(seeds).save(tmp_path / "seeds.png")
    outputs = ["-o", "a.csv", "-o", "a.ctc.zip", "-o", "a.levelbrush"]
    cli("segment", "film.tif", "--seeds", "seeds.png", "--track", "--find", *OFF, *outputs)

    rows = read_table(tmp_path / "a.csv")
    assert {row["label"]: row["parent"] for row in rows if row["parent"]} == {"7": "1", "8": "1"}
    drifting = [row for row in rows if row["label"] == "5"]
    assert [float(row["time"]) for row in drifting] == [0, 10, 20, 30, 40, 50]
    assert drifting[0]["speed"] == "" and drifting[0]["time_unit"] == "s"
    assert [float(row["speed"]) for row in drifting[1:]] == pytest.approx([0.1] * 5, abs=0.01)

    lines = zipfile.ZipFile(tmp_path / "a.ctc.zip").read("res_track.txt").decode().splitlines()
    assert {"1 0 2 0", "5 0 5 0", "7 3 5 1", "8 3 5 1", "9 5 5 0"} < set(lines)
    cli("export", "a.levelbrush", "-o", "b.csv")
    assert read_table(tmp_path / "b.csv") == rows
    assert "one time point" in cli("segment", "a.png", "--find", "-o", "b.ctc.zip", status=1).stderr
