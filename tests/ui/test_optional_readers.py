"""The window's offer to install the optional readers."""

import os
import struct

from support.samples import noise

# Stands in for making the environment, and for pip, so that nothing is downloaded.
PYTHON = """#!/bin/sh
[ "$3" = venv ] && mkdir -p "$5/bin" && cp "$0" "$5/bin/python" && exit
[ "$3" = pip ] && until [ -e go-on ]; do sleep 0.1; done && exit
exec {real} "$@"
"""


def test_a_file_that_needs_them_opens_once_they_are_installed(launch, tmp_path, python_readers):
    header = struct.pack("<4i48x3i", 40, 30, 1, 0, 1, 2, 3).ljust(208, b"\0") + b"MAP DD"
    (tmp_path / "cell.mrc").write_bytes(header.ljust(1024, b"\0") + noise((30, 40)).tobytes())
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python3").write_text(PYTHON.format(real=python_readers))
    (tmp_path / "bin" / "python3").chmod(0o755)

    folder = tmp_path / "readers"
    env = {"LEVELBRUSH_READERS_DIR": str(folder), "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    app = launch("cell.mrc", env=env)
    app.wait_window("Install the Readers?")
    assert not folder.exists()
    app.click("Download")
    app.wait_text("Installing the readers")
    (tmp_path / "go-on").touch()
    app.wait_title("cell.mrc")
