"""The threads of the filters, the solvers and the live controller, under the thread sanitizer.

Only the layers that they run in are compiled again, with the build's own commands.
"""

import json
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.paths import BUILD, ROOT

PROGRAMS = ["test-stream", "test-drlse", "test-auto", "test-evolution", "test-controller"]
WATCHED = re.compile(
    r"^engine/(libengine\.a\.p/(core|compute|ops|segmentation|session)_|ops/)"
    r"|kernels-baseline.*_(auto|classify|drlse[-a-z]*|field|fill|gaussian)-cpu\.c"
)
SHIM = ROOT / "tests" / "support" / "glib-for-tsan.c"
SANITIZE = ["-fsanitize=thread", "-O1", "-g1", "-w"]

pytestmark = [
    pytest.mark.xdist_group("races"),
    pytest.mark.skipif("LSAN_OPTIONS" in os.environ, reason="optional: this build has other sanitizers"),
]


def compile_again(entry, folder):
    command = shlex.split(entry["command"].partition(" -MD ")[0])
    target = folder / entry["output"].replace("/", "-")
    subprocess.run([*command, *SANITIZE, "-c", entry["file"], "-o", target], cwd=BUILD, check=True)
    return target


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    """link(name) makes the program NAME.c with the sanitizer."""
    folder = tmp_path_factory.mktemp("races")
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    watched = [entry for entry in entries if WATCHED.search(entry["output"])]
    with ThreadPoolExecutor(2) as pool:
        objects = list(pool.map(lambda entry: compile_again(entry, folder), watched))
    glib = subprocess.check_output(["pkg-config", "--cflags", "gio-2.0"], text=True).split()
    subprocess.run(["cc", *SANITIZE, *glib, "-c", SHIM, "-o", folder / "shim.o"], check=True)
    wraps = [f"-Wl,--wrap={name}" for name in re.findall(r"^__wrap_(\w+)", SHIM.read_text(), re.MULTILINE)]

    # All the C test programs are compiled and linked alike. The archives supply what is not watched.
    (pattern,) = (entry for entry in entries if entry["file"].endswith("/test-controller.c"))
    ninja = (BUILD / "build.ninja").read_text()
    arguments = re.search(r"^build tests/unit/test-controller:.*\n LINK_ARGS = (.*)", ninja, re.MULTILINE)[1]
    libraries = [word for word in shlex.split(arguments) if "whole-archive" not in word]

    def make(name):
        main = compile_again(pattern | {"file": ROOT / f"tests/unit/{name}.c", "output": f"{name}.o"}, folder)
        inputs = [main, folder / "shim.o", *objects, *libraries]
        subprocess.run(["cc", *SANITIZE, *wraps, *inputs, "-o", folder / name], cwd=BUILD, check=True)
        return folder / name

    return make


def run(program, *arguments):
    # GCC 12's runtime cannot start where the kernel randomises addresses widely.
    can_fix_addresses = subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode == 0
    settings = {
        "G_SLICE": "always-malloc",
        "LEVELBRUSH_CPU": "baseline",
        "LEVELBRUSH_OPENCL": "none",
        "CUDA_VISIBLE_DEVICES": "",
        "TSAN_OPTIONS": f"halt_on_error=1:suppressions={ROOT}/tests/races.supp",
    }
    command = [*(["setarch", "-R"] if can_fix_addresses else []), program, "--tap", *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=600)


@pytest.mark.parametrize("name", PROGRAMS)
def test_threads_do_not_race(name, link):
    done = run(link(name))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\nok 1 " in done.stdout


def test_a_race_between_a_job_and_its_caller_would_be_found(link):
    done = run(link("racy"))
    assert done.returncode != 0 and "data race" in done.stderr and "racy.c" in done.stderr
