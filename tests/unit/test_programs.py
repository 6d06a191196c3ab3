"""Runs the C test programs."""

import subprocess
from pathlib import Path

import pytest
from support.paths import BUILD


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(__file__).parent.glob("test-*.c")))
def test_program(name):
    done = subprocess.run(
        [BUILD / "tests" / "unit" / name, "--tap"], capture_output=True, errors="replace", timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    results = [line for line in done.stdout.splitlines() if line.startswith("ok ")]
    assert results
    if all("# SKIP" in line for line in results):
        pytest.skip(results[0])
