import json

import numpy as np
import pytest
import tifffile
from support import files, films, maths
from support.analysis import ball, read_table


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


def test_labels_table_and_report_agree(cli, scene):
    report = cli.json(*scene.segment, "-o", "a.png", "-o", "a.csv", "--phi", "phi.tif")
    labels = scene.read("a.png")
    assert min(dice(labels == n, scene.truth == n) for n in (1, 2)) > 0.97
    assert np.array_equal(scene.read("phi.tif", "image") > 0, labels > 0)
    assert (report["device"], report["objects"], report["inside"]) == ("cpu", 2, (labels > 0).sum())
    assert report["steps"] > 0 and report["seconds"] > 0
    assert sum(float(row["area"]) for row in read_table(scene.folder / "a.csv")) == report["inside"]


def test_drlse_takes_its_flags(cli, scene):
    flags = "--model drlse --exact --steps 10 --mu 0.1 --lambda 4 --alpha -1.5 --dt 2 --sigma 1.5 --c0 3"
    assert cli.json(*scene.segment, *flags.split(), "--phi", "phi.tif")["steps"] == 10
    edges = maths.edge_indicator(scene.image, 1.5)
    expected = maths.drlse(edges, scene.seeds > 0, 10, mu=0.1, lam=4, alpha=-1.5, dt=2, c0=3)
    assert np.abs(scene.read("phi.tif", "image") - expected).max() < 2e-3


@pytest.mark.parametrize("flag", ["--seeds", "--init"])
def test_plain_mask_is_one_object_unless_split(cli, scene, flag):
    scene.write("mask.png", np.uint8(255) * ((scene.seeds if flag == "--seeds" else scene.truth) > 0))
    command = ["segment", "image.png", flag, "mask.png", "--device", "cpu"]
    assert cli.json(*command)["objects"] == 1
    assert cli.json(*command, "--split")["objects"] == 2


def test_channel_decides(cli, scene):
    scene.write("image.png", np.dstack([scene.image, np.roll(scene.image, 8, 0), scene.image]))
    cli(*scene.segment, "--channel", 2, "-o", "a.png")
    assert dice(scene.read("a.png") > 0, np.roll(scene.truth, 8, 0) > 0) > 0.95


@pytest.fixture
def movie(scene):
    """A disc that moves and shrinks, and one that moves and grows."""
    shape = scene.image.shape
    truth = np.stack(
        [ball(shape, (22 + 3 * t, 25), 18 - t) + 2 * ball(shape, (35, 85 - 3 * t), 12 + t) for t in range(7)]
    )
    noise = np.random.default_rng(1).normal(0, 4, truth.shape)
    scene.write("movie.tif", (60 + 120 * (truth > 0) + noise).astype(np.uint8), volume=True)
    scene.write("first.png", (ball(shape, (22, 25), 6) + 2 * ball(shape, (35, 85), 6)).astype(np.uint8))
    scene.write("fourth.png", (ball(shape, (31, 25), 6) + 2 * ball(shape, (35, 76), 6)).astype(np.uint8))
    return truth


@pytest.mark.parametrize("model", [["--model", "auto"], ["--model", "drlse", "--normalize"]])
@pytest.mark.parametrize("seeds", [["first.png"], ["fourth.png", "--frame", 4], ["stack.tif"]])
def test_tracking(cli, scene, movie, model, seeds):
    stack = np.zeros_like(movie, np.uint8)
    stack[3] = scene.read("fourth.png")
    scene.write("stack.tif", stack, volume=True)
    outputs = ["-o", "a.tif", "-o", "a.csv", "-o", "a.levelbrush"]
    cli("segment", "movie.tif", "--track", "--device", "cpu", *model, "--seeds", *seeds, *outputs)

    labels = scene.read("a.tif")
    assert min(dice(labels[t] == n, movie[t] == n) for t in range(7) for n in (1, 2)) > 0.85
    rows = read_table(scene.folder / "a.csv")
    assert len({(row["frame"], row["label"]) for row in rows}) == len(rows) == 14

    cli("export", "a.levelbrush", "--frame", 5, "-o", "b.png")
    cli("export", "a.tif", "--image", "movie.tif", "-o", "b.csv")
    assert np.array_equal(scene.read("b.png"), labels[4])
    assert read_table(scene.folder / "b.csv") == rows


