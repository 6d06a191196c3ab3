"""The window, on a display of its own, and the routes from a device to OpenGL."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from statistics import median

import numpy as np
from bench import harness, scenes
from bench.harness import Row, Skip, benchmark
from PIL import Image
from support.paths import BUILD, CLI, WINDOW

NO_CONTEXT = 77
STEPS = 6000
MOVES = 25
FOLDER_SIZE = 40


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
def window(on, image, *arguments):
    from support.window import App

    app = App(on, harness.scratch() / f"home-{image.stem}", image, *arguments)
    try:
        app.wait_title(image.name)
        yield app
    finally:
        app.kill()


def save(name, pixels):
    Image.fromarray(pixels.astype(np.uint8)).save(harness.scratch() / name)
    return harness.scratch() / name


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
    screen = np.memmap(on.folder / "Xvfb_screen0", np.uint8, "r")[-4 * on.width * on.height :]
    screen = screen.reshape(on.height, on.width, 4)
    left, y = map(round, picture.on_screen(0.1 * width, 0.5 * height))

    times = []
    with subprocess.Popen(
        ["xdotool", "-"], stdin=subprocess.PIPE, text=True, bufsize=1, env=on.env
    ) as pointer:
        pointer.stdin.write(f"mousemove {left} {y}\nmousedown 1\n")
        for x in range(left + 18, left + 18 * (MOVES + 1), 18):
            time.sleep(0.1)
            began = time.perf_counter()
            pointer.stdin.write(f"mousemove {x} {y}\n")
            # Behind the tip's own ring, which GTK draws.
            while screen[y, x - 9, 2] < 120:
                assert time.perf_counter() < began + 20, "the stroke did not show"
                time.sleep(0.0003)
            times.append(time.perf_counter() - began)
        pointer.stdin.write("mouseup 1\n")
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
