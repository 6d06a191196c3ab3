"""The outline formats against each other, on a porous mask and on many small objects."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from bench.harness import Row, benchmark
from scipy import ndimage
from support import objects
from support.analysis import export


def processor_seconds(work):
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


@benchmark
def outlines():
    noise = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(2048, 2048)), 1.5)
    scenes = {"a porous mask": noise > -0.05, "many small objects": ndimage.label(noise > 0.2)[0]}
    with tempfile.TemporaryDirectory() as folder:
        for name, labels in scenes.items():
            rois, geojson = Path(folder, "a.roi.zip"), Path(folder, "a.geojson")
            seconds = [processor_seconds(partial(export, labels, path)) for path in (rois, geojson)]
            yield Row(
                f"`.roi.zip` against `.geojson`, {name}",
                seconds[0] / seconds[1],
                detail=f"{seconds[0]:.2f} s against {seconds[1]:.2f} s of processor time",
                valid=all(np.array_equal(objects.read(path).labels, labels) for path in (rois, geojson)),
            )
