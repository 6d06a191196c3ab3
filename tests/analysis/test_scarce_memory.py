"""Under a limit on memory, writing or reading a file works or says what it lacks, and never aborts."""

import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import files, objects
from support.analysis import export
from support.engine import EngineError, child_environment

ENDINGS = [".geojson", ".coco.json", ".roi.zip", ".svg", ".seg.nrrd", ".ply", ".jpg"]


def raise_limit_until_it_works(work):
    """Returns how often it failed."""
    for failures, room in enumerate(np.geomspace(30, 3000, 24)):
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + int(room * 2**20), resource.RLIM_INFINITY))
        try:
            work()
            return failures
        except EngineError as error:
            if "memory" not in str(error) or "damaged" in str(error):
                raise
        finally:
            resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
    raise AssertionError("It never worked")


def read_progressive_jpeg(path):
    """Its coefficients take twice the room of its pixels."""
    Image.new("L", (6000, 6000)).save(path, progressive=True)
    assert raise_limit_until_it_works(lambda: files.read(path)) > 0


def main(path):
    if path.suffix == ".jpg":
        return read_progressive_jpeg(path)
    shape = (40, 100, 100) if path.suffix == ".ply" else (1000, 1000)
    labels = np.random.default_rng(1).integers(0, 3, shape, np.uint8).clip(0, 1)
    failures = raise_limit_until_it_works(lambda: export(labels, path))
    if objects.is_object_file(path):
        failures += raise_limit_until_it_works(lambda: objects.read(path))
        assert np.array_equal(objects.read(path).labels, labels)
    assert failures > 0


@pytest.mark.parametrize("ending", ENDINGS)
def test_nothing_aborts(tmp_path, ending):
    if "LEVELBRUSH_PRELOAD" in (environment := child_environment()):
        pytest.skip("The sanitizers reserve more address space than any limit leaves")
    subprocess.run([sys.executable, __file__, tmp_path / f"a{ending}"], env=environment, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
