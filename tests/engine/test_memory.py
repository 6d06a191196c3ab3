"""Under any cap on its address space, an operation gives its usual result or an error."""

import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import engine


def make_work(name):
    y, x = np.ogrid[:400, :420] if name == "auto" else np.ogrid[:1500, :1500]
    image = np.uint8(np.where(np.hypot(y % 50 - 25, x % 50 - 25) < 15, 180, 60) + (x * y) % 7)
    dabs = np.uint8((np.hypot(y % 50 - 25, x % 50 - 25) < 2) & (y < 400) & (x < 400))
    colors = np.dstack([image] * 3)
    return {
        "auto": (image, {"seeds": dabs, "split": True}),
        "drlse": (image, {"seeds": dabs, "split": True, "normalize": True, "steps": 4}),
        "gaussian": (np.float32(image), {"sigma": 2, "mask": dabs}),
        "mean": (np.float32(image), {"radius": 2}),
        "classify": (colors, {"colors": colors[:1, :30].copy()}),
    }[name]


def sweep(name):
    """Prints what became of each run, from the lowest cap up."""
    image, options = make_work(name)
    hard, results = resource.getrlimit(resource.RLIMIT_AS)[1], []
    engine.call("lb_probe_set_threads", 16)
    engine.run("mean", image[:300, :300], radius=1)
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for spare in range(6, 400, 3):
        resource.setrlimit(resource.RLIMIT_AS, (held + (spare << 20), hard))
        try:
            results.append(engine.run(name, image, **options).array)
            print("done")
        except (engine.EngineError, MemoryError) as error:
            print(error)
        resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
        if results:
            break
    assert np.array_equal(results[0], engine.run(name, image, **options).array)


@pytest.mark.parametrize("name", ["auto", "drlse", "gaussian", "mean", "classify"])
def test_no_cap_aborts(name):
    environment = engine.child_environment()
    if "LD_PRELOAD" in environment:
        pytest.skip("optional: the sanitizer reserves more address space than any cap")
    done = subprocess.run(
        [sys.executable, __file__, name], env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    *refusals, _ = done.stdout.splitlines()
    assert refusals and all("memory" in line or "allocate" in line for line in refusals), done.stdout


if __name__ == "__main__":
    sweep(sys.argv[1])
