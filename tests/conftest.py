import json
import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from support import engine, files, network
from support.paths import BUILD, CLI, ROOT
from support.window import App, Desktop

MAY_SKIP = "optional:", "the CPU has no memory limit", "faults are injected into other devices only"


def pytest_configure(config):
    """Results must not depend on whether the network's weights are here, so only `weights` shows them."""
    os.environ.setdefault("LEVELBRUSH_TEST_HUB_CACHE", os.environ.get("HF_HUB_CACHE", ""))
    os.environ["HF_HUB_CACHE"] = str(BUILD / "no-weights")


def pytest_sessionstart(session):
    """Under the sanitizers, Python's own leaks are ignored but the programs it starts are checked."""
    if "libasan" in os.environ.get("LD_PRELOAD", "") and not getattr(session.config.option, "tx", None):
        os.environ["LEVELBRUSH_PRELOAD"] = os.environ.pop("LD_PRELOAD")
        # The sanitizer's own signal stacks and thread-local tracking crash beside PoCL's LLVM.
        os.environ["ASAN_OPTIONS"] = "detect_leaks=1:use_sigaltstack=0:intercept_tls_get_addr=0"
        os.environ["LSAN_OPTIONS"] = f"suppressions={ROOT}/tests/leaks.supp:print_suppressions=0"
        os.environ["G_SLICE"] = "always-malloc"


def pytest_addoption(parser):
    parser.addoption("--no-missing", action="store_true", help="fail what is skipped for want of a package")


def refuse_skip(report, config):
    """Whatever is not known to be optional counts as a missing package."""
    if not report.skipped or hasattr(report, "wasxfail") or not config.getoption("--no-missing"):
        return
    reason = report.longrepr[2].removeprefix("Skipped: ")
    if not reason.startswith(MAY_SKIP):
        report.outcome = "failed"
        report.longrepr = f'Skipped, for a reason that does not start with "optional:": {reason}'


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    refuse_skip((yield).get_result(), item.config)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    refuse_skip((yield).get_result(), collector.config)


def pytest_generate_tests(metafunc):
    """A test that takes `device` runs on each one found, or on those in LEVELBRUSH_TEST_DEVICES."""
    if "device" in metafunc.fixturenames:
        chosen = os.environ.get("LEVELBRUSH_TEST_DEVICES")
        metafunc.parametrize("device", chosen.split(",") if chosen else engine.devices())


@pytest.fixture
def run(device):
    """engine.run on `device`. Falling back to the CPU fails the test, as it would hide a broken kernel,
    unless the device says that it lacks the doubles for this work."""

    def run_on_device(name, image, **options):
        result = engine.run(name, image, device=device, **options)
        assert result.device == device or "no double precision" in "".join(result.warnings), result.warnings
        return result

    return run_on_device


@pytest.fixture(params=["baseline", "avx2", "best"])
def cpu_level(request, monkeypatch):
    monkeypatch.setenv("LEVELBRUSH_CPU", request.param)


@pytest.fixture
def test_data():
    folder = os.environ.get("LEVELBRUSH_TEST_DATA")
    if not folder:
        pytest.skip("optional: LEVELBRUSH_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def weights(monkeypatch):
    """Lets this process find the network's weights, and gives the environment that lets a window."""
    cache = str(network.default_folder().parents[2])
    monkeypatch.setenv("HF_HUB_CACHE", cache)
    return {"HF_HUB_CACHE": cache}


class Cli:
    """Runs levelbrush-cli in a test's own folder, and checks its exit status."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, env=None):
        done = subprocess.run(
            [CLI, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ
            | {"LC_ALL": "C.UTF-8", "LANGUAGE": "", "G_DEBUG": "fatal-criticals"}
            | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="session")
def locales(tmp_path_factory):
    """locales("de_DE") gives the environment for that locale, compiled on the spot."""
    folder = tmp_path_factory.mktemp("locales")

    def environment(name):
        if not (folder / f"{name}.UTF-8").exists():
            subprocess.run(["localedef", "-i", name, "-f", "UTF-8", folder / f"{name}.UTF-8"], check=True)
        return {"LOCPATH": str(folder), "LC_ALL": f"{name}.UTF-8"}

    return environment


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    with Desktop(tmp_path_factory.mktemp("desktop")) as started:
        yield started


@pytest.fixture
def launch(desktop, tmp_path):
    """launch(*arguments) starts the program in tmp_path, where last-screen.png is left at the end.

    Any warning or critical that it prints fails the test.
    """
    apps = []

    def start(*arguments, env=None):
        apps.append(App(desktop, tmp_path, *arguments, env=env))
        apps[-1].wait(lambda: desktop.xdotool("getactivewindow"), "a window to have the keyboard")
        return apps[-1]

    yield start

    Image.fromarray(desktop.screenshot()).save(tmp_path / "last-screen.png", compress_level=1)
    for app in apps:
        app.kill()
    assert not any(app.complaints() for app in apps), apps[-1].log


@pytest.fixture(scope="session")
def readers_installation():
    """Really installs the optional readers, once, where later runs find them."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = os.environ.get("LEVELBRUSH_TEST_READERS_DIR") or str(cache / "levelbrush-tests" / "readers")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEVELBRUSH_READERS_DIR", folder)
        return folder, files.install_readers()


@pytest.fixture
def python_readers(readers_installation, monkeypatch):
    """Their interpreter, which can write test files too."""
    folder, python = readers_installation
    monkeypatch.setenv("LEVELBRUSH_READERS_DIR", folder)
    return python
