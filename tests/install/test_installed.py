"""Installs from a clone, deletes the clone, and does the main job with what is left."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support import examples
from support.paths import ROOT, WINDOW

APP_ID = "org.levelbrush.Levelbrush"

pytestmark = [
    pytest.mark.xdist_group("install"),
    pytest.mark.skipif(
        not (ROOT / ".git").exists() or not WINDOW.exists() or "LSAN_OPTIONS" in os.environ,
        reason="optional: needs a checkout and an ordinary full build",
    ),
]


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    clone, prefix = folder / "clone", folder / "prefix"
    output("git", "clone", "--quiet", ROOT.as_uri(), clone)
    # The same warnings as the main build, so that ccache has the objects already.
    options = (
        "-Dcuda=disabled",
        "-Dtests=false",
        "--libdir=lib",
        *os.environ.get("LEVELBRUSH_OPTIONS", "").split(),
    )
    output("meson", "setup", "build", f"--prefix={prefix}", *options, cwd=clone)
    output("meson", "install", "-C", "build", cwd=clone)
    shutil.rmtree(clone)
    return prefix


@pytest.fixture
def disc(tmp_path):
    y, x = np.mgrid[:90, :120]
    distance = np.hypot(x - 60, y - 45)
    Image.fromarray(np.where(distance < 30, 200, 40).astype(np.uint8)).save(tmp_path / "disc.bmp")
    Image.fromarray((distance < 4).astype(np.uint8)).save(tmp_path / "seeds.png")
    return distance < 30


def assert_found(path, disc):
    assert (np.array(Image.open(path)) != disc).sum() < 0.03 * disc.sum()


def test_the_commands_work(prefix, disc, tmp_path):
    cli = prefix / "bin" / "levelbrush-cli"
    output(cli, "segment", "disc.bmp", "--seeds", "seeds.png", "-o", "labels.nii.gz", cwd=tmp_path)
    output(cli, "export", "labels.nii.gz", "-o", "labels.png", cwd=tmp_path)
    assert_found(tmp_path / "labels.png", disc)
    assert "gtk" not in output("ldd", cli)


def test_the_docs_c_example_builds_and_runs(prefix, disc, tmp_path):
    env = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    flags = output("pkg-config", "--cflags", "--libs", "levelbrush", env=env).split()
    (code,) = (block for block in examples.blocks("c") if "\nmain (" in block)
    output("cc", "-Wall", "-Werror", "-x", "c", "-", *flags, "-o", "example", input=code, cwd=tmp_path)
    output("./example", "disc.bmp", "seeds.png", "labels.png", cwd=tmp_path, env=env)
    assert_found(tmp_path / "labels.png", disc)


def test_the_python_module_works(prefix, tmp_path):
    (module,) = prefix.rglob("levelbrush/__init__.py")
    env = os.environ | {"PYTHONPATH": str(module.parents[1]), "LEVELBRUSH_BUILD": "none"}
    output(sys.executable, "-c", examples.blocks("python")[0], cwd=tmp_path, env=env)


def test_the_library_exports_what_its_headers_declare(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include" / "levelbrush").iterdir())
    listing = output("nm", "-D", "--defined-only", "--format=just-symbols", prefix / "lib/liblevelbrush.so.1")
    undeclared = [name for name in listing.split() if f"{name} (" not in headers]
    assert "lb_job_run" in listing and undeclared == []


def test_the_desktop_files_are_valid_and_complete(prefix):
    share = prefix / "share"
    assert output("desktop-file-validate", share / f"applications/{APP_ID}.desktop") == ""
    output("appstreamcli", "validate", "--no-net", share / f"metainfo/{APP_ID}.metainfo.xml")
    assert "application/x-levelbrush:*.levelbrush" in (share / "mime/globs").read_text()
    for name in (
        f"icons/hicolor/scalable/apps/{APP_ID}.svg",
        "glib-2.0/schemas/gschemas.compiled",
        "man/man1/levelbrush.1",
        "man/man1/levelbrush-cli.1",
        "bash-completion/completions/levelbrush-cli",
        "locale/de/LC_MESSAGES/levelbrush.mo",
        "locale/zh_CN/LC_MESSAGES/levelbrush.mo",
    ):
        assert (share / name).stat().st_size > 0
