"""The window on a generated slide of 100,000². Times are the processor's, over all threads."""

import os
import re
import time
import zipfile
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np
from bench import harness
from bench.bench_window import desktop, save, window
from bench.harness import Row, benchmark
from support import slides
from support.paths import CLI

SIDE = 100_000
MANY = 200_000
STOPS = 30

# Its seconds for each view would hide what the slide costs.
without_network = mock.patch.dict(os.environ, HF_HUB_CACHE="/nonexistent", HF_HUB_OFFLINE="1")


def processor_time(app, tasks="*"):
    """Of the threads that live; with the program's own id, of its main thread."""
    if tasks != "*":
        return int(Path(f"/proc/{tasks}/schedstat").read_text().split()[0]) / 1e9
    return time.clock_gettime((~app.process.pid << 3) | 2)


def peak_memory(app):
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{app.process.pid}/status").read_text())[1])


def make_slide():
    path = harness.scratch() / "slide.ome.tif"
    return slides.Slide(path, SIDE, SIDE)


def wait_idle(app):
    """Until it has used no processor for a while, without asking it anything."""
    before = -1
    while (now := processor_time(app)) - before > 0.003:
        before = now
        time.sleep(0.4)
    return now


def time_dab(app, point):
    app.move(*point)
    before = wait_idle(app)
    app.drag([point])
    return wait_idle(app) - before


def nucleus_on_screen(app, box):
    """The dark spot that is nearest to the middle."""
    from scipy import ndimage

    x, y, width, height = box

    def find_spots():
        labels, _ = ndimage.label(np.abs(app.screenshot("Canvas").astype(int) - (72, 42, 122)).max(2) < 9)
        large = 1 + np.flatnonzero(np.bincount(labels.ravel())[1:] > 200)
        return ndimage.center_of_mass(labels > 0, labels, large)

    wait_idle(app)
    centres = np.array(app.wait(find_spots, "a nucleus"))[:, ::-1]
    return centres[np.hypot(*(centres - (width / 2, height / 2)).T).argmin()] + (x, y)


def pan(app, box, dx, dy):
    x, y = box[0] + box[2] / 2, box[1] + box[3] / 2
    app.drag([(x + dx * share, y + dy * share) for share in np.linspace(-0.5, 0.5, 5)], button=2)


@benchmark
def against_an_image():
    results = []
    with without_network, desktop() as on:
        for path in (save("image.tif", slides.pattern()[:2000, :2000]), make_slide().path):
            with window(on, path) as app:
                box = app.box("Canvas")
                middle = box[1] + box[3] // 2, box[0] + box[2] // 2
                app.wait(lambda middle=middle: on.screenshot()[middle][2] > 100, "the picture")
                first = wait_idle(app)
                app.move(*middle[::-1])
                app.key("1", "d", *["bracketleft"] * (6 if path.name == "image.tif" else 0))
                dabs = []
                # Each pan takes the view off the portion that the last dab read.
                for dx in (500, -500, -500, 500, 500):
                    pan(app, box, dx, 0)
                    dabs.append(time_dab(app, nucleus_on_screen(app, box)))
                app.click("Objects")
                app.wait_text("^[345] objects")
                results.append((first, median(dabs)))
    for measure, (image, slide) in zip(("To the first picture", "A dab"), np.transpose(results), strict=True):
        detail = f"{slide:.2f} s against {image:.2f} s"
        yield Row(
            f"{measure}, on the slide against an image of 2000²", slide / image, at_most=2, detail=detail
        )


@benchmark
def memory():
    with without_network, desktop() as on, window(on, make_slide().path) as app:
        box, random = app.box("Canvas"), np.random.default_rng(0)
        app.find("Overview")
        wait_idle(app)
        app.move(box[0] + 100, box[1] + 100)
        app.key("1", "d")
        left, top, width, height = app.box("Overview")
        for _ in range(STOPS):
            app.drag([(left + width * random.uniform(0.1, 0.9), top + height * random.uniform(0.1, 0.9))])
            pan(app, box, 500, 300)
            time_dab(app, nucleus_on_screen(app, box))
        app.click("Objects")
        is_right = app.wait_text(r"^\d+ objects") == f"{STOPS} objects"
        measure = f"Peak memory after panning and dabbing at {STOPS} places"
        yield Row(measure, peak_memory(app) / 1e6, "MB", at_most=1000, valid=is_right)


def crowded_project(slide, count):
    """Discs on so many nuclei, from the slide's top down."""

    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    widths = [round(np.sqrt(100 - (row + 0.5) ** 2)) for row in range(-10, 10)]
    runs = b"".join(bytes([1, 10 - half, 2 * half]) for half in widths)[1:]
    centres = enumerate(slide.nuclei(margin=12)[:count].tolist(), 1)
    objects = (number(i) + b"\0" + number(x - 10) + b"\x14" + number(y - 10) + runs for i, (x, y) in centres)

    blank, path = (harness.scratch() / f"{name}.levelbrush" for name in ("blank", count))
    slides.write_outlines(harness.scratch() / "one.geojson", [(50, 50, 9, 9)])
    harness.output_of(CLI, "export", harness.scratch() / "one.geojson", "--image", slide.path, "-o", blank)
    with zipfile.ZipFile(blank) as old, zipfile.ZipFile(path, "w") as new:
        new.writestr("project.json", old.read("project.json"))
        new.writestr("footprints.bin", b"".join(objects))
    return path


def watch(app, action):
    """The processor time of an action, and the most that the main thread took between two answers."""
    before, last, longest = wait_idle(app), processor_time(app, app.process.pid), 0
    action()
    mark, still_since = before, time.monotonic()
    while time.monotonic() - still_since < 1.5:
        app.catch_up()
        main, now = processor_time(app, app.process.pid), processor_time(app)
        last, longest = main, max(longest, main - last)
        if now - mark > 0.03:
            mark, still_since = now, time.monotonic()
        time.sleep(0.03)
    return processor_time(app) - before, longest


def use_crowd(on, project):
    with window(on, project) as app:
        box = app.box("Canvas")
        figures = {"Opening": (wait_idle(app), 0)}
        app.click("Objects")
        app.move(box[0] + box[2] / 2, box[1] + 30)
        app.key("1")
        figures["Panning"] = watch(app, lambda: pan(app, box, 500, -300))
        app.key("d")
        figures["A dab"] = watch(app, lambda: app.drag([(box[0] + 200, box[1] + 400)]))
        figures["Saving"] = watch(app, lambda: app.key("ctrl+s"))
        assert "•" not in app.title
        app.move(box[0] + box[2] + 100, box[1] + 150)
        figures["Scrolling the list"] = watch(app, lambda: on.xdotool("click", "--repeat", 3, 5))
        figures["The table"] = watch(app, lambda: app.key("ctrl+m"))
        return figures, peak_memory(app)


@benchmark
def many_objects():
    slide = make_slide()
    with without_network, desktop() as on:
        (few, few_bytes), (many, many_bytes) = (
            use_crowd(on, crowded_project(slide, n)) for n in (MANY // 4, MANY)
        )
    for name, (seconds, longest) in many.items():
        detail = f"{seconds:.2f} s against {few[name][0]:.2f} s"
        detail += f"; the window is deaf for {longest:.2f} s at most" if longest else ""
        yield Row(f"{name}, 200,000 objects against 50,000", seconds / few[name][0], at_most=5, detail=detail)
    detail = f"{many_bytes / 1e6:.0f} MB against {few_bytes / 1e6:.0f} MB"
    yield Row("Peak memory, likewise", many_bytes / few_bytes, at_most=4, detail=detail)
