"""A private X display, with a window manager and an accessibility bus but no session bus."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .waiting import wait_for

REGISTRY = "/usr/libexec/at-spi2-registryd"
PROGRAMS = ["Xvfb", "xdotool", "xprop", "xwininfo", "xclip", "openbox", "dbus-daemon", REGISTRY]
# With no mouse bindings it grabs no clicks, which on a busy machine would reorder them.
OPENBOX = '<openbox_config xmlns="http://openbox.org/3.4/rc"/>'


class Desktop:
    @staticmethod
    def missing_programs():
        return [name for name in PROGRAMS if shutil.which(name) is None]

    def __init__(self, folder, width=1280, height=800):
        self.folder = Path(folder)
        self.width, self.height = width, height
        self.processes = []
        inherited = ("WAYLAND_DISPLAY", "XAUTHORITY", "GTK_A11Y", "GTK_THEME", "NO_AT_BRIDGE")
        self.env = {key: value for key, value in os.environ.items() if key not in inherited}
        self.env |= {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "XDG_CONFIG_HOME": str(self.folder)}
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    def _start(self):
        screen = f"{self.width}x{self.height}x24"
        xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-fbdir", self.folder]
        self.env["DISPLAY"] = ":" + self._first_line([*xvfb, "-nolisten", "tcp", "-noreset", "-nocursor"])
        (self.folder / "openbox.xml").write_text(OPENBOX)
        self.spawn(["openbox", "--sm-disable", "--config-file", self.folder / "openbox.xml"])
        bus = ["dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:tmpdir=/tmp"]
        self.env["AT_SPI_BUS_ADDRESS"] = self._first_line(bus)
        self.spawn([REGISTRY])
        wait_for(lambda: "0x" in self.run("xprop", "-root", "_NET_SUPPORTING_WM_CHECK"), "openbox")

        from .accessibility import Bus

        self.bus = Bus(self.env["AT_SPI_BUS_ADDRESS"])

    def spawn(self, command, stdout=subprocess.DEVNULL):
        """Starts a program that ends with the desktop."""
        process = subprocess.Popen(command, env=self.env, stdout=stdout, stderr=subprocess.DEVNULL, text=True)
        self.processes.append(process)
        return process

    def _first_line(self, command):
        with self.spawn(command, subprocess.PIPE).stdout as output:
            return output.readline().strip()

    def run(self, *command):
        done = subprocess.run(
            list(map(str, command)), env=self.env, capture_output=True, text=True, timeout=120
        )
        return done.stdout

    def xdotool(self, *arguments):
        return self.run("xdotool", *arguments)

    @contextmanager
    def clipboard(self, path, mime_type):
        """Another program offers this file meanwhile. It must not outlive its test: tests share a desktop."""
        owner = self.spawn(["xclip", "-quiet", "-selection", "clipboard", "-t", mime_type, path])
        try:
            targets = "xclip", "-o", "-selection", "clipboard", "-t", "TARGETS"
            wait_for(lambda: mime_type in self.run(*targets), "the clipboard to be owned")
            yield
        finally:
            owner.terminate()
            owner.wait()

    def screenshot(self):
        """The whole screen as RGB, straight from the server's frame buffer (an XWD file)."""
        data = np.fromfile(self.folder / "Xvfb_screen0", np.uint8)
        pixels = data[-4 * self.width * self.height :].reshape(self.height, self.width, 4)
        return pixels[..., 2::-1].copy()

    def close(self):
        for process in reversed(self.processes):
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
