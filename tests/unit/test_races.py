"""Five threads classify at once under the thread sanitizer.

Only the files on their path are compiled again, with the build's own commands, which takes seconds.
"""

import json
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.paths import BUILD, ROOT

WATCHED = re.compile(
    r"core/(image|parallel|memory)\.c|compute/(buffer|device|queue|stream|cpu/backend)\.c|ops/(job|operation|run)\.c"
    r"|filters/(chunks|classify|color-table|stream)\.c|classify-cpu\.c|test-stream\.c"
)
SHIM = ROOT / "tests" / "support" / "glib-for-tsan.c"
SANITIZE = ["-fsanitize=thread", "-O1", "-w"]


def compile_again(entry, folder):
    command = shlex.split(entry["command"].partition(" -MD ")[0])
    target = folder / entry["output"].replace("/", "-")
    subprocess.run([*command, *SANITIZE, "-c", entry["file"], "-o", target], cwd=BUILD, check=True)
    return target


def test_classifying_threads_do_not_race(tmp_path):
    entries = [
        e for e in json.loads((BUILD / "compile_commands.json").read_text()) if WATCHED.search(e["file"])
    ]
    if "-fsanitize=" in entries[0]["command"]:
        pytest.skip("this build has other sanitizers")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(lambda entry: compile_again(entry, tmp_path), entries))

    program = tmp_path / "test-stream"
    wraps = [f"-Wl,--wrap={name}" for name in re.findall(r"^__wrap_(\w+)", SHIM.read_text(), re.MULTILINE)]
    glib = subprocess.check_output(["pkg-config", "--cflags", "--libs", "gio-2.0", "gmodule-2.0"], text=True)
    rest = [BUILD / "engine" / "libengine.a", *glib.split(), "-lm"]
    subprocess.run(["cc", *SANITIZE, *wraps, *objects, SHIM, *rest, "-o", program], check=True)

    # GCC 12's runtime cannot start where the kernel randomises addresses widely.
    can_fix_addresses = subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode == 0
    done = subprocess.run(
        [*(["setarch", "-R"] if can_fix_addresses else []), program, "--tap"],
        env=os.environ | {"G_SLICE": "always-malloc", "TSAN_OPTIONS": "halt_on_error=1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("\nok ") == 3
