"""With no device named, a GPU is started only for work that repays it. The mock card fails at its first use,
so a warning that names it shows that it was chosen."""

import json

import numpy as np
import pytest
import tifffile
from support.machines import HAS_CUDA, NVIDIA, machine

pytestmark = pytest.mark.skipif(not HAS_CUDA, reason="optional: this build has no CUDA")


@pytest.fixture
def segment(cli, tmp_path):
    """Returns whether the card was tried."""
    y, x = np.mgrid[:96, :96] - 48
    tifffile.imwrite(tmp_path / "image.tif", np.uint8(60 + 120 * (np.hypot(x, y) < 30)))
    tifffile.imwrite(tmp_path / "dab.tif", np.uint8(np.hypot(x, y) < 5))
    env = machine(tmp_path, cards=[NVIDIA], cuda="99000 0 90")

    def run(*flags):
        files = tmp_path / "image.tif", "--seeds", tmp_path / "dab.tif", "-o", tmp_path / "out.tif"
        done = cli("segment", *files, "--json", "--threads", "1", *flags, env=env)
        assert json.loads(done.stdout)["inside"] > 2000
        return "GeForce" in done.stderr

    return run


def test_small_work_stays_on_the_cpu(segment):
    assert not segment()
    assert not segment("--model", "drlse")


def test_large_work_goes_to_the_card(segment):
    assert segment("--model", "drlse", "--exact", "--steps", "120000")


@pytest.mark.parametrize(("count", "tried"), [(3, 0), (6, 6)])
def test_a_batch_goes_by_all_its_images(cli, tmp_path, count, tried):
    """A card would save each image about a quarter of its start."""
    y, x = np.mgrid[:96, :96] - 48
    (tmp_path / "images").mkdir()
    for n in range(count):
        tifffile.imwrite(tmp_path / f"images/{n}.tif", np.uint8(60 + 120 * (np.hypot(x, y) < 30)))
    model = {"name": "drlse", "settings": {"exact": True, "steps": 18000}}
    (tmp_path / "recipe.json").write_text(json.dumps({"version": 1, "model": model}))
    env = machine(tmp_path, cards=[NVIDIA], cuda="99000 0 90")
    done = cli("batch", "recipe.json", "images", "-o", "out", "--threads", "1", env=env)
    assert done.stderr.count("GeForce") == tried


def test_a_named_card_gets_small_work_too(segment):
    assert segment("--device", "cuda")


@pytest.mark.parametrize("command", [("mean", "--radius", "2", "-o", "out.tif"), ("noise",)])
def test_a_small_filter_reports_the_cpu(cli, tmp_path, command):
    tifffile.imwrite(tmp_path / "image.tif", np.eye(40, dtype=np.uint8))
    env = machine(tmp_path, cards=[NVIDIA], cuda="99000 0 90")
    done = cli(command[0], "image.tif", *command[1:], "--json", env=env)
    assert (json.loads(done.stdout)["device"], done.stderr) == ("cpu", "")
