"""When a device fails at any point of a job, the job ends on the CPU and says so."""

import numpy as np
import pytest
from support import engine
from tifffile import imread, imwrite

Y, X = np.mgrid[:70, :90]
DISTANCE = np.hypot(X - 40, Y - 35)
GREY = (np.where(DISTANCE < 25, 180, 60) + (X * Y) % 3).astype(np.uint8)
COLOR = np.dstack([GREY, GREY // 2, 255 - GREY])
SEEDS = (DISTANCE < 8).astype(np.uint8)

CASES = {
    "auto": (GREY, {"seeds": SEEDS}),
    "drlse": (GREY, {"seeds": SEEDS, "steps": 20}),
    "gaussian": (GREY, {"sigma": 2}),
    "mean": (COLOR, {"radius": 3}),
    "noise": (GREY, {}),
    "classify": (COLOR, {"colors": COLOR[35:36, 40:42].copy()}),
}


@pytest.mark.parametrize("name", CASES)
def test_a_failed_job_ends_on_the_cpu(name, device, monkeypatch):
    image, parameters = CASES[name]
    wanted = engine.run(name, image, **parameters).array
    fallbacks = 0
    for call in (1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 45, 70, 110):
        monkeypatch.setenv("LEVELBRUSH_FAULT", str(call))
        result = engine.run(name, image, device=device, **parameters)
        if result.device == device:
            assert result.warnings == []
            break
        fallbacks += 1
        assert result.device == "cpu" and np.array_equal(result.array, wanted)
        assert len(result.warnings) == 1 and "on the CPU" in result.warnings[0]
    assert fallbacks == 0 if device == "cpu" else fallbacks >= 3


def test_kernels_are_cached_and_a_damaged_entry_is_rebuilt(cli, tmp_path):
    imwrite(tmp_path / "in.tif", GREY)

    def blur(**env):
        arguments = "gaussian", "in.tif", "--sigma", "1.5", "--device", "opencl", "-o", "out.tif"
        assert cli.json(*arguments, env={"XDG_CACHE_HOME": str(tmp_path)} | env)["device"] == "opencl:0"
        entries = {path: path.stat().st_ino for path in (tmp_path / "levelbrush" / "kernels").iterdir()}
        return imread(tmp_path / "out.tif"), entries

    first, entries = blur()
    assert entries and blur()[1] == entries

    for path in entries:
        path.write_bytes(path.read_bytes()[:-20] + bytes(range(20)))
    again, rebuilt = blur()
    assert np.array_equal(again, first)
    assert rebuilt.keys() == entries.keys() and all(rebuilt[path] != entries[path] for path in entries)

    # Another set of extensions has entries of its own.
    assert blur(LEVELBRUSH_OPENCL_DOUBLES="0")[1].keys() > entries.keys()
