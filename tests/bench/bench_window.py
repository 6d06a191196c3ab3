"""The window, on a display of its own, and the routes from a device to OpenGL."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
from bench import harness, scenes
from bench.harness import Row, Skip, benchmark
from PIL import Image
from scipy import ndimage
from support import network
from support.paths import BUILD, CLI, WINDOW

NO_CONTEXT = 77
STEPS = 6000
MOVES = 25
FOLDER_SIZE = 40
# Seconds without a change after which the screen, or the process, counts as still.
CALM = 0.5


@contextmanager
def desktop():
    from support.window import Desktop

    if not WINDOW.exists():
        raise Skip("the window is not built")
    if missing := Desktop.missing_programs():
        raise Skip(f"not installed: {', '.join(missing)}")
    with Desktop(harness.scratch()) as started:
        yield started


@contextmanager
def window(on, image, *arguments, env=None):
    from support.window import App

    app = App(on, tempfile.mkdtemp(dir=harness.scratch()), image, *arguments, env=env)
    try:
        app.wait_title(image.name)
        yield app
    finally:
        app.kill()


def save(name, pixels):
    Image.fromarray(pixels.astype(np.uint8)).save(harness.scratch() / name)
    return harness.scratch() / name


def frame_buffer(on):
    """The X server's own pixels, as they change."""
    screen = np.memmap(on.folder / "Xvfb_screen0", np.uint8, "r")[-4 * on.width * on.height :]
    return np.asarray(screen).reshape(on.height, on.width, 4)


@contextmanager
def quick_pointer(on):
    """Gives a function that sends a command of xdotool's, with no process to start."""
    with subprocess.Popen(["xdotool", "-"], stdin=subprocess.PIPE, text=True, bufsize=1, env=on.env) as tool:
        yield lambda command: tool.stdin.write(command + "\n")


