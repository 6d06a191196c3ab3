"""A program or script that was written against an earlier release keeps working."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.paths import BUILD, ROOT
from support.releases import assert_same_export

LIBRARY = BUILD / "engine" / "liblevelbrush.so.1"
SANITIZED = "LSAN_OPTIONS" in os.environ
needs_typelib = pytest.mark.skipif(SANITIZED, reason="optional: sanitized builds have no typelib")
PYTHON = {"PYTHONPATH": str(ROOT / "python"), "LEVELBRUSH_BUILD": str(BUILD)}
# These depend on the computer, or on how the work is done.
FREE_KEYS = {
    "device",
    "device_bytes",
    "seconds",
    "steps",
    "id",
    "name",
    "memory",
    "path",
    "installed",
    "error",
}
# The first leaves no colours, and so was always an error. The others download.
NEVER_RUN = {("classify", "--channel"), ("network", "--fetch"), ("readers", "--install")}


def output(*command, cwd=None, env=None):
    env = os.environ | {"G_DEBUG": "fatal-warnings"} | (env or {})
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and done.stderr == "", done.stdout + done.stderr
    return done.stdout


def assert_same_json(found, old, line):
    # The automatic model and finding may get better.
    may_differ = line.startswith(("segment", "batch")) and "drlse" not in line
    for key, value in old.items():
        assert type(found[key]) is type(value), (line, key)
        if key in ("levels", "failures"):
            for each, old_one in zip(found[key], value, strict=True):
                assert_same_json(each, old_one, line)
        elif key not in FREE_KEYS:
            tolerance = 0.03 if may_differ and key in ("inside", "objects") else 1e-6
            assert found[key] == pytest.approx(value, rel=tolerance), (line, key)


def test_commands_take_their_flags_and_print_their_keys(release, cli, tmp_path):
    used = set(NEVER_RUN)
    for case in json.loads((release / "commands.json").read_text()):
        command, *arguments = case["run"].split()
        found, old = cli.json(command, *arguments, status=case.get("status", 0)), case["prints"]
        if command == "devices":
            found, old = found[0], old[0]
        assert_same_json(found, old, case["run"])
        used |= {(command, word) for word in [*arguments, "--json", "--help"]}
        for name, old_name in case.get("as", {}).items():
            assert_same_export(tmp_path / name, release / "study" / old_name)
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
