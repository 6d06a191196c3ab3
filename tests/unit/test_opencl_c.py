"""PoCL takes more than the standard allows, and other drivers do not. So Clang checks every program."""

import subprocess
import sys

import pytest
from support.paths import ROOT

KERNELS = ROOT / "kernels"
sys.path.insert(0, str(KERNELS))

import embed  # noqa: E402

STRICT = [
    "-x",
    "cl",
    "-cl-std=CL1.2",
    "-fsyntax-only",
    "-pedantic-errors",
    "-Wno-extra-semi",
    "-Wno-empty-translation-unit",
]
DEVICES = {
    "nvidia": ["-target", "nvptx64-nvidia-nvcl", "-DHAVE_WARPS=1"],
    "without-doubles": ["-target", "spir64", "-Xclang", "-cl-ext=-cl_khr_fp64"],
}


@pytest.mark.parametrize("kind", DEVICES)
def test_programs_are_standard_opencl_c(kind):
    for path in sorted(KERNELS.glob("*.cl")):
        if kind == "without-doubles" and path.stem.endswith("-wide"):
            continue
        source = embed.expand(embed.flatten(path, KERNELS, set()))
        done = subprocess.run(
            ["clang", *STRICT, *DEVICES[kind], "-"], input=source, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{path.name}: {done.stderr}"
