"""pip builds a wheel from a git URL, and it works in a plain virtual environment far from the checkout."""

import os
import shutil
import subprocess
import sys

import nibabel
import numpy as np
import pytest
from support.paths import ROOT

pytestmark = pytest.mark.skipif(
    not (ROOT / ".git").exists() or "LSAN_OPTIONS" in os.environ,
    reason="optional: needs a checkout and an ordinary build",
)

PROGRAM = """
import sys
import levelbrush
import numpy as np

image = levelbrush.open("ball.nii.gz")
assert np.allclose(image.spacing, (0.5, 0.5, 2)) and image.unit == "mm"
seeds = np.zeros(np.shape(image), np.uint8)
seeds[10, 11:14, 13:16] = 1
print((levelbrush.segment(image, seeds) == 1).sum())

with open("/proc/self/maps") as maps:
    (library,) = {line.split()[-1] for line in maps if "liblevelbrush" in line}
assert library.startswith(sys.prefix) and levelbrush.__file__.startswith(sys.prefix)
"""


def test_a_wheel_from_a_git_url_reads_through_its_own_helper(tmp_path):
    unset = "PYTHONPATH", "LD_LIBRARY_PATH", "GI_TYPELIB_PATH", "LEVELBRUSH_BUILD"
    env = {key: value for key, value in os.environ.items() if key not in unset}

    def run(*command, status=0, **more):
        done = subprocess.run(command, cwd=tmp_path, env=env | more, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    run(sys.executable, "-m", "venv", "venv")
    pip, python = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/python"
    # Compiles just as the main build did, so that ccache has the objects already.
    options = "-Dcuda=disabled", "-Ddebug=true", *os.environ.get("LEVELBRUSH_OPTIONS", "").split()
    settings = ["--config-settings=build-dir=build", "--config-settings=compile-args=-j2"]
    run(python, "-m", "pip", "install", "--upgrade", "pip")  # Debian's takes one setting of a name
    settings += [f"--config-settings=setup-args={option}" for option in options]
    run(pip, "wheel", "--no-deps", *settings, f"git+{ROOT.as_uri()}", MESON=shutil.which("meson"))
    (wheel,) = tmp_path.glob("levelbrush-*.whl")
    run(pip, "install", wheel)

    z, y, x = np.mgrid[:20, :24, :28]
    ball = np.hypot(np.hypot(x - 14, y - 12), 4 * (z - 10)) < 9
    scan = nibabel.Nifti1Image(np.where(ball, 400, 40).astype(np.int16).T, np.diag([0.5, 0.5, 2, 1]))
    scan.header.set_xyzt_units("mm")
    nibabel.save(scan, tmp_path / "ball.nii.gz")
    assert int(run(python, "-c", PROGRAM).stdout) == pytest.approx(ball.sum(), rel=0.1)

    # It was the wheel's helper, and no other, that read the file.
    (helper,) = (tmp_path / "venv").rglob("levelbrush-read-nifti")
    helper.unlink()
    assert "levelbrush-read-nifti" in run(python, "-c", PROGRAM, status=1).stderr