def test_tracking_follows_a_fast_object(cli, scene):
    truth = np.stack([ball(scene.image.shape, (20 + 4 * t, 18 + 12 * t), 14) for t in range(7)])
    movie = np.random.default_rng(2).normal(60 + 120 * truth, 4).astype(np.uint8)
    scene.write("movie.tif", movie, volume=True)
    scene.write("seeds.png", ball(scene.image.shape, (20, 18), 4).astype(np.uint8))
    cli("segment", "movie.tif", "--track", "--seeds", "seeds.png", "--device", "cpu", "-o", "a.tif")
    assert dice(scene.read("a.tif")[6] > 0, truth[6]) > 0.97


def test_the_network_s_memory_follows_an_animal(weights, cli, scene):
    frames, masks = (array[::2] for array in films.animal(7))
    tifffile.imwrite(scene.folder / "animal.tif", frames, photometric="rgb")
    scene.write("first.png", masks[0].astype(np.uint8))
    for use, least, most in ("off", 0, 0.7), ("on", 0.93, 1):
        cli("segment", "animal.tif", "--track", "--labels", "first.png", "--network", use, "-o", f"{use}.tif")
        assert least <= dice(scene.read(f"{use}.tif")[-1] > 0, masks[-1]) <= most


def test_volume_keeps_its_geometry(cli, scene):
    truth = ball((16, 40, 40), (8, 10, 10), 6, (1, 0.5, 0.5))
    seeds = np.zeros(truth.shape, np.uint8)
    seeds[8, 18:22, 18:22] = 1
    scene.write("ball.tif", (100 + 900 * truth).astype(np.uint16), volume=True, spacing=(0.5, 0.5, 1))
    scene.write("seeds.tif", seeds, volume=True)
    cli("segment", "ball.tif", "--seeds", "seeds.tif", "--device", "cpu", "-o", "a.tif", "-o", "a.stl")
    result = files.read(scene.folder / "a.tif", "labels")
    assert dice(result.array > 0, truth) > 0.95 and result.spacing == (0.5, 0.5, 1)


def test_labels_change_only_near_strokes_that_disagree(cli, scene):
    old = np.zeros_like(scene.seeds)
    old[20:40, 20:36], old[60:66, 2:40] = 1, 7
    seeds = scene.seeds.copy()
    seeds[62, 50:60] = 255
    scene.write("old.png", old)
    scene.write("seeds.png", seeds)
    assert cli.json(*scene.segment, "--labels", "old.png", "-o", "a.png")["objects"] == 3
    new = scene.read("a.png")
    assert np.array_equal(new * (new != 2), old)
    assert ((new == 2) != (scene.truth == 2)).sum() < 20

    scene.write("seeds.png", (scene.seeds == 2) * np.uint8(255))
    cli(*scene.segment, "--labels", "old.png", "--split", "-o", "b.png")
    assert np.array_equal(scene.read("b.png"), np.where(new == 2, 8, new))


def test_objects_that_vanish_are_counted_aloud(cli, scene):
    init = np.zeros_like(scene.seeds)
    init[10:50, 8:48], init[60, 60], init[60, 70] = 1, 2, 3
    scene.write("init.png", init)
    shrink = ["--model", "drlse", "--alpha", -2, "--steps", 40, "--device", "cpu"]
    done = cli("segment", "image.png", "--init", "init.png", *shrink, "--json")
    assert "2 objects vanished, of 3" in done.stderr
    assert json.loads(done.stdout)["objects"] == 1
