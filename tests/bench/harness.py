"""What the benchmarks share: the table's rows, devices, timing, and building CUDA baselines."""

import ctypes
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from support import engine
from support.paths import CLI

HERE = Path(__file__).resolve().parent
HEADING = "| Measure | Result | Target | Met | Detail |\n|---|---|---|---|---|"
BENCHMARKS = {}


class Skip(Exception):
    """This machine cannot run the benchmark."""


def benchmark(function):
    """Registers a generator of rows. Import optional packages inside it."""
    area = function.__module__.rpartition("bench_")[2]
    BENCHMARKS[f"{area}.{function.__name__}"] = function
    return function


@dataclass
class Row:
    measure: str
    value: float
    unit: str = "×"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""
    valid: bool = True  # whether the result that was timed is also right

    def __str__(self):
        unit = self.unit if self.unit == "×" else f" {self.unit}"
        target, met = "", True
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:g}{unit}", self.value >= self.at_least
        elif self.at_most is not None:
            target, met = f"≤ {self.at_most:g}{unit}", self.value <= self.at_most
        verdict = "WRONG RESULT" if not self.valid else "" if not target else "yes" if met else "NO"
        value = f"{self.value:.3g}" if self.value < 100 else f"{self.value:.0f}"
        return f"| {self.measure} | {value}{unit} | {target} | {verdict} | {self.detail} |"


def device_name(device):
    return engine.call(
        "lb_device_get_name", engine.checked("lb_device_find", device), returns=ctypes.c_char_p
    )


def describe_devices():
    return [f"- {device}: {device_name(device)}" for device in engine.devices()]


def cuda():
    found = [device for device in engine.devices() if device.startswith("cuda")]
    if not found:
        raise Skip("there is no CUDA device")
    return found[0]


def opencl_twin():
    """The CUDA device, through OpenCL."""
    name = device_name(cuda())
    found = [
        device for device in engine.devices() if device.startswith("opencl") and name in device_name(device)
    ]
    if not found:
        raise Skip("OpenCL does not list the CUDA device")
    return found[0]


def fastest(name, image, *, repeats=3, device="cpu", **options):
    """The quickest of several engine.run, by the evolution's time or else the call's."""
    results = (engine.run(name, image, device=device, **options) for _ in range(repeats))
    best = min(results, key=lambda result: result.seconds or result.wall_seconds)
    assert best.device == device, best.warnings
    return best


def best_time(function, repeats=3):
    def once():
        began = time.perf_counter()
        function()
        return time.perf_counter() - began

    return min(once() for _ in range(repeats))


def geodesic_contour(speed, start, counts, has_arrived):
    """The seconds of SimpleITK's geodesic active contour on two threads, and the first of `counts`
    iterations after which its mask has arrived. `start` is a mask, and `speed` an array."""
    import SimpleITK as sitk

    images = sitk.GetImageFromArray(np.float32(0.5 - start)), sitk.GetImageFromArray(np.float32(speed))
    contour = sitk.GeodesicActiveContourLevelSetImageFilter()
    contour.SetNumberOfThreads(2)
    contour.SetMaximumRMSError(0)
    contour.SetCurvatureScaling(0.2)
    for iterations in counts:
        contour.SetNumberOfIterations(iterations)
        began = time.perf_counter()
        level = contour.Execute(*images)
        seconds = time.perf_counter() - began
        if has_arrived(sitk.GetArrayFromImage(level) < 0):
            return seconds, iterations
    raise RuntimeError("SimpleITK did not reach the objects")


def dice(a, b):
    return 2 * ((a > 0) & (b > 0)).sum() / ((a > 0).sum() + (b > 0).sum())


@cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="levelbrush-bench-")


def scratch():
    """A folder that lasts for the run."""
    return Path(_scratch().name)


@cache
def build_cuda(name, *flags):
    """Builds NAME.cu of this folder for this machine's GPU, and gives the program's path."""
    cuda()
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if nvcc is None:
        raise Skip("there is no nvcc")
    program = scratch() / name
    subprocess.run([nvcc, "-O3", "-arch=native", HERE / f"{name}.cu", "-o", program, *flags], check=True)
    return program


def output_of(*command):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout


@cache
def copy_bandwidth():
    """Bytes read plus bytes written in a second, by a large copy on the GPU."""
    return float(output_of(build_cuda("copy")))


def peak_memory(*arguments):
    """The most bytes that levelbrush-cli holds. GNU time measures it, as a child of this large process
    would start from its size."""
    if not os.access("/usr/bin/time", os.X_OK):
        raise Skip("GNU time is not installed")
    report = scratch() / "peak"
    output_of("/usr/bin/time", "-f", "%M", "-o", report, CLI, *arguments)
    return int(report.read_text()) * 1024
