"""The kernels under Oclgrind and compute-sanitizer, which find stray accesses and races."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import engine

OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
WORK = [sys.executable, "-m", "support.every_kernel"]


def run(command, env=None):
    env = engine.child_environment() | (env or {})
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]


@pytest.mark.skipif("LSAN_OPTIONS" in os.environ, reason="optional: Oclgrind does not run under ASan")
@pytest.mark.skipif(not OCLGRIND.exists(), reason="Oclgrind is not installed")
def test_oclgrind(tmp_path):
    (tmp_path / "oclgrind.icd").write_text(f"{OCLGRIND}\n")
    settings = {
        "OCL_ICD_VENDORS": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
        "OCLGRIND_LOG": str(tmp_path / "log"),
        "OCLGRIND_DATA_RACES": "1",
        "OCLGRIND_CHECK_API": "1",
        # Inlining restrict pointers leaves an LLVM intrinsic that Oclgrind cannot run.
        "OCLGRIND_BUILD_OPTIONS": "-Dalways_inline=noinline -Drestrict= -cl-opt-disable",
    }
    run([*WORK, "opencl:0"], settings)
    assert (tmp_path / "log").read_text()[:4000] == ""


@pytest.mark.skipif(
    "cuda:0" not in engine.devices() or not shutil.which("compute-sanitizer"), reason="optional: needs a GPU"
)
@pytest.mark.parametrize(("tool", "scale"), [("memcheck", 45), ("racecheck", 3)])
def test_compute_sanitizer(tool, scale):
    run(["compute-sanitizer", f"--tool={tool}", "--error-exitcode=9", *WORK, "cuda:0", str(scale)])