def wait_idle(app):
    """Until the window no longer computes: by then the network has encoded what is in sight."""

    def ticks():
        return sum(
            map(int, Path(f"/proc/{app.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13])
        )

    def is_idle():
        before = ticks()
        time.sleep(CALM)
        return ticks() - before <= 1

    app.wait(is_idle, "the window to idle")


def time_a_release(app, truth):
    """The seconds from letting go of a stroke across the object's thickest part to the picture's last change,
    and the Dice of what was tinted by then, against the piece of `truth` under the stroke."""
    height, width = truth.shape
    picture, stop = app.picture(width, height), app.find("Stop Here")
    (left, top), (right, bottom) = np.int32([picture.on_screen(0, 0), picture.on_screen(width, height)])
    # Few enough pixels that watching them takes the window little time.
    watched = frame_buffer(app.desktop).view(np.uint32)[top:bottom:8, left:right, 0]
    depth = ndimage.distance_transform_edt(np.pad(truth, 1))[1:-1, 1:-1]
    y, x = np.unravel_index(depth.argmax(), depth.shape)

    wait_idle(app)
    bare = watched.copy()
    with quick_pointer(app.desktop) as send:
        for i, along in enumerate(np.linspace(-0.5, 0.5, 8)):
            send("mousemove {:.0f} {:.0f}".format(*picture.on_screen(x + along * depth.max(), y)))
            if i == 0:
                send("mousedown 1")
            time.sleep(0.03)
        time.sleep(CALM)
        shown = watched.copy()
        began = changed = asked = time.perf_counter()
        has_rested = False
        send("mouseup 1")
        while True:
            time.sleep(0.001)
            now = time.perf_counter()
            if not np.array_equal(watched, shown):
                shown, changed = watched.copy(), now
            elif now > max(changed, asked) + CALM:
                if has_rested and asked > changed:
                    break
                has_rested, asked = not stop.has_state("sensitive"), now

    pieces, _ = ndimage.label(truth)
    wanted = np.array(Image.fromarray(pieces == pieces[y, x]).resize((right - left, bottom - top)))[::8]
    return changed - began, harness.dice(shown != bare, wanted)


def time_releases(env):
    if "LEVELBRUSH_TEST_DATA" not in os.environ:
        raise Skip("LEVELBRUSH_TEST_DATA is not set")
    with desktop() as on:
        for image in sorted(Path(os.environ["LEVELBRUSH_TEST_DATA"]).resolve().glob("cases/*-01/image.*")):
            with window(on, image, env=env) as app:
                yield time_a_release(app, np.array(Image.open(image.with_name("truth.png"))) == 255)


def release_row(how, env):
    seconds, overlaps = zip(*time_releases(env), strict=True)
    return Row(
        f"From the pointer's release to the finished outline on the screen, {how}",
        1e3 * median(seconds),
        "ms",
        detail=f"{1e3 * min(seconds):.0f} to {1e3 * max(seconds):.0f} ms on {len(seconds)} real images; "
        f"median Dice {median(overlaps):.2f}",
        valid=median(overlaps) > 0.5,
    )


@benchmark
def release_without_network():
    yield release_row("without the network", {"HF_HUB_CACHE": str(harness.scratch() / "no-weights")})


@benchmark
def release_with_network():
    yield release_row("with the network", {"HF_HUB_CACHE": str(network.default_folder().parents[2])})


def time_a_run(app):
    """By the clock, from the key to the rest, so all that drawing costs is in it."""
    stop = app.find("Stop Here")
    app.wait(lambda: not stop.has_state("sensitive"), "the contour to rest")
    app.key("ctrl+r")
    began = time.perf_counter()
    app.wait(lambda: stop.has_state("sensitive"), "the contour to start")
    while stop.has_state("sensitive"):
        time.sleep(0.02)
    return time.perf_counter() - began


@benchmark
def steps():
    pixels, inside = scenes.SCENES["cells-1k"][0]()
    image, seeds = save("cells.png", pixels), save("seeds.png", inside)
    command = [CLI, "segment", image, "--seeds", seeds, "-o", harness.scratch() / "mask.png", "--json"]
    command += ["--model", "drlse", "--normalize", "--exact", "--steps", STEPS]
    alone = min(json.loads(harness.output_of(*command))["seconds"] for _ in range(2))

    with desktop() as on, window(on, image, "--seeds", seeds) as app:
        app.wait_rest()
        app.click("Contour")
        app.click("Classic DRLSE")
        app.fill("Steps", STEPS, "spin button")
        app.click("Exact", "switch")
        drawing = min(time_a_run(app) for _ in range(2))
        app.wait_text(rf"\b{STEPS} steps")
    yield Row(
        "Steps a second in the window, on software OpenGL, against the command line, `cells-1k --exact`",
        alone / drawing,
        at_least=0.5,
        detail=f"{STEPS / drawing:.0f} against {STEPS / alone:.0f}",
    )


def time_moves(app, width, height):
    """From sending a move of a stroke to its colour in the X server's frame buffer."""
    on = app.desktop
    picture = app.picture(width, height)
    app.wait(lambda: picture.color(width / 2, height / 2).max() < 20, "the picture to show")
    screen = frame_buffer(on)
    left, y = map(round, picture.on_screen(0.1 * width, 0.5 * height))

    times = []
    with quick_pointer(on) as send:
        send(f"mousemove {left} {y} mousedown 1")
        for x in range(left + 18, left + 18 * (MOVES + 1), 18):
            time.sleep(0.1)
            began = time.perf_counter()
            send(f"mousemove {x} {y}")
            # Behind the tip's own ring, which GTK draws.
            while screen[y, x - 9, 2] < 120:
                assert time.perf_counter() < began + 20, "the stroke did not show"
                time.sleep(0.0003)
            times.append(time.perf_counter() - began)
        send("mouseup 1")
    return median(times)


@benchmark
def pointer():
    times = []
    with desktop() as on:
        for width, height in [(1155, 866), (4000, 3000)]:
            pixels = np.zeros((height, width))
            pixels[: height // 4] = np.random.default_rng(0).integers(0, 256, (height // 4, width))
            with window(on, save(f"{width}.tif", pixels)) as app:
                times.append(time_moves(app, width, height))
    yield Row(
        "From a pointer move to its paint on the screen, 12 megapixels against 1",
        times[1] / times[0],
        at_most=1.5,
        detail=f"{1e3 * times[1]:.1f} ms against {1e3 * times[0]:.1f} ms",
    )


@benchmark
def folder():
    rows, columns = np.mgrid[:3000, :3000]
    folder = harness.scratch() / "folder"
    folder.mkdir()
    first = save("folder/000.tif", 60 + 130 * (np.hypot(rows - 1500, columns - 1500) < 900))
    for i in range(1, FOLDER_SIZE):
        shutil.copy(first, folder / f"{i:03}.tif")

    memory = []
    with desktop() as on, window(on, first) as app:
        for i in range(FOLDER_SIZE):
            app.wait_title(f"{i:03}.tif")
            app.picture(3000, 3000).stroke((1200, 1500), (1800, 1500))
            app.wait_rest()
            app.key("ctrl+s")
            app.choose_file("Save Project", folder / f"{i:03}.levelbrush")
            app.wait(lambda: "•" not in app.title, "the project to be saved")
            app.wait_main_window()
            memory.append(app.memory())
            app.key("alt+Right")
    few, many = median(memory[3:8]), median(memory[-5:])
    yield Row(
        f"The window's memory after outlining and saving {FOLDER_SIZE} images of 3000², against 5",
        many / few,
        at_most=1.2,
        detail=f"{many / 1e6:.0f} MB against {few / 1e6:.0f} MB",
    )


@benchmark
def routes():
    program = BUILD / "tests" / "gl" / "bench-routes"
    if not os.access(program, os.X_OK):
        raise Skip("the window is not built")
    done = subprocess.run([program, harness.cuda()], stdout=subprocess.PIPE, text=True)
    if done.returncode == NO_CONTEXT:
        raise Skip("EGL offers no OpenGL context")
    done.check_returncode()

    times = json.loads(done.stdout)
    if "cuda_us" not in times:
        raise Skip(f"CUDA shares no memory with {times['renderer']}")
    yield Row(
        "A 4096² frame into its textures, CUDA to OpenGL against the host copy",
        times["host_us"] / times["cuda_us"],
        detail=f"{times['cuda_us'] / 1e3:.3g} ms against {times['host_us'] / 1e3:.3g} ms",
    )
