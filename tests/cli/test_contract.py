"""What holds for every command: statuses, messages, JSON, and care for files."""

import os
import pty
import re
import resource
import signal
import subprocess

import numpy as np
import pytest
from support.paths import BUILD, CLI, ROOT

COMMANDS = ["devices", "info", "segment", "mean", "gaussian", "edges", "noise", "classify", "export", "batch"]
SEGMENT = "segment image.png --seeds seeds.png"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "command is missing"),
        ("paint", "paint"),
        ("info", "missing"),
        ("info image.png seeds.png", "seeds.png"),
        ("info image.png --colour", "--colour"),
        ("info image.png --channel 0", "--channel"),
        ("info image.png --spacing 1,-1", "--spacing"),
        ("info image.png --spacing 1,nan", "--spacing"),
        ("info image.png --device gpu", "--device"),
        ("info image.png --threads many", "--threads"),
        ("segment image.png -o out.png", "--seeds"),
        (SEGMENT, "--output"),
        (f"{SEGMENT} -o out.doc", "out.doc"),
        (f"{SEGMENT} -o out.png -o ./out.png", "twice"),
        (f"{SEGMENT} -o out.png --model snake", "snake"),
        (f"{SEGMENT} -o out.png --mu 0.1", "drlse"),
        (f"{SEGMENT} -o out.png --model drlse --steps -1", "--steps"),
        (f"{SEGMENT} -o out.png --model drlse --alpha 1,5", "1,5"),
        (f"{SEGMENT} -o out.png --range 5,1", "5,1"),
        ("segment image.png --find -o out.levelbrush --box 1,2", "1,2"),
        ("mean image.png -o out.png", "--radius"),
        ("mean image.png --radius 1001 -o out.png", "1000"),
        ("gaussian image.png --sigma 1 -o out.csv", "out.csv"),
        ("edges image.png --sigma 1 -o out.csv", ".mha"),
        ("export seeds.png -o out.levelbrush", "--image"),
    ],
)
def test_wrong_usage(cli, scene, line, cause):
    before = scene.contents()
    done = cli(*line.split(), status=2)
    assert cause in done.stderr and done.stdout == ""
    assert scene.contents() == before


@pytest.mark.parametrize(
    ("line", "causes"),
    [
        ("segment missing.png --seeds seeds.png", ["missing.png", "No such file"]),
        ("segment empty.png --seeds seeds.png", ["empty.png", "is empty"]),
        ("segment cut.png --seeds seeds.png", ["cut.png", "truncated|cut short"]),
        ("segment text.png --seeds seeds.png", ["text.png", "not an image"]),
        ("segment image.png --seeds small.png", ["small.png", "7×5", "110×70"]),
        ("segment image.png --seeds blank.png", ["blank.png", "nothing is painted"]),
        ("segment image.png --init blank.png", ["blank.png", "empty"]),
        (f"{SEGMENT} --channel 2", ["image.png", "channel 2"]),
        (f"{SEGMENT} --frame 2", ["image.png", "time point 2"]),
        (f"{SEGMENT} --device cuda:99", ["cuda:99"]),
        (f"{SEGMENT} -o nowhere/out.csv", ["nowhere/out.csv"]),
        (f"{SEGMENT} -o out.stl", ["out.stl"]),
        (f"{SEGMENT} --phi phi.png", ["phi.png"]),
        (f"{SEGMENT} -o ./seeds.png", ["seeds.png", "--force"]),
        (f"{SEGMENT} -o link.png", ["link.png", "--force"]),
        (f"{SEGMENT} --model drlse --mu 50 --steps 300", ["mu"]),
    ],
)
def test_failure_names_its_cause_and_spoils_nothing(cli, scene, line, causes):
    (scene.folder / "empty.png").touch()
    (scene.folder / "cut.png").write_bytes((scene.folder / "image.png").read_bytes()[:900])
    (scene.folder / "text.png").write_text("Dear reader,\n" * 20)
    (scene.folder / "link.png").symlink_to("image.png")
    (scene.folder / "old.png").write_text("an old result")
    scene.write("small.png", np.ones((5, 7), np.uint8))
    scene.write("blank.png", 0 * scene.seeds)
    before = scene.contents()

    command, *rest = line.split()
    done = cli(command, "--device", "cpu", *rest, "-o", "old.png", "--json", status=1)
    assert all(re.search(cause, done.stderr) for cause in causes), done.stderr
    assert done.stdout == "" and scene.contents() == before


