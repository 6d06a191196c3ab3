"""Runs the OpenGL test programs, on desktop OpenGL and on OpenGL ES."""

import os
import subprocess

import pytest
from support.paths import BUILD


@pytest.mark.parametrize("api", ["gl", "gles"])
@pytest.mark.parametrize("name", ["test-drag", "test-renderer", "test-routes"])
def test_program(name, api):
    environment = os.environ | ({"LEVELBRUSH_TEST_GLES": "1"} if api == "gles" else {})
    done = subprocess.run(
        [BUILD / "tests" / "gl" / name, "--tap"],
        env=environment,
        capture_output=True,
        errors="replace",
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\nok 1 " in done.stdout
