"""Python's multiprocessing forks by default, and no driver survives that."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.machines import GPU_ARCHS, HAS_CUDA, machine
from support.paths import BUILD, ROOT


@pytest.mark.skipif("LSAN_OPTIONS" in os.environ, reason="optional: sanitized builds have no typelib")
@pytest.mark.parametrize("name", ["opencl:0", "cuda:0"][: 1 + HAS_CUDA])
def test_a_forked_worker_works_or_raises(name, tmp_path):
    env = os.environ | {"PYTHONPATH": str(ROOT / "python"), "LEVELBRUSH_BUILD": str(BUILD)}
    if name == "cuda:0":
        env |= machine(tmp_path, cuda=f"99000 0 {GPU_ARCHS[0]}")
    command = [sys.executable, Path(__file__).with_name("forked.py"), name]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
