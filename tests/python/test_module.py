"""The module loads liblevelbrush, whose types would clash with those of the tests' own copy of the engine."""

import os
import subprocess
import sys

import pytest
from support import examples
from support.paths import BUILD, ROOT

pytestmark = pytest.mark.skipif(
    not (BUILD / "engine" / "Levelbrush-1.0.typelib").exists(), reason="this build has no typelib"
)


def run_python(*arguments, cwd):
    env = os.environ | {"PYTHONPATH": str(ROOT / "python"), "LEVELBRUSH_BUILD": str(BUILD)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_module():
    run_python("-m", "pytest", "-q", "--noconftest", "tests/python/checks.py", cwd=ROOT)


@pytest.mark.parametrize("code", examples.blocks("python"), ids=lambda code: f"{len(code)}-characters")
def test_the_docs_examples_run(code, tmp_path):
    run_python("-c", code, cwd=tmp_path)
