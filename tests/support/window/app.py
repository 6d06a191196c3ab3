"""One run of the program. Widgets are found by their accessible names, and used by real events."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..paths import WINDOW
from .waiting import PATIENCE, wait_for

CANVAS_MARGIN = 12
COMPLAINT = re.compile(
    r"CRITICAL|-WARNING|-ERROR|runtime error|AddressSanitizer(?!.* leaked in)|DEADLYSIGNAL"
)
# GTK's file chooser leaks a little by itself, so a leak counts only if our code is on its stack.
OUR_FRAME = re.compile(r"^ +#\d+ .*/(ui|engine|kernels)/\S+:\d+")
# Now and then that chooser warns of two buttons, such as the arrows that a long path brings up.
PATH_BAR_ARROW = "Trying to snapshot GtkButton"
GTK_SETTINGS = """[Settings]
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-font-name=Cantarell 11
"""


class App:
    # Of all windows, since those of one home share a log. A line holds its process and its time.
    excused = set()

    def __init__(self, desktop, home, *arguments, env=None):
        """`home` holds its settings and recovery copies, and is its working folder."""
        self.desktop, self.home = desktop, Path(home)
        self.logged_before_input = 0
        settings = self.home / "config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(GTK_SETTINGS)

        own = {f"XDG_{kind.upper()}_HOME": str(self.home / kind) for kind in ("config", "data", "state")}
        # The cache stays the user's, so that kernels and shaders are compiled once for all tests.
        cache = os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")
        own |= {"HOME": str(self.home), "XDG_CACHE_HOME": str(cache)}
        own |= {"LC_ALL": "C.UTF-8", "LANGUAGE": "", "GDK_BACKEND": "x11", "GSETTINGS_BACKEND": "memory"}
        # PoCL's LLVM replaces the signal stack of the thread that loads it, which ASan then frees.
        own["HF_HUB_OFFLINE"] = "1"
        own["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":use_sigaltstack=0"
        own["LSAN_OPTIONS"] = os.environ.get("LSAN_OPTIONS", "") + ":exitcode=0"
        self.log_path = self.home / "levelbrush.log"
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(
                [WINDOW, *map(str, arguments)],
                cwd=self.home,
                env=desktop.env | own | (env or {}),
                stdout=log,
                stderr=log,
            )
        try:
            self.peer = self.wait(lambda: desktop.bus.find_peer(self.process.pid), "the program to start")
            self.window_id = self.wait(self._main_window_id, "the window")
        except BaseException:
            self.kill()
            raise

    # Waiting

    def wait(self, condition, what="the condition"):
        def while_alive():
            assert self.process.poll() is None, (
                f"the program ended with {self.process.returncode}:\n{self.log}"
            )
            return condition()

        return wait_for(while_alive, what)

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def complaints(self):
        lines = [line for line in self.log.splitlines() if line not in self.excused]
        return [line for line in lines if COMPLAINT.search(line) or OUR_FRAME.search(line)]

    @property
    def title(self):
        return self.desktop.xdotool("getwindowname", self.window_id).strip()

    def wait_title(self, text):
        self.wait(lambda: text in self.title, f"{text!r} in the title")

    def wait_window(self, title):
        """Waits until the window with this title has the keyboard."""
        self.wait(
            lambda: self.desktop.xdotool("getactivewindow", "getwindowname").strip() == title,
            f"the window {title!r}",
        )

    def wait_main_window(self):
        self.wait(
            lambda: self.desktop.xdotool("getactivewindow").strip() == self.window_id, "the main window"
        )

    def resize(self, width, height):
        self.desktop.xdotool("windowsize", self.window_id, width, height)
        window = self.find("Canvas").window
        self.wait(lambda: width - 20 < window.extents()[2] <= width, "the new width")
        self.wait(lambda: height - 20 < window.extents()[3] <= height, "the new height")

    def close_dialogs(self):
        def is_alone():
            self.catch_up()
            if self.desktop.xdotool("getactivewindow").strip() == self.window_id:
                return True
            self.key("Escape")
            if not self.active_dialog():
                self.desktop.xdotool("windowactivate", self.window_id)
            return False

        self.wait(is_alone, "the dialogs to close")

    def wait_rest(self):
        """Waits until there is an object, and the contour no longer moves."""
        undo, stop = self.find("Undo"), self.find("Stop Here")
        self.wait(
            lambda: undo.has_state("sensitive") and not stop.has_state("sensitive"), "the contour to rest"
        )

    def catch_up(self):
        """Returns once the program's main loop has answered."""
        self.wait(lambda: self.desktop.bus.ping(self.peer), "an answer")

    # Widgets

    def tree(self):
        return self.desktop.bus.read_tree(self.peer)

    def find_all(self, name, role=None):
        """`name` is a whole name or a compiled pattern. Without a role, labels come last."""
        matches = name.search if isinstance(name, re.Pattern) else name.__eq__
        found = [node for node in self.tree().walk() if matches(node.name) and role in (None, node.role)]
        return sorted(found, key=lambda node: node.role in ("label", "list item", "group"))

    def find(self, name, role=None):
        def laid_out():
            return next((node for node in self.find_all(name, role) if node.extents()[2] > 0), None)

        return self.wait(laid_out, f"the widget {name!r}")

    def wait_text(self, pattern):
        """Waits for a label, such as a toast's, that matches; returns its text."""
        return self.find(re.compile(pattern), "label").name

    def _window_ids(self, title):
        search = ["search", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", title]
        return self.desktop.xdotool(*search).split()

    def _main_window_id(self):
        """Tooltips and menus have the program's name as well, and on a busy machine one may be up already."""
        managed = re.findall(r"0x\w+", self.desktop.run("xprop", "-root", "_NET_CLIENT_LIST"))
        named = self._window_ids("Levelbrush$")
        return next((window for window in named if hex(int(window)) in managed), None)

    def active_dialog(self):
        active = self.desktop.xdotool("getactivewindow").strip()
        return active if active != self.window_id else None

    def box(self, widget):
        """x, y, width and height on the screen."""
        node = self.find(widget) if isinstance(widget, str) else widget
        if popover := node.popover:
            return self.wait(lambda: self._box_in_popover(node, popover), f"{node.name!r} to pop up")
        window = node.window
        is_main = window.name.endswith("Levelbrush")
        window_id = self.window_id if is_main else self.wait(self.active_dialog, "a dialog")
        left, top, width, height = self.wait(lambda: self._frame(window_id), "the window's place")
        # The window draws its own border, around what AT-SPI counts as the window.
        _, _, inner_width, inner_height = window.extents()
        x, y, w, h = node.extents()
        return left + (width - inner_width) // 2 + x, top + (height - inner_height) // 2 + y, w, h

    def _frame(self, window_id):
        text = self.desktop.run("xwininfo", "-id", window_id)
        keys = "Absolute upper-left X", "Absolute upper-left Y", "Width", "Height"
        return text and [int(re.search(rf"{key}:\s+(-?\d+)", text)[1]) for key in keys]

    def _box_in_popover(self, node, popover):
        """GTK misplaces a popover, but not what is inside it. Its X window is the one of its size."""
        left, top, *size = popover.extents()
        x, y, width, height = node.extents()
        for frame in map(self._frame, self._window_ids("^Levelbrush$")):
            if frame and frame[2:] == size:
                return frame[0] + x - left, frame[1] + y - top, width, height
        return None

    # Pointer and keys

    def key(self, *keys):
        self.logged_before_input = len(self.log)
        self.desktop.xdotool("key", *keys)

    def type(self, text):
        self.desktop.xdotool("type", "--delay", 2, "--", text)

    def move(self, x, y):
        self.desktop.xdotool("mousemove", round(x), round(y))

    def drag(self, points, button=1):
        """Presses at the first point of the screen, and lets go at the last."""
        self.logged_before_input = len(self.log)
        first, *rest = (["mousemove", round(x), round(y), "sleep", 0.01] for x, y in points)
        self.desktop.xdotool(*first, "mousedown", button, *sum(rest, []), "mouseup", button)

    def click(self, widget, role=None, button=1):
        node = self.find(widget, role) if isinstance(widget, str) else widget
        self.wait(lambda: node.has_state("sensitive"), f"{node.name!r} to be usable")
        x, y, width, height = self.box(node)
        self.drag([(x + width / 2, y + height / 2)], button)

    def fill(self, widget, text, role=None):
        """Types into an entry or a spin button, in place of what it holds."""
        x, y, _, height = self.box(self.find(widget, role))
        self.drag([(x + 12, y + height / 2)])
        self.key("ctrl+a")
        self.type(str(text))
        self.key("Return")

    def menu(self, button, *items):
        self.click(button)
        for item in items:
            self.click(item)

    def refine(self, item):
        """That popover stays open."""
        self.menu("Refine", item)

        def is_closed():
            self.catch_up()
            return not self.find_all(item) or self.key("Escape")

        self.wait(is_closed, "the popover to close")

    def choose(self, combo, index):
        self.click(combo, "combo box")
        self.key("Home", *["Down"] * index, "Return")

    def choose_file(self, title, path):
        """Answers the file chooser that has this title. The key or click just before has opened it."""
        logged = self.logged_before_input
        self.wait_window(title)
        self.key("ctrl+l", "ctrl+a")
        self.type(str(path))

        # The chooser ignores Return until it has looked at what was typed.
        def accepted():
            if not self._window_ids(f"^{title}$"):
                return True
            self.key("Return")
            try:
                return wait_for(lambda: not self._window_ids(f"^{title}$"), seconds=3)
            except TimeoutError:
                return False

        wait_for(accepted, f"{title!r} to close")
        self.excused.update(line for line in self.log[logged:].splitlines() if PATH_BAR_ARROW in line)

    def export(self, path, menu_item=None):
        """Exports the mask, or what an item of the Export menu names, and waits for the file."""
        if menu_item is None:
            self.key("ctrl+e")
        else:
            self.menu("More Exports", menu_item)
        self.choose_file("Export", path)
        self.wait(Path(path).exists, f"{path} to be written")
        self.wait_main_window()
        return path

    def unreached_by_tab(self, nodes):
        """The names of the usable ones among `nodes` that no number of Tabs gives the focus."""
        left = [node for node in nodes if node.has_state("sensitive") and node.has_state("focusable")]
        for _ in range(3 * len(left)):
            self.key("Tab")
            self.catch_up()
            focused = self.desktop.bus.with_state(left, "focused")
            left = [node for node in left if not any(node is other for other in focused)]
            if not left:
                break
        return [node.name for node in left]

    # The picture

    def picture(self, width, height, view="Canvas"):
        """Where a fitted image of this size lies on the screen."""
        return Picture(self, self.box(view), width, height)

    def screenshot(self, widget=None):
        pixels = self.desktop.screenshot()
        if widget is None:
            return pixels
        x, y, width, height = self.box(widget)
        return pixels[y : y + height, x : x + width]

    def wait_still(self, widget=None):
        """A screenshot, once three in a row are the same."""
        shots = []

        def is_still():
            self.catch_up()
            shots[:] = [*shots[-2:], self.screenshot(widget)]
            return len(shots) == 3 and all(np.array_equal(shot, shots[0]) for shot in shots)

        self.wait(is_still, "the screen to come to rest")
        return shots[0]

    @contextmanager
    def stalled(self):
        """Holds the program still, as a busy machine would: the events sent meanwhile all arrive at once,
        with no frame drawn between them."""

        def is_stopped():
            self.process.send_signal(signal.SIGSTOP)
            # Now and then GTK holds the X server for a moment, and must not be stopped just then.
            if self.desktop.run("timeout", 2, "xdotool", "getmouselocation"):
                return True
            self.process.send_signal(signal.SIGCONT)
            self.catch_up()
            return False

        try:
            self.wait(is_stopped, "the program to stop")
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    # The end

    def memory(self):
        """Resident bytes."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.search(r"VmRSS:\s+(\d+)", status)[1])

    def quit(self):
        """Closes the window, discarding unsaved work, and returns the exit status."""
        self.desktop.xdotool("windowactivate", "--sync", self.window_id)
        self.key("ctrl+q")

        def has_ended():
            if self.process.poll() is None and self._window_ids("^Save Your Work"):
                for discard in self.find_all("Discard", "button"):
                    discard.activate()
            return self.process.poll() is not None

        wait_for(has_ended, "the program to end")
        return self.process.returncode

    def kill(self):
        self.process.kill()
        self.process.wait(PATIENCE)


class Picture:
    def __init__(self, app, box, width, height):
        x, y, box_width, box_height = box
        self.app = app
        self.zoom = min((box_width - 2 * CANVAS_MARGIN) / width, (box_height - 2 * CANVAS_MARGIN) / height)
        self.left = x + (box_width - self.zoom * width) / 2
        self.top = y + (box_height - self.zoom * height) / 2

    def on_screen(self, x, y):
        return self.left + self.zoom * x, self.top + self.zoom * y

    def stroke(self, *points, button=1):
        """Drags through points of the image."""
        self.app.drag([self.on_screen(*point) for point in points], button)

    def color(self, x, y):
        """What the screen shows at a point of the image."""
        column, row = self.on_screen(x, y)
        return self.app.desktop.screenshot()[int(row), int(column)].astype(int)