def test_force_replaces_an_input(cli, scene):
    cli(*scene.segment, "-o", "seeds.png", "--force")
    assert (scene.read("seeds.png") == scene.truth).mean() > 0.99


def test_full_disk_leaves_every_old_file(scene):
    for name in "labels.png", "phi.tif":
        (scene.folder / name).write_text("old")
    before = scene.contents()
    done = subprocess.run(
        [CLI, *scene.segment, "-o", "labels.png", "-o", "work.levelbrush", "--phi", "phi.tif"],
        cwd=scene.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)),
        capture_output=True,
    )
    assert done.returncode == 1 and scene.contents() == before


def test_progress_bar_and_ctrl_c(scene):
    before = scene.contents()
    screen, terminal = pty.openpty()
    endless = ["--model", "drlse", "--exact", "--steps", "100000000", "--threads", "1", "-o", "out.png"]
    with subprocess.Popen(
        [CLI, *scene.segment, *endless], cwd=scene.folder, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 100)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    os.close(screen)
    assert scene.contents() == before


def test_devices(cli):
    devices = cli.json("devices")
    assert all(device.keys() == {"id", "name", "memory"} and device["memory"] > 0 for device in devices)
    assert "cpu" in [device["id"] for device in devices]
    has_cuda = "LB_HAVE_CUDA 1" in (BUILD / "config.h").read_text()
    assert ("has no CUDA" in cli("devices").stdout) != has_cuda


def test_info(cli, scene):
    colour = np.arange(24, dtype=np.uint16).reshape(2, 4, 3)
    scene.write("größe 图.tif", colour)
    size = {
        "series": 1,
        "frame_interval": 0,
        "width": 4,
        "height": 2,
        "depth": 1,
        "frames": 1,
        "type": "uint16",
    }
    assert cli.json("info", "größe 图.tif", env={"LC_ALL": "C"}) == size | {
        **{"channels": 3, "min": 0, "max": 23, "mean": 11.5},
        **{"spacing": [1, 1, 1], "unit": "px"},
    }
    assert cli.json("info", "größe 图.tif", "--channel", 3, "--spacing", "0.5,2", "--unit", "µm") == size | {
        **{"channels": 1, "min": 2, "max": 23, "mean": 12.5},
        **{"spacing": [0.5, 2, 1], "unit": "um"},
    }


def test_decimal_comma_changes_no_output(cli, scene, locales):
    results = []
    for environment in {}, locales("de_DE"):
        size = ["--spacing", "0.878906,0.878906", "--unit", "mm"]
        outputs = ["-o", "a.csv", "-o", "a.tif", "-o", "a.levelbrush"]
        cli(*scene.segment, "--smooth", "1.5", *size, *outputs, env=environment)
        cli("export", "a.levelbrush", "-o", "b.csv", env=environment)
        report = cli("info", "a.tif", "--json", env=environment).stdout
        results.append([report, *(scene.contents()[name] for name in ("a.csv", "b.csv", "a.tif"))])
    assert results[0] == results[1] and results[0][1] == results[0][2]
    assert "0.8789" in results[1][0]


def complete(*words):
    script = f'. "$0"; COMP_WORDS=("$@"); COMP_CWORD={len(words)}; _levelbrush_cli; echo "${{COMPREPLY[@]}}"'
    command = ["bash", "-c", script, BUILD / "app/cli/levelbrush-cli", "levelbrush-cli", *words]
    return set(subprocess.check_output(command, text=True).split())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_documented_and_completed(cli, command):
    flags = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", cli(command, "--help").stdout, re.M))
    assert {"--device", "--json"} <= flags == complete(command, "-")
    assert command in complete("") and f"  {command} " in cli("--help").stdout

    man_page = (BUILD / "app/cli/levelbrush-cli.1").read_text().replace("\\-", "-")
    for page in man_page, (ROOT / "docs/commands.md").read_text():
        assert flags <= set(re.findall(r"--[\w-]+", page))
