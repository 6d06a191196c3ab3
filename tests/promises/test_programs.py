"""A program or script that was written against an earlier release keeps working."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.paths import BUILD, ROOT

LIBRARY = BUILD / "engine" / "liblevelbrush.so.1"
SANITIZED = "LSAN_OPTIONS" in os.environ
needs_typelib = pytest.mark.skipif(SANITIZED, reason="optional: sanitized builds have no typelib")
PYTHON = {"PYTHONPATH": str(ROOT / "python"), "LEVELBRUSH_BUILD": str(BUILD)}
# These depend on the computer, or on how the work is done.
FREE_KEYS = {"device", "device_bytes", "seconds", "steps", "id", "name", "memory"}


def output(*command, cwd=None, env=None):
    env = os.environ | {"G_DEBUG": "fatal-warnings"} | (env or {})
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and done.stderr == "", done.stdout + done.stderr
    return done.stdout


def assert_same_json(found, old, line):
    if isinstance(old, list):
        found, old = found[0], old[0]
    for key, value in old.items():
        assert type(found[key]) is type(value), (line, key)
        if key not in FREE_KEYS:
            # The automatic model may get better.
            is_free = key == "inside" and line.startswith("segment") and "drlse" not in line
            assert found[key] == pytest.approx(value, rel=0.03 if is_free else 1e-6), (line, key)


def test_commands_take_their_flags_and_print_their_keys(release, cli, tmp_path):
    used = {("classify", "--channel")}  # which leaves no colours, and so was always an error
    for case in json.loads((release / "commands.json").read_text()):
        command, *arguments = case["run"].split()
        assert_same_json(cli.json(command, *arguments), case["prints"], case["run"])
        used |= {(command, word) for word in [*arguments, "--json", "--help"]}
        for name in case["writes"]:
            (shutil.rmtree if (tmp_path / name).is_dir() else os.remove)(tmp_path / name)

    for command, *flags in map(str.split, (release / "flags.txt").read_text().splitlines()):
        assert set(flags) <= set(re.findall(r"--[\w-]+", cli(command, "--help").stdout))
        assert {(command, flag) for flag in flags} <= used


def test_the_library_exports_every_symbol(release):
    exported = output("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY).split()
    assert set((release / "symbols.txt").read_text().split()) <= set(exported)


@pytest.mark.parametrize("headers", ["its own", "today's"])
def test_the_c_program(release, headers, tmp_path):
    """With its own headers, it stands for a program that was built then."""
    include = release / "include" if headers == "its own" else ROOT / "engine/include"
    flags = output("pkg-config", "--cflags", "--libs", "gio-2.0").split()
    flags += ["-fsanitize=address,undefined"] * SANITIZED
    source = release / "program.c"
    output("cc", "-Wall", "-Werror", f"-I{include}", source, LIBRARY, *flags, "-o", tmp_path / "program")

    called = output("nm", "--undefined-only", "--format=just-symbols", tmp_path / "program").split()
    assert set((release / "symbols.txt").read_text().split()) <= set(called)
    assert output("./program", cwd=tmp_path, env={"LD_LIBRARY_PATH": str(LIBRARY.parent)}) == ""


@needs_typelib
def test_the_python_program(release, tmp_path):
    assert output(sys.executable, release / "program.py", cwd=tmp_path, env=PYTHON) == ""


@needs_typelib
def test_operations_keep_their_parameters_types(release):
    """g_object_set() would misread its arguments otherwise."""
    listing = """
from levelbrush._engine import Levelbrush
for name in Levelbrush.Operation.list():
    print(name, *(f"{p.name}:{p.value_type.name}" for p in Levelbrush.Operation.new(name).list_properties()))
"""
    lines = output(sys.executable, "-c", listing, env=PYTHON).splitlines()
    today = {name: set(parameters) for name, *parameters in map(str.split, lines)}
    for name, *parameters in map(str.split, (release / "parameters.txt").read_text().splitlines()):
        assert set(parameters) <= today[name]
