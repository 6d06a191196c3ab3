"""Building where the tools are not as they should be."""

import os
import subprocess

from support.paths import ROOT


def stand_in(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def run(folder, *command, **env):
    env = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"} | env
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


def test_an_nvcc_that_cannot_compile_is_done_without(tmp_path):
    stand_in(tmp_path, "nvcc", "echo 'unsupported GNU version' >&2; exit 1")
    options = "-Dwindow=false", "-Dintrospection=disabled"
    done = run(tmp_path, "meson", "setup", tmp_path / "build", *options)
    assert done.returncode == 0, done.stdout
    assert "Building without CUDA" in done.stdout and "unsupported GNU version" in done.stdout
    assert "LB_HAVE_CUDA 0" in (tmp_path / "build/config.h").read_text()
    assert "fatbin" not in (tmp_path / "build/build.ninja").read_text()

    done = run(tmp_path, "meson", "setup", tmp_path / "wanted", "-Dcuda=enabled", *options)
    assert done.returncode != 0 and "unsupported GNU version" in done.stdout


def test_setup_passes_over_a_test_package_that_this_debian_lacks(tmp_path):
    stand_in(tmp_path, "dpkg-query", "exit 1")
    stand_in(tmp_path, "apt-cache", '[ "$2" != oclgrind ] && echo "Package: $2"')
    stand_in(tmp_path, "sudo", 'exec "$@"')
    # Stops the script before it comes to building.
    stand_in(tmp_path, "apt-get", '[ "$1" = update ] || { echo "$@"; exit 7; }')
    done = run(tmp_path, "scripts/setup", "--tests")
    installed = done.stdout.split()
    assert done.returncode == 7 and {"meson", "xvfb"} <= set(installed) and "oclgrind" not in installed
    assert "has no oclgrind" in done.stderr
